import { gunzipSync } from 'node:zlib';
import { Parser } from 'tar';
import { badInput } from '../diagnostics/failure.js';
import { MAX_FILE_BYTES } from './read.js';

const SLICE = 1 << 16;

/** Whether some bytes are a packed chart, with nothing missing at the end. */
export function isWholeChart(bytes: Buffer): boolean {
  try {
    gunzipSync(bytes, { maxOutputLength: MAX_FILE_BYTES });
  } catch (failure) {
    // Whoever reads it reports the limit.
    return failure instanceof RangeError;
  }
  return [...readArchive(bytes, '').keys()].some((name) => /^(?:\.\/)?(?:[^/]+\/)?Chart\.yaml$/.test(name));
}

/** The files of a .tgz, in memory. One that is damaged gives what could be read: helm is the judge of that. */
export function readArchive(bytes: Buffer, name: string): Map<string, Buffer> {
  const files = new Map<string, Buffer>();
  let size = 0;
  const parser = new Parser({
    onReadEntry(entry) {
      const chunks: Buffer[] = [];
      size += entry.size;
      entry.on('end', () => entry.type === 'File' && files.set(entry.path, Buffer.concat(chunks)));
      entry.on('data', (chunk: Buffer) => chunks.push(chunk));
    },
  }).on('error', () => undefined);
  for (let start = 0; start < bytes.length && size <= MAX_FILE_BYTES; start += SLICE) {
    parser.write(bytes.subarray(start, start + SLICE));
  }
  if (size > MAX_FILE_BYTES) {
    throw badInput('too-large', `${name} unpacks to more than the limit of 256 MiB`, 'check the archive');
  }
  parser.end();
  return files;
}
