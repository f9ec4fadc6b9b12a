import { type Patch, patchesFor } from '../forms/patches.js';
import { changesOf } from '../plan/changes.js';
import type { WorkloadPlan } from '../plan/model.js';
import { deployedPlanner, type Follower } from '../prove/as-deployed.js';
import { throughDeployer } from '../prove/objects.js';
import type { Rendering } from '../prove/rendering.js';
import { isWiredIntoSource, wiringNotChecked } from '../repo/arrangement.js';
import { type Deployer, isOrphan } from '../repo/deployer.js';
import { deployersOf, isGivenOutput, mustWireOrphans } from '../repo/deployers.js';
import { isOurFolder } from '../repo/generated.js';
import type { Job } from '../repo/job.js';
import { treeOf } from '../repo/tree.js';
import { lineOf } from '../repo/wiring.js';
import type { Delivery, Judged } from './delivery.js';

/** Kustomize keys that cannot change where a pod runs. */
const INERT_KEYS =
  /^(?:apiVersion|kind|metadata|resources|bases|namespace|name(?:Pre|Suf)fix|(?:commonL|l)abels|commonAnnotations|images|replicas|\w+Generator|generatorOptions)$/;

function mayUndo({ run }: Job, deployer: Deployer): boolean {
  const { kustomizations } = treeOf(run, 'output').graph(deployer);
  return [...kustomizations.values()].some(
    ({ data, folder }) => !isOurFolder(folder, run) && Object.keys(data).some((key) => !INERT_KEYS.test(key)),
  );
}

function deliveryIn(
  job: Job,
  deployer: Deployer,
  plans: readonly WorkloadPlan[],
  follow: Follower,
): Delivery {
  const takesOutput = Boolean(job.target.via) || isGivenOutput(job, deployer);
  async function check(): Promise<Rendering> {
    const rendering = await throughDeployer(job, deployer, plans, follow);
    const fix = takesOutput ? undefined : lineOf(job.route.wiringInto(job, deployer));
    return { ...rendering, comparisons: rendering.comparisons.map((each) => ({ ...each, fix })) };
  }
  async function topUps(): Promise<Patch[]> {
    const replan = deployedPlanner(job);
    // The patch meets the pod before any renaming.
    const short = (await check()).comparisons.flatMap(({ plan: { workload }, rendered, differences }) =>
      rendered && differences.length > 0
        ? replan(workload, { ...rendered, name: workload.name, namespace: null })
        : [],
    );
    return patchesFor(changesOf(short), { among: [] });
  }
  return { job, deployer, name: deployer.name, takesOutput, wiring: async () => [], check, topUps };
}

/** The deployers whose builds hold the pods of a source. `paths` are those of its files or folders. */
export async function builtDeliveries(
  job: Job,
  plans: readonly WorkloadPlan[],
  paths: readonly string[],
  follow: Follower,
): Promise<Omit<Judged, 'own'>> {
  const { judged, findings } = await deployersOf(job, paths);
  const wiresOrphans = mustWireOrphans(job, [...judged]);
  const deployed = (plans.length > 0 ? [...judged] : []).flatMap((deployer) => {
    const delivery = deliveryIn(job, deployer, plans, follow);
    const counts = !isOrphan(deployer) || (delivery.takesOutput ? mayUndo(job, deployer) : wiresOrphans);
    return counts ? delivery : [];
  });
  const isListedElsewhere = job.route.listKey !== undefined && !isWiredIntoSource(job);
  return { deployed, unread: findings, assumed: isListedElsewhere ? [wiringNotChecked(job)] : [] };
}
