import type { Source } from '../source.js';

export const GROUP = 'helm.cattle.io';
export const CHART = 'HelmChart';
export const CONFIG = 'HelmChartConfig';

/** A HelmChart of k3s or RKE2, with the HelmChartConfig of the same name. */
export const K3S: Source = {
  name: 'k3s',
  forms: ['component', 'values', 'in-place', 'transformer'],
  hasChart: true,
  releaseKinds: { [GROUP]: [CHART, CONFIG] },
  reader: () => import('./read.js'),
  units: () => import('./units.js'),
  deployers: async () => ({ kinds: { [GROUP]: [CHART, CONFIG] } }),
  controller: async (kind) => (await import('./read.js')).helmController(kind),
};
