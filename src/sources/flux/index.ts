import type { Source } from '../source.js';

export const OPERATOR = 'fluxcd.controlplane.io';
export const INSTANCE = 'FluxInstance';

/** A Flux HelmRelease, or the controllers of a FluxInstance. */
export const FLUX: Source = {
  name: 'flux',
  forms: ['component', 'values', 'in-place', 'transformer'],
  hasChart: true,
  releaseKinds: { 'helm.toolkit.fluxcd.io': ['HelmRelease'], [OPERATOR]: [INSTANCE] },
  reader: () => import('./read.js'),
  units: () => import('./units.js'),
  deployers: () => import('./deployers.js'),
  controller: async (kind) => (await import('./read.js')).controllerOf(kind),
};
