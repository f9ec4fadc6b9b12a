import { contentStart } from '../stream.js';
import type { Change } from './change.js';
import { matchEnd } from './lines.js';
import { leaf, type Entry, type Node, type Root } from './outline.js';

const FILLER = /[\s,:]*/y;
const SCALAR = /"[^"\\]*(?:\\.[^"\\]*)*"|[^\s,\]}]+/y;
const THROUGH_COLON = /\s*:/y;
const THROUGH_BRACKET = /[^"[\]{}]*(?:"[^"\\]*(?:\\.[^"\\]*)*"[^"[\]{}]*)*[[\]{}]/y;

const opens = (character: string | undefined): boolean => character === '{' || character === '[';
const closes = (character: string | undefined): boolean => character === '}' || character === ']';

const keyIn = (quoted: string): string =>
  quoted.includes('\\') ? (JSON.parse(quoted) as string) : quoted.slice(1, -1);

function collectionEnd(text: string, start: number): number {
  let at = start + 1;
  for (let depth = 1; depth > 0; depth += opens(text[at - 1]) ? 1 : -1) {
    at = matchEnd(THROUGH_BRACKET, text, at);
  }
  return at;
}

function scanValue(text: string, start: number, change: Change | undefined): Node {
  if (!opens(text[start])) return leaf('scalar', 'flow', start, matchEnd(SCALAR, text, start));
  const kind = text[start] === '{' ? 'map' : 'list';
  if (!change) return leaf(kind, 'flow', start, collectionEnd(text, start));
  const entries: Entry[] = [];
  let at = matchEnd(FILLER, text, start + 1);
  while (!closes(text[at])) {
    const keyEnd = kind === 'map' ? matchEnd(SCALAR, text, at) : undefined;
    const key = keyEnd === undefined ? undefined : keyIn(text.slice(at, keyEnd));
    const head = keyEnd === undefined ? at : matchEnd(THROUGH_COLON, text, keyEnd);
    const child = change?.kind === 'inside' ? change.children.get(key ?? entries.length) : undefined;
    const value = scanValue(text, matchEnd(FILLER, text, head), child);
    entries.push({ key, start: at, head, value });
    at = matchEnd(FILLER, text, value.end);
  }
  return { kind, style: 'flow', start, end: at + 1, entries: entries.slice() };
}

/** The outline of a document that is known to be JSON. Collections that the change does not enter have no entries. */
export const scanJson = (text: string, change: Change): Root =>
  scanValue(text, contentStart({ text }), change);
