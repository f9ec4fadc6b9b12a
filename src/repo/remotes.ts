import { basename, join } from 'node:path';
import { MAX_SPEC_BYTES } from '../io/read.js';
import { tryReadText } from '../io/repo-files.js';
import { remembered } from '../kube/memo.js';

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

function remotesOf(root: string): string[] {
  const config = tryReadText(join(root, '.git', 'config'), MAX_SPEC_BYTES) ?? '';
  return [...config.matchAll(/^\s*url\s*=\s*(\S*(?::\/\/|@)\S+)/gm)].map(([, url = '']) => canonical(url));
}

export const isRemoteOf = (root: string, url: string): boolean => remotesOf(root).includes(canonical(url));

/**
 * Returns the judge of an address. `used` has one for each time that a deployer takes a path which exists here,
 * and `own` those that are known to be ours. With neither a remote nor those to go by, the commonest is ours.
 */
export function whoseJudge(
  root: string,
  used: readonly string[],
  own: readonly string[] = [],
): (url: string) => Whose {
  const remotes = remotesOf(root);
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
