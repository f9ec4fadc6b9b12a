import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { badInput } from '../diagnostics/failure.js';
import { atExit } from './at-exit.js';

/** Runs a step that writes to a temporary folder. */
export function writing<T>(step: () => T): T {
  try {
    return step();
  } catch (failure) {
    const message = `cannot write a temporary file: ${(failure as Error).message}`;
    throw badInput('unwritable', message, 'free some space, or point TMPDIR at another folder');
  }
}

/** A private temporary folder, which is removed when the process ends if not before. */
export class Scratch {
  readonly folder = writing(() => realpathSync(mkdtempSync(join(tmpdir(), 'tolerate-'))));
  readonly remove = atExit(() => rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 }));

  /** Returns the file's path. */
  write(name: string, content: string | Uint8Array, mode?: number): string {
    const file = join(this.folder, name);
    writing(() => {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content, { mode });
    });
    return file;
  }
}

export async function withScratch<T>(use: (scratch: Scratch) => Promise<T>): Promise<T> {
  const scratch = new Scratch();
  try {
    return await use(scratch);
  } finally {
    scratch.remove();
  }
}
