import compare from 'semver/functions/compare.js';
import inRange from 'semver/functions/satisfies.js';
import valid from 'semver/functions/valid.js';
import type { Wanted } from './wanted.js';

export const isExact = (version: string | undefined): boolean => valid(version) !== null;

/** Helm takes `1.2` as a chart's version, and means 1.2.0. */
const padded = (version: string, filler: string): string =>
  version.replace(
    /^(\D*?[\dx*]+)(\.[\dx*]+)?(?=[-+]|$)/i,
    (_, major, minor = filler) => major + minor + filler,
  );

/**
 * Whether a version meets a constraint as Helm, Flux and Argo CD read one. Unlike npm they take commas and `!=`,
 * and one prerelease in a constraint lets in all.
 */
export function satisfies(version: string, constraint: string): boolean {
  // Semver ignores what follows a `+`, but charts such as Rancher's differ in nothing else.
  if (isExact(constraint) && constraint.includes('+'))
    return version.replace(/^v/, '') === constraint.replace(/^v/, '');
  const meetsAll = (group: string): boolean => {
    const terms = group
      .replace(/=([<>])/g, '$1=')
      .replace(/([<>=~^])\s+/g, '$1')
      .replace(/(\S+)\s+-\s+(\S+)/g, '>=$1 <=$2')
      .match(/[^\s,]+/g);
    const options = { includePrerelease: terms?.some((term) => /^[^+]*-/.test(term)), loose: true };
    const meets = (term: string): boolean => inRange(padded(version, '.0'), padded(term, '.x'), options);
    return (terms ?? []).every((term) => (term.startsWith('!=') ? !meets(term.slice(2)) : meets(term)));
  };
  return version === constraint || constraint.split('||').some(meetsAll);
}

/** A filter that is no regular expression lets nothing through. */
export function isWanted(candidate: string, { version = '*', filter = '' }: Wanted): boolean {
  try {
    return new RegExp(filter).test(candidate.replace('+', '_')) && satisfies(candidate, version);
  } catch {
    return false;
  }
}

/** From the highest version down. What has no version comes last. */
export function newestFirst<Item>(items: readonly Item[], versionOf: (item: Item) => string): Item[] {
  const key = (item: Item): string => valid(padded(versionOf(item), '.0')) ?? '0.0.0-0';
  return items.toSorted((a, b) => compare(key(b), key(a)));
}
