import { closeSync, existsSync, openSync, readdirSync, readSync, type Dirent } from 'node:fs';
import { dirname, join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { collecting } from '../diagnostics/failure.js';
import { posixRelative } from './paths.js';
import { MAX_SPEC_BYTES, readBytes, readText } from './read.js';
import { isHidden } from './walk.js';

/** Paths are below the folder that was listed, with `/` between the parts. That folder is `.`. */
export interface RepoFiles {
  /** Sorted. */
  files: string[];
  /** Hidden, ignored, or neither a file nor a folder. */
  leftOut: string[];
  /** Never followed, as git does not follow them. */
  links: string[];
  unreadable: string[];
}

/** The rules of one .gitignore, and the way from its folder to a path. */
interface Scope {
  rules: Ignore;
  /** The last part of each rule. Few names match one, and only their paths need testing. */
  names: Ignore;
  wayTo(path: string): string;
}

/** The top of the git work tree that holds a folder. */
export function workTreeOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : workTreeOf(dirname(folder));
}

function readScope(file: string, wayTo: Scope['wayTo']): Scope[] {
  const text = existsSync(file) && collecting([], () => readBytes({ path: file }, MAX_SPEC_BYTES).toString());
  if (!text) return [];
  const rules = ignore({ ignorecase: false, allowRelativePaths: true });
  const names = ignore({ ignorecase: false, allowRelativePaths: true });
  for (const line of text.split(/\r?\n/)) {
    try {
      // Rules are compiled on first use. To git, one that is malformed matches nothing.
      const rule = ignore({ ignorecase: false }).add(line);
      rule.test('a');
      rules.add(rule);
      if (/^[^#]/.test(line))
        names.add(
          `/${line
            .replace(/^\uFEFF?!?/, '')
            .replace(/\/\s*$/, '')
            .split('/')
            .at(-1)}`,
        );
    } catch {
      continue;
    }
  }
  return [{ rules, names, wayTo }];
}

/** The rules that reach a folder from above it, nearest first. */
function outerScopes(root: string): Scope[] {
  const top = workTreeOf(root);
  if (!top) return [];
  const from = (folder: string, file: string): Scope[] => {
    const prefix = folder === root ? '' : `${posixRelative(folder, root)}/`;
    const scopes = readScope(join(folder, file), (path) => prefix + path);
    // A folder that was asked for is listed, though it be ignored.
    return scopes.filter(({ rules }) => prefix === '' || !rules.ignores(prefix));
  };
  const scopes: Scope[] = [];
  for (let folder = root; folder !== top;) scopes.push(...from((folder = dirname(folder)), '.gitignore'));
  return [...scopes, ...from(top, '.git/info/exclude')];
}

function isIgnored(path: string, name: string, scopes: readonly Scope[]): boolean {
  for (const { rules, names, wayTo } of scopes) {
    if (!names.ignores(name)) continue;
    const { ignored, unignored } = rules.test(wayTo(path));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** Lists the files that `isWanted` names and git would not ignore. Nothing that it meets stops it. */
export function listRepo(root: string, isWanted: (name: string) => boolean): RepoFiles {
  const repo: RepoFiles = { files: [], leftOut: [], links: [], unreadable: [] };
  const pending = [{ prefix: '', outer: outerScopes(root) }];
  for (const { prefix, outer } of pending) {
    let entries: Dirent[];
    try {
      entries = readdirSync(`${root}/${prefix}`, { withFileTypes: true });
    } catch {
      repo.unreadable.push(prefix.slice(0, -1) || '.');
      continue;
    }
    const scopes = entries.some((entry) => entry.name === '.gitignore' && entry.isFile())
      ? [...readScope(`${root}/${prefix}.gitignore`, (path) => path.slice(prefix.length)), ...outer]
      : outer;
    for (const entry of entries) {
      const path = prefix + entry.name;
      if (entry.isFile() && !isWanted(entry.name)) continue;
      const isFolder = entry.isDirectory();
      if (isHidden(entry.name) || isIgnored(isFolder ? `${path}/` : path, entry.name, scopes))
        repo.leftOut.push(path);
      else if (isFolder) {
        // Where a nearer file takes a folder back in, the one that ignores it would ignore all its content.
        const inner = scopes.filter(({ rules, wayTo }, index) => !index || !rules.ignores(wayTo(`${path}/`)));
        pending.push({ prefix: `${path}/`, outer: inner });
      } else if (entry.isFile()) repo.files.push(path);
      else repo[entry.isSymbolicLink() ? 'links' : 'leftOut'].push(path);
    }
  }
  repo.files.sort();
  return repo;
}

const smallFile = Buffer.allocUnsafe(2 ** 16);

/** The text of a small file, without first asking for its size, which would double the time of a scan. */
function readIfSmall(path: string): string | undefined {
  const descriptor = openSync(path, 'r');
  try {
    const size = readSync(descriptor, smallFile, 0, smallFile.length, 0);
    return size < smallFile.length ? smallFile.toString('utf8', 0, size) : undefined;
  } finally {
    closeSync(descriptor);
  }
}

/** Undefined for a file that is unreadable, over the limit or not UTF-8. */
export function tryReadText(path: string, limit: number): string | undefined {
  try {
    const text = readIfSmall(path);
    return text === undefined || text.includes('\uFFFD') ? readText({ path }, limit) : text;
  } catch {
    return undefined;
  }
}
