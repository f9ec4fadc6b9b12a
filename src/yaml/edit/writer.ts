import { escapeUnprintable, printFlow, printYaml } from '../print.js';
import { isRecord } from './change.js';
import type { EditDraft } from './draft.js';
import type { BlockLayout, JsonLayout } from './layout.js';
import { joinLines } from './lines.js';
import { ADDED, checksum, formatMark } from './marks.js';

/** A scalar or alias copied as typed: printed from its data, `0644` or `yes` would change meaning for Go. */
export class Verbatim {
  constructor(readonly text: string) {}
}

/** A copied mapping. Its keys are as typed, too. */
export type VerbatimMap = Map<string, unknown>;

export interface BlockStyle extends BlockLayout {
  /** Whether a multi-line string may be a `|` scalar. */
  literals: boolean;
}

/** A value in block context: what follows the `:` or `-`, and the whole lines below. */
export interface Written {
  inline: string;
  body: string[];
}

const MEMO_SIZE = 1000;

/** Printing costs more than all the rest of a fast edit, and a run prints the same few values again and again. */
function recall(memo: Map<unknown, string>, key: unknown, print: () => string): string {
  let text = memo.get(key);
  if (text === undefined) {
    if (memo.size === MEMO_SIZE) memo.clear();
    memo.set(key, (text = print()));
  }
  return text;
}

const memos = {
  flow: new Map<unknown, string>(),
  block: new Map<unknown, string>(),
  lines: new Map<unknown, string>(),
};

const flowScalar = (value: unknown): string =>
  recall(memos.flow, value, () => printFlow([value]).slice(1, -1));
const blockScalar = (value: unknown): string =>
  recall(memos.block, value, () => printYaml([value]).slice(2, -1));
const oneLineScalar = (value: unknown): string =>
  blockScalar(value).includes('\n') ? flowScalar(value) : blockScalar(value);

/** The printed keys and the values of a mapping; undefined for anything else. */
function pairsOf(value: unknown, printKey: (key: string) => string): [string, unknown][] | undefined {
  if (value instanceof Map) return [...(value as VerbatimMap)];
  if (!isRecord(value) || value instanceof Verbatim) return undefined;
  const pairs: [string, unknown][] = [];
  for (const key of Object.keys(value)) if (value[key] !== undefined) pairs.push([printKey(key), value[key]]);
  return pairs;
}

export const isFilled = (value: unknown): boolean =>
  ((Array.isArray(value) ? value : pairsOf(value, String))?.length ?? 0) > 0;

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

/** The value of a key that stands at `column`. */
export function writeValue(value: unknown, column: number, style: BlockStyle, mark: boolean): Written {
  if (!isFilled(value)) return writeLeaf(value, column, style);
  const indent = Array.isArray(value) ? style.listIndent : style.step;
  return { inline: '', body: writeEntries(value, column + indent, style, mark) };
}

export const sumOf = ({ inline, body }: Written): string => checksum([inline, ...body].join('\n'));

/** A block scalar cannot say line by line what is ours. */
export const isLiteral = ({ inline, body }: Written): boolean => inline !== '' && body.length > 0;

/** The lines of a block collection. With `mark`, each key and item is marked, but nothing inside an item. */
function writeEntries(value: unknown, column: number, style: BlockStyle, mark: boolean): string[] {
  const margin = ' '.repeat(column);
  let lines: string[] = [];
  for (const [key, child] of pairsOf(value, oneLineScalar) ?? []) {
    const written = writeValue(child, column, style, mark);
    const comment = !mark ? '' : isLiteral(written) ? formatMark({ sum: sumOf(written) }) : ADDED;
    lines.push(`${margin}${key}:${written.inline}${comment}`);
    if (written.body.length > 0) lines = lines.concat(written.body);
  }
  for (const item of Array.isArray(value) ? value : []) {
    const { inline, body } = writeItem(item, column, style);
    lines.push(`${margin}-${inline}${mark ? ADDED : ''}`);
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
): string {
  const key = JSON.stringify([
    data,
    column,
    style.step,
    style.listIndent,
    style.dashWidth,
    style.literals,
    mark,
    eol,
  ]);
  return recall(memos.lines, key, () => joinLines(writeEntries(data, column, style, mark), eol));
}

/** The value of a dash that stands at `column`. */
export function writeItem(value: unknown, column: number, style: BlockStyle): Written {
  if (!isFilled(value)) return writeLeaf(value, column, style);
  const [first = '', ...body] = writeEntries(value, column + style.dashWidth, style, false);
  return { inline: first.slice(column + 1), body };
}

export const writeBlockKey = (key: string): string => oneLineScalar(key);
export const writeFlowKey = (key: string): string => flowScalar(key);

export function writeFlow(value: unknown): string {
  if (value instanceof Verbatim) {
    return /^[^"'*!].*[,[\]{}?]/.test(value.text) ? flowScalar(value.text) : value.text;
  }
  if (Array.isArray(value)) return `[${value.map(writeFlow).join(', ')}]`;
  const pairs = pairsOf(value, flowScalar);
  if (!pairs) return flowScalar(value ?? null);
  return `{${pairs.map(([key, child]) => `${key}: ${writeFlow(child)}`).join(', ')}}`;
}

/** `newline` ends a line and indents the next as far as the value's own; without it, all is on one line. */
export function writeJson(value: unknown, layout: JsonLayout, newline?: string): string {
  const inner = newline && newline + (layout.indent ?? '');
  const parts = Array.isArray(value)
    ? value.map((item) => writeJson(item, layout, inner))
    : pairsOf(value, (key) => writeJson(key, layout))?.map(
        ([key, child]) => key + layout.colon + writeJson(child, layout, inner),
      );
  if (!parts) return escapeUnprintable(JSON.stringify(value ?? null));
  const body =
    inner && parts.length > 0 ? inner + parts.join(`,${inner}`) + newline : parts.join(layout.comma);
  return Array.isArray(value) ? `[${body}]` : `{${body}}`;
}
