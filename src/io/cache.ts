import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { cacheFolder } from './cache-folder.js';

/** Raise it when what is cached, or how that is worked out, changes between releases. */
const FORMAT = 3;
const MAX_AGE_MS = 30 * 24 * 3600 * 1000;
const ENTRY = /^[0-9a-f]{64}\.(?:json|tgz|sealed)/;
const pruned = new Set<string>();

export function digest(parts: Iterable<string | Uint8Array>): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest('hex');
}

/** Removes old entries, once in a process. */
export function prune(folder: string): void {
  if (pruned.has(folder)) return;
  pruned.add(folder);
  for (const name of readdirSync(folder).filter((each) => ENTRY.test(each))) {
    if (Date.now() - statSync(join(folder, name)).mtimeMs > MAX_AGE_MS) rmSync(join(folder, name));
  }
}

/** Another run sees the old file or the new one, and never a part. */
export function writeAtOnce(file: string, content: string | Uint8Array): void {
  const draft = `${file}.${randomUUID()}`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(draft, content);
  renameSync(draft, file);
}

function load(file: string, name: string): unknown {
  try {
    const { check, value } = JSON.parse(readFileSync(file, 'utf8'));
    return check === digest([name, JSON.stringify(value)]) ? value : undefined;
  } catch {
    return undefined;
  }
}

function store(file: string, name: string, value: unknown): void {
  try {
    const check = digest([name, JSON.stringify(value)]);
    writeAtOnce(file, JSON.stringify({ check, value }));
    prune(cacheFolder());
  } catch {
    // A cache that cannot be written is only slower.
  }
}

/** The name of the entry for a key, which no other version of tolerate shares. */
export const nameOf = (key: unknown): string => digest([JSON.stringify([FORMAT, manifest.version, key])]);

/** The JSON result of `work`, kept under a hash of `key`. A damaged entry is a miss. */
export async function cached<T>(key: unknown, work: () => Promise<T>): Promise<T> {
  const name = nameOf(key);
  const file = join(cacheFolder(), `${name}.json`);
  const hit = load(file, name);
  if (hit !== undefined) return hit as T;
  // Through JSON either way, so that a hit cannot differ from a miss.
  const value: T = JSON.parse(JSON.stringify(await work()));
  store(file, name, value);
  return value;
}
