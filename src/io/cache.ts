import { createCipheriv, createDecipheriv, randomBytes, createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { tried } from '../diagnostics/failure.js';

/** Raise it when what is cached, or how that is worked out, changes between releases. */
const FORMAT = 8;
const MAX_AGE_MS = 30 * 24 * 3600 * 1000;
const ENTRY = /^[0-9a-f]{64}\.(?:json|tgz|sealed)/;
const pruned = new Set<string>();

export const cacheFolder = (): string =>
  resolve(process.env.XDG_CACHE_HOME || resolve(homedir(), '.cache'), 'tolerate');

export function digest(parts: Iterable<string | Uint8Array>): string {
  const hash = createHash('sha256');
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest('hex');
}

/** Removes old entries, once in a process. */
function prune(folder: string): void {
  if (pruned.has(folder)) return;
  pruned.add(folder);
  for (const name of readdirSync(folder).filter((each) => ENTRY.test(each))) {
    if (Date.now() - statSync(join(folder, name)).mtimeMs > MAX_AGE_MS) rmSync(join(folder, name));
  }
}

/** Writes a file of the cache. Another run sees the old file or the new one, and never a part. */
export function writeEntry(file: string, content: string | Uint8Array): void {
  const draft = `${file}.${randomUUID()}`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(draft, content);
  renameSync(draft, file);
  tried(() => prune(dirname(file)));
}

/** The name of the entry for a key, which no other version of tolerate shares. */
const nameOf = (key: unknown): string => digest([JSON.stringify([FORMAT, manifest.version, key])]);

const CIPHER = 'aes-256-gcm';
const [NONCE_BYTES, TAG_BYTES] = [12, 16];

/**
 * A cache entry for a result that may hold secrets. It is encrypted with a hash of all that the result was made
 * from, so only those who have that can read it. A slot keeps one result, which bounds the size of the cache.
 */
export class SealedEntry<Value> {
  private readonly file: string;
  private readonly key: Buffer;

  constructor(slot: unknown, inputs: Iterable<string | Uint8Array>) {
    this.file = join(cacheFolder(), `${nameOf(slot)}.sealed`);
    this.key = Buffer.from(digest([nameOf(slot), ...inputs]), 'hex');
  }

  /** Undefined where the entry is missing, damaged or made from other inputs. */
  read(): Value | undefined {
    return tried(() => {
      const bytes = readFileSync(this.file);
      const [nonce, sealed] = [bytes.subarray(0, NONCE_BYTES), bytes.subarray(NONCE_BYTES, -TAG_BYTES)];
      const decipher = createDecipheriv(CIPHER, this.key, nonce).setAuthTag(bytes.subarray(-TAG_BYTES));
      return JSON.parse(Buffer.concat([decipher.update(sealed), decipher.final()]).toString()) as Value;
    });
  }

  write(value: Value): void {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.key, nonce);
    const parts = [nonce, cipher.update(JSON.stringify(value)), cipher.final(), cipher.getAuthTag()];
    // A cache that cannot be written is only slower.
    tried(() => writeEntry(this.file, Buffer.concat(parts)));
  }
}

/** The JSON result of `work`, kept under `key`, which must name all that it depends on. */
export async function cached<T>(key: unknown, work: () => Promise<T>): Promise<T> {
  const entry = new SealedEntry<T>(key, [JSON.stringify(key)]);
  const hit = entry.read();
  if (hit !== undefined) return hit;
  // Through JSON either way, so that a hit cannot differ from a miss.
  const value: T = JSON.parse(JSON.stringify(await work()));
  entry.write(value);
  return value;
}
