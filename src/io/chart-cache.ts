import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from './cache-folder.js';
import { digest, prune, writeAtOnce } from './cache.js';

const DEFAULT_TTL_SECONDS = 24 * 3600;

/** A packed chart on disk. Its file is named by its content, so that no run can change it under another. */
export interface Archive {
  path: string;
  digest: string;
}

const folder = (): string => join(cacheFolder(), 'charts');
const archiveFile = (hash: string): string => join(folder(), `${hash}.tgz`);
const entryFile = (key: unknown): string => join(folder(), `${digest([JSON.stringify(key)])}.json`);

export const archiveDigest = (bytes: Buffer): string => digest(['', bytes]);

/** For how many seconds a version is trusted not to have been published again. */
export function chartTtl(): number {
  const seconds = Number.parseFloat(process.env.TOLERATE_CHART_TTL ?? '');
  return Number.isNaN(seconds) ? DEFAULT_TTL_SECONDS : seconds;
}

/** What is in use is not pruned. */
function touch(files: readonly string[]): void {
  try {
    for (const file of files) utimesSync(file, new Date(), new Date());
  } catch {
    // The cache is read-only.
  }
}

/** The chart that was kept under a key within the last `seconds`. A damaged one is a miss. */
export function keptChart(key: unknown, seconds: number): Archive | undefined {
  try {
    const entry = JSON.parse(readFileSync(entryFile(key), 'utf8'));
    const path = archiveFile(entry.digest);
    const isFresh = Math.abs(Date.now() - entry.time) < seconds * 1000;
    if (!isFresh || archiveDigest(readFileSync(path)) !== entry.digest) return undefined;
    touch([path, entryFile(key)]);
    return { path, digest: entry.digest };
  } catch {
    return undefined;
  }
}

/** Only a hash of the key is stored. Undefined where the cache cannot be written. */
export function keepChart(key: unknown, bytes: Buffer): Archive | undefined {
  try {
    const hash = archiveDigest(bytes);
    writeAtOnce(archiveFile(hash), bytes);
    writeAtOnce(entryFile(key), JSON.stringify({ digest: hash, time: Date.now() }));
    prune(folder());
    return { path: archiveFile(hash), digest: hash };
  } catch {
    return undefined;
  }
}
