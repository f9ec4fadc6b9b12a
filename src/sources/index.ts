import type { Source } from '../spec/model.js';
import type { Pipeline } from '../repo/job.js';

/** The pipeline of each kind of source, loaded on demand to keep start-up short. */
export const PIPELINES: Record<Source['type'], () => Promise<{ pipeline: Pipeline }>> = {
  manifests: () => import('./manifests/read.js'),
  kustomize: () => import('./kustomize/read.js'),
  helm: () => import('./helm/read.js'),
  flux: () => import('./flux/read.js'),
  argocd: () => import('./argocd/read.js'),
  helmfile: () => import('./helmfile/read.js'),
  kubespray: () => import('./kubespray/read.js'),
};
