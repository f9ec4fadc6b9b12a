import type { YamlPath } from '../located.js';
import { additions, after, isCopy, isKeyRemoval, keptIndexes, removedEntries } from './change.js';
import type { Change, Item } from './change.js';
import type { Draft, EditDraft } from './draft.js';
import { deletion, indentAt, insertion, lineStart, matchEnd, nextLine, startsLine } from './lines.js';
import type { Splice } from './lines.js';
import { fingerprint, formatMark, type Claim } from './marks.js';
import { memoized } from './memo.js';
import { entryAt, type Entry, type Node } from './outline.js';
import { flowScalar, isFilled, writeFlow, writeJson } from './writer.js';

const COMMA = /[ \t]*,/y;
const THROUGH_COMMA = /(?:\s|#[^\n]*\n)*,/y;
const LINE_REST = /[ \t]*,?(?:[ \t]+#[^\n]*)?[ \t]*\r?\n/y;

const printed = memoized<string>();

const hasOwnLines = (text: string, entry: Entry): boolean =>
  startsLine(text, entry.start) && matchEnd(LINE_REST, text, entry.value.end) !== -1;

/** After the comma that follows an entry; -1 if none does. */
const commaEnd = (text: string, entry: Entry): number => matchEnd(THROUGH_COMMA, text, entry.value.end);

/** Writes a value that stands beside or in place of `neighbour`, over several lines if that has its own. */
function write(draft: EditDraft, value: unknown, neighbour: Entry): string {
  const { text, json, eol } = draft;
  if (!json) return writeFlow(value);
  const isSpread = json.indent !== undefined && startsLine(text, neighbour.start);
  const newline = isSpread ? eol + indentAt(text, neighbour.start) : undefined;
  return printed(JSON.stringify([value, json, newline]), () => writeJson(value, json, newline));
}

const neighbourOf = (node: Node, index: number): Entry => node.entries[Math.max(index - 1, 0)] as Entry;

export function insertEntries(draft: Draft, node: Node, index: number, entries: string[]): void {
  const { text, eol, splices } = draft;
  if (node.entries.length === 0) return void splices.push(insertion(node.start + 1, entries.join(', ')));
  const neighbour = neighbourOf(node, index);
  const { start, value } = neighbour;
  if (!hasOwnLines(text, neighbour)) {
    const comma = draft.json?.comma ?? ', ';
    const joined = entries.join(comma);
    splices.push(index === 0 ? insertion(start, joined + comma) : insertion(value.end, comma + joined));
    return;
  }
  const margin = indentAt(text, start);
  const lines = entries.map((entry) => margin + entry).join(`,${eol}`);
  if (index === 0) splices.push(insertion(lineStart(text, start), `${lines},${eol}`));
  else if (matchEnd(COMMA, text, value.end) !== -1) {
    splices.push(insertion(nextLine(text, value.end), `${lines},${eol}`));
  } else splices.push(insertion(value.end, ','), insertion(nextLine(text, value.end), lines + eol));
}

/** Takes out the entries from index `from` up to `to`, and a comma for each. */
function removeRun({ text, splices }: Draft, { entries }: Node, from: number, to: number): void {
  const [previous, first, last] = [entries[from - 1], entries[from] as Entry, entries[to - 1] as Entry];
  const { end } = last.value;
  const commaOf = (entry: Entry): Splice => deletion(commaEnd(text, entry) - 1, commaEnd(text, entry));
  if (startsLine(text, first.start) && matchEnd(LINE_REST, text, end) !== -1) {
    splices.push(deletion(lineStart(text, first.start), nextLine(text, end)));
    if (matchEnd(COMMA, text, end) === -1) splices.push(commaOf(previous ?? last));
  } else if (!previous) {
    splices.push(deletion(first.start, matchEnd(/[ \t]*/y, text, commaEnd(text, last))));
  } else if (text.slice(previous.value.end, first.start).includes('#')) {
    splices.push(commaOf(previous), deletion(first.start, end));
  } else splices.push(deletion(previous.value.end, end));
}

/** The exact inverse of inserting the entries. */
export function removeFlowEntries(draft: Draft, node: Node, removed: ReadonlySet<Entry>): void {
  const { entries } = node;
  if (removed.size === entries.length) {
    draft.splices.push(deletion(node.start + 1, node.end - 1));
    return;
  }
  let from = 0;
  for (let index = 0; index <= entries.length; index++) {
    const entry = entries[index];
    if (entry && removed.has(entry)) continue;
    if (from < index) removeRun(draft, node, from, index);
    from = index + 1;
  }
}

/** Claims each item and key of a new value apart, as marks in block style do, so that the user can add to it. */
function claimsOf(value: unknown, path: YamlPath, isWhole = false): [Claim, ...Claim[]] {
  if (isWhole || !isFilled(value)) return [{ path, holds: fingerprint(value) }];
  const parts = Array.isArray(value)
    ? value.map((item, index) => claimsOf(item, [...path, index], true))
    : Object.entries(value as object).map(([key, child]) =>
        child === undefined ? [] : claimsOf(child, [...path, key]),
      );
  return [{ path }, ...parts.flat()];
}

function editItems(draft: EditDraft, node: Node, items: readonly Item[], path: YamlPath): Claim[] {
  const kept = keptIndexes(items);
  const removed = node.entries.filter((_, index) => !kept.has(index));
  if (removed.length > 0) removeFlowEntries(draft, node, new Set(removed));
  for (const [index, values] of additions(items)) {
    const written = values.map((value) => write(draft, value, neighbourOf(node, index)));
    insertEntries(draft, node, index, written);
  }
  return items.flatMap((item, index) =>
    draft.mark && 'add' in item ? claimsOf(item.add, [...path, index], true) : [],
  );
}

function replaceValue(draft: EditDraft, entry: Entry, change: Change, path: YamlPath): Claim[] {
  const { head, value: old } = entry;
  const was = draft.text.slice(head, old.end);
  const written = write(draft, after(change), entry);
  const gap = old.kind === 'empty' ? ' ' : (/^(?:\s|#[^\n]*\n)*/.exec(was)?.[0] ?? '');
  // Only JSON's values may touch their colon.
  const space = gap === '' && entry.key !== undefined && !draft.json ? ' ' : gap;
  draft.splices.push({ start: head, end: old.end, text: space + written });
  if (!draft.mark) return [];
  const [own, ...parts] = claimsOf(after(change), path, isCopy(change));
  return [{ ...own, was }, ...parts];
}

function removeKeys(draft: EditDraft, map: Node, removed: Entry[], path: YamlPath): Claim[] {
  removeFlowEntries(draft, map, new Set(removed));
  return removed.map((entry) => ({
    path: [...path, entry.key as string],
    removed: { text: draft.text.slice(entry.start, entry.value.end), index: map.entries.indexOf(entry) },
  }));
}

function editCollection(draft: EditDraft, node: Node, change: Change, path: YamlPath): Claim[] {
  if (change.kind !== 'inside')
    return change.kind === 'items' ? editItems(draft, node, change.items, path) : [];
  const { json } = draft;
  const added: string[] = [];
  const claims = [...change.children].flatMap(([step, child]) => {
    if (isKeyRemoval(child)) return [];
    const entry = entryAt(node, step);
    const childPath = draft.mark ? [...path, step] : path;
    if (entry && child.kind !== 'value' && entry.value.entries.length > 0) {
      return editCollection(draft, entry.value, child, childPath);
    }
    if (entry) return replaceValue(draft, entry, child, childPath);
    const written = write(draft, after(child), neighbourOf(node, node.entries.length));
    added.push((json ? writeJson(step, json) + json.colon : `${flowScalar(String(step))}: `) + written);
    return draft.mark ? claimsOf(after(child), childPath, isCopy(child)) : [];
  });
  if (added.length > 0) insertEntries(draft, node, node.entries.length, added);
  const removed = removedEntries(node, change);
  return removed.length > 0 ? [...claims, ...removeKeys(draft, node, removed, path)] : claims;
}

/** Edits inside an outermost flow collection. One comment after its bracket claims all that we did there. */
export function editFlow(draft: EditDraft, node: Node, change: Change): void {
  const claims = editCollection(draft, node, change, []);
  if (draft.mark && claims.length > 0) draft.splices.push(insertion(node.end, formatMark({ claims })));
}
