import type { Position } from '../diagnostics/diagnostic.js';

/** One document of a stream, unparsed. The texts of a stream's documents, joined, are the stream. */
export interface RawDocument {
  /** With the `---` line that opens it. */
  text: string;
  file: string;
  /** The line of the stream on which `text` starts. */
  line: number;
}

function countLines(text: string, end = text.length): number {
  let lines = 0;
  for (let at = text.indexOf('\n'); at !== -1 && at < end; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

/** Only blank lines, comments and directives: whatever it holds belongs to the next `---`. */
const isDirectives = (text: string): boolean =>
  /^\uFEFF?%/m.test(text) && !/^(?!\uFEFF?(?:%|[ \t]*(?:#|$)))/m.test(text);

/**
 * Cuts a stream at its markers, without parsing. YAML forbids `---` and `...` at the start of a line inside
 * any scalar, so a cut never falls in one.
 */
export function* splitStream(text: string, file: string): Generator<RawDocument> {
  const markers = /\n\uFEFF?(?:---(?=[ \t\r\n]|$)|\.\.\.(?:[ \t][^\n]*)?\r?(?=\n|$))/g;
  const leadingEnd = /^\uFEFF?\.\.\.(?:[ \t][^\n]*)?\r?\n/.exec(text)?.[0];
  if (leadingEnd) yield { text: leadingEnd, file, line: 1 };
  let start = leadingEnd?.length ?? 0;
  let line = leadingEnd ? 2 : 1;
  for (const marker of text.matchAll(markers)) {
    const opens = marker[0].endsWith('---') && marker[0].length <= 5;
    const end = Math.min(text.length, marker.index + 1 + (opens ? 0 : marker[0].length));
    const piece = text.slice(start, end);
    if (piece === '' || (opens && piece.includes('%') && isDirectives(piece))) continue;
    yield { text: piece, file, line };
    line += countLines(piece);
    start = end;
  }
  if (start < text.length) yield { text: text.slice(start), file, line };
}

export function positionIn(document: RawDocument, offset: number): Position {
  const lineStart = offset === 0 ? 0 : document.text.lastIndexOf('\n', offset - 1) + 1;
  const line = document.line + countLines(document.text, offset);
  return { file: document.file, line, column: offset - lineStart + 1 };
}

const FILLER = /\uFEFF|\s+|#.*|%.*|---(?=\s|$)/y;

/** Where a document's content starts, after its marker and comments. */
export function contentStart({ text }: Pick<RawDocument, 'text'>): number {
  let offset = (FILLER.lastIndex = 0);
  while (FILLER.test(text)) offset = FILLER.lastIndex;
  return offset;
}

export const startOfContent = (document: RawDocument): Position =>
  positionIn(document, contentStart(document));

const ONE_WORD = / +(["']?)([\w./-]+)\1[ \t]*(?: #.*)?\r?(?:\n(?![\r\n]*[ \t])|$)/y;
const LINE_OF = { kind: /(?<![^\n])kind:/g, apiVersion: /(?<![^\n])apiVersion:/g };

/**
 * The value of a top-level key such as `kind`, read without parsing. Undefined unless the document is a
 * block mapping and the value is one plain word, so a caller that gets undefined must parse.
 */
export function peek(document: RawDocument, key: keyof typeof LINE_OF): string | undefined {
  const { text } = document;
  const start = contentStart(document);
  if (!/[a-zA-Z]/.test(text.charAt(start)) || (start > 0 && text[start - 1] !== '\n')) return undefined;
  const line = LINE_OF[key];
  line.lastIndex = start;
  if (!line.test(text)) return undefined;
  const head = line.lastIndex;
  // Two of them are two objects that lack a `---`, and the second may be a workload.
  if (line.test(text)) return undefined;
  // Go lets a quote or a bracket run on at the left margin, where its content would look like a key.
  if (/["'[{]/.test(text.slice(start, head))) return undefined;
  ONE_WORD.lastIndex = head;
  return ONE_WORD.exec(text)?.[2];
}
