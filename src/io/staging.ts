import {
  existsSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  truncateSync,
  writeFileSync,
  type Dirent,
  type Stats,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { allowedMode, inheritPermissions } from './permissions.js';

const STAGED = /^\.tolerate-(\d+)-\d+\.tmp$/;
let stagedSoFar = 0;

interface StageOptions {
  /** The file that is replaced. */
  old?: Stats;
  originals?: readonly string[];
  /** It is the user's, and cannot be generated again. */
  isPrecious: boolean;
}

/** The new text of a file, waiting beside it. */
export class StagedFile {
  private readonly temporary: string;
  private mayRename = true;

  constructor(
    private readonly file: string,
    private readonly text: string,
  ) {
    this.temporary = join(dirname(file), `.tolerate-${process.pid}-${stagedSoFar++}.tmp`);
  }

  write({ old, originals = [], isPrecious }: StageOptions): void {
    const allowed = allowedMode(originals, old?.gid);
    const mode = old ? 0o600 : 0o666 & allowed;
    writeFileSync(this.temporary, this.text, { flag: 'wx', mode, flush: isPrecious });
    if (old) this.mayRename = inheritPermissions(this.temporary, old, allowed) || !isPrecious;
  }

  /** False where only `overwrite` will do: the file would change hands, or is mounted on its own. */
  rename(): boolean {
    try {
      if (this.mayRename) renameSync(this.temporary, this.file);
      return this.mayRename;
    } catch (failure) {
      if ((failure as NodeJS.ErrnoException).code === 'EBUSY') return false;
      throw failure;
    }
  }

  drop(): void {
    rmSync(this.temporary, { force: true });
  }
}

/** Writes into the file itself. It is cut only afterwards, so that its old text needs no new space to return. */
export function overwrite(file: string, text: string): void {
  writeFileSync(file, text, { flag: 'r+', flush: true });
  truncateSync(file, Buffer.byteLength(text));
}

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

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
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
export function sweep(folder: string, entries = entriesOf(folder)): boolean {
  const leftovers = entries.filter(isLeftover);
  for (const { name } of leftovers) rmSync(join(folder, name), { force: true });
  return leftovers.length > 0;
}

/**
 * Sweeps the folders of components that no ledger names yet. Their ledger was staged first, at most two levels
 * down, so only below a leftover is there a need to look deeper. Returns the folders that had any.
 */
export function sweepBelow(folder: string, depth = 2): string[] {
  const entries = entriesOf(folder);
  const wasLittered = sweep(folder, entries);
  const left = wasLittered ? Infinity : depth;
  const inner = entries
    .filter((entry) => left > 0 && entry.isDirectory() && !entry.name.startsWith('.'))
    .flatMap(({ name }) => sweepBelow(join(folder, name), left - 1));
  return wasLittered ? [...inner, folder] : inner;
}
