import { labelOf } from '../../kube/node-selection.js';
import { type Diagnostic, warning } from '../../diagnostics/diagnostic.js';
import { listed } from '../../diagnostics/format.js';
import type { NodeGroup } from '../../kube/pool.js';
import type { Labels } from '../../kube/toleration.js';
import { fits, type JudgedPod, type PodCell } from './matrix.js';

/** The domains that the nodes of a pool lie in. Where those are only described, a host or an unknown value is a domain of its own. */
function domainsOf(pool: NodeGroup, key: string, labelsOf: ReadonlyMap<string, Labels>): string[] {
  const { name, nodes, labels, source } = pool;
  if (source === 'nodes') return nodes.flatMap((node) => labelOf(labelsOf.get(node) ?? {}, key) ?? []);
  return key === 'kubernetes.io/hostname' ? [name] : [labelOf(labels, key) ?? []].flat();
}

/** A domain that counts and takes no pod stays at zero, which leaves each other one room for only `maxSkew` pods. */
export function brokenSpreads(pod: JudgedPod, labelsOf: ReadonlyMap<string, Labels>): Diagnostic[] {
  const { spreads = [], replicas = Infinity, cells } = pod;
  return spreads.flatMap(({ topologyKey, maxSkew, minDomains = 1, nodeAffinityPolicy, nodeTaintsPolicy }) => {
    const key = String(topologyKey);
    const counts = ({ obstacles }: PodCell): boolean =>
      obstacles.every(({ cause }) =>
        cause === 'selection' ? nodeAffinityPolicy === 'Ignore' : nodeTaintsPolicy !== 'Honor',
      );
    const open = new Set(cells.filter(fits).flatMap(({ pool }) => domainsOf(pool, key, labelsOf)));
    const shut = cells.filter(
      (cell) => counts(cell) && domainsOf(cell.pool, key, labelsOf).some((each) => !open.has(each)),
    );
    const isReal = cells.every(({ pool }) => pool.source === 'nodes');
    const room = Number(maxSkew) * open.size;
    const lacksDomains = isReal && open.size < Number(minDomains);
    if (open.size === 0 || (shut.length === 0 && !lacksDomains) || replicas <= room) return [];
    const names = shut.map(({ pool }) => pool.name);
    const cause = lacksDomains
      ? `needs ${minDomains} domains`
      : `also counts the nodes of ${listed(names, 6)}, where it cannot run`;
    const message = `its hard topology spread over ${key} ${cause}, so ${isReal ? `pods beyond the first ${room} stay` : 'pods may stay'} Pending`;
    const fix =
      'give the constraint "nodeTaintsPolicy: Honor" and "nodeAffinityPolicy: Honor", or tolerate those taints';
    return warning('taint-blocks', message, fix);
  });
}
