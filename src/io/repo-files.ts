import { accessSync, constants, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globbySync } from 'globby';
import { LEDGER } from './ledger.js';
import { readText } from './read.js';

/** Paths are below the folder that was listed, with `/` between the parts, and sorted. */
export interface RepoFiles {
  files: string[];
  /** Never followed, as git does not follow them. */
  links: string[];
  unreadable: string[];
}

/** The top of the git work tree that holds a folder. */
export function workTreeOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : workTreeOf(dirname(folder));
}

function mayList(folder: string): boolean {
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Lists what is neither hidden nor ignored by git, and our ledgers. */
export function listRepo(root: string): RepoFiles {
  const entries = globbySync(['**', `**/${LEDGER}`], {
    cwd: root,
    gitignore: true,
    ignore: ['**/node_modules', '**/.*/*/**'],
    followSymbolicLinks: false,
    onlyFiles: false,
    objectMode: true,
    suppressErrors: true,
    expandDirectories: false,
  });
  const pathsOf = (kind: 'isFile' | 'isSymbolicLink' | 'isDirectory'): string[] =>
    entries.flatMap(({ path, dirent }) => (dirent[kind]() ? path : [])).sort();
  return {
    files: pathsOf('isFile'),
    links: pathsOf('isSymbolicLink'),
    unreadable: pathsOf('isDirectory').filter((folder) => !mayList(`${root}/${folder}`)),
  };
}

/** Undefined for a file that is unreadable, over the limit or not UTF-8. */
export function tryReadText(path: string, limit: number): string | undefined {
  try {
    return readText({ path }, limit);
  } catch {
    return undefined;
  }
}
