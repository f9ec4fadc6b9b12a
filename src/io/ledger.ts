import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { startOf } from '../diagnostics/diagnostic.js';
import { badInput, InputError, tried } from '../diagnostics/failure.js';
import { mergeConflictIn } from '../yaml/syntax-error.js';
import type { Files } from './files.js';
import { showPath } from './paths.js';
import { entriesIn, readTextIfPresent } from './read.js';

export const LEDGER = '.tolerate.json';
const FORMAT = 1;

/** Which spec wrote which files in one output folder. */
export interface Ledger {
  /** Relative to the folder; `-` for standard input. */
  spec: string;
  component: string;
  environment: string | null;
  /** For a unit that is selected: where it lives, `#`, and what it calls itself. */
  unit?: string;
  /** Below the folder, with `/` between the parts. */
  files: string[];
  /** The values were found by rendering the chart. */
  probed?: true;
}

export const printLedger = (ledger: Ledger): string =>
  `${JSON.stringify({ version: FORMAT, ...ledger }, null, 2)}\n`;

const isPlainPath = (file: unknown): boolean =>
  typeof file === 'string' &&
  file.split(/[/\\]/).every((part) => !['', '.', '..'].includes(part) && !part.includes('\0'));

export function readLedger(folder: string, files?: Files): Ledger | undefined {
  const file = join(folder, LEDGER);
  const text = files?.changeAt(file) ?? readTextIfPresent(file);
  if (text === null) return undefined;
  const restore = 'restore it from version control, or delete it and the files that it listed';
  const refuse = (message: string, fix = restore): InputError =>
    badInput('bad-ledger', message, fix, startOf(showPath(file)));
  let ledger: Ledger & { version?: unknown };
  try {
    ledger = { ...JSON.parse(text.trim()) };
  } catch {
    const conflict = mergeConflictIn({ text, file: showPath(file), line: 1 });
    throw conflict ? new InputError(conflict) : refuse('this record of generated files is not valid JSON');
  }
  if (typeof ledger.version === 'number' && ledger.version > FORMAT) {
    throw refuse(`this was written in format ${ledger.version}, by a newer tolerate`, 'upgrade tolerate');
  }
  if (typeof ledger.spec !== 'string' || !Array.isArray(ledger.files))
    throw refuse('this record of generated files lacks "spec" or "files"');
  const stray = ledger.files.find((each) => !isPlainPath(each));
  if (stray !== undefined)
    throw refuse(`this record lists ${JSON.stringify(stray)}, which is not a file in its folder`);
  return { ...ledger, files: ledger.files.filter((name) => name !== LEDGER) };
}

const hasLedger = (folder: string): boolean | undefined =>
  tried(() => lstatSync(join(folder, LEDGER), { throwIfNoEntry: false })?.isFile());

/** The folders `<root>/[<environment>/]<component>[/<unit>]` that have a ledger. */
export function foldersWithLedger(root: string, depth = 3): string[] {
  if (depth === 0) return [];
  return (entriesIn(root) ?? [])
    .filter((entry) => entry.isDirectory() && !entry.name.startsWith('.'))
    .map(({ name }) => join(root, name))
    .flatMap((folder) => [...(hasLedger(folder) ? [folder] : []), ...foldersWithLedger(folder, depth - 1)]);
}
