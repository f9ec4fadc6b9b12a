import type { Source } from '../source.js';

/** An Argo CD Application or ApplicationSet that has a chart. */
export const ARGOCD: Source = {
  name: 'argocd',
  forms: ['component', 'values', 'in-place', 'transformer'],
  hasChart: true,
  releaseKinds: { 'argoproj.io': ['Application', 'ApplicationSet'] },
  reader: () => import('./read.js'),
  units: () => import('./units.js'),
  deployers: async () => (await import('./deployers.js')).DEPLOYERS,
  controller: async () => (await import('./read.js')).REPO_SERVER,
};
