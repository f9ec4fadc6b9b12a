import type { Pool } from './pool.js';
import { shorthandToleration, splitTaint } from './shorthand.js';
import { TOLERATE_EVERYTHING, type Toleration } from './toleration.js';

const CONTROL_PLANE = 'node-role.kubernetes.io/control-plane';

const setOf = (...texts: string[]): Toleration[] => texts.map(splitTaint).map(shorthandToleration);

export const BUILT_IN_SETS: ReadonlyMap<string, readonly Toleration[]> = new Map([
  ['everything', [TOLERATE_EVERYTHING]],
  ['control-plane', setOf(`${CONTROL_PLANE}:NoSchedule`, 'node-role.kubernetes.io/master:NoSchedule')],
  ['critical-addons', setOf('CriticalAddonsOnly:*')],
  ['openshift-infra', setOf('node-role.kubernetes.io/infra:*')],
  ['nvidia-gpu', setOf('nvidia.com/gpu:NoSchedule')],
  ['arm64', setOf('kubernetes.io/arch=arm64:NoSchedule')],
  ['spot-aks', setOf('kubernetes.azure.com/scalesetpriority=spot:NoSchedule')],
  ['spot-gke', setOf('cloud.google.com/gke-spot=true:NoSchedule')],
]);

/** It is labelled and tainted as kubeadm does it. */
export const CONTROL_PLANE_POOL: Pool = {
  name: 'control-plane',
  labels: { [CONTROL_PLANE]: '' },
  taints: [{ key: CONTROL_PLANE, effect: 'NoSchedule' }],
};
