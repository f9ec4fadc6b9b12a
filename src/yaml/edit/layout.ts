import { wasJson } from '../json.js';
import { contentStart, type RawDocument } from '../stream.js';
import type { EditDraft, JsonLayout } from './draft.js';
import { columnOf, startsLine } from './lines.js';
import { isBlockCollection, type Entry, type Node } from './outline.js';

/** How a document lays out its block collections. */
export interface BlockStyle {
  /** From a key to the keys under it. */
  step: number;
  /** From a key to the dashes under it. */
  listIndent: number;
  /** From a dash to its item. */
  dashWidth: number;
  /** Whether a multi-line string may be a `|` scalar. */
  literals: boolean;
}

/** The first entry that holds a block collection of this kind: one of `node`'s own, else a deeper one. */
function holderOf(node: Node, kind: Node['kind']): Entry | undefined {
  if (!isBlockCollection(node)) return undefined;
  for (const entry of node.entries) {
    if (entry.key !== undefined && entry.value.kind === kind && entry.value.style === 'block') return entry;
  }
  for (const { value } of node.entries) {
    const holder = holderOf(value, kind);
    if (holder) return holder;
  }
  return undefined;
}

function dashWidthOf(text: string, list: Node | undefined): number {
  const item = list?.entries[0];
  if (!item || item.head !== item.start + 1 || item.value.kind !== 'map') return 2;
  const gap = text.slice(item.head, item.value.start);
  return /^ +$/.test(gap) ? gap.length + 1 : 2;
}

/** Files mix layouts, so the collection being edited is asked before the rest of the document. */
export function blockStyle({ text, root, literals }: EditDraft, near: Node): BlockStyle {
  const map = holderOf(near, 'map') ?? holderOf(root, 'map');
  const list = holderOf(near, 'list') ?? holderOf(root, 'list');
  const indentOf = ({ start, value }: Entry): number => columnOf(text, value.start) - columnOf(text, start);
  const listIndent = list && indentOf(list);
  const step = (map && indentOf(map)) || listIndent || 2;
  const dashWidth = dashWidthOf(text, near.kind === 'list' ? near : list?.value);
  return { step, listIndent: listIndent ?? step, dashWidth, literals };
}

export function jsonLayout(text: string, root: Node): JsonLayout {
  const first = root.entries[0];
  const body = text.slice(root.start, root.end);
  const colon = /^[^"]*"(?:[^"\\]|\\.)*"( ?: ?)/.exec(body)?.[1] ?? ': ';
  const comma = colon === ':' ? ',' : ', ';
  if (!first) return { indent: '  ', colon, comma };
  const isSpread = startsLine(text, first.start) || body.includes('\n');
  const margin = columnOf(text, root.start);
  return { indent: isSpread ? /\n([ \t]*)\S/.exec(body)?.[1]?.slice(margin) : undefined, colon, comma };
}

/** A lone `{}` or `[]` is how YAML files say "nothing yet", so only the file's name makes it JSON. */
export function isJson(document: RawDocument, loaded?: unknown): boolean {
  const start = contentStart(document);
  const opener = document.text[start];
  if (opener !== '{' && opener !== '[') return false;
  const body = document.text.slice(start).replace(/\n\.\.\.\s*$/, '');
  try {
    const value = wasJson(loaded) ? loaded : (JSON.parse(body) as object);
    return Object.keys(value).length > 0 || /\.json$/i.test(document.file);
  } catch {
    return false;
  }
}
