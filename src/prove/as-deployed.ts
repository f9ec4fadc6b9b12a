import { workloadsIn } from '../fields/workloads.js';
import type { KindTable } from '../kube/kinds.js';
import { addTo, remembered } from '../kube/memo.js';
import { type Identity, identityText, type Workload } from '../kube/workload.js';
import type { WorkloadPlan } from '../plan/model.js';
import { planner } from '../plan/plan.js';
import type { Build } from '../repo/built.js';
import { mayMakePods } from '../repo/documents.js';
import type { Job } from '../repo/job.js';
import type { Resource } from '../repo/objects.js';

/** Tells which of a source's objects one of a build once was. */
export type Follower = (resource: Resource) => Identity | undefined;

const selected = new WeakMap<Build, WeakMap<KindTable, Resource[]>>();

/** Each component of a large build asks for these. */
export function workloadResources(build: Build, kinds: KindTable): Resource[] {
  const known = remembered(selected, build, () => new WeakMap());
  return remembered(known, kinds, () => build.select((document) => mayMakePods(document, kinds)));
}

export const workloadsOfResources = (resources: readonly Resource[], kinds: KindTable): Workload[] =>
  resources.flatMap(({ object }) => workloadsIn(object, kinds));

export const workloadsBuiltIn = (build: Build, kinds: KindTable): Workload[] =>
  workloadsOfResources(workloadResources(build, kinds), kinds);

interface Followed {
  /** What a workload of the source has become. A base may be in one build several times. */
  became(workload: Workload): Workload[];
  /** The objects that those are in. */
  holders(workload: Workload): Resource[];
  /** Objects that are in no file, and so may be the source's too. */
  strangers: Resource[];
}

export function followed(build: Build, follow: Follower, kinds: KindTable): Followed {
  const byIdentity = new Map<string, Resource[]>();
  const strangers: Resource[] = [];
  for (const resource of workloadResources(build, kinds)) {
    const was = follow(resource);
    if (was) addTo(byIdentity, identityText(was), resource);
    else if (!resource.origin) strangers.push(resource);
  }
  const holders = (workload: Workload): Resource[] => byIdentity.get(identityText(workload)) ?? [];
  return { became: (workload) => workloadsOfResources(holders(workload), kinds), holders, strangers };
}

/** Returns the planner of a workload as a deployer has it. Rules match it as the source has it. */
export function deployedPlanner({ target }: Job): (source: Workload, deployed: Workload) => WorkloadPlan {
  const plan = planner(target, []);
  return (source, deployed) => ({ ...plan({ ...source, slots: deployed.slots }), workload: deployed });
}
