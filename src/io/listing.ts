import { lstatSync } from 'node:fs';
import { join, resolve } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { askGit } from './git.js';
import { posixRelative, workTreeOf } from './paths.js';
import { entriesIn, MAX_SPEC_BYTES, tryReadText } from './read.js';

/** Paths are below the folder that was listed, with `/` between the parts, and sorted. */
export interface RepoFiles {
  files: string[];
  /** Never followed, as Git does not follow them. */
  links: string[];
  /** Folders that may not be entered. */
  unreadable: string[];
}

const LIST_FILES = ['--literal-pathspecs', 'ls-files', '-z', '--cached', '--others', '--exclude-standard'];

const isLeftOut = (path: string): boolean => /(?:^|\/)(?:\.git[^/]*|node_modules)\//.test(path);

/** `git worktree add` has made it, as a second copy of a repository. */
const isLinkedWorkTree = (folder: string): boolean =>
  /\/worktrees\/[^/]+$/.test(tryReadText(join(folder, '.git'), MAX_SPEC_BYTES) ?? '');

/** Git also lists what is tracked and matches an ignore rule, which is deployed all the same. */
function listedByGit(folder: string, top: string, found: RepoFiles, prefix = ''): boolean {
  const names = askGit(top, [...LIST_FILES, '--', posixRelative(top, folder)]);
  for (const name of new Set(names?.filter((each) => !isLeftOut(each)))) {
    const path = resolve(top, name);
    const entry = path === folder ? undefined : lstatSync(path, { throwIfNoEntry: false });
    const own = prefix + path.slice(folder.length + 1);
    if (entry?.isFile()) found.files.push(own);
    else if (entry?.isSymbolicLink()) found.links.push(own);
    // A submodule, or another checkout.
    else if (entry?.isDirectory() && workTreeOf(path) === path && !isLinkedWorkTree(path))
      listedByGit(path, path, found, `${own}/`);
  }
  return Boolean(names?.length);
}

const newRules = (): Ignore => ignore({ ignorecase: false, allowRelativePaths: true });

/** Rules that exclude a folder which a nearer rule lets in would otherwise exclude all that it holds. */
function letInto(folder: string, rules: Ignore): Ignore {
  const exception = `!/${folder.replace(/[\\*?[]/g, '\\$&')}`;
  return rules.ignores(folder) ? newRules().add(rules).add(exception) : rules;
}

/** As in Git, the nearest `.gitignore` that has a word on a path decides. Outside a work tree, a hidden folder may be a cache. */
function walkFrom(root: string, found: RepoFiles): void {
  const entersHidden = workTreeOf(root) !== undefined;
  function visit(prefix: string, inherited: readonly [prefix: string, rules: Ignore][]): void {
    const entries = entriesIn(join(root, prefix));
    if (!entries) return void found.unreadable.push(prefix.slice(0, -1) || '.');
    const text =
      entries.some(({ name }) => name === '.gitignore') &&
      tryReadText(join(root, prefix, '.gitignore'), MAX_SPEC_BYTES);
    const all: typeof inherited = text ? [...inherited, [prefix, newRules().add(text)]] : inherited;
    for (const entry of entries) {
      const path = prefix + entry.name + (entry.isDirectory() ? '/' : '');
      const verdict = all
        .map(([base, rules]) => rules.test(path.slice(base.length)))
        .findLast((each) => each.ignored || each.unignored);
      if (verdict?.ignored || isLeftOut(path)) continue;
      if (entry.isFile()) found.files.push(path);
      else if (entry.isSymbolicLink()) found.links.push(path);
      else if (entry.isDirectory() && (entersHidden || !entry.name.startsWith('.')))
        visit(
          path,
          all.map(([base, rules]) => [base, letInto(path.slice(base.length), rules)]),
        );
    }
  }
  visit('', []);
}

/** What Git would commit below a physical folder. One that it ignores as a whole, or does not know, is walked. */
export function listRepo(folder: string): RepoFiles {
  const found: RepoFiles = { files: [], links: [], unreadable: [] };
  const top = workTreeOf(folder);
  if (!top || !listedByGit(folder, top, found)) walkFrom(folder, found);
  for (const paths of Object.values(found)) paths.sort();
  return found;
}
