import { basename, join, resolve } from 'node:path';
import { remembered } from '../kube/memo.js';
import type { Repository } from './repository.js';

/** Whether the files at an address are those of this checkout. */
export type Whose = 'ours' | 'unsure' | 'theirs';

/** One spelling for the HTTPS and SSH addresses of a repository. */
const canonical = (url: string): string =>
  url
    .toLowerCase()
    .replace(/^[a-z+]+:\/\/|^[^@/]+@/, '')
    .replace(/^[^@/]+@/, '')
    .replace(/:(?:\d+\/)?/, '/')
    .replace(/(?:\.git)?\/*$/, '');

/** A linked work tree and a submodule have their settings elsewhere, and a `.git` file that says where. */
function remotesOf({ root, context: { files } }: Repository): string[] {
  const linked = /^gitdir: (.*)/.exec(files.peek(join(root, '.git')) ?? '')?.[1];
  const own = files.physical(resolve(root, linked ?? '.git'));
  const config = files.peek(resolve(own, files.peek(join(own, 'commondir'))?.trim() ?? '.', 'config')) ?? '';
  const urls = config.matchAll(/^\s*\[remote [^[]*?^\s*url\s*=\s*(\S*(?::\/\/|@)\S+)/gm);
  return [...urls].map(([, url = '']) => canonical(url));
}

export const isRemoteOf = (repository: Repository, url: string): boolean =>
  remotesOf(repository).includes(canonical(url));

/** Where paths start for an address of this very checkout. Any other may stand for a folder of it. */
export const topFor = (url: string | undefined, repository: Repository): string | undefined =>
  url && isRemoteOf(repository, url) ? repository.root : undefined;

/**
 * Returns the judge of an address. `used` has one for each time that a deployer takes a path which exists here,
 * and `own` those that are known to be ours. With neither a remote nor those to go by, the commonest is ours.
 */
export function whoseJudge(
  repository: Repository,
  used: readonly string[],
  own: readonly string[] = [],
): (url: string) => Whose {
  const remotes = remotesOf(repository);
  const urls = used.map(canonical);
  // A fork keeps the name.
  const forks = urls.filter((url) => remotes.some((remote) => basename(remote) === basename(url)));
  const known = [...own.map(canonical), ...urls.filter((url) => remotes.includes(url))];
  const home = known.length > 0 ? [...known, ...remotes] : forks;
  const timesOf = (url: string): number => urls.filter((each) => each === url).length;
  const others = (url: string): number[] => [...new Set(urls)].filter((each) => each !== url).map(timesOf);
  const verdicts = new Map<string, Whose>();
  return (typed) =>
    remembered(verdicts, typed, () => {
      const url = canonical(typed);
      if (home.length > 0) return home.includes(url) ? 'ours' : 'theirs';
      return timesOf(url) > Math.max(remotes.length > 0 ? 1 : 0, ...others(url)) ? 'ours' : 'unsure';
    });
}
