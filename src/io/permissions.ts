import { chmodSync, chownSync, statSync, type Stats } from 'node:fs';

const PERMISSIONS = 0o7777;
const READ_BY = { group: 0o040, others: 0o004 };

/** The mode bits that a file of this group may have, if nobody is to read it who cannot read its originals. */
export function allowedMode(originals: readonly string[], group = process.getegid?.()): number {
  return originals.reduce((allowed, path) => {
    const original = statSync(path, { throwIfNoEntry: false });
    if (!original || original.mode & READ_BY.others) return allowed;
    return allowed & (original.mode & READ_BY.group && original.gid === group ? 0o770 : 0o700);
  }, PERMISSIONS);
}

export function restrictToReadersOf(originals: readonly string[], file: string): void {
  const { mode, gid } = statSync(file);
  const allowed = mode & allowedMode(originals, gid);
  if (allowed !== (mode & PERMISSIONS)) chmodSync(file, allowed);
}

/** Gives a file the owner and mode of the one that it replaces. False where we may not give it that owner. */
export function inheritPermissions(file: string, { uid, gid, mode }: Stats, allowed: number): boolean {
  const made = statSync(file);
  let hasOwner = true;
  try {
    if (made.uid !== uid || made.gid !== gid) chownSync(file, uid, gid);
  } catch {
    hasOwner = false;
  }
  chmodSync(file, mode & allowed);
  return hasOwner;
}
