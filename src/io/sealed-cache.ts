import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from './cache-folder.js';
import { digest, nameOf, prune, writeAtOnce } from './cache.js';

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
    try {
      const bytes = readFileSync(this.file);
      const decipher = createDecipheriv(CIPHER, this.key, bytes.subarray(0, NONCE_BYTES));
      decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
      const text = Buffer.concat([
        decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)),
        decipher.final(),
      ]);
      return JSON.parse(text.toString()) as Value;
    } catch {
      return undefined;
    }
  }

  write(value: Value): void {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.key, nonce);
    const parts = [nonce, cipher.update(JSON.stringify(value)), cipher.final(), cipher.getAuthTag()];
    try {
      writeAtOnce(this.file, Buffer.concat(parts));
      prune(cacheFolder());
    } catch {
      // A cache that cannot be written is only slower.
    }
  }
}
