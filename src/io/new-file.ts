import { lstatSync, rmSync, writeFileSync } from 'node:fs';
import { badInput, tried } from '../diagnostics/failure.js';
import { showPath } from './paths.js';

/** True of a symlink that leads nowhere, too. */
export const isTaken = (path: string): boolean => tried(() => lstatSync(path)) !== undefined;

/** Writes a file, unless something has its name. Returns whether it did. */
export function createFile(path: string, text: string): boolean {
  try {
    writeFileSync(path, text, { flag: 'wx' });
    return true;
  } catch (failure) {
    const { code, message, syscall } = failure as NodeJS.ErrnoException;
    if (code === 'EEXIST') return false;
    if (syscall !== 'open') rmSync(path, { force: true });
    const fix = 'free some space, or check the permissions; then run it again';
    throw badInput('unwritable', `cannot write ${showPath(path)}: ${message}`, fix);
  }
}
