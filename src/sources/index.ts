import { kindTable, type KindRow, type KindTable } from '../kube/kinds.js';
import type { Job, Planned } from '../repo/job.js';
import { ARGOCD } from './argocd/index.js';
import { FLUX } from './flux/index.js';
import { HELM } from './helm/index.js';
import { HELMFILE } from './helmfile/index.js';
import { K3S } from './k3s/index.js';
import { KUBESPRAY } from './kubespray/index.js';
import { KUSTOMIZE } from './kustomize/index.js';
import { MANIFESTS } from './manifests/index.js';
import { planObjects } from './objects.js';
import { PODS } from './pods/index.js';
import type { Source } from './source.js';

/** In the order in which `init` asks them. Charts come last: only those that no release deploys are left. */
export const SOURCES: readonly Source[] = [
  FLUX,
  ARGOCD,
  K3S,
  HELMFILE,
  KUSTOMIZE,
  MANIFESTS,
  KUBESPRAY,
  PODS,
  HELM,
];

export const SPEC_SOURCES = SOURCES.filter(({ isImplied }) => !isImplied);

const RELEASE_ROWS = SOURCES.flatMap(({ name: source, releaseKinds = {} }) =>
  Object.entries(releaseKinds).flatMap(([group, kinds]) =>
    kinds.map((kind) => ({ group, kind, source, pods: [] })),
  ),
);

/** The table of kinds, with those that stand for releases and a spec's own. */
export const knownKinds = (own: readonly KindRow[] = []): KindTable => kindTable([...RELEASE_ROWS, ...own]);

/** Reads a job's source, and plans what it yields. */
export async function planSource(job: Job): Promise<Planned> {
  const { run, target } = job;
  const source = SOURCES.find(({ name }) => name === target.source.type) as Source;
  const yielded = await (await run.once(['reader', source.name], source.reader)).read(job);
  if ('plans' in yielded) return yielded;
  if ('workloads' in yielded) return planObjects(job, yielded);
  return (await run.once(['charts'], () => import('../charts/pipeline.js'))).planReleaseSource(job, yielded);
}
