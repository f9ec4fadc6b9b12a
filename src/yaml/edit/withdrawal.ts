import { collecting } from '../../diagnostics/failure.js';
import { loadDocument } from '../load.js';
import type { RawDocument } from '../stream.js';
import { removeBlockEntry } from './block.js';
import { sameData } from './change.js';
import { dataOf } from './data.js';
import { draftOf } from './draft.js';
import { isOwned } from './first-marks.js';
import { removeFlowEntries } from './flow.js';
import { isKnownCollection, isKnownItem, isKnownKey } from './known-fields.js';
import { deletion, frame, lineEnd, lineStart, nextLine, spliced, startsLine } from './lines.js';
import { EMPTY_VALUE, fingerprint, mayHaveMarks, readMark, type Claim, type PlacedMark } from './marks.js';
import { blockScalarHeader, isBlockCollection, isBlockScalar, type Entry, type Node } from './outline.js';
import { parseOutline } from './parser.js';
import { entangled, unsafeWithdrawal } from './refusal.js';
import { isIntact, isRestored, RESTORED, restoreKeys, restoreValue, type Undoing } from './restoration.js';
import { scanOutline } from './scanner.js';
import { writeFlow } from './writer.js';

/**
 * What becomes of an entry in one round. It is `released` when it stays and loses its mark, and `pending` when
 * something was put back in it, which may have marks of its own.
 */
type Fate = 'gone' | 'released' | 'pending' | 'untouched';

/** A collection, and the key that holds it. */
interface Parent {
  key?: string;
  value: Node;
  /** A list that we repeated whole, to set a field inside one of its items. */
  isRepeated?: boolean;
}

/** The mark on an entry's own line. In `- key: x` that line is the first key's. */
function markOf({ text, eol }: Undoing, { key, head, value }: Entry): PlacedMark | undefined {
  if (isBlockScalar(value))
    return readMark(text, value.start + blockScalarHeader(text, value.start).length, eol);
  // A formatter may leave the comment on the key's line when it moves the value down.
  if (!isBlockCollection(value)) return readMark(text, value.end, eol) ?? readMark(text, head, eol);
  if (!startsLine(text, value.start)) return undefined;
  // Or it may move the comment from the key's line to the next.
  const hasMoved = key !== undefined && head === lineEnd(text, head);
  const mark = readMark(text, hasMoved ? nextLine(text, head) : head, eol);
  return mark && { ...mark, start: head };
}

/** We mark an item on its first line, but sorting its keys takes the mark to any of them. */
function isOurItem(undoing: Undoing, { key, isRepeated }: Parent, item: Entry): boolean {
  const { value } = item;
  const keys = value.kind === 'map' && value.style === 'block' ? value.entries : [];
  const added = [item, ...keys].map((entry) => markOf(undoing, entry)?.added);
  if (added.includes('item')) return true;
  return added.includes('bare') && (isRepeated === true || isKnownItem(key, dataOf(undoing.text, value)));
}

function release({ splices }: Undoing, mark: PlacedMark): Fate {
  splices.push(deletion(mark.start, mark.end));
  return 'released';
}

function remove(undoing: Undoing, parent: Parent, entry: Entry, end?: number): Fate {
  undoing.intended.set(entry.value, undefined);
  if (parent.value.style === 'block') removeBlockEntry(undoing, entry, end);
  return 'gone';
}

/** Takes back an entry that is all ours. */
function undo(undoing: Undoing, parent: Parent, entry: Entry, mark: PlacedMark, end?: number): Fate {
  if (mark.was === undefined) return remove(undoing, parent, entry, end);
  return restoreValue(undoing, entry, mark) ? 'pending' : release(undoing, mark);
}

/** A value that is ours only as a whole, and only while it is as we wrote it. */
function withdrawSealed(undoing: Undoing, parent: Parent, entry: Entry, mark: PlacedMark): Fate {
  const spliceCount = undoing.splices.length;
  // What we put inside a copy goes first.
  withdrawEntries(undoing, entry);
  if (undoing.splices.length > spliceCount) return 'pending';
  return isIntact(undoing.text, entry, mark) ? undo(undoing, parent, entry, mark) : release(undoing, mark);
}

