import { escapeUnprintable } from '../print.js';

/** What one of our comments says about the entry on its line. */
export interface Mark {
  /** The text that stood after the `:` or `-`. Absent when we added the entry. */
  was?: string;
  /** How many first and last lines of a block scalar were there before, and are left out of `was`. */
  kept?: [number, number];
  /** Of a value whose parts carry no marks. When it no longer matches, the user has taken the value over. */
  sum?: string;
  /** Our entries inside a flow collection, which has no room for comments of their own. */
  claims?: Claim[];
}

export interface Claim {
  path: string[];
  sum: string;
  was?: string;
}

export const ADDED = ' # tolerate';

const STRING = String.raw`"(?:[^"\\\x00-\x1f]|\\["\\bfnrt]|\\u[\da-f]{4})*"`;
const CLAIM = String.raw` ((?:/(?:[\w.!~*'()-]|%[\dA-F]{2})*)+)@([\da-z]{6})(?:=(${STRING}))?`;
const HISTORY = String.raw`added(?= \()|was (?<word>[^\s#]+)|replaced (?<text>${STRING})`;
const DETAILS = String.raw`(?:, kept (?<first>\d+)\+(?<last>\d+) lines)?(?: \(sum (?<sum>[\da-z]{6})\))?`;
const NOTE = String.raw`: (?:(?:${HISTORY})${DETAILS}|owns(?<claims>(?:${CLAIM})+))`;
/** A comment that was on the line already follows ours. */
const PATTERN = String.raw`# tolerate(?:(?=[ \t]*\r?\n)|${NOTE}(?=[ \t]*\r?\n|[ \t]+#))`;
const MARK_HERE = new RegExp(String.raw`[ \t]*${PATTERN}`, 'y');
const MARK_ANYWHERE = new RegExp(PATTERN);

/** FNV-1a. It only has to notice a person's edit, and ignores the line ends that Git may convert. */
export function checksum(text: string): string {
  let hash = 0x811c9dc5;
  for (const character of text.replaceAll('\r', '').trimEnd()) {
    hash = Math.imul(hash ^ (character.codePointAt(0) ?? 0), 0x01000193);
  }
  return (hash >>> 1).toString(36).padStart(6, '0');
}

const quoted = (text: string): string => escapeUnprintable(JSON.stringify(text.replaceAll('\r\n', '\n')));
const unquoted = (text: string, eol: string): string => (JSON.parse(text) as string).replaceAll('\n', eol);

/** A key as it stands in a claim's path. */
export const claimStep = (step: string | number): string =>
  [...new TextEncoder().encode(String(step))]
    .map((byte) => {
      const character = String.fromCharCode(byte);
      return /[\w.-]/.test(character) ? character : `%${byte.toString(16).toUpperCase().padStart(2, '0')}`;
    })
    .join('');

const formatClaim = ({ path, sum, was }: Claim): string =>
  `/${path.join('/')}@${sum}${was === undefined ? '' : `=${quoted(was)}`}`;

export function formatMark({ was, kept, sum, claims }: Mark): string {
  if (claims) return `${ADDED}: owns ${claims.map(formatClaim).join(' ')}`;
  const details = (kept ? `, kept ${kept.join('+')} lines` : '') + (sum ? ` (sum ${sum})` : '');
  if (was === undefined) return sum ? `${ADDED}: added${details}` : ADDED;
  const isWord = !kept && /^ [!"$-~]+$/.test(was);
  return `${ADDED}: ${isWord ? `was${was}` : `replaced ${quoted(was)}`}${details}`;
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
  if (groups.word) mark.was = ` ${groups.word}`;
  if (groups.text) mark.was = unquoted(groups.text, eol);
  if (groups.first) mark.kept = [Number(groups.first), Number(groups.last)];
  if (groups.claims) {
    mark.claims = [...groups.claims.matchAll(new RegExp(CLAIM, 'g'))].map(([, path = '', sum = '', was]) => ({
      path: path.split('/').slice(1),
      sum,
      was: was && unquoted(was, eol),
    }));
  }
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
