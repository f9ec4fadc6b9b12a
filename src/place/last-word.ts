// A transformer that a deployer's own kustomization lists has the last word, so it is made for what that deployer builds.

import { allOrFail } from '../diagnostics/failure.js';
import { operationsFor } from '../forms/json-patch.js';
import { type Patch, patchesFor } from '../forms/patches.js';
import { physicalPath } from '../io/paths.js';
import { placementIn } from '../kube/effect.js';
import { lazy } from '../kube/memo.js';
import type { Path } from '../kube/path.js';
import type { Identity, Workload } from '../kube/workload.js';
import { changesOf } from '../plan/changes.js';
import type { WorkloadPlan } from '../plan/model.js';
import { deployedPlanner, followed, type Follower, workloadsBuiltIn } from '../prove/as-deployed.js';
import { sameSlot } from '../prove/compare.js';
import { buildDeployer, type Deployer, withoutOrphans } from '../repo/deployer.js';
import { deployersOf, isGivenOutput, jobIn, ownFolderOf } from '../repo/deployers.js';
import type { Job } from '../repo/job.js';
import { treeOf } from '../repo/tree.js';
import { type Wiring } from '../repo/wiring.js';
import { isAbove } from '../routes/places.js';
import { asWrittenIn, type Delivery } from './delivery.js';

/** Plain objects on their way to a cluster. */
export interface Patched extends Delivery {
  /** `byAnnotation` is as in `PatchOptions`. */
  patches(byAnnotation: boolean): Patch[];
}

interface Lister extends Patched {
  deployer: Deployer;
  /** Whether the patches for the source as it is written do just as well. */
  isAsWritten: boolean;
  /** What its pods have, and what its patches do, whatever the objects are called. */
  needs: string;
  /** Its patches where those of another deployer have run before: they overwrite. */
  overriding(): Patch[];
}

const operationsOf = (plan: WorkloadPlan): string =>
  JSON.stringify(changesOf([plan]).map(({ fields }) => operationsFor(fields)));

function patchesOf(
  plans: readonly WorkloadPlan[],
  among: readonly Workload[],
  isSetOutright: (path: Path) => boolean,
): Patch[] {
  // Deployers of one folder may each set another namespace.
  const isAlone = ({ kind, name }: Identity): boolean =>
    among.filter((each) => each.kind === kind && each.name === name).length === 1;
  const changes = changesOf(plans).map(({ workload, fields }) => ({
    workload: isAlone(workload) ? { ...workload, namespace: null } : workload,
    fields: fields.map((field) => ({ ...field, isSetOutright: isSetOutright(field.path) })),
  }));
  return patchesFor(changes, { among: among.filter((each) => !isAlone(each)) });
}

async function listerOf(
  shared: Job,
  deployer: Deployer,
  sources: readonly WorkloadPlan[],
  follow: Follower,
): Promise<Lister | []> {
  const { run } = shared;
  const tree = treeOf(run, 'output');
  const build = await buildDeployer(deployer, tree);
  if (build.failure !== undefined) return [];
  const { became } = followed(build, follow, run.kinds);
  const alone = deployer.amend
    ? followed(await tree.build({ path: deployer.path }), follow, run.kinds).became
    : became;
  const replan = deployedPlanner(shared);
  const pairs = sources.flatMap((source) =>
    became(source.workload).map((each) => ({ source, plan: replan(source.workload, each) })),
  );
  // Without the lists that only the deployer's own patches make, its folder must still build.
  const madeByDeployer = pairs.flatMap(({ source, plan }) =>
    plan.workload.slots.flatMap((slot) =>
      slot.tolerations.value && !sameSlot(alone(source.workload)[0], slot)?.tolerations.value
        ? [slot.tolerations.path]
        : [],
    ),
  );
  const plans = pairs.map(({ plan }) => plan);
  return {
    ...asWrittenIn(jobIn(shared, deployer), async () => []),
    deployer,
    name: deployer.name,
    takesOutput: isGivenOutput(shared, deployer),
    isAsWritten: pairs.every(({ source, plan }) => operationsOf(source) === operationsOf(plan)),
    needs: JSON.stringify(plans.map((plan) => [operationsOf(plan), plan.workload.slots.map(placementIn)])),
    patches: () =>
      patchesOf(plans, workloadsBuiltIn(build, run.kinds), (path) => madeByDeployer.includes(path)),
    overriding: () => patchesOf(plans, workloadsBuiltIn(build, run.kinds), () => true),
  };
}

/** A deployer that builds on the kustomization of another, and needs something else, lists a second transformer. */
function onTop(shared: Job, lister: Lister): Lister {
  const { deployer } = lister;
  const job = { ...shared, folder: ownFolderOf(shared, deployer) };
  const takesOutput = lister.job.folder === job.folder;
  const wiring = async (): Promise<Wiring[]> => (takesOutput ? [] : [job.route.wiringInto(job, deployer)]);
  return { ...lister, job, takesOutput, wiring, patches: lister.overriding };
}

/** The deployers that a transformer is made for. None where it is listed on the way to them, or the source's own patches serve all. */
export async function listersOf(
  job: Job,
  paths: readonly string[],
  plans: readonly WorkloadPlan[],
  follow: Follower,
): Promise<Patched[]> {
  const deployers = withoutOrphans((await deployersOf(job, paths)).judged);
  const listers = (await allOrFail(deployers.map((each) => listerOf(job, each, plans, follow)))).flat();
  // One that builds on another's kustomization, and needs the same, gets it from there.
  const all = listers.flatMap((each) => {
    const below = listers.filter((other) => isAbove(job, each.deployer, other.deployer));
    const nearest = below.filter((one) => !below.some((other) => isAbove(job, other.deployer, one.deployer)));
    if (nearest.some(({ needs }) => needs === each.needs)) return [];
    return below.length > 0 ? onTop(job, each) : each;
  });
  const listsIt = ({ job: { run, folder }, deployer }: Lister): boolean => {
    const { tops, kustomizations } = treeOf(run, 'output').graph(deployer);
    const { transformers = [] } = kustomizations.get(tops[0] ?? '') ?? {};
    return transformers.map(physicalPath).includes(physicalPath(folder));
  };
  const isPlain = all.every((each) => each.isAsWritten && each.job.folder === job.folder);
  if (isPlain || all.some((each) => each.takesOutput && !listsIt(each))) return [];
  const sharing = all.flatMap((each) => (each.job.folder === job.folder ? each.deployer : []));
  const wiring = lazy(async () => job.route.wiring(job, { paths, deployers: sharing }));
  return all.map((each) => (sharing.includes(each.deployer) ? { ...each, wiring } : each));
}
