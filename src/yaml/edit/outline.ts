import { lineEnd, nextLine, skipSpaces } from './lines.js';

/** Where a value stands in the text. The scanner and the parser both describe a document so. */
export interface Node {
  kind: 'map' | 'list' | 'scalar' | 'alias' | 'empty';
  /** `block` is an indented collection, or a `|` or `>` scalar. */
  style: 'block' | 'flow';
  start: number;
  /** After the last character of the value, before any comment. */
  end: number;
  entries: readonly Entry[];
  /** What an alias refers to. */
  target?: Node;
  /** Of a scalar, as typed. */
  tag?: string;
  /** Of a block scalar: the column of its key or dash. */
  parentColumn?: number;
}

export interface Root extends Node {
  /** Whether an alias or a merge key may carry a change to other places. */
  hasAliases?: boolean;
}

/** A key with its value, or an item of a list. */
export interface Entry {
  /** Undefined in a list. */
  key: string | undefined;
  start: number;
  /** After the `:` or `-`, and after the value's anchor, which outlives a replaced value. */
  head: number;
  value: Node;
  /** The key as typed, where that is not `key`. */
  keyText?: string;
}

export const MERGE_KEY = '<<';

export const NO_ENTRIES: readonly Entry[] = [];

export const leaf = (kind: Node['kind'], style: Node['style'], start: number, end: number): Node => ({
  kind,
  style,
  start,
  end,
  entries: NO_ENTRIES,
});

export const isBlockCollection = (node: Node): boolean => node.style === 'block' && node.kind !== 'scalar';
export const isBlockScalar = (node: Node): boolean => node.style === 'block' && node.kind === 'scalar';

export const entryAt = (node: Node, step: string | number): Entry | undefined =>
  node.kind === 'list' ? node.entries[Number(step)] : node.entries.findLast(({ key }) => key === step);

export function endsInBlockScalar(node: Node): boolean {
  const last = node.style === 'block' ? node.entries.at(-1) : undefined;
  return last ? endsInBlockScalar(last.value) : isBlockScalar(node);
}

export const blockScalarHeader = (text: string, start: number): string =>
  /^[|>][-+\d]*/.exec(text.slice(start, start + 3))?.[0] ?? '';

/** A block scalar owns the blank lines after it only if it keeps them (`|+`). */
export function blockScalar(text: string, start: number, parentColumn: number): Node {
  const header = blockScalarHeader(text, start);
  const stated = /\d/.exec(header);
  let indent = stated ? Math.max(parentColumn, 0) + Number(stated[0]) : Infinity;
  let end = lineEnd(text, start);
  for (let line = nextLine(text, start); line < text.length; line = nextLine(text, line)) {
    const content = skipSpaces(text, line);
    const stop = lineEnd(text, content);
    if (content < stop) {
      if (indent === Infinity) indent = Math.max(content - line, parentColumn + 1);
      if (content - line < indent) break;
    }
    if (content < stop || content - line > indent || header.includes('+')) end = stop;
  }
  return { ...leaf('scalar', 'block', start, end), parentColumn: Math.max(parentColumn, 0) };
}

/** The indentation of a block scalar's first line. */
export const marginOf = (text: string, { start, end }: Node): number | undefined =>
  /\n( +)\S/.exec(text.slice(start, end))?.[1]?.length;

/** An empty document, placed where its content would go. */
export function emptyRoot(text: string): Node {
  const endMarker = text.search(/^\.\.\.(?=\s)/m);
  const at = endMarker === -1 ? text.length : endMarker;
  return leaf('empty', 'flow', at, at);
}
