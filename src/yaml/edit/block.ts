import { additions, after, isCopy, isKeyRemoval, keptIndexes, removedEntries } from './change.js';
import type { Change, Item, Step } from './change.js';
import type { Draft, EditDraft } from './draft.js';
import { editFlow } from './flow.js';
import { blockStyle, type BlockStyle } from './layout.js';
import { columnOf, deletion, insertion, joinLines, lineEnd, lineStart } from './lines.js';
import { matchEnd, nextLine, shifted, skipSpaces, startsLine } from './lines.js';
import { abridged, carriedComments, dataSum, EMPTY_VALUE, formatMark, type Claim } from './marks.js';
import { endsInBlockScalar, entryAt, isBlockScalar, marginOf, type Entry, type Node } from './outline.js';
import { isFilled, isLiteral, oneLineScalar, sumOf, writeLines, writeItem } from './writer.js';
import { writeFlow, writeJson, writeValue, type Written } from './writer.js';

/** The line after an entry and after the comments indented under it, which are about that entry. */
function lineAfter(text: string, entry: Entry): number {
  const column = columnOf(text, entry.start);
  let line = nextLine(text, entry.value.end);
  for (let at = skipSpaces(text, line); text[at] === '#' && at - line > column; at = skipSpaces(text, line)) {
    line = nextLine(text, at);
  }
  return line;
}

/** The line of a first entry, or of the comments just above it unless they head the document. */
function lineBefore({ text, root }: EditDraft, node: Node): number {
  let line = lineStart(text, node.start);
  while (node !== root && text[skipSpaces(text, lineStart(text, line - 1))] === '#') {
    line = lineStart(text, line - 1);
  }
  return line;
}

function lineForNewKeys(draft: EditDraft, map: Node): number {
  const { text } = draft;
  const last = map.entries.at(-1) as Entry;
  // To Go, a block scalar that ends a file without a line end would gain one from any line put after it.
  const endsOpen = draft.lacksFinalEol && nextLine(text, map.end) === text.length && endsInBlockScalar(map);
  if (!endsOpen || !startsLine(text, last.start)) return lineAfter(text, last);
  const previous = map.entries.at(-2);
  return previous ? lineAfter(text, previous) : lineBefore(draft, map);
}

/** Takes out an entry's lines up to the one that holds `end`. After a dash, the dash stays. */
export function removeBlockEntry({ text, splices }: Draft, entry: Entry, end = entry.value.end): void {
  const start = lineStart(text, entry.start);
  if (startsLine(text, entry.start)) splices.push(deletion(start, nextLine(text, end)));
  else splices.push(deletion(start + text.slice(start, entry.start).trimEnd().length, lineEnd(text, end)));
}

/** A new block scalar is indented as the old one was, so that the lines they share do not move. */
function styleOfValue(draft: EditDraft, parent: Node, { start, value }: Entry): BlockStyle {
  const { text } = draft;
  const style = blockStyle(draft, parent);
  if (!isBlockScalar(value)) return style;
  const margin = marginOf(text, value);
  return margin ? { ...style, step: margin - columnOf(text, start) } : style;
}

function replaceValue(draft: EditDraft, parent: Node, entry: Entry, value: unknown, copy: boolean): void {
  const { text, eol, splices } = draft;
  const { head, value: old } = entry;
  const column = columnOf(text, entry.start);
  const style = styleOfValue(draft, parent, entry);
  const was = text.slice(head, old.end);
  const comments = carriedComments(was);
  const markParts = draft.mark && !copy ? { holder: entry.key ?? 0 } : undefined;
  let written: Written;
  if (entry.key !== undefined) written = writeValue(value, column, style, markParts);
  else if (!draft.mark && was !== '' && !comments && head === entry.start + 1) {
    written = writeItem(value, column, style);
  } else {
    const under = isFilled(value) ? { ...style, step: style.dashWidth, listIndent: style.dashWidth } : style;
    written = writeValue(value, column, under, markParts);
  }
  let mark = '';
  if (draft.mark && isLiteral(written)) {
    mark = formatMark({ ...abridged(was, written.body, eol), sum: sumOf(written) });
  } else if (draft.mark && (copy || was !== '' || written.inline !== '')) {
    const isWord = copy || isFilled(value) || !EMPTY_VALUE.test(was);
    mark = formatMark({ was, isWord, sum: copy ? dataSum(value) : undefined });
  }
  splices.push(
    { start: head, end: old.end, text: written.inline + mark + comments },
    insertion(nextLine(text, old.end), joinLines(written.body, eol)),
  );
}