/** An indented collection goes, or is what it was, when all its entries go. */
function withdrawParent(undoing: Undoing, parent: Parent, entry: Entry, mark: PlacedMark): Fate {
  const { key, value } = entry;
  const isKnown = isKnownCollection(key, dataOf(undoing.text, value));
  const fates = withdrawEntries(undoing, { key, value, isRepeated: isKnown && value.kind === 'list' });
  if (fates.includes('pending')) return 'pending';
  if (fates.every((fate) => fate === 'gone')) return undo(undoing, parent, entry, mark, mark.end);
  if (!EMPTY_VALUE.test(mark.was ?? '')) throw entangled(undoing.document, mark.start);
  const isTheirComment = mark.added === 'bare' && !isKnown && fates.every((fate) => fate === 'untouched');
  return isTheirComment ? 'untouched' : release(undoing, mark);
}

/** A scalar, or a collection in brackets. */
function withdrawLeaf(undoing: Undoing, parent: Parent, entry: Entry, mark: PlacedMark): Fate {
  const { key, value } = entry;
  // yq moves a comment that follows an anchor to some later line, so `was []` alone proves nothing either.
  const needsProof = mark.added === 'bare' || (mark.isWord && EMPTY_VALUE.test(mark.was ?? ''));
  const data = dataOf(undoing.text, value);
  const isOurs = !needsProof || (key !== undefined && isKnownKey(parent.key, key, data));
  if (isOurs && value.entries.length === 0 && !isBlockScalar(value))
    return undo(undoing, parent, entry, mark);
  const isTheirComment = mark.added === 'bare' && !isOurs && !isKnownCollection(key, data);
  return isTheirComment ? 'untouched' : release(undoing, mark);
}

/** Whether a node has the data that a claim names. */
function isClaimed(text: string, node: Node, { holds }: Claim): boolean {
  if (holds === undefined) return true;
  const data = dataOf(text, node);
  return holds === fingerprint(data) || isOwned(holds, text.slice(node.start, node.end), data, writeFlow);
}

/** The claims that bear on each entry of a collection, with their paths from there on. */
function claimsOn(text: string, node: Node, claims: readonly Claim[]): Map<Entry, Claim[]> {
  const found = new Map<Entry, Claim[]>();
  for (const claim of claims) {
    const [step, ...path] = claim.path;
    const fits = (entry: Entry): boolean =>
      path.length > 0 || (!found.has(entry) && isClaimed(text, entry.value, claim));
    const named = node.entries.find(({ key }, index) => String(key ?? index) === String(step));
    // An item moves when the user adds or removes one in front of it.
    const mayMove = node.kind === 'list' && path.length === 0 && claim.holds !== undefined;
    const entry = named && fits(named) ? named : mayMove ? node.entries.findLast(fits) : undefined;
    if (entry) found.set(entry, [...(found.get(entry) ?? []), { ...claim, path }]);
  }
  return found;
}

function withdrawClaimed(undoing: Undoing, parent: Parent, entry: Entry, claims: Claim[]): Fate {
  const { splices } = undoing;
  const own = claims.find(({ path }) => path.length === 0);
  const spliceCount = splices.length;
  const below = claims.filter(({ path }) => path.length > 0);
  const fates = withdrawEntries(undoing, entry, below);
  const isParent = own?.holds === undefined;
  const isAllOurs = entry.value.kind !== 'scalar' && fates.every((fate) => fate === 'gone');
  if (isParent && !isAllOurs && !EMPTY_VALUE.test(own?.was ?? ''))
    throw entangled(undoing.document, entry.start);
  if (!own || (isParent && !isAllOurs)) return 'pending';
  splices.length = spliceCount;
  if (own.was === undefined) return remove(undoing, parent, entry);
  undoing.intended.set(entry.value, RESTORED);
  splices.push({ start: entry.head, end: entry.value.end, text: own.was });
  return 'pending';
}

