// What a run has read that must stay where it is: the files that Git guards, the data of Secrets, and variables.

import { basename, dirname } from 'node:path';
import { collecting } from '../diagnostics/failure.js';
import type { Files } from '../io/files.js';
import { guardsOf, IGNORED } from '../io/git.js';
import { isWithin, physicalPath } from '../io/paths.js';
import { isRegularFile, MAX_FILE_BYTES } from '../io/read.js';
import { isData, textAt, withAt } from '../kube/path.js';
import { secretValuesIn } from '../kube/secrets.js';
import { loadDocument } from '../yaml/load.js';
import { splitStream } from '../yaml/stream.js';
import { mayHoldKind } from './objects.js';

const WORD = /[^\s"'`,:;={}()<>[\]\\]+/g;
const LEADING_KEY = /^[\s-]*(?:#.*|["']?[\w./-]+["']?(?::(?=\s|$)|=(?!=*$)))?/gm;

const wordsOf = (text: string): string[] => text.match(WORD) ?? [];

export interface SecretWord {
  file: string;
  /** How Git guards that file. Absent for a Secret that is committed in the clear. */
  guard?: string;
}

/** The words of a file that are secret, and the text of the rest. */
function sortOut(file: string, text: string, isGuarded: boolean): { words: string[]; open: string } {
  const words = isGuarded ? wordsOf(text.replace(LEADING_KEY, '')) : [];
  // A helmfile's templates take their passwords from the environment.
  for (const [, name = ''] of text.matchAll(/\b(?:requiredEnv|env) +"(\w+)"/g))
    words.push(...wordsOf(process.env[name] ?? '').flatMap((word) => [word, word.replace(/^\W+/, '')]));
  const open = [...splitStream(text, file)].map((document) => {
    const data = mayHoldKind(document, 'Secret') && collecting([], () => loadDocument(document));
    const values = secretValuesIn(data);
    for (const { text: value, path } of values) {
      const decoded = path.at(-2) === 'data' ? Buffer.from(value, 'base64') : '';
      words.push(...wordsOf(`${value}\n${decoded}`.replace(LEADING_KEY, '')));
    }
    return values.length > 0
      ? JSON.stringify(values.reduce((rest, { path }) => withAt(rest, path, ''), data))
      : document.text;
  });
  return { words, open: isGuarded ? '' : open.join('') };
}

/** The guarded files among a run's inputs. A chart that Git ignores as a whole is a download, and no secret. */
function guardedAmong(files: readonly string[]): Map<string, string> {
  const guards = guardsOf(files);
  const downloads = [...guards].flatMap(([file, guard]) =>
    basename(file) === 'Chart.yaml' && guard === IGNORED ? dirname(file) : [],
  );
  return new Map([...guards].filter(([file]) => !downloads.some((chart) => isWithin(file, chart))));
}

/** Returns the search for those words of a text that the run has read only in secret places. */
export function secretFinder(all: Files): (text: string) => Map<string, SecretWord> {
  const files = [...all.inputs].filter(isRegularFile).map(physicalPath);
  const guards = guardedAmong(files);
  const secret = new Map<string, SecretWord>();
  const open = files.map((file) => {
    const guard = guards.get(file);
    const sorted = sortOut(file, all.onDisk.peek(file, MAX_FILE_BYTES) ?? '', guard !== undefined);
    for (const word of sorted.words) if (guard || !secret.has(word)) secret.set(word, { file, guard });
    return sorted.open;
  });
  return (text) => {
    const found = new Map<string, SecretWord>();
    for (const word of new Set(wordsOf(text))) {
      const source = secret.get(word);
      if (source && word.length > 3 && !open.some((each) => each.includes(word))) found.set(word, source);
    }
    return found;
  };
}

/** Masks secrets in what a tool has said, which follows the first line of a message or a reason. */
export function maskQuotes(reports: readonly unknown[], files: Files): void {
  let find: ReturnType<typeof secretFinder> | undefined;
  for (const report of reports.filter(isData)) {
    for (const key of ['message', 'doubt', 'reason']) {
      const [, first, quoted] = /^(.*\n)([^]+)/.exec(textAt(report, key) ?? '') ?? [];
      if (!quoted) continue;
      const words = (find ??= secretFinder(files))(quoted);
      report[key] = first + quoted.replace(WORD, (word) => (words.has(word) ? '***' : word));
    }
  }
}
