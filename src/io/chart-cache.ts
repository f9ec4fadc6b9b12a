import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { tried } from '../diagnostics/failure.js';
import { cacheFolder, digest, writeEntry } from './cache.js';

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

/** The chart that was kept under a key within the last `seconds`. A damaged one is a miss. */
export const keptChart = (key: unknown, seconds: number): Archive | undefined =>
  tried(() => {
    const entry = JSON.parse(readFileSync(entryFile(key), 'utf8'));
    const path = archiveFile(entry.digest);
    const isFresh = Math.abs(Date.now() - entry.time) < seconds * 1000;
    if (!isFresh || archiveDigest(readFileSync(path)) !== entry.digest) return undefined;
    // What is in use is not pruned. The cache may be read-only.
    for (const file of [path, entryFile(key)]) tried(() => utimesSync(file, new Date(), new Date()));
    return { path, digest: entry.digest };
  });

/** Only a hash of the key is stored. Undefined where the cache cannot be written. */
export const keepChart = (key: unknown, bytes: Buffer): Archive | undefined =>
  tried(() => {
    const hash = archiveDigest(bytes);
    writeEntry(archiveFile(hash), bytes);
    writeEntry(entryFile(key), JSON.stringify({ digest: hash, time: Date.now() }));
    return { path: archiveFile(hash), digest: hash };
  });
