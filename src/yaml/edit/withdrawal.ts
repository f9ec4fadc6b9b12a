import { loadDocument } from '../load.js';
import type { RawDocument } from '../stream.js';
import { removeBlockEntry } from './block.js';
import type { Draft } from './draft.js';
import { flowSum, removeFlowEntries } from './flow.js';
import { deletion, eolOf, frame, lineEnd, lineStart, nextLine, spliced, startsLine } from './lines.js';
import { carriedComments, claimStep, mayHaveMarks, readMark, unabridged } from './marks.js';
import type { Claim, PlacedMark } from './marks.js';
import { blockScalarHeader, hasEntries, isBlockCollection, isBlockScalar } from './outline.js';
import type { Entry, Node } from './outline.js';
import { parseOutline } from './parser.js';
import { scanOutline } from './scanner.js';
import { sumOf, type Written } from './writer.js';

/** Where an entry's own comment would start. In `- key: x` that is the same for the item and its first key. */
function commentOffset(text: string, { head, value }: Entry): number {
  if (isBlockScalar(value)) return value.start + blockScalarHeader(text, value.start).length;
  if (!isBlockCollection(value)) return value.end;
  return startsLine(text, value.start) ? head : commentOffset(text, value.entries[0] as Entry);
}

function markOf({ text, eol }: Draft, entry: Entry): PlacedMark | undefined {
  const mark = readMark(text, commentOffset(text, entry), eol);
  const isShared = isBlockCollection(entry.value) && !startsLine(text, entry.value.start);
  // On a shared line a bare mark is about the whole item, and any other about its first key.
  return isShared && (mark?.was !== undefined || mark?.claims || mark?.sum) ? undefined : mark;
}

/** A value as the writer gave it. */
function writtenOf(text: string, { head, value }: Entry, mark: PlacedMark): Written {
  const start = isBlockCollection(value) ? lineStart(text, value.start) : nextLine(text, mark.end);
  const body = value.style === 'block' ? text.slice(start, lineEnd(text, value.end)).split(/\r?\n/) : [];
  return { inline: text.slice(head, mark.start), body };
}

function restoreValue({ text, splices }: Draft, head: number, mark: PlacedMark, was: string): void {
  const comments = carriedComments(was);
  const end = mark.end + (text.startsWith(comments, mark.end) ? comments.length : 0);
  splices.push({ start: head, end, text: was });
}

/** A value that is ours only as a whole, and only while it is as we wrote it. */
function withdrawSealed(draft: Draft, entry: Entry, mark: PlacedMark): boolean {
  const { text, eol, splices } = draft;
  const { value } = entry;
  const written = writtenOf(text, entry, mark);
  if (sumOf(written) !== mark.sum) splices.push(deletion(mark.start, mark.end));
  else if (mark.was === undefined) {
    removeBlockEntry(draft, entry);
    return true;
  } else {
    restoreValue(draft, entry.head, mark, unabridged(mark, written.body, eol));
    const body = isBlockCollection(value) ? lineStart(text, value.start) : nextLine(text, mark.end);
    if (value.style === 'block') splices.push(deletion(body, nextLine(text, value.end)));
  }
  return false;
}

function claimed(text: string, flow: Node, claim: Claim, taken: Set<Entry>): [Node, Entry] | undefined {
  const stepTo = (node: Node | undefined, step: string | undefined): Entry | undefined =>
    node?.entries.find(({ key }, index) => claimStep(key ?? index) === step);
  const parent = claim.path
    .slice(0, -1)
    .reduce<Node | undefined>((node, step) => stepTo(node, step)?.value, flow);
  const isOurs = (entry: Entry | undefined): boolean =>
    entry !== undefined &&
    !taken.has(entry) &&
    flowSum(text.slice(entry.value.start, entry.value.end)) === claim.sum;
  let entry = stepTo(parent, claim.path.at(-1));
  // An item moves when the user adds or removes one in front of it.
  if (!isOurs(entry)) entry = parent?.kind === 'list' ? parent.entries.findLast(isOurs) : undefined;
  return parent && entry && [parent, entry];
}

