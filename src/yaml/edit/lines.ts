/** Text from `start` to `end` becomes `text`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export const insertion = (at: number, text: string): Splice => ({ start: at, end: at, text });
export const deletion = (start: number, end: number): Splice => ({ start, end, text: '' });

/** Insertions at one place keep their order. */
export function spliced(text: string, splices: readonly Splice[]): string {
  let result = '';
  let at = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += text.slice(at, splice.start) + splice.text;
    at = Math.max(at, splice.end);
  }
  return result + text.slice(at);
}

/** The end of what a sticky pattern matches at an offset; -1 if it does not match. */
export function matchEnd(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

export const lineStart = (text: string, at: number): number =>
  at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1;

export const nextLine = (text: string, at: number): number => text.indexOf('\n', at) + 1 || text.length;

/** Before the line's `\n` or `\r\n`. */
export function lineEnd(text: string, at: number): number {
  const end = text.indexOf('\n', at);
  if (end === -1) return text.length;
  return end > at && text[end - 1] === '\r' ? end - 1 : end;
}

export const columnOf = (text: string, at: number): number => at - lineStart(text, at);

export function skipSpaces(text: string, from: number): number {
  let at = from;
  while (text.charCodeAt(at) === 32) at++;
  return at;
}

export function startsLine(text: string, offset: number): boolean {
  let at = offset - 1;
  while (text[at] === ' ' || text[at] === '\t') at--;
  return at < 0 || text[at] === '\n';
}

export const indentAt = (text: string, at: number): string =>
  /^[ \t]*/.exec(text.slice(lineStart(text, at), at))?.[0] ?? '';

/** Moves all lines but the first to the right, or to the left as far as they are indented. */
export const shifted = (text: string, by: number): string =>
  text.replace(
    /\n( *)(?=[^\r\n])/g,
    (_, indent: string) => `\n${' '.repeat(Math.max(indent.length + by, 0))}`,
  );

export const eolOf = (text: string): string => (text[text.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n');

export const joinLines = (lines: readonly string[], eol: string): string =>
  lines.length === 0 ? '' : lines.join(eol) + eol;

/** A text as whole lines, with no BOM, so that its first and last lines are no special case. */
interface Frame {
  text: string;
  lacksFinalEol: boolean;
  /** Gives an edited text the BOM and the ending of the original. */
  restore(edited: string): string;
}

export function frame(original: string): Frame {
  const bom = original.startsWith('\uFEFF') ? '\uFEFF' : '';
  const text = original.slice(bom.length);
  const lacksFinalEol = text !== '' && !text.endsWith('\n');
  return {
    text: lacksFinalEol ? text + eolOf(text) : text,
    lacksFinalEol,
    restore: (edited) => bom + (lacksFinalEol ? edited.replace(/\r?\n$/, '') : edited),
  };
}
