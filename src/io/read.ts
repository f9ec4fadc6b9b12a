import { type Dirent, existsSync, readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { error, startOf, type Diagnostic, type Position } from '../diagnostics/diagnostic.js';
import { badInput, collecting, InputError, tried } from '../diagnostics/failure.js';
import { closest } from '../diagnostics/suggest.js';
import { showPath } from './paths.js';

const MIB = 2 ** 20;
/** For manifests, renders, values and node lists. */
export const MAX_FILE_BYTES = 256 * MIB;
/** For specs and group_vars, which are parsed with positions. */
export const MAX_SPEC_BYTES = MIB;
export const STDIN = '<stdin>';

/** An absolute path, and the place that names it. */
export interface Located {
  path: string;
  at?: Position;
}

// A byte order mark is kept, so that an edit can keep it.
const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

function decode(bytes: Uint8Array, name: string): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw badInput('unreadable', 'this is not UTF-8 text', 'save it as UTF-8', startOf(name));
  }
}

const tooLarge = (name: string, limit: number): InputError =>
  badInput('too-large', `this is larger than the limit of ${limit / MIB} MiB`, 'split it', startOf(name));

/** Undefined also where no file can have this path, or we may not look there. */
const statOf = (path: string): Stats | undefined => tried(() => statSync(path, { throwIfNoEntry: false }));

export function kindOf(path: string): 'file' | 'folder' | undefined {
  const found = statOf(path);
  return found && (found.isDirectory() ? 'folder' : 'file');
}

/** Not a pipe or a device, which can be read only once. */
export const isRegularFile = (path: string): boolean => statOf(path)?.isFile() ?? false;

/** Empty where there is no such folder, or we may not list it. */
export const namesIn = (folder: string): string[] => tried(() => readdirSync(folder)) ?? [];

/** Undefined where there is no such folder, or we may not list it. */
export const entriesIn = (folder: string): Dirent[] | undefined =>
  tried(() => readdirSync(folder, { withFileTypes: true }));

export function notFound({ path, at }: Located, otherwise?: string): Diagnostic {
  const near = closest(basename(path), namesIn(dirname(path)));
  const check =
    otherwise ?? (at ? 'check the path: it is relative to the file that names it' : 'check the path');
  return error('not-found', `${showPath(path)} does not exist`, near ? `did you mean "${near}"?` : check, at);
}

export function readBytes(file: Located, limit = MAX_FILE_BYTES): Buffer {
  try {
    if (statSync(file.path).size > limit) throw tooLarge(showPath(file.path), limit);
    return readFileSync(file.path);
  } catch (failure) {
    if (failure instanceof InputError) throw failure;
    const { code, message } = failure as NodeJS.ErrnoException;
    if (code === 'ENOENT') throw new InputError(notFound(file));
    const fix = 'name a file that you may read';
    throw badInput('unreadable', `cannot read ${showPath(file.path)}: ${message}`, fix, file.at);
  }
}

export const readText = (file: Located, limit?: number): string =>
  decode(readBytes(file, limit), showPath(file.path));

export function readTextIfPresent(path: string): string | null {
  try {
    return existsSync(path) ? readText({ path }) : null;
  } catch (failure) {
    // Another run has just removed it.
    if (!existsSync(path)) return null;
    throw failure;
  }
}

export async function readStdin(limit = MAX_FILE_BYTES): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > limit) throw tooLarge(STDIN, limit);
    chunks.push(chunk);
  }
  return decode(Buffer.concat(chunks), STDIN);
}

/** Undefined for a file that is unreadable, over the limit or not UTF-8. */
export const tryReadText = (path: string, limit: number): string | undefined =>
  collecting([], () => readText({ path }, limit));
