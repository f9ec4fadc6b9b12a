import { allOrFail } from '../diagnostics/failure.js';
import { workloadsIn } from '../fields/workloads.js';
import type { KindTable } from '../kube/kinds.js';
import { remembered } from '../kube/memo.js';
import { identityText, type Identity, type Workload } from '../kube/workload.js';
import type { Build } from '../repo/build.js';
import { deployersOf } from '../repo/deployers.js';
import { mayMakePods } from '../repo/documents.js';
import type { Job } from '../repo/job.js';
import type { Resource } from '../repo/objects.js';
import { treeOf } from '../repo/tree.js';
import { isWiredIntoSource, wiringNotChecked } from '../repo/wiring.js';
import { compareWorkload, type Comparison } from './compare.js';
import { asDeployed, noteFailure, placeOf, type Rendering } from './rendering.js';

/** Tells which of a source's workloads an object of a build once was. */
export type Follower = (resource: Resource) => Identity | undefined;

export const workloadResources = (build: Build, kinds: KindTable): Resource[] =>
  build.select((document) => mayMakePods(document, kinds));

export const workloadsOfResources = (resources: readonly Resource[], kinds: KindTable): Workload[] =>
  resources.flatMap(({ object }) => workloadsIn(object, kinds));

/** Adds to the comparisons of our output by itself what each deployer makes of it. */
export async function withDeployers(job: Job, direct: Comparison[], follow: Follower): Promise<Rendering[]> {
  const { run, target, findings } = job;
  const deployers = await deployersOf(job);
  if (deployers.length === 0 && target.emit === 'component' && !isWiredIntoSource(job))
    findings.push(wiringNotChecked(job));
  const sound = direct.filter(({ differences }) => differences.length === 0).map(({ plan }) => plan);
  const deployed = deployers.map(async (deployer): Promise<Rendering> => {
    const build = await treeOf(run, 'nothing').build(deployer);
    noteFailure(job, build.failure, deployer.name);
    const became = new Map<string, Workload[]>();
    for (const resource of workloadResources(build, run.kinds)) {
      const was = follow(resource);
      if (was)
        remembered(became, identityText(was), () => []).push(...workloadsIn(resource.object, run.kinds));
    }
    const comparisons = sound.flatMap((plan) =>
      (became.get(identityText(plan.workload)) ?? [undefined]).map((twin) =>
        asDeployed(compareWorkload(plan, twin, placeOf(deployer))),
      ),
    );
    return { comparisons };
  });
  return [{ comparisons: direct }, ...(await allOrFail(deployed))];
}
