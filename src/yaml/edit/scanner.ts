import { contentStart } from '../stream.js';
import type { Change, Step } from './change.js';
import { loadValue } from './data.js';
import { columnOf, matchEnd, nextLine, skipSpaces, startsLine } from './lines.js';
import { blockScalar, emptyRoot, endsInBlockScalar, leaf, MERGE_KEY, NO_ENTRIES } from './outline.js';
import type { Entry, Node, Root } from './outline.js';

/** Kubectl's `managedFields` have keys such as `.` and `f:spec`. */
const KEY = /(?:[\w$/.](?:[^\s:#]|:(?=\S))*|"[^"\\\n]*"|'[^'\n]*'|<<):(?=[ \r\n])/y;
/** Up to a comment, the line's end, or a colon that would make it a key. */
const PLAIN_LINE = /(?:[^ \t\r\n:]+|:(?![ \t\r\n])|[ \t]+(?=[^ \t\r\n#]))+/y;
const QUOTED = /"[^"\\]*(?:\\[^][^"\\]*)*"|'[^']*(?:''[^']*)*'/y;
const LINE_REST = /(?:[ \t]+(?:#[^\n]*)?)?\r?\n/y;
const FLOW_FILLER = /(?:[ \t\r\n]+(?:#[^\n]*)?)*/y;
const FLOW_PLAIN = /[^\s,:[\]{}&*!?#"'](?:[^\s,:[\]{}]|:(?![\s,[\]{}])|\s+(?=[^\s#,:[\]{}]))*/y;
const COLON_NEXT = /[ \t]*:/y;
const ALIAS = /\*[^\s,[\]{}]+/y;
const ANCHOR = / *&[^\s,[\]{}]+/y;
const TAG = /!![a-z]+(?= +[^\s#&,[\]{}])/y;
const NOT_PLAIN = /[&*!%@`\t]|[-?:][ \t\r\n]/y;

const [LF, CR, SPACE, HASH, AMPERSAND, DASH, DOT, COLON] = [10, 13, 32, 35, 38, 45, 46, 58];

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

const isQuote = (character: string | undefined): boolean => character === '"' || character === "'";

/** The key that a text spells. A quoted "<<" is an ordinary key, and must not be taken for a merge. */
function nameOf(typed: string): string {
  const key = isQuote(typed[0]) ? String(loadValue(typed)) : typed;
  return key === MERGE_KEY ? typed : key;
}

function withKey(entry: Entry, typed: string): Entry {
  entry.key = nameOf(typed);
  return entry.key === typed ? entry : { ...entry, keyText: typed };
}

/** The entries that a collection keeps: all, those that a change needs, or the one with a block scalar at its end. */
type Reach = 'all' | Change | 'end';

const reachInto = (change: Change, step: Step): Reach =>
  (change.kind === 'inside' && change.children.get(step)) || 'end';

/** Reads valid YAML line by line. Each method returns undefined on meeting anything unusual. */
class Scanner {
  /** The first character not yet read, and its column: -1 at the end of the document. */
  private at = 0;
  private column = -1;
  private readonly anchors = new Map<string, Node>();
  private hasAliases = false;

  constructor(private readonly text: string) {}

  root(reach: Reach): Root | undefined {
    const { text } = this;
    const start = contentStart({ text });
    if (start === text.length) return emptyRoot(text);
    if (!startsLine(text, start)) return undefined;
    this.at = start;
    this.column = columnOf(text, start);
    const root = '[{'.includes(text.charAt(start))
      ? this.inline(-1)
      : this.collection(keyEnd(text, start), reach);
    return root && this.column === -1 ? Object.assign(root, { hasAliases: this.hasAliases }) : undefined;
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

  /** After the anchor that follows a `:` or `-`, if one does; -1 if it is unusual. */
  private head(from: number): number {
    return this.text.charCodeAt(skipSpaces(this.text, from)) === AMPERSAND
      ? matchEnd(ANCHOR, this.text, from)
      : from;
  }

  private noteAnchor(from: number, head: number, value: Node): void {
    if (head > from) this.anchors.set(this.text.slice(from, head).trimStart().slice(1), value);
  }

  private collection(firstKeyEnd: number, reach: Reach): Node | undefined {
    const { text, column, at: start } = this;
    const isList = this.isDash();
    const entries: Entry[] = [];
    let end = start;
    for (let isLast = false; !isLast;) {
      const { at } = this;
      const from = isList ? at + 1 : at === start ? firstKeyEnd : keyEnd(text, at);
      const head = from === -1 ? -1 : this.head(from);
      if (head === -1) return undefined;
      if (from - at === 3 && text.startsWith(MERGE_KEY, at)) this.hasAliases = true;
      const inner =
        typeof reach === 'string'
          ? reach
          : reachInto(reach, isList ? entries.length : nameOf(text.slice(at, from - 1)));
      // In `- &a key: x` the anchor is the key's.
      const value = this.value(head, column, isList && head === from, isList, inner);
      if (!value) return undefined;
      this.noteAnchor(from, head, value);
      end = value.end;
      isLast = this.column !== column || (isList && !this.isDash());
      if (reach === 'end' && !(isLast && endsInBlockScalar(value))) continue;
      const entry = { key: undefined, start: at, head, value };
      entries.push(isList ? entry : withKey(entry, text.slice(at, from - 1)));
    }
    if (this.column > column) return undefined;
    // The copy has no spare room, which in a large List would take as much memory as the entries.
    const kept = entries.length > 0 ? entries.slice() : NO_ENTRIES;
    return { kind: isList ? 'list' : 'map', style: 'block', start, end, entries: kept };
  }

  private value(
    head: number,
    column: number,
    mayBeCompact: boolean,
    inList: boolean,
    reach: Reach,
  ): Node | undefined {
    const { text } = this;
    const at = skipSpaces(text, head);
    if (endsContent(text.charCodeAt(at))) {
      this.advance(at);
      const isUnindentedList = this.column === column && !inList && this.isDash();
      if (this.column <= column && !isUnindentedList) return leaf('empty', 'flow', head, head);
    } else {
      this.at = at;
      this.column = column + 1 + at - head;
      if (!mayBeCompact) return this.inline(column);
    }
    if (this.isDash()) return this.collection(-1, reach);
    const firstKeyEnd = keyEnd(text, this.at);
    return firstKeyEnd === -1 ? this.inline(column) : this.collection(firstKeyEnd, reach);
  }

  /** Any value but an indented collection. */
  private inline(column: number): Node | undefined {
    const { text, at } = this;
    if (isLetter(text.charCodeAt(at))) return this.plain(column);
    const first = text.charAt(at);
    if (first === '!') {
      const tagEnd = matchEnd(TAG, text, at);
      this.at = skipSpaces(text, tagEnd);
      const node = tagEnd === -1 ? undefined : this.inline(column);
      return node && { ...node, tag: text.slice(at, tagEnd) };
    }
    if (!'|>[{"\'*'.includes(first)) return this.plain(column);
    const node = first === '|' || first === '>' ? blockScalar(text, at, column) : this.flowValue(at);
    if (!node || matchEnd(LINE_REST, text, node.end) === -1) return undefined;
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

  /** The value at or after an offset, in flow style. Go does not mind how its lines are indented. */
  private flowValue(from: number): Node | undefined {
    const { text } = this;
    const start = matchEnd(FLOW_FILLER, text, from);
    const first = text.charAt(start);
    if (first === '[' || first === '{') return this.flowCollection(start);
    if (',]}'.includes(first)) return leaf('empty', 'flow', from, from);
    const end = matchEnd(isQuote(first) ? QUOTED : first === '*' ? ALIAS : FLOW_PLAIN, text, start);
    if (end === -1) return undefined;
    if (first !== '*') return leaf('scalar', 'flow', start, end);
    this.hasAliases = true;
    const target = this.anchors.get(text.slice(start + 1, end));
    return target && { ...leaf('alias', 'flow', start, end), target };
  }

  /** The entry whose value, with any anchor, starts at or after `from`. */
  private flowValueOf(start: number, from: number): Entry | undefined {
    const head = this.head(from);
    const value = head === -1 ? undefined : this.flowValue(head);
    if (value) this.noteAnchor(from, head, value);
    return value && { key: undefined, start, head, value };
  }

  private flowEntry(start: number, inList: boolean): Entry | undefined {
    const { text } = this;
    const first = this.flowValueOf(start, start);
    const head = first ? matchEnd(COLON_NEXT, text, first.value.end) : -1;
    if (!first || (inList && head === -1)) return first;
    const { kind, end } = first.value;
    if (kind !== 'scalar' || first.head > start) return undefined;
    const pair =
      head === -1
        ? { ...first, head: end, value: leaf('empty', 'flow', end, end) }
        : this.flowValueOf(start, head);
    if (!pair) return undefined;
    const key = text.slice(start, end);
    if (key === MERGE_KEY) this.hasAliases = true;
    // The mapping in `[a: b]` has no brackets to add to, so it counts as a scalar.
    return inList ? { ...first, value: leaf('scalar', 'flow', start, pair.value.end) } : withKey(pair, key);
  }

  private flowCollection(start: number): Node | undefined {
    const { text } = this;
    const isList = text[start] === '[';
    const closer = isList ? ']' : '}';
    const entries: Entry[] = [];
    let at = matchEnd(FLOW_FILLER, text, start + 1);
    while (text[at] !== closer) {
      const entry = this.flowEntry(at, isList);
      if (!entry) return undefined;
      entries.push(entry);
      at = matchEnd(FLOW_FILLER, text, entry.value.end);
      if (text[at] === ',') at = matchEnd(FLOW_FILLER, text, at + 1);
      else if (text[at] !== closer) return undefined;
    }
    return { kind: isList ? 'list' : 'map', style: 'flow', start, end: at + 1, entries: entries.slice() };
  }
}

/**
 * The outline of a document that is known to load, in a small part of the time and memory that the parser
 * takes. Undefined for unusual keys and tags. With a change, an indented collection that it does not enter
 * keeps only the entry that leads to a block scalar at its end.
 */
export const scanOutline = (text: string, change?: Change): Root | undefined =>
  text.includes('\r') && /\r(?!\n)/.test(text) ? undefined : new Scanner(text).root(change ?? 'all');
