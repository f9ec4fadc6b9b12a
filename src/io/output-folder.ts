import { lstatSync } from 'node:fs';
import { basename, join, relative, resolve, sep } from 'node:path';
import { badInput, type InputError } from '../diagnostics/failure.js';
import { commentsOf, haveSameData } from '../yaml/same-data.js';
import { LEDGER, type Ledger, printLedger, readLedger } from './ledger.js';
import { isWithin, physicalPath, showPath, wayFrom } from './paths.js';
import { kindOf, readTextIfPresent, STDIN } from './read.js';
import type { FileChange } from './writer.js';

/** What one output folder should hold. With no files, it should be gone. */
export interface OutputFolder {
  /** The folder that the user chose, at or above `folder`. Below it, no symlink is followed. */
  root: string;
  folder: string;
  files: ReadonlyMap<string, string>;
  /** The user's files whose content a file may repeat. */
  originalsOf?(name: string): string[];
  /** The user has templates of their own, so a file with other comments is out of date too. */
  hasTemplates?: boolean;
  record: Omit<Ledger, 'spec' | 'files'>;
}

function refuseDetours(root: string, file: string): void {
  let path = root;
  for (const part of relative(root, file).split(sep)) {
    if (kindOf(path) === 'file') throw notOurs(`${showPath(path)} is a file, where a folder is needed`);
    path = join(path, part);
    const found = kindOf(join(path, '..')) && lstatSync(path, { throwIfNoEntry: false });
    if (!found) return;
    if (found.isSymbolicLink()) {
      const message = `${showPath(path)} is a symlink, and writing through it could leave the output folder`;
      throw badInput('not-ours', message, 'remove the symlink, or choose another "output"');
    }
  }
}

const notOurs = (message: string): InputError =>
  badInput('not-ours', message, 'move it away, or choose another "output"');

/** Whether a ledger names this spec. */
export const isOwnedBy = (ledger: Ledger, folder: string, spec: string): boolean =>
  physicalPath(resolve(physicalPath(folder), ledger.spec)) === physicalPath(spec);

function ownerOf(folder: string, ledger: Ledger | undefined, spec: string): string {
  if (spec === STDIN) return ledger?.spec ?? '-';
  const other = ledger && physicalPath(resolve(physicalPath(folder), ledger.spec));
  // A spec that is gone was renamed. One group_vars folder and a file in it are the same spec.
  const isRelated = (one: string, two: string): boolean => isWithin(one, two) || isWithin(two, one);
  if (!other || kindOf(other) === undefined || isRelated(other, physicalPath(spec)))
    return wayFrom(folder, spec);
  const message = `${showPath(folder)} was written by another spec, ${showPath(other)}`;
  const fix = 'rename the component, choose another "output", or delete that folder';
  throw badInput('not-ours', message, fix);
}

/**
 * The changes that bring a folder up to date, unchanged files included, in an order that is safe to cut
 * short: at no point is there a file of ours that the ledger does not list, or a kustomization that lacks one.
 */
export function changesIn(output: OutputFolder, spec: string): FileChange[] {
  const { root, folder, files, originalsOf, hasTemplates, record } = output;
  const change = (name: string, after: string | null): FileChange => {
    const file = join(folder, name);
    refuseDetours(root, file);
    const before = readTextIfPresent(file);
    const isReformatted =
      before !== null &&
      after !== null &&
      haveSameData(before, after) &&
      (!hasTemplates || commentsOf(before) === commentsOf(after));
    return { file, before, after: isReformatted ? before : after, root };
  };
  refuseDetours(root, join(folder, LEDGER));
  const written = [...files].map(([name, text]) => ({
    ...change(name, text),
    originals: originalsOf?.(name),
  }));
  // Read last: another run writes its ledger before its files.
  const ledger = readLedger(folder);
  const owned = new Set(ledger?.files.map((name) => join(folder, name)));
  const foreign = written.find(
    ({ file, before, after }) => before !== null && before !== after && !owned.has(file),
  );
  if (foreign) throw notOurs(`${showPath(foreign.file)} exists, and tolerate did not write it`);

  const owner = ownerOf(folder, ledger, spec);
  const stale = (ledger?.files ?? []).filter((name) => !files.has(name)).map((name) => change(name, null));
  const listing = (names: Iterable<string>): string =>
    printLedger({ spec: owner, ...record, files: [...new Set(names)].sort() });
  const next = change(LEDGER, files.size > 0 ? listing(files.keys()) : null);
  const interim = stale.length > 0 ? listing([...files.keys(), ...(ledger?.files ?? [])]) : next.after;
  const lists = ({ file }: FileChange): number => Number(basename(file) === 'kustomization.yaml');
  return [
    ...written.toSorted((a, b) => lists(a) - lists(b)),
    ...stale.toSorted((a, b) => lists(b) - lists(a)),
    { ...next, ...(files.size > 0 && { interim: interim ?? undefined }) },
  ];
}
