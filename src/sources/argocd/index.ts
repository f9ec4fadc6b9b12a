import type { Source } from '../source.js';

export const GROUP = 'argoproj.io';
export const KINDS = ['Application', 'ApplicationSet'];

/** An Argo CD Application or ApplicationSet that has a chart. */
export const ARGOCD: Source = {
  name: 'argocd',
  forms: ['component', 'values', 'in-place', 'transformer'],
  hasChart: true,
  releaseKinds: { [GROUP]: KINDS },
  reader: () => import('./read.js'),
  units: () => import('./units.js'),
  deployers: () => import('./deployers.js'),
  controller: async () => (await import('./read.js')).REPO_SERVER,
};
