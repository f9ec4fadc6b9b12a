import { collecting } from '../diagnostics/failure.js';
import { mapStrings, withAt } from '../kube/path.js';
import { type SecretValue, secretValuesIn } from '../kube/secrets.js';
import { loadDocument } from '../yaml/load.js';
import { printYaml } from '../yaml/print.js';
import { type RawDocument, splitStream } from '../yaml/stream.js';

const MASK = '***';
const TELLING = /pass(?:w(?:or)?d|phrase)|secret|token|credentials?|(?:api|access|private|secret)[-_]?key/
  .source;
/** A key that tells, or a `name` that does before its `value`. */
const KEY = String.raw`(?:${TELLING})["'\\]*(?:,?\s+["'\\]*value["'\\]*)?(?: *= *|: +)`;
const ON_ITS_LINE = new RegExp(String.raw`(${KEY})(?![|>{[&*#])(?:"[^"\n]*"|'[^'\n]*'|[^,}\n]+)`, 'gi');
const IN_A_BLOCK = new RegExp(String.raw`(${KEY}[|>].*\n)(( +).*(?:\s*\n\3.*)*)`, 'gi');

const withoutPasswords = (text: string): string =>
  text
    .replace(IN_A_BLOCK, (_, head: string, block: string) => head + block.replace(/\S.*/g, MASK))
    .replace(ON_ITS_LINE, `$1${MASK}`)
    .replace(/(:\/\/[^\s/:@]*:)[^\s/@]+@/g, `$1${MASK}@`);

const LEFT_OUT = '---\n# A document that holds a Secret is not shown.\n';

/** Undefined where a document names a Secret and does not parse. */
function read(document: RawDocument): { data: unknown; values: SecretValue[] } | undefined {
  if (!/kind\W+Secret\b/.test(document.text)) return { data: null, values: [] };
  const data = collecting([], () => loadDocument(document, { lastKeyWins: true }));
  return data === undefined ? undefined : { data, values: secretValuesIn(data) };
}

export const withoutSecrets = (text: string): string =>
  [...splitStream(text, '')].map((each) => (read(each)?.values.length === 0 ? each.text : LEFT_OUT)).join('');

/**
 * One side of a diff, with each value of a Secret masked as by `kubectl diff`: one that differs from the `other`
 * side says which side it is. So is any value whose key calls it a password or the like.
 */
export function maskedSide(text: string, other: string, side: 'before' | 'after'): string {
  const ofOther = [...splitStream(other, '')].flatMap((each) => read(each)?.values ?? []);
  const theirs = new Map(ofOther.map((each) => [each.id, each.text]));
  const masked = [...splitStream(text, '')].map((document) => {
    const { data, values } = read(document) ?? {};
    if (!values) return LEFT_OUT;
    if (values.length === 0) return withoutPasswords(document.text);
    const maskOf = ({ id, text: own }: SecretValue): string =>
      (theirs.get(id) ?? own) === own ? MASK : `${MASK} (${side})`;
    // Printed anew, since a comment or an anchor may hold the value too.
    const hidden = mapStrings(data, (each) =>
      values.some(({ text: secret }) => secret === each && each.length > 3) ? MASK : each,
    );
    return `---\n${printYaml(values.reduce((rest, each) => withAt(rest, each.path, maskOf(each)), hidden))}`;
  });
  return masked.join('');
}
