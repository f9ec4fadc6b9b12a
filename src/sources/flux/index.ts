import type { Source } from '../source.js';

/** A Flux HelmRelease. */
export const FLUX: Source = {
  name: 'flux',
  forms: ['component', 'values', 'in-place', 'transformer'],
  hasChart: true,
  releaseKinds: { 'helm.toolkit.fluxcd.io': ['HelmRelease'] },
  reader: () => import('./read.js'),
  units: () => import('./units.js'),
  deployers: async () => (await import('./deployers.js')).DEPLOYERS,
  controller: async () => (await import('./read.js')).HELM_CONTROLLER,
};
