// A transformer that a deployer's own kustomization lists has the last word, so it is made for what that deployer builds.

import { isDeepStrictEqual } from 'node:util';
import { allOrFail } from '../diagnostics/failure.js';
import { writeForm } from '../forms/index.js';
import { operationsFor } from '../forms/json-patch.js';
import type { Layout, OutputFiles } from '../forms/layout.js';
import { patchesFor, type Patch } from '../forms/patches.js';
import { physicalPath } from '../io/paths.js';
import type { Path } from '../kube/path.js';
import type { Identity, Workload } from '../kube/workload.js';
import { changesOf } from '../plan/changes.js';
import type { WorkloadPlan } from '../plan/model.js';
import {
  deployedPlanner,
  followed,
  workloadResources,
  workloadsOfResources,
  type Follower,
} from '../prove/as-deployed.js';
import { sameSlot } from '../prove/compare.js';
import type { Rendering } from '../prove/rendering.js';
import { buildDeployer, takesAny, type Deployer } from '../repo/deployer.js';
import { deployersOf, outputPaths, ownFolderOf } from '../repo/deployers.js';
import type { Emitted, Job } from '../repo/job.js';
import { filesIn, outcomesByFolder, wiringApart, type Taker } from '../repo/sharing.js';
import { treeOf } from '../repo/tree.js';
import { patchesInto, transformerWiring } from '../repo/wiring-places.js';
import type { Wiring } from '../repo/wiring.js';

export interface Lister extends Taker {
  deployer: Deployer;
  takesOutput: boolean;
  plans: WorkloadPlan[];
  /** Every workload of its build. */
  among: Workload[];
  /** Whether the patches for the source as it is written do just as well. */
  isAsWritten: boolean;
  /** The lists that only the deployer's own patches may have made, without which its folder must still build. */
  madeByDeployer: Set<Path>;
}

const operationsOf = (plan: WorkloadPlan): string =>
  JSON.stringify(changesOf([plan]).map(({ fields }) => operationsFor(fields)));

async function listerOf(
  shared: Job,
  deployer: Deployer,
  sources: readonly WorkloadPlan[],
  follow: Follower,
): Promise<Lister[]> {
  const { run } = shared;
  const tree = treeOf(run, 'output');
  const build = await buildDeployer(deployer, tree);
  if (build.failure !== undefined) return [];
  const own = ownFolderOf(shared, deployer);
  const job = takesAny(deployer, outputPaths(own), tree) ? { ...shared, folder: own } : shared;
  const { became } = followed(build, follow, run.kinds);
  const alone = deployer.amend
    ? followed(await tree.build({ path: deployer.path }), follow, run.kinds).became
    : became;
  const replan = deployedPlanner(job);
  const pairs = sources.flatMap((source) =>
    became(source.workload).map((each) => ({ source, plan: replan(source.workload, each) })),
  );
  const madeByDeployer = pairs.flatMap(({ source, plan }) =>
    plan.workload.slots.flatMap((slot) =>
      slot.tolerations.value && !sameSlot(alone(source.workload)[0], slot)?.tolerations.value
        ? [slot.tolerations.path]
        : [],
    ),
  );
  return [
    {
      job,
      deployer,
      takesOutput: takesAny(deployer, outputPaths(job.folder), tree),
      plans: pairs.map(({ plan }) => plan),
      among: workloadsOfResources(workloadResources(build, run.kinds), run.kinds),
      isAsWritten: pairs.every(({ source, plan }) => operationsOf(source) === operationsOf(plan)),
      madeByDeployer: new Set(madeByDeployer),
    },
  ];
}

/** The deployers that a transformer is made for. None where it is listed on the way to them, or the source's own patches serve all. */
export async function listersOf(
  job: Job,
  paths: readonly string[],
  plans: readonly WorkloadPlan[],
  follow: Follower,
): Promise<Lister[]> {
  const deployers = [...(await deployersOf(job, paths)).judged].filter(
    ({ standing }) => standing !== 'orphan',
  );
  const all = (await allOrFail(deployers.map((each) => listerOf(job, each, plans, follow)))).flat();
  const listsIt = ({ job: { run, folder }, deployer }: Lister): boolean => {
    const { tops, kustomizations } = treeOf(run, 'output').graph(deployer);
    return (
      kustomizations
        .get(tops[0] ?? '')
        ?.transformers.map(physicalPath)
        .includes(physicalPath(folder)) === true
    );
  };
  const isPlain = all.every((each) => each.isAsWritten && each.job.folder === job.folder);
  return isPlain || all.some((each) => each.takesOutput && !listsIt(each)) ? [] : all;
}

function patchesOf({ plans, among, madeByDeployer }: Lister): Patch[] {
  // Deployers of one folder may each set another namespace.
  const isAlone = ({ kind, name }: Identity): boolean =>
    among.filter((each) => each.kind === kind && each.name === name).length === 1;
  const changes = changesOf(plans).map(({ workload, fields }) => ({
    workload: isAlone(workload) ? { ...workload, namespace: null } : workload,
    fields: fields.map((field) => ({ ...field, isSetOutright: madeByDeployer.has(field.path) })),
  }));
  return patchesFor(changes, { among: among.filter((each) => !isAlone(each)) });
}

/** One transformer for them all, or one for each. */
export async function emitForListers(
  job: Job,
  listers: readonly Lister[],
  paths: readonly string[],
  layout: Layout,
): Promise<Emitted> {
  const outcomes = await outcomesByFolder(job, listers, {
    takesOutput: (each) => each.takesOutput,
    nameOf: ({ deployer }) => deployer.name,
    async reconcile(members) {
      const [first = [], ...others] = members.map(patchesOf);
      return others.every((each) => isDeepStrictEqual(each, first)) ? first : 'need different patches';
    },
  });
  const files: OutputFiles = new Map();
  const wirings: Wiring[] = [];
  for (const [folder, [members, patches]] of outcomes) {
    for (const [name, text] of filesIn(
      job,
      folder,
      writeForm(job.target, { patches: () => patches }, layout).files ?? new Map(),
    ))
      files.set(name, text);
    for (const each of members)
      if (each.job.folder !== folder) wirings.push(wiringApart(job, folder, each.deployer));
  }
  const sharing = outcomes.has(job.folder) ? listers.filter((each) => each.job.folder === job.folder) : [];
  if (sharing.length > 0)
    wirings.push(...transformerWiring(job, { paths, deployers: sharing.map(({ deployer }) => deployer) }));
  return { files, wiring: async () => wirings };
}

/** For each pod that a deployer leaves short, a patch in that deployer. It meets the pod before any renaming. */
export function topUpsOf(job: Job, renderings: readonly Rendering[]): Wiring[] {
  const replan = deployedPlanner(job);
  return renderings.flatMap(({ deployer, comparisons }) => {
    const plans = comparisons.flatMap(({ plan: { workload }, rendered, differences }) =>
      rendered && differences.length > 0
        ? replan(workload, { ...rendered, name: workload.name, namespace: null })
        : [],
    );
    return deployer ? patchesInto(job, deployer, patchesFor(changesOf(plans), { among: [] })) : [];
  });
}
