import { collecting } from '../../diagnostics/failure.js';
import { physicalPath } from '../../io/paths.js';
import type { Build } from '../../repo/built.js';
import { answeredWith, type Deployer } from '../../repo/deployer.js';
import { asWritten, fullName, isSameOrigin, type Resource } from '../../repo/objects.js';
import { treeOf } from '../../repo/tree.js';
import type { Proposal, Reason, Scope, Unit } from '../../repo/unit.js';
import { writtenIn } from '../../repo/written.js';
import type { Controller, Reading, Surroundings } from './controller.js';
import { placedIn } from './instances.js';

/** The component for the file of an object that describes a release, or why there can be none. */
export function proposalFor(
  type: string,
  { origin, madeWith }: Resource,
  { root }: Unit,
  scope: Scope,
): Proposal | Reason {
  if (!origin) return 'no-file';
  const own = asWritten(origin);
  const { context } = scope.repository;
  const { resources, lock, fault } = writtenIn(origin.path, context);
  if (!own.name || own.name.includes('{{')) return 'templated';
  if (fault ?? (lock === 'sops' || !root ? lock : undefined)) return (fault ?? lock) as Reason;
  const all = resources.filter(({ kind, group }) => context.kinds.get(kind)?.get(group)?.source === type);
  const hasNamesake = all.some(({ name, namespace }) => name === own.name && namespace !== own.namespace);
  const path = scope.way(origin.path);
  // Of the releases that one template makes, the first stands for all.
  const first = madeWith?.find((each) => isSameOrigin(each.origin, origin));
  const name = first ? fullName(first) : hasNamesake ? fullName(own) : own.name;
  const source = first || all.length > 1 ? { path, name } : path;
  return { name: first?.name ?? own.name, home: origin.path, settings: { [type]: source, emit: 'auto' } };
}

export const surroundingsOf = ({ beside }: Unit, { job, repository }: Scope): Surroundings => ({
  job,
  repository,
  build: beside as Build,
  tree: treeOf(job.run, 'output'),
});

/** Completes the unit of a release with what `generate` would read of `holder`, the object that takes its values. */
export async function releaseUnit(
  type: string,
  controller: Controller,
  holder: Resource,
  unit: Unit,
  scope: Scope,
): Promise<Unit> {
  const near = surroundingsOf(unit, scope);
  const readIn = (surroundings: Surroundings): Reading | undefined =>
    collecting([], () => controller.read(holder, surroundings))?.[0];
  // The other deployers of its cluster are built only where they are needed.
  const inCluster = (): Promise<Reading | undefined> =>
    placedIn(holder, unit.deployer as Deployer, scope.deployers, near).then(readIn, answeredWith(undefined));
  const own = readIn(near);
  const { chart, namespace } = (own?.chart ? own : await inCluster()) ?? {};
  const proposal = proposalFor(type, holder, unit, scope);
  return {
    ...unit,
    placed: { ...unit.placed, ...(namespace && namespace !== holder.namespace && { namespace }) },
    proposal: chart || typeof proposal === 'string' ? proposal : 'no-chart',
    ...(chart && 'path' in chart && { installs: physicalPath(chart.path) }),
  };
}
