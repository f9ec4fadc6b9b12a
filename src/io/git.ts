import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import ignore from 'ignore';
import { ancestorsOf, isWithin, posixRelative, workTreeOf } from './paths.js';
import { findTool } from './process.js';
import { MAX_FILE_BYTES, readTextIfPresent } from './read.js';

/** What a Git command that only reads prints. Undefined where Git is missing or gives no answer. */
export function runGit(top: string, args: readonly string[], input = ''): Buffer | undefined {
  const git = findTool('git');
  // Inside a Git hook, GIT_DIR would name another repository. A file system monitor is a command.
  const own = ['--git-dir=.git', '--work-tree=.', '-c', 'core.fsmonitor=false'];
  const result = git && spawnSync(git, [...own, ...args], { cwd: top, input, maxBuffer: 4 * MAX_FILE_BYTES });
  // check-ignore exits with 1 where nothing is ignored.
  return !result || result.error || (result.status ?? 2) > 1 ? undefined : result.stdout;
}

/** The NUL-separated answer of such a command. */
export function askGit(top: string, args: readonly string[], paths: string[] = []): string[] | undefined {
  const answer = runGit(top, args, paths.map((path) => `./${path}\0`).join(''));
  const parts = answer?.toString().split('\0').slice(0, -1);
  return parts?.map((part) => part.replace(/^\.\//, ''));
}

export const IGNORED = 'is ignored by Git';
const filtered = (name: string): string => `passes through Git's filter ${name}`;

function guardsByGit(top: string, files: readonly string[]): (string | undefined)[] | undefined {
  const paths = files.map((file) => posixRelative(top, file));
  const ignored = askGit(top, ['check-ignore', '-z', '--stdin'], paths);
  const attributes = ignored && askGit(top, ['check-attr', '-z', '--stdin', 'filter'], paths);
  if (!attributes) return undefined;
  return paths.map((path, index) => {
    const filter = attributes[index * 3 + 2] ?? 'unset';
    if (ignored.includes(path)) return IGNORED;
    return filter === 'unspecified' || filter === 'unset' ? undefined : filtered(filter);
  });
}

/** On a machine without Git, any rule that names a path counts. */
function guardByRules(top: string, path: string): string | undefined {
  for (const folder of ancestorsOf(dirname(path)).filter((each) => isWithin(each, top))) {
    const read = (name: string): string => readTextIfPresent(join(folder, name)) ?? '';
    const names = (rules: string): boolean => ignore().add(rules).ignores(posixRelative(folder, path));
    if (names(read('.gitignore'))) return IGNORED;
    const filters = read('.gitattributes').matchAll(/^([^#\s]\S*).*\sfilter=(\S+)/gm);
    for (const [, pattern = '', name = ''] of filters) if (names(pattern)) return filtered(name);
  }
  return undefined;
}

/** For each of some physical paths that Git keeps out of a commit, or commits only through a filter, how it does. */
export function guardsOf(paths: readonly string[]): Map<string, string> {
  const all = [...new Set(paths)];
  const tops = all.map((path) => workTreeOf(dirname(path)));
  const guards = new Map<string, string>();
  for (const top of new Set(tops.filter((each) => each !== undefined))) {
    const own = all.filter((_, index) => tops[index] === top);
    const answers = guardsByGit(top, own) ?? own.map((path) => guardByRules(top, path));
    for (const [index, path] of own.entries()) if (answers[index]) guards.set(path, answers[index]);
  }
  return guards;
}

/** The top of the submodule that holds a physical path, unless `from` lies in it too. A commit holds no change to one. */
export function submoduleOf(path: string, from: string): string | undefined {
  const top = workTreeOf(path);
  const outer = top && !isWithin(from, top) && workTreeOf(dirname(top));
  if (!top || !outer) return undefined;
  const modules = readTextIfPresent(join(outer, '.gitmodules')) ?? '';
  const listed = modules.matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gm);
  return [...listed].some(([, way = '']) => join(outer, way) === top) ? top : undefined;
}
