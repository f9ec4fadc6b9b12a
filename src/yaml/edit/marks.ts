// The comments that say what is ours. They are a stored format: every spelling that was ever written is read.

import type { YamlPath } from '../located.js';
import { escapeUnprintable } from '../print.js';
import { isRecord, type Step } from './change.js';
import { canonical } from './data.js';
import { OWNS, readOwned } from './first-marks.js';
import { checksum, STRING, unquoted } from './mark-syntax.js';

/** What one of our comments says about the entry on its line. */
export interface Mark {
  /** What we added. A bare mark does not say, and counts only on a field that we are known to write. */
  added?: 'item' | 'key' | 'bare';
  /** The text that stood after the `:` or `-`. */
  was?: string;
  /** Whether `was` is spelled as one word, without quotes. */
  isWord?: boolean;
  /** How many first and last lines of a block scalar were there before, and are left out of `was`. */
  kept?: [number, number];
  /** Of a value whose parts carry no marks. When it no longer matches, the user has taken the value over. */
  sum?: string;
  /** About entries below this one that have no line for a comment: those in `[...]` or `{...}`, or removed. */
  claims?: Claim[];
}

export interface Claim {
  path: YamlPath;
  /** The `fingerprint` of our value. Absent for a parent, which is ours while all in it is. */
  holds?: string;
  was?: string;
  /** The text of a key that we removed, and its index in the mapping. */
  removed?: { text: string; index: number };
}

/** The text of a value that holds nothing. */
export const EMPTY_VALUE = /^\s*(?:\[\s*\]|\{\s*\}|null|Null|NULL|~)?$/;

const MARK = ' # tolerate';

const STEP = String.raw`([\w/-]+)|\[(\d+)\]|\[(${STRING})\]`;
const PATH = String.raw`(?:[\w/.-]|\[(?:\d+|${STRING})\])+`;
const FINGERPRINT = String.raw`\(checksum [\da-z]{6}\)|(?:[\w/.{}[\]-]|[,:] (?!was "))+`;
const CLAIM =
  String.raw`(?:added|set) (${PATH})(?: = (${FINGERPRINT}))?(?:, was (${STRING}))?` +
  String.raw`|removed (${PATH}) \(key (\d+), (${STRING})\)`;
const HISTORY = String.raw`added(?: this (?<added>item|key)|(?= \())|was (?<word>[^\s#]+)|replaced (?<text>${STRING})`;
const KEPT = String.raw`, kept (?:the first )?(?<first>\d+)(?:\+| and last )(?<last>\d+) lines`;
const NOTE =
  String.raw`(?:${HISTORY})(?:${KEPT})?(?: \((?:check)?sum (?<sum>[\da-z]{6})\))?` +
  String.raw`|(?<claims>(?:${CLAIM})(?:; (?:${CLAIM}))*)|${OWNS}`;
/** A comment that was on the line already follows ours. */
const PATTERN = String.raw`# tolerate(?:(?<bare>)(?=[ \t]*\r?\n)|: (?:${NOTE})(?=[ \t]*\r?\n|[ \t]+#))`;
const MARK_HERE = new RegExp(String.raw`[ \t]*${PATTERN}`, 'y');
const MARK_ANYWHERE = new RegExp(PATTERN);

/** The same for all ways to write the same data. */
export const dataSum = (value: unknown): string => checksum(JSON.stringify(canonical(value)));

function sketch(data: unknown): string {
  if (Array.isArray(data)) return `[${data.map(sketch).join(', ')}]`;
  if (!isRecord(data)) return /^[\w/.-]+$/.test(String(data)) ? String(data) : '?';
  const pairs = Object.entries(data).map(([key, child]) => `${sketch(key)}: ${sketch(child)}`);
  return `{${pairs.join(', ')}}`;
}

const MAX_SKETCH = 120;

/** Names a value however it is written: in full if it is short and simple, else by a checksum. */
export function fingerprint(value: unknown): string {
  const text = sketch(canonical(value));
  return text.length <= MAX_SKETCH && !text.includes('?') ? text : `(checksum ${dataSum(value)})`;
}

const quoted = (text: string): string => escapeUnprintable(JSON.stringify(text.replaceAll('\r\n', '\n')));