function withdrawEntry(undoing: Undoing, parent: Parent, entry: Entry): Fate {
  const isInBlock = parent.value.style === 'block';
  if (isInBlock && entry.key === undefined && isOurItem(undoing, parent, entry))
    return remove(undoing, parent, entry);
  const mark = isInBlock ? markOf(undoing, entry) : undefined;
  if (!mark) return withdrawEntries(undoing, entry).includes('pending') ? 'pending' : 'untouched';
  if (mark.claims) {
    withdrawEntries(undoing, entry, mark.claims);
    release(undoing, mark);
    return 'pending';
  }
  if (mark.sum) return withdrawSealed(undoing, parent, entry, mark);
  if (isBlockCollection(entry.value)) return withdrawParent(undoing, parent, entry, mark);
  return withdrawLeaf(undoing, parent, entry, mark);
}

function withdrawEntries(undoing: Undoing, parent: Parent, claims: readonly Claim[] = []): Fate[] {
  const { value: node } = parent;
  if (node.style === 'flow' && claims.length === 0) return node.entries.map(() => 'untouched');
  const removedKeys = claims.filter(({ path, removed }) => removed && path.length === 1);
  if (node.kind === 'map') restoreKeys(undoing, node, removedKeys);
  const others = claims.filter((claim) => !removedKeys.includes(claim));
  const claimed = claimsOn(undoing.text, node, others);
  const fates = node.entries.map((entry): Fate => {
    const own = claimed.get(entry);
    if (own) return withdrawClaimed(undoing, parent, entry, own);
    // Marks that lie below those of a removal are older, and wait for the next round.
    return claims.length > 0 ? 'untouched' : withdrawEntry(undoing, parent, entry);
  });
  const gone = node.entries.filter((_, index) => fates[index] === 'gone');
  if (node.style === 'flow' && gone.length > 0) removeFlowEntries(undoing, node, new Set(gone));
  return fates;
}

/** A root that we filled has its mark on a line of its own, which sorting may take down the file. */
function rootMark({ text, eol }: Undoing, root: Node): PlacedMark | undefined {
  const above = text.slice(0, root.start).search(/(?<=^(?:--- )?[ \t]*)# tolerate: (?:was|replaced) /m);
  const at = above === -1 ? text.search(/^# tolerate: was \{\}/m) : above;
  return at === -1 ? undefined : readMark(text, at, eol);
}

function withdrawRoot(undoing: Undoing, root: Node): void {
  const { text, eol, splices } = undoing;
  if (root.entries.length > 0 && root.style === 'flow') {
    const mark = readMark(text, root.end, eol);
    withdrawEntries(undoing, { value: root }, mark?.claims);
    if (mark?.claims) release(undoing, mark);
    return;
  }
  const fates = withdrawEntries(undoing, { value: root });
  const mark = rootMark(undoing, root);
  if (mark?.was === undefined || fates.includes('pending')) return;
  const { start, end } = mark;
  if ((isBlockCollection(root) || root.kind === 'empty') && fates.every((fate) => fate === 'gone')) {
    undoing.intended.set(root, RESTORED);
    splices.push({ start, end, text: mark.was.slice(1) });
  } else {
    const isAlone = start === lineStart(text, start) && end === lineEnd(text, start);
    splices.push(deletion(start, isAlone ? nextLine(text, start) : end));
  }
}

/** The scanner takes it on trust that a text is valid, so it is loaded first. */
function outlineOf(document: RawDocument): Node {
  loadDocument(document);
  return scanOutline(document.text) ?? parseOutline(document);
}

/** The document without what marked edits added. Where one built on another, each round takes off the latest. */
export function withdraw(original: RawDocument): string {
  if (!mayHaveMarks(original.text)) return original.text;
  const framed = frame(original.text);
  let document = { ...original, text: framed.text };
  let root = outlineOf(document);
  while (mayHaveMarks(document.text)) {
    const { text } = document;
    const undoing: Undoing = { ...draftOf(text), document, intended: new Map() };
    withdrawRoot(undoing, root);
    const [first] = undoing.splices;
    if (!first) break;
    const next = { ...document, text: spliced(text, undoing.splices) };
    const nextRoot = collecting([], () => outlineOf(next));
    const intended = dataOf(text, root, undoing.intended);
    if (!nextRoot || !sameData(intended, dataOf(next.text, nextRoot), isRestored))
      throw unsafeWithdrawal(document, first.start);
    [document, root] = [next, nextRoot];
  }
  return framed.restore(document.text);
}
