import { groupsOf } from '../kube/memo.js';
import type { Proposal } from './unit.js';

/** `home` counts from the spec's folder. */
type Named = Pick<Proposal, 'name' | 'home'>;

/** Folder names that say nothing of what is in them. */
const GENERIC =
  /^(?:apps?|bases?|overlays?|deploy(?:ments?)?|manifests?|resources|config|default|k8s|kubernetes|kustomize|charts?|helm|yamls?)$/;
const MAX_LENGTH = 60;

/** As much of a text as a component or a set may be called. */
export const validName = (text: string): string =>
  /^[a-z\d][\w-]{0,50}[a-z\d]$/.test(text)
    ? text
    : text
        .normalize('NFKD')
        .replace(/\p{M}/gu, '')
        .replace(/[^\w.]+/g, '-')
        .replace(/^[-._]+/, '')
        .slice(0, MAX_LENGTH)
        .replace(/[-.]+$/, '');

/** The name, or the first of `name-2`, `name-3`, ... that is free. Folders may not differ by case alone. */
export function claimName(name: string, taken: Set<string>): string {
  let free = name;
  for (let number = 2; taken.has(free.toLowerCase()); number++) free = `${name}-${number}`;
  taken.add(free.toLowerCase());
  return free;
}

const partsOf = ({ home }: Named): string[] =>
  home
    .replace(/(?:\.(?:ya?ml|json|gotmpl))+$/, '')
    .replace(/\bvalues[-._](?=[^/]+$)/, '')
    .split('/')
    .map(validName)
    .filter(Boolean);

/** What a candidate is called where it has no namesake. */
export function shortName(candidate: Named): string {
  const name = validName(candidate.name);
  if (name !== '' && !GENERIC.test(name)) return name;
  return partsOf(candidate).findLast((part) => !GENERIC.test(part)) ?? (name || 'app');
}

/** Returns the count of those paths, each given by its parts, that have a part. */
export function sharerCounter(paths: readonly string[][]): (part: string) => number {
  const parts = paths.flatMap((each) => [...new Set(each)]);
  const sharers = groupsOf(parts, (part) => part);
  return (part) => sharers.get(part)?.length ?? 0;
}

/** Unique names, in which namesakes are told apart by the nearest part of their paths that differs. */
export function nameAll<T extends Named>(candidates: readonly T[]): Map<T, string> {
  const groups = groupsOf(candidates, (each) => shortName(each).toLowerCase());
  const names = new Map<T, string>();
  const taken = new Set<string>();
  // Those with no namesake choose first, so that they keep their own.
  for (const group of [...groups.values()].sort((a, b) => a.length - b.length)) {
    const sharersOf = sharerCounter(group.map(partsOf));
    for (const candidate of group) {
      const name = shortName(candidate);
      const telling = partsOf(candidate).filter((part) => part !== name && sharersOf(part) < group.length);
      const specific = telling.filter((part) => !GENERIC.test(part));
      const unique = specific.findLast((part) => sharersOf(part) === 1);
      const qualifiers = unique ? [unique] : (specific.length > 0 ? specific : telling).slice(-2);
      names.set(candidate, claimName([...qualifiers, name].join('-'), taken));
    }
  }
  return names;
}
