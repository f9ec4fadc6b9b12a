import type { Source } from '../../spec/model.js';
import type { Pipeline } from './pipeline.js';

/** The pipeline of each kind of source, loaded on demand to keep start-up short. */
export const PIPELINES: Record<Source['type'], () => Promise<{ pipeline: Pipeline }>> = {
  manifests: () => import('./manifests.js'),
  kustomize: () => import('./kustomize.js'),
  helm: () => import('./helm.js'),
  flux: () => import('./flux.js'),
  argocd: () => import('./argocd.js'),
  helmfile: () => import('./helmfile.js'),
  kubespray: () => import('./kubespray.js'),
};
