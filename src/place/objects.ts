import { isDeepStrictEqual } from 'node:util';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { allOrFail, type InputError, ToolError } from '../diagnostics/failure.js';
import { workloadsIn } from '../fields/workloads.js';
import type { Changes, DocumentEdit } from '../forms/form.js';
import type { OutputFiles } from '../forms/layout.js';
import { type Patch, patchesFor } from '../forms/patches.js';
import type { BuildFlags } from '../io/kustomize.js';
import { lazy } from '../kube/memo.js';
import type { Data } from '../kube/path.js';
import type { Workload } from '../kube/workload.js';
import { changesOf } from '../plan/changes.js';
import type { WorkloadPlan } from '../plan/model.js';
import { followed, type Follower } from '../prove/as-deployed.js';
import { compare, notCompared } from '../prove/compare.js';
import { buildDeployer, type Deployer, unreadDeployer, withoutOrphans } from '../repo/deployer.js';
import { deployersOf } from '../repo/deployers.js';
import { bareTreeOf, type Job } from '../repo/job.js';
import { Tree, treeOf } from '../repo/tree.js';
import { writeRoute } from '../routes/index.js';
import { builtDeliveries } from './built.js';
import { asWrittenIn, type Planned, type ReadSource, unitReachIn } from './delivery.js';
import { listersOf, type Patched } from './last-word.js';
import { copiesIn, planWorkloads } from './plans.js';
import { hasMainFile, inputsAround, type Snapshot } from './snapshot.js';

/** What a source yields whose pods are in Kubernetes objects. */
export interface Objects {
  workloads: Workload[];
  /** What an overlay is made of. */
  base?: Changes['base'];
  /** Its own patches, where what the workloads hold now is not known for certain. */
  patches?(plans: readonly WorkloadPlan[]): Patch[];
  /** The plans as edits of the user's own documents. */
  edits?(plans: readonly WorkloadPlan[]): DocumentEdit[];
  /** What a build of it needs. */
  flags?: BuildFlags;
  /** The workloads with our output on them, as it is on disk. Absent where they were not read from anywhere. */
  withOutput?(): Promise<{ unread?: Diagnostic[]; workloads: Workload[]; manifests(): Promise<string> }>;
  /** The physical paths of the files or folders that a deployer takes. */
  paths?: string[];
  /** Builds files before they are written, and returns the error to give if they do not come out as planned. */
  prove?(files: OutputFiles, plans: readonly WorkloadPlan[]): Promise<InputError | undefined>;
  follow?: Follower;
}

/** One output serves all deployers, so a plain Job changes only if each of them replaces it. */
async function replacesJobs(job: Job, paths: readonly string[]): Promise<boolean> {
  const deployers = withoutOrphans((await deployersOf(job, paths)).takers);
  return deployers.length > 0 && deployers.every(({ replaces }) => replaces);
}

const takenBy = ({ target }: Job, workloads: readonly Workload[]): Workload[] =>
  workloads.filter((each) => target.selected?.takes(each) ?? true);

async function planObjects(job: Job, objects: Objects): Promise<Planned<Patched, Patch[]>> {
  const { route } = job;
  const { workloads, paths = [], base, flags, withOutput, follow = () => undefined } = objects;
  if (workloads.some(({ immutable }) => immutable))
    job.target = { ...job.target, changesJobs: await replacesJobs(job, paths) };
  const plans = planWorkloads(job, takenBy(job, workloads), await copiesIn(job, paths, follow));
  const listers = lazy(async () => (route.runsLast ? listersOf(job, paths, plans, follow) : []));
  const own: Patched = {
    ...asWrittenIn(job, async () => {
      const deployers = paths.length > 0 ? [...(await deployersOf(job, paths)).judged] : [];
      return route.wiring(job, { paths, deployers, flags });
    }),
    patches: (byAnnotation) =>
      objects.patches?.(plans) ??
      patchesFor(changesOf(plans), { among: workloads, byAnnotation, isClosed: route.replacesSource }),
    async check() {
      if (!withOutput) return undefined;
      // Output that is made for what deployers build means nothing on the source alone.
      if ((await listers()).length > 0) return { comparisons: plans.map(notCompared) };
      const { workloads: rendered, manifests, unread } = await withOutput();
      return { comparisons: compare(plans, rendered), manifests, unread };
    },
  };
  return {
    plans,
    ...(!withOutput && { assumed: true }),
    served: async () => ((await listers()).length > 0 ? listers() : [own]),
    async reconcile(members) {
      const [first = [], ...others] = route.editsSource ? [] : members.map((each) => each.patches(false));
      return others.every((each) => isDeepStrictEqual(each, first)) ? first : 'need different patches';
    },
    async write(members, plain, layout) {
      let failure: InputError | undefined;
      // Annotations cost patches, so they are used only where plain targets turn out to match too much.
      for (const patches of [() => plain, () => own.patches(true)]) {
        const output = writeRoute(job, { patches, base, edits: () => objects.edits?.(plans) ?? [] }, layout);
        if (!members.includes(own) || !output.files) return output;
        failure = await objects.prove?.(output.files, plans);
        if (!failure) return output;
      }
      throw failure;
    },
    async judged() {
      if (!withOutput) return { own: [own], deployed: [], unread: [], assumed: [] };
      return { own: [own], ...(await builtDeliveries(job, plans, paths, follow)) };
    },
  };
}

async function snapshotObjects(job: Job, objects: Objects): Promise<Snapshot[]> {
  const { run } = job;
  const { paths = [], withOutput, follow = () => undefined } = objects;
  const own = takenBy(job, objects.workloads);
  const { judged, findings } = await deployersOf(job, paths);
  async function inDeployer(deployer: Deployer): Promise<Snapshot> {
    async function objectsIn(tree: Tree): Promise<Data[] | string> {
      const build = await buildDeployer(deployer, tree);
      if (build.failure !== undefined) return build.failure;
      const holders = new Set(own.flatMap(followed(build, follow, run.kinds).holders));
      return Promise.all([...holders].map(({ object }) => deployer.fill?.(object) ?? object));
    }
    const [now, bare] = await Promise.all([treeOf(run, 'nothing'), bareTreeOf(job)].map(objectsIn));
    const { namespace, replaces } = deployer;
    return {
      deployer,
      namespace,
      replaces,
      inputs: [now, bare, inputsAround(deployer, findings)],
      async workloads() {
        if (typeof now === 'string') throw new ToolError(unreadDeployer(deployer, now));
        return workloadsIn(now, run.kinds);
      },
    };
  }
  const deployers = withoutOrphans(judged);
  if (deployers.length > 0) return allOrFail(deployers.map(inDeployer));
  const workloads = withOutput && hasMainFile(job) ? takenBy(job, (await withOutput()).workloads) : own;
  return [{ inputs: [workloads, own, inputsAround(undefined, findings)], workloads: async () => workloads }];
}

export const objectSource = (job: Job, objects: Objects): ReadSource => ({
  plan: () => planObjects(job, objects),
  ...(objects.withOutput && { snapshots: () => snapshotObjects(job, objects) }),
  reach: ({ workload, deployer }) =>
    workload && objects.follow?.(workload) && unitReachIn(job, deployer, objects.paths ?? []),
});
