// Puts back what an edit replaced or removed, in a text that may have been indented anew since.

import type { RawDocument } from '../stream.js';
import { lineAfterKeys } from './block.js';
import { dataOf } from './data.js';
import type { Draft } from './draft.js';
import { insertEntries } from './flow.js';
import { columnOf, deletion, insertion, lineEnd, lineStart, nextLine, shifted } from './lines.js';
import { carriedComments, dataSum, unabridged, type Claim, type PlacedMark } from './marks.js';
import { entryAt, isBlockCollection, isBlockScalar, marginOf, type Entry, type Node } from './outline.js';
import { isLiteral, sumOf, writeLiteral, type Written } from './writer.js';

/** One round of a withdrawal. */
export interface Undoing extends Draft {
  document: RawDocument;
  /** The data that nodes are to have afterwards: undefined for those that go. */
  intended: Map<Node, unknown>;
}

/** Stands for the data of a text that is put back, which only that text knows. */
export const RESTORED = Symbol('restored');

export const isRestored = (intended: unknown, found: unknown): boolean =>
  intended === RESTORED && found !== undefined;

const MAX_MARGIN = 80;

/** The `|` scalar that a mark's sum was made of, if the entry still has its content. */
function literalOf(text: string, { value }: Entry, { sum }: PlacedMark): Written | undefined {
  const content = sum && dataOf(text, value);
  for (let margin = 1; typeof content === 'string' && margin <= MAX_MARGIN; margin++) {
    const written = writeLiteral(content, margin);
    if (isLiteral(written) && sumOf(written) === sum) return written;
  }
  return undefined;
}

const bodyStart = (text: string, value: Node, mark: PlacedMark): number =>
  isBlockCollection(value) ? lineStart(text, value.start) : nextLine(text, mark.end);

/** Whether a value is what its mark's sum was made of: as data, as a `|` scalar or as text. */
export function isIntact(text: string, entry: Entry, mark: PlacedMark): boolean {
  const { head, value } = entry;
  const lines = value.style === 'block' && text.slice(bodyStart(text, value, mark), lineEnd(text, value.end));
  return (
    sumOf({ inline: text.slice(head, mark.start), body: lines ? lines.split(/\r?\n/) : [] }) === mark.sum ||
    dataSum(dataOf(text, value)) === mark.sum ||
    literalOf(text, entry, mark) !== undefined
  );
}

/** The old text of a value, far enough to the right to lie under its key. */
function oldText({ text, eol }: Draft, entry: Entry, mark: PlacedMark): string {
  const column = columnOf(text, entry.start);
  const literal = literalOf(text, entry, mark);
  const margin = literal?.body.find((line) => line.trim())?.search(/\S/);
  const was = unabridged(mark, literal?.body ?? [], eol);
  const isStated = /^\s*[|>][-+]?\d/.test(was);
  const now = isBlockScalar(entry.value) ? marginOf(text, entry.value) : undefined;
  const moved = shifted(was, margin && now && !isStated ? now - margin : 0);
  const [, indent, dash] = /\n( *)(?:(-\s)|[^\s#])/.exec(moved) ?? [];
  if (indent === undefined || /^\s*["'[{]/.test(was)) return moved;
  const least = dash && entry.key !== undefined && !/^\s*[|>]/.test(was) ? column : column + 1;
  return indent.length < least ? shifted(moved, column + 2 - indent.length) : moved;
}

/** Sorting keys may have put an anchor after the place of its alias. */
const hasAnchors = (text: string, { start }: Entry, was: string): boolean => {
  const name = /^\s*\*(\S+)$/.exec(was)?.[1];
  return name === undefined || text.lastIndexOf(`&${name}`, start) !== -1;
};

/** Gives an entry its old value. False if that cannot stand there any more. */
export function restoreValue(undoing: Undoing, entry: Entry, mark: PlacedMark): boolean {
  const { text, splices } = undoing;
  const { head, value } = entry;
  let was = oldText(undoing, entry, mark);
  if (!hasAnchors(text, entry, was)) return false;
  const carried = carriedComments(was);
  let end = mark.end;
  if (text.startsWith(carried, end) && carried !== '') end += carried.length;
  else if (/^\s*[|>]/.test(was)) {
    // The comments on this line belong on the `|` line, however they are spaced now, and not in the scalar.
    end = lineEnd(text, end);
    was = was.replace(/(?<=^\s*[|>][-+\d]*)(?![-+\d])[^\r\n]*/, () => text.slice(mark.end, end).trimEnd());
  }
  splices.push({ start: head, end: Math.max(end, value.style === 'flow' ? value.end : end), text: was });
  const hasLines = mark.sum !== undefined && value.style === 'block';
  if (hasLines) splices.push(deletion(bodyStart(text, value, mark), nextLine(text, value.end)));
  undoing.intended.set(value, RESTORED);
  return true;
}

/** Puts removed keys back in their places, unless the user has typed them again. */
export function restoreKeys(undoing: Undoing, map: Node, claims: readonly Claim[]): void {
  const { text, eol, splices } = undoing;
  const missing = claims.flatMap(({ path, removed }) =>
    removed && !entryAt(map, String(path[0])) ? { key: path[0], ...removed } : [],
  );
  if (missing.length === 0) return;
  const places = new Map<number, string[]>();
  missing.forEach(({ index, text: entry }, earlier) => {
    const place = Math.min(Math.max(index - earlier, 0), map.entries.length);
    places.set(place, [...(places.get(place) ?? []), entry]);
  });
  for (const [place, entries] of places) {
    if (map.style === 'flow') insertEntries(undoing, map, place, entries);
    else {
      const lines = shifted(`\n${entries.join(eol)}`, columnOf(text, map.start)).slice(1) + eol;
      splices.push(insertion(lineAfterKeys(text, map, place), lines));
    }
  }
  const keys = [...map.entries, ...missing].map(({ key }) => [key, RESTORED]);
  undoing.intended.set(map, Object.fromEntries(keys));
}
