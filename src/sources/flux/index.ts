import type { Source } from '../source.js';

/** A Flux HelmRelease. */
export const FLUX: Source = {
  name: 'flux',
  forms: ['component', 'values', 'in-place'],
  hasChart: true,
  releaseKinds: { 'helm.toolkit.fluxcd.io': ['HelmRelease'] },
  reader: () => import('./read.js'),
  finder: () => import('./discover.js'),
};
