import type { Source } from '../source.js';

/** One release of a helmfile. */
export const HELMFILE: Source = {
  name: 'helmfile',
  forms: ['values', 'in-place'],
  hasChart: true,
  reader: () => import('./read.js'),
  finder: () => import('./discover.js'),
  deployers: async () => (await import('./deployers.js')).DEPLOYERS,
};
