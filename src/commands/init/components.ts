import type { Data } from '../../kube/path.js';
import type { Proposal } from '../../repo/scan/candidate.js';
import { claimName, nameAll, shortName } from './names.js';
import type { Selected } from './selection.js';

export type Proposed = Proposal & { name: string };

/** The components for what is selected, sorted by name. A proposal that several share becomes one. */
export function componentsOf(
  chosen: readonly Selected[],
  topLayer: Data,
  inUse: readonly string[] = [],
): Proposed[] {
  const selected = new Map(chosen.map(({ candidate, files }) => [candidate, files]));
  const taken = new Set(inUse.map((name) => name.toLowerCase()));
  const shared = new Map<string, Proposal & Required<Pick<Proposal, 'shared'>>>();
  const own = chosen.flatMap(({ candidate, name: wanted, files }): Proposed[] => {
    // What is added beside a component of that folder is named for its file.
    const [only, second] = inUse.length > 0 ? (files ?? []) : [];
    const name = claimName(only && !second ? shortName({ name: '', home: only }) : wanted, taken);
    const all = [candidate.describe({ name, files, selected, topLayer }) ?? []].flat();
    for (const each of all)
      if (each.shared) shared.set(JSON.stringify(each.settings), { ...each, shared: each.shared });
    const alone = all.filter((each) => !each.shared);
    if (alone.length === 0) taken.delete(name.toLowerCase());
    return alone.map((each) => ({ ...each, name }));
  });
  const names = nameAll([...shared.values()].map((each) => each.shared));
  const joint = [...shared.values()].map(({ shared: place, ...each }) => ({
    ...each,
    name: claimName(names.get(place) ?? place.name, taken),
  }));
  return [...own, ...joint].sort((a, b) => (a.name < b.name ? -1 : 1));
}
