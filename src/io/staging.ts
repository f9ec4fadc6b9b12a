import { existsSync, rmdirSync, rmSync, type Dirent } from 'node:fs';
import { dirname, join } from 'node:path';
import { entriesIn } from './read.js';

const STAGED = /^\.tolerate-(\d+)-\d+\.tmp$/;
let stagedSoFar = 0;

/** Where the new text of a file waits, beside it. */
export const stagingPlaceOf = (file: string): string =>
  join(dirname(file), `.tolerate-${process.pid}-${stagedSoFar++}.tmp`);

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (failure) {
    return (failure as NodeJS.ErrnoException).code === 'EPERM';
  }
}

function isLeftover({ name }: Dirent): boolean {
  const pid = Number(STAGED.exec(name)?.[1]);
  return pid > 0 && (pid === process.pid || !isRunning(pid));
}

export function removeEmptyFolders(deepest: string, isOurs: (folder: string) => boolean): void {
  try {
    for (let folder = deepest; isOurs(folder); folder = dirname(folder))
      if (existsSync(folder)) rmdirSync(folder);
  } catch {
    // It holds something else.
  }
}

/** Removes what a killed run had staged in a folder. Returns whether there was any. */
export function sweep(folder: string, entries = entriesIn(folder) ?? []): boolean {
  const leftovers = entries.filter(isLeftover);
  for (const { name } of leftovers) rmSync(join(folder, name), { force: true });
  return leftovers.length > 0;
}

/**
 * Sweeps the folders of components that no ledger names yet. Their ledger was staged first, at most two levels
 * down, so only below a leftover is there a need to look deeper. Returns the folders that had any.
 */
export function sweepBelow(folder: string, depth = 2): string[] {
  const entries = entriesIn(folder) ?? [];
  const wasLittered = sweep(folder, entries);
  const left = wasLittered ? Infinity : depth;
  const inner = entries
    .filter((entry) => left > 0 && entry.isDirectory() && !entry.name.startsWith('.'))
    .flatMap(({ name }) => sweepBelow(join(folder, name), left - 1));
  return wasLittered ? [...inner, folder] : inner;
}
