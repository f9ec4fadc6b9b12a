// Wiring has no record but its marks, so that it is found again whatever has become of the output.

import { basename, dirname, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { collecting, InputError } from '../../diagnostics/failure.js';
import type { FormName } from '../../forms/name.js';
import { Files } from '../../io/files.js';
import { readLedger } from '../../io/ledger.js';
import { isOwnedBy } from '../../io/output-folder.js';
import { physicalPath } from '../../io/paths.js';
import { STDIN } from '../../io/read.js';
import type { FileChange } from '../../io/writer.js';
import { componentFolderAbove } from '../../repo/generated.js';
import { KUSTOMIZATION_NAMES } from '../../repo/kustomization.js';
import { Repository } from '../../repo/repository.js';
import { routeOf } from '../../routes/index.js';
import type { Target } from '../../spec/model.js';
import { type Wired, wiredIn } from '../../yaml/edit/wired.js';
import { loadSpec } from '../load-spec.js';
import { Run } from '../run.js';
import { type Edited, REMADE, withLivePaths, withoutWiring } from './edit.js';

/** The files that are searched for marks, and so the only ones that get any. */
export const wirableFiles = (run: Run): Set<string> =>
  run.once(['wirable files'], () => {
    const { files } = new Repository(run.top, run.top, run);
    return new Set([...files].filter((file) => !file.endsWith('.json')));
  });

const MAY_BE_SPEC = /^["']?components["']?:/m;
const OF_INTEREST = new RegExp(`#\\s*tolerate|${MAY_BE_SPEC.source}`, 'm');

/** The text of a file that may have marks of ours or be a spec, and otherwise ''. A run looks into each file once. */
export const markedText = (run: Run, file: string): string =>
  run.once(['marked text', file], () => {
    const text = run.files.onDisk.peek(file) ?? '';
    return OF_INTEREST.test(text) ? text : '';
  });

/** The folder of the output that a mark in a file wires. */
export const folderOfMark = (file: string, { way }: Wired): string => resolve(dirname(file), way);

async function outputFoldersOf(file: string): Promise<string[]> {
  try {
    const files = new Files();
    return [...new Run(await loadSpec(file, undefined, files), files, {}).outputFolders()];
  } catch (failure) {
    if (failure instanceof InputError) return [];
    throw failure;
  }
}

/** Takes the wiring that `goes` out of the edited files. Returns the folders that it led to. */
export const unwire = (edited: Edited, goes: (folder: string, form: string) => boolean): string[] =>
  [...edited.values()].flatMap(({ file, before, after: text }) => {
    const isGone = (wired: Wired): boolean => goes(folderOfMark(file, wired), wired.form);
    const folders = wiredIn(text ?? '').flatMap((wired) => (isGone(wired) ? folderOfMark(file, wired) : []));
    if (!text || folders.length === 0) return [];
    const after = withLivePaths(text, withoutWiring(text, file, isGone), file, folders);
    edited.set(file, { file, before, after });
    return folders.map(componentFolderAbove);
  });

/**
 * Fills `edited` with the files that have wiring of ours, without that of forms and folders which the spec no longer
 * has, or of targets that start `afresh`. Returns the folders that it led to.
 */
export async function withdrawOutdatedWiring(
  run: Run,
  edited: Edited,
  afresh: (target: Target) => boolean,
): Promise<string[]> {
  const { spec } = run;
  const maybeSpecs: string[] = [];
  for (const file of wirableFiles(run)) {
    const text = markedText(run, file);
    if (wiredIn(text).length > 0) edited.set(file, { file, before: text, after: text });
    if (MAY_BE_SPEC.test(text) && !KUSTOMIZATION_NAMES.includes(basename(file))) maybeSpecs.push(file);
  }
  const others = edited.size > 0 ? maybeSpecs.filter((file) => file !== physicalPath(spec.file)) : [];
  const theirs = new Set((await Promise.all(others.map(outputFoldersOf))).flat());
  const byFolder = new Map(spec.targets.map((target) => [physicalPath(run.folderOf(target)), target]));
  return unwire(edited, (marked, form) => {
    const folder = byFolder.has(marked) || readLedger(marked) ? marked : componentFolderAbove(marked);
    const target = byFolder.get(folder);
    if (target)
      return (
        run.selects(target) && (routeOf(target) !== routeOf({ emit: form as FormName }) || afresh(target))
      );
    const ledger = readLedger(folder);
    if (ledger) return isOwnedBy(ledger, folder, spec.file) && run.prunes(ledger);
    // Two specs from standard input cannot be told apart.
    return spec.file !== STDIN && !theirs.has(folder) && run.isWhole;
  });
}

/** Has what goes from a file of the user's go first: before its output is deleted, and before what replaces it comes. */
export function withdrawingFirst(change: FileChange): FileChange {
  const { file, before, after, root } = change;
  if (root || before === null || after === null || before === after) return change;
  const marked = (text: string): string[] => text.match(/^.*# tolerate.*$/gm) ?? [];
  const had = new Set(marked(before));
  if (marked(after).every((line) => had.has(line))) return { ...change, interim: after };
  const staying = wiredIn(after);
  const goes = (wired: Wired): boolean =>
    wired.form === REMADE || !staying.some((each) => isDeepStrictEqual(each, wired));
  return { ...change, interim: collecting([], () => withoutWiring(before, file, goes)) };
}
