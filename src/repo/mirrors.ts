import { join } from 'node:path';
import type { Diagnostic, Position } from '../diagnostics/diagnostic.js';
import { physicalPath, showPath } from '../io/paths.js';
import { commitOf } from '../io/revision.js';
import type { Mirror } from '../spec/model.js';
import type { Context } from './context.js';
import { unread } from './field-table.js';
import { isRemoteOf } from './remotes.js';
import type { Repository } from './repository.js';

const SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;

/** The host and path of an address, alike for the HTTPS and SSH spellings of a Git repository. */
const placeOf = (url: string): string =>
  url
    .replace(/^[^@/:]+@([^:/]+):/, '$1/')
    .replace(SCHEME, '')
    .replace(/^[^/]*@/, '')
    .replace(/^[^/]*/, (host) => host.toLowerCase())
    .replace(/\.git(?=\/|$)/, '')
    .replace(/\/+$/, '');

/** The mirror with the longest prefix of an address, and the rest of the address, which is empty or starts with `/`. */
export function mirrorOf(url: string, mirrors: readonly Mirror[]): (Mirror & { rest: string }) | undefined {
  const place = placeOf(url);
  const matches = mirrors.flatMap((mirror) => {
    const { prefix } = mirror;
    const start = placeOf(prefix);
    const isAlike = !SCHEME.test(prefix) || prefix.startsWith('oci:') === url.startsWith('oci:');
    const rest = start === '' ? `/${place}` : place.slice(start.length);
    return isAlike && place.startsWith(start) && /^(?:\/|$)/.test(rest) ? { ...mirror, rest } : [];
  });
  return matches.sort((a, b) => a.rest.length - b.rest.length)[0];
}

/** A folder that stands for another Git repository, at a branch, tag or commit. */
export interface Checkout {
  folder: string;
  revision?: string;
}

/** The folder that `mirrors` gives for a Git repository, unless that is this one. */
export function checkoutOf(url: string, repository: Repository): string | undefined {
  const { root, context } = repository;
  const mirror = url.startsWith('oci://') ? undefined : mirrorOf(url, context.mirrors);
  const folder = mirror?.folder && join(mirror.folder, mirror.rest);
  if (!folder || context.files.kindOf(folder) !== 'folder') return undefined;
  return physicalPath(folder) === root || isRemoteOf(repository, url) ? undefined : folder;
}

/** A checkout at another commit is not what is deployed. A folder without `.git` is taken at the user's word. */
export function checkoutDoubts(
  { folder, revision }: Checkout,
  context: Context,
  at?: Position,
): Diagnostic[] {
  if (!revision || revision === 'HEAD' || !context.files.kindOf(join(folder, '.git'))) return [];
  const [head, ...meant] = ['HEAD', revision, `origin/${revision}`].map((name) =>
    context.once(['commit', folder, name], () => commitOf(folder, name)),
  );
  if (head && meant.includes(head)) return [];
  const shown = showPath(folder);
  const cause = `the mirror ${shown} is at ${head ? `the commit ${head.slice(0, 12)}` : 'an unknown commit'}, and ${revision} is deployed`;
  return [unread(cause, `check out ${revision} in ${shown}`, at)];
}
