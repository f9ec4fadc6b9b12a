import type { Source } from '../source.js';

/** The kind that reports give one of its releases. */
export const RELEASE = 'helmfile release';

/** One release of a helmfile. */
export const HELMFILE: Source = {
  name: 'helmfile',
  forms: ['values', 'in-place'],
  hasChart: true,
  reader: () => import('./read.js'),
  units: () => import('./units.js'),
  deployers: () => import('./deployers.js'),
};
