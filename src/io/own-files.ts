import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { readTextIfPresent } from './read.js';
import { applyChanges, type FileChange } from './writer.js';

/** The lock of a killed run is taken over after `stale` milliseconds. */
const LOCK_OPTIONS = {
  stale: 5000,
  retries: { retries: 200, minTimeout: 20, maxTimeout: 200 },
  realpath: false,
};

/**
 * Applies changes among which are edits to the user's own files, unless one of those has changed since it was
 * read, as when two runs edit different documents of it. Returns whether it did.
 */
export async function applyUnlessChanged(changes: readonly FileChange[]): Promise<boolean> {
  const release = await lock(join(tmpdir(), `tolerate-edits-${process.getuid?.() ?? 0}`), LOCK_OPTIONS);
  try {
    if (changes.some(({ file, before, root }) => !root && readTextIfPresent(file) !== before)) return false;
    applyChanges(changes);
    return true;
  } finally {
    await release();
  }
}
