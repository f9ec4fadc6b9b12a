import type { Source } from '../source.js';

/** The workloads of an add-on, as kubespray ships them. */
export const KUBESPRAY: Source = {
  name: 'kubespray',
  forms: ['component'],
  isImplied: true,
  reader: () => import('./read.js'),
  units: () => import('./units.js'),
};
