// Wiring has no record but its marks, so that it is found again whatever has become of the output.

import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../../diagnostics/failure.js';
import { readLedger } from '../../io/ledger.js';
import { isOwnedBy } from '../../io/output-folder.js';
import { physicalPath, workTreeOf } from '../../io/paths.js';
import { Inputs, STDIN } from '../../io/read.js';
import { KUSTOMIZATION_NAMES } from '../../repo/kustomization.js';
import { repoAt } from '../../repo/repo.js';
import { componentFolderAbove } from '../../repo/tree.js';
import { wiredIn, type Wired } from '../../yaml/edit/wired.js';
import { loadSpec } from '../load-spec.js';
import { markedText } from '../marked-text.js';
import { Run } from '../run.js';

/** The files that are searched for marks, and so the only ones that get any. */
export function wirableFiles(run: Run): Set<string> {
  const root = physicalPath(workTreeOf(run.spec.folder) ?? run.spec.folder);
  const list = (): string[] =>
    [...repoAt(root, run).files].filter((name) => !/\.(?:tgz|json|jsonnet)$/.test(name));
  return run.once(['wirable files'], () => new Set(list().map((name) => join(root, name))));
}

/** The folder of the output that a mark in a file wires. */
export const folderOfMark = (file: string, { way }: Wired): string => resolve(dirname(file), way);

async function outputFoldersOf(file: string): Promise<string[]> {
  try {
    const inputs = new Inputs();
    return [...new Run(await loadSpec(file, undefined, inputs), inputs, {}).outputFolders()];
  } catch (failure) {
    if (failure instanceof InputError) return [];
    throw failure;
  }
}

export interface Marks {
  /** The text of each file that has wiring of ours. */
  texts: Map<string, string>;
  /** Whether a mark is this run's to withdraw, since the spec no longer writes that form to that folder. */
  isOutdated(file: string, wired: Wired): boolean;
}

export async function findMarks(run: Run, wires: boolean): Promise<Marks> {
  const { spec } = run;
  const texts = new Map<string, string>();
  const maybeSpecs: string[] = [];
  // A run into another folder is a trial, and says nothing of the spec's own output.
  const isTrial = run.output !== spec.output && !wires;
  for (const file of isTrial ? [] : wirableFiles(run)) {
    const text = markedText(run, file);
    if (wiredIn(text).length > 0) texts.set(file, text);
    if (/^["']?components["']?:/m.test(text) && !KUSTOMIZATION_NAMES.includes(basename(file)))
      maybeSpecs.push(file);
  }
  const others = texts.size > 0 ? maybeSpecs.filter((file) => file !== physicalPath(spec.file)) : [];
  const theirs = new Set((await Promise.all(others.map(outputFoldersOf))).flat());
  const byFolder = new Map(spec.targets.map((target) => [physicalPath(run.folderOf(target)), target]));
  return {
    texts,
    isOutdated(file, wired) {
      const marked = folderOfMark(file, wired);
      const folder = byFolder.has(marked) || readLedger(marked) ? marked : componentFolderAbove(marked);
      const target = byFolder.get(folder);
      if (target) return run.selects(target) && target.emit !== wired.form;
      const ledger = readLedger(folder);
      if (ledger) return isOwnedBy(ledger, folder, spec.file) && run.prunes(ledger);
      // Two specs from standard input cannot be told apart.
      return spec.file !== STDIN && !theirs.has(folder) && spec.targets.every((each) => run.selects(each));
    },
  };
}