function formatStep(step: Step, index: number): string {
  if (typeof step === 'number') return `[${step}]`;
  if (/^[\w/-]+$/.test(step)) return index === 0 ? step : `.${step}`;
  return `[${escapeUnprintable(JSON.stringify(step))}]`;
}

const readPath = (text: string): YamlPath =>
  [...text.matchAll(new RegExp(STEP, 'g'))].map(
    ([, word, index, string = '']) => word ?? (index ? Number(index) : (JSON.parse(string) as string)),
  );

function formatClaim({ path, holds, was, removed }: Claim): string {
  const name = path.map(formatStep).join('');
  if (removed) return `removed ${name} (key ${removed.index + 1}, ${quoted(removed.text)})`;
  const subject = holds === undefined ? name : `${name} = ${holds}`;
  return was === undefined ? `added ${subject}` : `set ${subject}, was ${quoted(was)}`;
}

const readClaims = (text: string, eol: string): Claim[] =>
  [...text.matchAll(new RegExp(CLAIM, 'g'))].map(([, path = '', holds, was, gone, place, entry = '']) =>
    gone
      ? { path: readPath(gone), removed: { text: unquoted(entry, eol), index: Number(place) - 1 } }
      : { path: readPath(path), holds, was: was && unquoted(was, eol) },
  );

/** The comment, with the blank in front of it. */
export function formatMark({ added, was = '', isWord = true, kept, sum, claims }: Mark): string {
  if (added === 'bare') return MARK;
  if (claims) return `${MARK}: ${claims.map(formatClaim).join('; ')}`;
  const details =
    (kept ? `, kept the first ${kept[0]} and last ${kept[1]} lines` : '') + (sum ? ` (checksum ${sum})` : '');
  if (added) return `${MARK}: added this ${added}${details}`;
  const history = isWord && !kept && /^ [!"$-~]+$/.test(was) ? `was${was}` : `replaced ${quoted(was)}`;
  return `${MARK}: ${history}${details}`;
}

/** False for nearly all text without marks, and never for text with one. */
export const mayHaveMarks = (text: string): boolean =>
  text.includes('# tolerate') && MARK_ANYWHERE.test(`${text}\n`);

export type PlacedMark = Mark & { start: number; end: number };

/** The mark at an offset where a comment may start. */
export function readMark(text: string, start: number, eol: string): PlacedMark | undefined {
  MARK_HERE.lastIndex = start;
  const groups = MARK_HERE.exec(text)?.groups;
  if (!groups) return undefined;
  const mark: PlacedMark = { start, end: MARK_HERE.lastIndex, sum: groups.sum };
  if (groups.bare !== undefined) mark.added = 'bare';
  else if (groups.claims) mark.claims = readClaims(groups.claims, eol);
  else if (groups.owned) mark.claims = readOwned(groups.owned, eol);
  else if (groups.word) Object.assign(mark, { was: ` ${groups.word}`, isWord: true });
  else if (groups.text) mark.was = unquoted(groups.text, eol);
  else mark.added = groups.added === 'item' ? 'item' : 'key';
  if (groups.first) mark.kept = [Number(groups.first), Number(groups.last)];
  return mark;
}

/** Comments inside the old text of a replaced value that stay in view: above it, or on its `|` line. */
export function carriedComments(was: string): string {
  const match = /^(?:\s+[|>][-+\d]*([ \t]+#[^\r\n]*)|((?:\s+#[^\r\n]*)+))/.exec(was);
  return match?.[1] ?? match?.[2] ?? '';
}

/** Leaves out of `was` the lines that the new block scalar still has, so that the comment stays short. */
export function abridged(was: string, body: readonly string[], eol: string): Pick<Mark, 'was' | 'kept'> {
  const [header = '', ...old] = was.split(eol);
  const most = Math.min(old.length, body.length);
  let first = 0;
  let last = 0;
  while (first < most && old[first] === body[first]) first++;
  while (first + last < most && old.at(-1 - last) === body.at(-1 - last)) last++;
  if (first + last === 0) return { was };
  return { was: [header, ...old.slice(first, old.length - last)].join(eol), kept: [first, last] };
}

export function unabridged({ was = '', kept }: Mark, body: readonly string[], eol: string): string {
  if (!kept) return was;
  const [header, ...middle] = was.split(eol);
  return [header, ...body.slice(0, kept[0]), ...middle, ...body.slice(body.length - kept[1])].join(eol);
}