function withdrawClaims(draft: Draft, flow: Node, mark: PlacedMark): void {
  const taken = new Set<Entry>();
  const removed = new Map<Node, Set<Entry>>();
  for (const claim of mark.claims ?? []) {
    const [parent, entry] = claimed(draft.text, flow, claim, taken) ?? [];
    if (!parent || !entry) continue;
    taken.add(entry);
    if (claim.was === undefined) removed.set(parent, (removed.get(parent) ?? new Set<Entry>()).add(entry));
    else draft.splices.push({ start: entry.head, end: entry.value.end, text: claim.was });
  }
  for (const [parent, entries] of removed) removeFlowEntries(draft, parent, entries);
  draft.splices.push(deletion(mark.start, mark.end));
}

/** True when the entry goes altogether. */
function withdrawEntry(draft: Draft, entry: Entry): boolean {
  const { value } = entry;
  const mark = markOf(draft, entry);
  if (mark?.claims) {
    withdrawClaims(draft, value, mark);
    return false;
  }
  if (mark && entry.key === undefined && mark.was === undefined && !mark.sum) {
    removeBlockEntry(draft, entry);
    return true;
  }
  const splicesBefore = draft.splices.length;
  const isAllOurs = isBlockCollection(value) ? withdrawEntries(draft, value) : !hasEntries(value);
  if (!mark) return false;
  // What we put inside a copy goes first; the next round looks at the copy itself.
  if (mark.sum) return draft.splices.length === splicesBefore && withdrawSealed(draft, entry, mark);
  if (!isAllOurs || isBlockScalar(value)) {
    if (draft.splices.length === splicesBefore) draft.splices.push(deletion(mark.start, mark.end));
  } else if (mark.was !== undefined) restoreValue(draft, entry.head, mark, mark.was);
  else {
    removeBlockEntry(draft, entry, mark.end);
    return true;
  }
  return false;
}

/** True when no entry is left. */
const withdrawEntries = (draft: Draft, collection: Node): boolean =>
  collection.entries.filter((entry) => !withdrawEntry(draft, entry)).length === 0;

function withdrawRoot(draft: Draft, root: Node): void {
  const { text, eol, splices } = draft;
  if (hasEntries(root) && root.style === 'flow') {
    const mark = readMark(text, root.end, eol);
    if (mark?.claims) withdrawClaims(draft, root, mark);
    return;
  }
  const isAllOurs = isBlockCollection(root) ? withdrawEntries(draft, root) : root.kind === 'empty';
  const at = text.slice(0, root.start).search(/(?<=^(?:--- )?[ \t]*)# tolerate: (?:was|replaced) /m);
  const mark = at === -1 ? undefined : readMark(text, at, eol);
  if (mark?.was === undefined) return;
  if (isAllOurs) splices.push({ start: at, end: mark.end, text: mark.was.slice(1) });
  else if (splices.length === 0) {
    const isAlone = at === lineStart(text, at) && mark.end === lineEnd(text, at);
    splices.push(deletion(at, isAlone ? nextLine(text, at) : mark.end));
  }
}

/** Marks pile up where one edit built on another, so each round takes off the latest. */
export function withdrawMarks(document: RawDocument): string {
  if (!mayHaveMarks(document.text)) return document.text;
  const { text: original, restore } = frame(document.text);
  let text = original;
  do {
    // The scanner takes it on trust that the text is valid.
    loadDocument({ ...document, text });
    const scanned = text.includes('# tolerate: owns') ? undefined : scanOutline(text);
    const draft: Draft = { text, eol: eolOf(text), splices: [] };
    withdrawRoot(draft, scanned ?? parseOutline({ ...document, text }));
    if (draft.splices.length === 0) break;
    text = spliced(text, draft.splices);
  } while (mayHaveMarks(text));
  // The user may have put an anchor on an entry of ours, and aliased it.
  if (original.includes('&')) loadDocument({ ...document, text });
  return restore(text);
}
