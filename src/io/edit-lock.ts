import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { error } from '../diagnostics/diagnostic.js';
import { InputError } from '../diagnostics/failure.js';
import { Scratch } from './scratch.js';

const LOCK_OPTIONS = {
  // The lock of a killed or suspended run is taken over after this many milliseconds.
  stale: 5000,
  retries: { retries: 200, minTimeout: 20, maxTimeout: 200 },
  realpath: false,
  // Each file is still compared with what was read, just before it is replaced.
  onCompromised: () => undefined,
};

// Node ignores this signal, so that a write past `ulimit -f` fails and is reported. Unless another listener is
// there, the lock's library ends the process on it.
process.on('SIGXFSZ', () => undefined);

/** Lets one run at a time edit the user's own files, since two may want different documents of one file. */
export async function withEditLock(edit: () => void): Promise<void> {
  // Fails at once in an unusable folder, where the lock would be tried again and again.
  new Scratch().remove();
  const name = join(tmpdir(), `tolerate-edits-${process.getuid?.() ?? 0}`);
  const release = await lock(name, LOCK_OPTIONS).catch(({ message }: Error) => {
    const fix = 'wait for other runs of tolerate to end, or point TMPDIR at another folder';
    throw new InputError(error('unwritable', `cannot take the lock ${name}.lock: ${message}`, fix));
  });
  try {
    edit();
  } finally {
    await release().catch(() => undefined);
  }
}