/** The end of the blank lines and comments after an entry, which a block scalar above would take in. */
const endOfLooseLines = (text: string, { value }: Entry): number =>
  matchEnd(/[^\n]*(?:\n *(?:#[^\n]*|\r?)(?=\n))*/y, text, value.end);

function editItems(draft: EditDraft, list: Node, items: readonly Item[], holder?: Step): void {
  const { text, splices } = draft;
  const kept = keptIndexes(items);
  let followsBlockScalar = false;
  list.entries.forEach((entry, index) => {
    if (kept.has(index)) followsBlockScalar = endsInBlockScalar(entry.value);
    else removeBlockEntry(draft, entry, followsBlockScalar ? endOfLooseLines(text, entry) : entry.value.end);
  });
  for (const [index, values] of additions(items)) {
    const previous = list.entries[index - 1];
    const lines = writeLines(values, columnOf(text, list.start), blockStyle(draft, list), draft, holder);
    splices.push(insertion(previous ? lineAfter(text, previous) : lineBefore(draft, list), lines));
  }
}

function newKeyLines(draft: EditDraft, map: Node, key: string, change: Change, holder?: Step): string {
  const column = columnOf(draft.text, map.start);
  const style = blockStyle(draft, map);
  if (!isCopy(change)) return writeLines({ [key]: after(change) }, column, style, draft, holder);
  const written = writeValue(after(change), column, style);
  const mark = draft.mark ? formatMark({ added: 'key', sum: dataSum(after(change)) }) : '';
  const first = `${' '.repeat(column)}${oneLineScalar(key)}:${written.inline}${mark}`;
  return joinLines([first, ...written.body], draft.eol);
}

/** The line after the first `count` keys of a mapping, or after the key that holds it and its mark. */
export function lineAfterKeys(text: string, map: Node, count: number): number {
  const previous = map.entries[count - 1];
  if (previous) return nextLine(text, previous.value.end);
  let line = lineStart(text, map.start);
  while (line > 0 && /^\s*(?:#(?! tolerate: )|$)/.test(text.slice(lineStart(text, line - 1), line)))
    line = lineStart(text, line - 1);
  return line;
}

/** With marks, a key takes the comments above it along, and all is recorded on the line of `holder`. */
function removeKeys(draft: EditDraft, map: Node, removed: Entry[], holder?: Entry): void {
  const { text, splices } = draft;
  if (!draft.mark || holder?.key === undefined)
    return removed.forEach((entry) => removeBlockEntry(draft, entry));
  const claims = removed.map((entry): Claim => {
    const index = map.entries.indexOf(entry);
    const start = lineAfterKeys(text, map, index);
    splices.push(deletion(start, nextLine(text, entry.value.end)));
    const typed = text.slice(start, lineEnd(text, entry.value.end));
    const lines = shifted(`\n${typed}`, -columnOf(text, map.start));
    return { path: [entry.key as string], removed: { text: lines.slice(1), index } };
  });
  splices.push(insertion(holder.head, formatMark({ claims })));
}

function editCollection(draft: EditDraft, node: Node, change: Change, holder?: Entry): void {
  if (node.style === 'flow') return editFlow(draft, node, change);
  const name = holder && (holder.key ?? 0);
  if (change.kind === 'items') return editItems(draft, node, change.items, name);
  if (change.kind !== 'inside') return;
  let added = '';
  for (const [step, child] of change.children) {
    if (isKeyRemoval(child)) continue;
    const entry = entryAt(node, step);
    if (entry) editEntry(draft, node, entry, child);
    else added += newKeyLines(draft, node, String(step), child, name);
  }
  const removed = removedEntries(node, change);
  if (removed.length > 0) removeKeys(draft, node, removed, holder);
  // After the children's, so that lines added to the last value come before the new keys.
  if (added !== '') draft.splices.push(insertion(lineForNewKeys(draft, node), added));
}

/** Whether a collection has no entries, or is an indented mapping that loses them all. */
const keepsNoEntry = (node: Node, change: Change): boolean =>
  node.entries.length ===
  (node.style === 'block' && node.kind === 'map' ? removedEntries(node, change).length : 0);

function editEntry(draft: EditDraft, parent: Node, entry: Entry, change: Change): void {
  const { value: node } = entry;
  if (change.kind === 'value' || keepsNoEntry(node, change)) {
    return replaceValue(draft, parent, entry, after(change), isCopy(change));
  }
  if (change.kind === 'items' && node.style === 'block') {
    // In `- - a` there is no line to put in front of the first item.
    const needsLine = change.items.length === 0 || additions(change.items).has(0);
    if (needsLine && !startsLine(draft.text, node.start))
      return replaceValue(draft, parent, entry, after(change), true);
    if (change.items.length === 0) draft.splices.push(insertion(entry.head, ' []'));
  }
  editCollection(draft, node, change, entry);
}

function replaceRoot(draft: EditDraft, value: unknown): void {
  const { text, eol, root, json, splices } = draft;
  const { start, end } = root;
  if (json || !isFilled(value)) {
    const newline = json?.indent === undefined ? undefined : eol;
    const written = json ? writeJson(value, json, newline) : writeFlow(value);
    splices.push({ start, end, text: root.kind === 'empty' ? written + eol : written });
    return;
  }
  const lines = writeLines(value, 0, blockStyle(draft, root), draft);
  if (root.kind === 'empty') {
    splices.push(insertion(start, lines));
    return;
  }
  const mark = draft.mark ? formatMark({ was: ` ${text.slice(start, end)}` }).trimStart() : '';
  const isAlone = mark === '' && startsLine(text, start) && text.slice(end, lineEnd(text, end)).trim() === '';
  splices.push(
    isAlone ? deletion(lineStart(text, start), nextLine(text, end)) : { start, end, text: mark },
    insertion(nextLine(text, end), lines),
  );
}

/** Collects the splices that make a change. Nothing that it touches may be shared. */
export function editRoot(draft: EditDraft, change: Change): void {
  const { root } = draft;
  const empties = change.kind === 'items' && change.items.length === 0;
  if (change.kind === 'value' || keepsNoEntry(root, change) || empties) replaceRoot(draft, after(change));
  else editCollection(draft, root, change);
}
