import { readdirSync, type Dirent } from 'node:fs';
import { dirname, join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { LEDGER } from './ledger.js';
import { workTreeOf } from './paths.js';
import { MAX_SPEC_BYTES, readText } from './read.js';
import { isHidden } from './walk.js';

/** Paths are below the folder that was listed, with `/` between the parts, and sorted. */
export interface RepoFiles {
  files: string[];
  /** Never followed, as git does not follow them. */
  links: string[];
  unreadable: string[];
  /** Folders that are not entered. Those of Git and its hosts are left out. */
  hiddenFolders: string[];
}

/** The rules of one ignore file, and the folder from which they count, as a prefix. */
type Rules = [folder: string, rules: Ignore];

const newRules = (): Ignore => ignore({ ignorecase: false, allowRelativePaths: true });

function rulesIn(folder: string, name: string): Rules[] {
  const text = tryReadText(join(folder, name), MAX_SPEC_BYTES);
  return text ? [[join(folder, '/'), newRules().add(text)]] : [];
}

/** The rules that reach a folder from above, the weakest first. It is read even if they exclude it. */
function rulesAbove(folder: string, top: string): Rules[] {
  if (folder === top) return rulesIn(top, '.git/info/exclude');
  return letInto(`${folder}/`, [
    ...rulesAbove(dirname(folder), top),
    ...rulesIn(dirname(folder), '.gitignore'),
  ]);
}

/** As in git, the nearest file that has a word on a path decides. */
const isIgnored = (path: string, all: readonly Rules[]): boolean =>
  all.reduce((verdict, [folder, rules]) => {
    const { ignored, unignored } = rules.test(path.slice(folder.length));
    return ignored || (verdict && !unignored);
  }, false);

/** The rules for a folder that is read. One that had excluded it would otherwise exclude all that it holds. */
const letInto = (folder: string, all: readonly Rules[]): Rules[] =>
  all.map(([base, rules]) => {
    const way = folder.slice(base.length);
    const isExcluded = way !== '' && rules.ignores(way);
    return [
      base,
      isExcluded
        ? newRules()
            .add(rules)
            .add(`!/${way.replace(/[\\*?[]/g, '\\$&')}`)
        : rules,
    ];
  });

function entriesOf(folder: string): Dirent[] | undefined {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return undefined;
  }
}

/** Lists the files with a wanted name, and our ledgers, but nothing that is hidden or ignored by git. */
export function listRepo(root: string, isWanted = (_name: string): boolean => true): RepoFiles {
  const found: RepoFiles = { files: [], links: [], unreadable: [], hiddenFolders: [] };
  function visit(folder: string, prefix: string, inherited: readonly Rules[]): void {
    const entries = entriesOf(folder);
    if (!entries) return void found.unreadable.push(prefix.slice(0, -1) || '.');
    const hasRules = entries.some(({ name }) => name === '.gitignore');
    const rules = hasRules ? [...inherited, ...rulesIn(folder, '.gitignore')] : inherited;
    for (const entry of entries) {
      const { name } = entry;
      const isListed = name === LEDGER || (!isHidden(name) && (!entry.isFile() || isWanted(name)));
      const isHiddenFolder = entry.isDirectory() && /^\.(?!git)/.test(name);
      if (
        !(isListed || isHiddenFolder) ||
        isIgnored(`${folder}/${name}${entry.isDirectory() ? '/' : ''}`, rules)
      )
        continue;
      if (isHiddenFolder) found.hiddenFolders.push(prefix + name);
      else if (entry.isDirectory())
        visit(`${folder}/${name}`, `${prefix}${name}/`, letInto(`${folder}/${name}/`, rules));
      else if (entry.isSymbolicLink()) found.links.push(prefix + name);
      else if (entry.isFile()) found.files.push(prefix + name);
    }
  }
  visit(root, '', rulesAbove(root, workTreeOf(root) ?? root));
  for (const paths of Object.values(found)) paths.sort();
  return found;
}

/** Undefined for a file that is unreadable, over the limit or not UTF-8. */
export function tryReadText(path: string, limit: number): string | undefined {
  try {
    return readText({ path }, limit);
  } catch {
    return undefined;
  }
}
