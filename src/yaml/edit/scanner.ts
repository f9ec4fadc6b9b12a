import { contentStart } from '../stream.js';
import { columnOf, lineEnd, matchEnd, nextLine, skipSpaces, startsLine } from './lines.js';
import { blockScalar, emptyRoot, leaf, type Entry, type Node } from './outline.js';

/** Kubectl's `managedFields` have keys such as `.` and `f:spec`. */
const KEY = /(?:[\w$/.](?:[^\s:#]|:(?=\S))*|"[^"\\\n]*"|'[^'\n]*'):(?=[ \r\n])/y;
/** Up to a comment, the line's end, or a colon that would make it a key. */
const PLAIN_LINE = /(?:[^ \t\r\n:]+|:(?![ \t\r\n])|[ \t]+(?=[^ \t\r\n#]))+/y;
const QUOTED = /"[^"\\]*(?:\\[^][^"\\]*)*"|'[^']*(?:''[^']*)*'/y;
const LINE_REST = /(?:[ \t]+(?:#[^\n]*)?)?\r?\n/y;
const FLOW_FILLER = /(?:[ \t\r\n]+(?:#[^\n]*)?|[,:])*/y;
const FLOW_PLAIN = /[^\s,:[\]{}&*!?#"'](?:[^\s,:[\]{}]|:(?![\s,[\]{}])| +(?=[^\s#]))*/y;
const NOT_PLAIN = /[&*!%@`\t]|[-?:][ \t\r\n]/y;

const [LF, CR, SPACE, HASH, DASH, DOT, COLON] = [10, 13, 32, 35, 45, 46, 58];

const isLetter = (code: number): boolean => (code | 32) >= 97 && (code | 32) <= 122;
const isBlank = (code: number): boolean => code === SPACE || code === LF || code === CR;
const endsContent = (code: number): boolean => code === LF || code === CR || code === HASH;

/** Most keys and values are one word, which a loop reads faster than a pattern does. */
function wordEnd(text: string, from: number): number {
  if (!isLetter(text.charCodeAt(from))) return from;
  let at = from + 1;
  for (let code = text.charCodeAt(at); isLetter(code) || (code >= DASH && code < COLON);) {
    code = text.charCodeAt(++at);
  }
  return at;
}

/** After the colon of a key; -1 if there is no key. */
function keyEnd(text: string, at: number): number {
  const end = wordEnd(text, at);
  const isWord = end > at && text.charCodeAt(end) === COLON && isBlank(text.charCodeAt(end + 1));
  return isWord ? end + 1 : matchEnd(KEY, text, at);
}

/** Reads valid block YAML line by line. Each method returns undefined on meeting anything unusual. */
class Scanner {
  /** The first character not yet read, and its column: -1 at the end of the document. */
  private at = 0;
  private column = -1;

  constructor(private readonly text: string) {}

  root(): Node | undefined {
    const { text } = this;
    const start = contentStart({ text });
    if (start === text.length) return emptyRoot(text);
    if (!startsLine(text, start)) return undefined;
    this.at = start;
    this.column = columnOf(text, start);
    const root = this.collection();
    return this.column === -1 ? root : undefined;
  }

  /** Moves to the next line with content, after the line that holds `offset`. */
  private advance(offset: number): void {
    const { text } = this;
    let line = text.charCodeAt(offset) === LF ? offset + 1 : nextLine(text, offset);
    for (; line < text.length; line = nextLine(text, line)) {
      const at = skipSpaces(text, line);
      const first = text.charCodeAt(at);
      if (endsContent(first)) continue;
      const isEndMarker = first === DOT && at === line && /^\.\.\.\s/.test(text.slice(at, at + 4));
      this.at = at;
      this.column = isEndMarker ? -1 : at - line;
      return;
    }
    this.column = -1;
  }

  private isDash(): boolean {
    return this.text.charCodeAt(this.at) === DASH && isBlank(this.text.charCodeAt(this.at + 1));
  }

  private collection(firstKeyEnd = keyEnd(this.text, this.at)): Node | undefined {
    const { text, column, at: start } = this;
    const isList = this.isDash();
    const entries: Entry[] = [];
    let end = start;
    while (this.column === column && (!isList || this.isDash())) {
      const { at } = this;
      const head = isList ? at + 1 : at === start ? firstKeyEnd : keyEnd(text, at);
      const value = head === -1 ? undefined : this.value(head, column, isList);
      if (!value) return undefined;
      const quote = text[at] === '"' || text[at] === "'" ? 1 : 0;
      const key = isList ? undefined : text.slice(at + quote, head - 1 - quote);
      entries.push({ key, start: at, head, value });
      end = value.end;
    }
    if (this.column > column) return undefined;
    // The copy has no spare room, which in a large List would take as much memory as the entries.
    return { kind: isList ? 'list' : 'map', style: 'block', start, end, entries: entries.slice() };
  }

  private value(head: number, column: number, inList: boolean): Node | undefined {
    const { text } = this;
    const at = skipSpaces(text, head);
    if (endsContent(text.charCodeAt(at))) {
      this.advance(at);
      const isUnindentedList = this.column === column && !inList && this.isDash();
      if (this.column <= column && !isUnindentedList) return leaf('empty', 'flow', head, head);
    } else {
      this.at = at;
      this.column = column + 1 + at - head;
      if (!inList) return this.scalarOrFlow(column);
    }
    if (this.isDash()) return this.collection(-1);
    const firstKeyEnd = keyEnd(text, this.at);
    return firstKeyEnd === -1 ? this.scalarOrFlow(column) : this.collection(firstKeyEnd);
  }

  private scalarOrFlow(column: number): Node | undefined {
    const { text, at } = this;
    const first = text[at];
    let node: Node | undefined;
    if (first === '|' || first === '>') node = blockScalar(text, at, column);
    else if (first === '[' || first === '{') node = this.flow();
    else if (first === '"' || first === "'") node = leaf('scalar', 'flow', at, matchEnd(QUOTED, text, at));
    else return this.plain(column);
    if (!node || node.end === -1 || matchEnd(LINE_REST, text, node.end) === -1) return undefined;
    this.advance(node.end);
    return node;
  }

  private plain(column: number): Node | undefined {
    const { text, at: start } = this;
    let end: number;
    do {
      end = wordEnd(text, this.at);
      if (text.charCodeAt(end) !== LF) {
        if (matchEnd(NOT_PLAIN, text, this.at) !== -1) return undefined;
        end = matchEnd(PLAIN_LINE, text, this.at);
        if (end === -1 || text[end] === ':') return undefined;
      }
      this.advance(end);
    } while (this.column > column);
    return leaf('scalar', 'flow', start, end);
  }

  private flow(): Node | undefined {
    const { text, at: start } = this;
    let at = start;
    let depth = 0;
    let tokens = 0;
    do {
      at = matchEnd(FLOW_FILLER, text, at);
      const first = text[at];
      if (first === '[' || first === '{') [depth, at] = [depth + 1, at + 1];
      else if (first === ']' || first === '}') [depth, at] = [depth - 1, at + 1];
      else if (first === '"' || first === "'") at = matchEnd(QUOTED, text, at);
      else {
        at = matchEnd(FLOW_PLAIN, text, at);
        // A plain scalar may go on in the next line, where a quote would open no string.
        if (at !== -1 && /^\s+["']/.test(text.slice(at, lineEnd(text, nextLine(text, at))))) return undefined;
      }
      if (at === -1) return undefined;
      tokens++;
    } while (depth > 0);
    return { ...leaf(text[start] === '[' ? 'list' : 'map', 'flow', start, at), unread: tokens > 2 };
  }
}

/**
 * The outline of a document that is known to load, many times faster than the parser gives it. Undefined
 * for anchors, aliases, merge keys, tags, unusual keys and documents in flow style.
 */
export const scanOutline = (text: string): Node | undefined =>
  text.includes('\r') && /\r(?!\n)/.test(text) ? undefined : new Scanner(text).root();
