import { COMPUTE_CLASS } from '../../kube/admitted.js';
import { isAutomaticLabel } from '../../kube/node-selection.js';
import { type NodeGroup, nodeGroup } from '../../kube/pool.js';
import { Part } from './part.js';

/** GKE labels and taints the nodes of a ComputeClass with its name. Those of the default class have no such taint. */
export function readComputeClass(object: Part): NodeGroup {
  const name = object.in('metadata', 'name').name('ComputeClass');
  const config = object.in('spec', 'nodePoolConfig');
  const own = name === 'default' ? [] : [{ key: COMPUTE_CLASS, value: name, effect: 'NoSchedule' }];
  return nodeGroup({
    source: 'gke',
    name,
    labels: { ...config.in('nodeLabels').labels(), [COMPUTE_CLASS]: name },
    taints: [...own, ...config.in('taints').taints()],
    isUnlisted: (key) => isAutomaticLabel(key) || /^cloud\.google\.com\/(?:gke-|machine-)/.test(key),
  });
}
