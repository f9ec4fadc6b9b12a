import { explain } from '../../../src/index.js';
import { enter } from '../../support/library.js';

export const VARIABLE = 'cilium_operator_tolerations';
export const setTo = (key) => `${VARIABLE}: [{key: ${key}}]\n`;
export const HOSTS = '[kube_control_plane]\nboss\n\n[kube_node]\nhand\n';

/** Enters a project whose folder `site` has these files. */
export const site = (files, beside = {}) =>
  enter({
    ...Object.fromEntries(Object.entries(files).map(([name, text]) => [`site/${name}`, text])),
    ...beside,
  });

/** The keys that the first workload tolerates, with `*` for all. */
export const keysOf = ({ workloads }) => workloads[0].tolerations.map(({ key = '*' }) => key);

export function explainSite(files, spec = 'site') {
  site(files);
  return explain({ spec });
}
