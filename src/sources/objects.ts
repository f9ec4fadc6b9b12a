import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { InputError } from '../diagnostics/failure.js';
import type { Changes, DocumentEdit } from '../forms/form.js';
import { writeForm } from '../forms/index.js';
import type { OutputFiles } from '../forms/layout.js';
import { patchesFor, type Patch } from '../forms/patches.js';
import type { BuildFlags } from '../io/kustomize.js';
import type { Workload } from '../kube/workload.js';
import { changesOf } from '../plan/changes.js';
import type { WorkloadPlan } from '../plan/model.js';
import type { Follower } from '../prove/as-deployed.js';
import { compare } from '../prove/compare.js';
import type { Rendering } from '../prove/rendering.js';
import { planWorkloads, type Job, type Planned } from '../repo/job.js';
import type { Wiring } from '../repo/wiring.js';
import type { Lister } from './last-word.js';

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

async function wiringOf(job: Job, { paths = [], flags }: Objects): Promise<Wiring[]> {
  const { emit } = job.target;
  if (emit === 'in-place') return [];
  const [{ deployersOf }, places] = await Promise.all([
    import('../repo/deployers.js'),
    import('../repo/wiring-places.js'),
  ]);
  const takers = { paths, deployers: paths.length > 0 ? [...(await deployersOf(job, paths)).judged] : [] };
  if (emit === 'overlay') return places.overlayWiring(job, takers, flags);
  return emit === 'transformer' ? places.transformerWiring(job, takers) : places.componentWiring(job, takers);
}

export function planObjects(job: Job, objects: Objects): Planned {
  const { workloads, paths = [], base, withOutput, follow = () => undefined } = objects;
  const plans = planWorkloads(job, workloads);
  const isClosed = job.target.emit === 'overlay';
  const lastWord = (): Promise<typeof import('./last-word.js')> => import('./last-word.js');
  let found: Promise<Lister[]> | undefined;
  const listers = async (): Promise<Lister[]> =>
    job.target.emit === 'transformer'
      ? (found ??= (await lastWord()).listersOf(job, paths, plans, follow))
      : [];
  const planned: Planned = {
    plans,
    topUps: async () => (await lastWord()).topUpsOf(job, (await planned.render()) ?? []),
    async isDeployed() {
      if (paths.length === 0) return false;
      const { takers } = await (await import('../repo/deployers.js')).deployersOf(job, paths);
      return takers.some(({ standing }) => standing !== 'orphan');
    },
    ...(!withOutput && { assumed: true }),
    async emit(layout) {
      if ((await listers()).length > 0)
        return (await lastWord()).emitForListers(job, await listers(), paths, layout);
      let failure: InputError | undefined;
      // Annotations cost patches, so they are used only where plain targets turn out to match too much.
      for (const byAnnotation of [false, true]) {
        const patches = (): Patch[] =>
          objects.patches?.(plans) ??
          patchesFor(changesOf(plans), { among: workloads, byAnnotation, isClosed });
        const output = writeForm(
          job.target,
          { patches, base, edits: () => objects.edits?.(plans) ?? [] },
          layout,
        );
        failure = output.files && (await objects.prove?.(output.files, plans));
        if (!failure) return { ...output, wiring: () => wiringOf(job, objects) };
      }
      throw failure;
    },
    async render() {
      if (!withOutput) return undefined;
      const { withDeployers } = await import('../prove/objects.js');
      const direct = async (): Promise<Rendering> => {
        const { workloads: rendered, manifests, unread } = await withOutput();
        return { comparisons: compare(plans, rendered), manifests, unread };
      };
      // Output that is made for what deployers build means nothing on the source alone.
      const blank = { comparisons: plans.map((plan) => ({ plan, rendered: undefined, differences: [] })) };
      return withDeployers(job, (await listers()).length > 0 ? blank : await direct(), paths, follow);
    },
  };
  return planned;
}
