import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { badInput } from '../diagnostics/failure.js';
import { atExit } from './at-exit.js';
import { isWithin, physicalPath, showPath } from './paths.js';

export interface FileChange {
  file: string;
  /** Null where there is no file. */
  before: string | null;
  after: string | null;
  /** Set for a generated file: folders below this one are removed once empty. Absent for a user's own file. */
  root?: string;
}

const STAGED = /^\.tolerate-(\d+)-\d+\.tmp$/;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (failure) {
    return (failure as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Removes what a killed run had staged. */
function sweep(folder: string): void {
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const pid = Number(STAGED.exec(name)?.[1]);
    if (pid && (pid === process.pid || !isRunning(pid))) rmSync(join(folder, name), { force: true });
  }
}

function removeEmptyFolders(deepest: string, isOurs: (folder: string) => boolean): void {
  try {
    for (let folder = deepest; isOurs(folder); folder = dirname(folder))
      if (existsSync(folder)) rmdirSync(folder);
  } catch {
    // It holds something else.
  }
}

/**
 * Applies changes in their order. Every new text is staged beside its file before the first is renamed into
 * place, so a full disk changes nothing, and a killed run leaves each file whole, old or new.
 */
export function applyChanges(changes: readonly FileChange[]): void {
  // A user's own file may be a symlink, which must stay one.
  const all = changes.map((change) =>
    change.root ? change : { ...change, file: physicalPath(change.file) },
  );
  const staged = new Map<FileChange, string>();
  const made: [deepest: string, first: string][] = [];
  // While this is pending, Ctrl-C waits for the write to end.
  const dropStaged = atExit(() => staged.forEach((temporary) => rmSync(temporary, { force: true })));
  let current = '';
  try {
    for (const folder of new Set(all.map(({ file }) => dirname(file)))) sweep((current = folder));
    const needed = all.filter(({ before, after }) => before !== after);
    for (const change of needed) {
      const { file, before, after, root } = change;
      if (after === null) continue;
      const folder = dirname((current = file));
      const first = mkdirSync(folder, { recursive: true });
      if (first) made.push([folder, first]);
      const temporary = join(folder, `.tolerate-${process.pid}-${staged.size}.tmp`);
      staged.set(change, temporary);
      const mode = before !== null && !root ? statSync(file).mode : undefined;
      writeFileSync(temporary, after, { flag: 'wx', mode, flush: !root });
      if (mode !== undefined) chmodSync(temporary, mode);
    }
    for (const change of needed) {
      const temporary = staged.get(change);
      current = change.file;
      if (temporary) renameSync(temporary, change.file);
      else rmSync(change.file, { force: true });
    }
  } catch (failure) {
    dropStaged();
    for (const [deepest, first] of made.reverse())
      removeEmptyFolders(deepest, (folder) => isWithin(folder, first));
    const message = `cannot write ${showPath(current)}: ${(failure as Error).message}`;
    throw badInput('unwritable', message, 'free some space, or check the permissions; then run it again');
  }
  staged.clear();
  dropStaged();
  for (const { file, after, root } of all) {
    if (root && after === null) removeEmptyFolders(dirname(file), (folder) => !isWithin(root, folder));
  }
}
