import { escapeUnprintable, printFlow, printYaml } from '../print.js';
import { isRecord, type Step } from './change.js';
import { canonical, Verbatim, type VerbatimMap } from './data.js';
import type { EditDraft, JsonLayout } from './draft.js';
import { isKnownItem, isKnownKey } from './known-fields.js';
import type { BlockStyle } from './layout.js';
import { joinLines } from './lines.js';
import { checksum } from './mark-syntax.js';
import { formatMark } from './marks.js';
import { memoized } from './memo.js';

/** Asks for a mark on each entry of a collection. `holder` is its key or index, which a root lacks. */
interface Marking {
  holder: Step | undefined;
}

/** A value in block context: what follows the `:` or `-`, and the whole lines below. */
export interface Written {
  inline: string;
  body: string[];
}

const memos = { flow: memoized<string>(), block: memoized<string>(), lines: memoized<string>() };

export const flowScalar = (value: unknown): string =>
  memos.flow(value, () => printFlow([value]).slice(1, -1));
const blockScalar = (value: unknown): string => memos.block(value, () => printYaml([value]).slice(2, -1));
export const oneLineScalar = (value: unknown): string =>
  blockScalar(value).includes('\n') ? flowScalar(value) : blockScalar(value);

/** The keys, as text for those of a copy, and the values of a mapping; undefined for anything else. */
function pairsOf(value: unknown): [string, unknown][] | undefined {
  if (value instanceof Map) return [...(value as VerbatimMap)];
  if (!isRecord(value) || value instanceof Verbatim) return undefined;
  return Object.entries(value).filter(([, child]) => child !== undefined);
}

export const isFilled = (value: unknown): boolean =>
  ((Array.isArray(value) ? value : pairsOf(value))?.length ?? 0) > 0;

function writeLeaf(value: unknown, column: number, style: BlockStyle): Written {
  if (typeof value === 'object' && value !== null) {
    return { inline: ` ${value instanceof Verbatim ? value.text : writeFlow(value)}`, body: [] };
  }
  const printed = blockScalar(value ?? null);
  if (!printed.includes('\n')) return { inline: ` ${printed}`, body: [] };
  if (!style.literals || !printed.startsWith('|')) return { inline: ` ${flowScalar(value)}`, body: [] };
  const [header = '', ...lines] = printed.split('\n');
  // A header such as `|2` states the indentation that it was printed with.
  const margin = ' '.repeat(column + (/\d/.test(header) ? 2 : style.step));
  return { inline: ` ${header}`, body: lines.map((line) => line && margin + line.slice(2)) };
}

/** A string as a `|` scalar whose lines start at `margin`, if it is one that is written so. */
export const writeLiteral = (value: string, margin: number): Written =>
  writeLeaf(value, margin - 2, { step: 2, listIndent: 2, dashWidth: 2, literals: true });

/** The value of a key that stands at `column`. */
export function writeValue(value: unknown, column: number, style: BlockStyle, marking?: Marking): Written {
  if (!isFilled(value)) return writeLeaf(value, column, style);
  const indent = Array.isArray(value) ? style.listIndent : style.step;
  return { inline: '', body: writeEntries(value, column + indent, style, marking) };
}

export const sumOf = ({ inline, body }: Written): string => checksum([inline, ...body].join('\n'));

/** A block scalar cannot say line by line what is ours. */
export const isLiteral = ({ inline, body }: Written): boolean => inline !== '' && body.length > 0;

function keyMark({ holder }: Marking, key: string, value: unknown, written: Written): string {
  if (isLiteral(written)) return formatMark({ added: 'key', sum: sumOf(written) });
  // On a key of an item, a bare mark would be taken for the item's.
  const isBare = typeof holder !== 'number' && (isFilled(value) || isKnownKey(holder, key, canonical(value)));
  return formatMark({ added: isBare ? 'bare' : 'key' });
}

/** The lines of a block collection. With `marking`, each key and item is marked, but nothing inside an item. */
function writeEntries(value: unknown, column: number, style: BlockStyle, marking?: Marking): string[] {
  const margin = ' '.repeat(column);
  const lines: string[] = [];
  for (const [key, child] of pairsOf(value) ?? []) {
    const written = writeValue(child, column, style, marking && { holder: key });
    const comment = marking ? keyMark(marking, key, child, written) : '';
    lines.push(`${margin}${value instanceof Map ? key : oneLineScalar(key)}:${written.inline}${comment}`);
    for (const line of written.body) lines.push(line);
  }
  for (const item of Array.isArray(value) ? value : []) {
    // In `- - a` a mark would not say which of the two items it is about.
    const write = marking && Array.isArray(item) ? writeLeaf : writeItem;
    const { inline, body } = write(item, column, style);
    const comment = marking ? formatMark({ added: isKnownItem(marking.holder, item) ? 'bare' : 'item' }) : '';
    lines.push(`${margin}-${inline}${comment}`);
    for (const line of body) lines.push(line);
  }
  return lines;
}

/** The same as text, for JSON data. */
export function writeLines(
  data: unknown,
  column: number,
  style: BlockStyle,
  { mark, eol }: EditDraft,
  holder?: Step,
): string {
  const marking = mark ? { holder } : undefined;
  const key = JSON.stringify([data, column, style, marking, eol]);
  return memos.lines(key, () => joinLines(writeEntries(data, column, style, marking), eol));
}

/** The value of a dash that stands at `column`. */
export function writeItem(value: unknown, column: number, style: BlockStyle): Written {
  if (!isFilled(value)) return writeLeaf(value, column, style);
  const [first = '', ...body] = writeEntries(value, column + style.dashWidth, style);
  return { inline: first.slice(column + 1), body };
}

export function writeFlow(value: unknown): string {
  if (value instanceof Verbatim) {
    return /^[^"'*!].*[,[\]{}?]/.test(value.text) ? flowScalar(value.text) : value.text;
  }
  if (Array.isArray(value)) return `[${value.map(writeFlow).join(', ')}]`;
  const pairs = pairsOf(value);
  if (!pairs) return flowScalar(value ?? null);
  return `{${pairs.map(([key, child]) => `${value instanceof Map ? key : flowScalar(key)}: ${writeFlow(child)}`).join(', ')}}`;
}

/** `newline` ends a line and indents the next as far as the value's own; without it, all is on one line. */
export function writeJson(value: unknown, layout: JsonLayout, newline?: string): string {
  const inner = newline && newline + (layout.indent ?? '');
  const parts = Array.isArray(value)
    ? value.map((item) => writeJson(item, layout, inner))
    : pairsOf(value)?.map(
        ([key, child]) => writeJson(key, layout) + layout.colon + writeJson(child, layout, inner),
      );
  if (!parts) return escapeUnprintable(JSON.stringify(value ?? null));
  const body =
    inner && parts.length > 0 ? inner + parts.join(`,${inner}`) + newline : parts.join(layout.comma);
  return Array.isArray(value) ? `[${body}]` : `{${body}}`;
}
