import type { Pool } from './pool.js';
import { shorthandToleration, splitTaint } from './shorthand.js';
import { TOLERATE_EVERYTHING, type Toleration } from './toleration.js';

const shorthands = {
  'control-plane': [
    'node-role.kubernetes.io/control-plane:NoSchedule',
    'node-role.kubernetes.io/master:NoSchedule',
  ],
  'critical-addons': ['CriticalAddonsOnly:*'],
  'openshift-infra': ['node-role.kubernetes.io/infra:*'],
  'nvidia-gpu': ['nvidia.com/gpu:NoSchedule'],
  arm64: ['kubernetes.io/arch=arm64:NoSchedule'],
  'spot-aks': ['kubernetes.azure.com/scalesetpriority=spot:NoSchedule'],
  'spot-gke': ['cloud.google.com/gke-spot=true:NoSchedule'],
};

export const BUILT_IN_SETS: ReadonlyMap<string, readonly Toleration[]> = new Map([
  ['everything', [TOLERATE_EVERYTHING]],
  ...Object.entries(shorthands).map(([name, texts]): [string, Toleration[]] => [
    name,
    texts.map((text) => shorthandToleration(splitTaint(text))),
  ]),
]);

const CONTROL_PLANE = 'node-role.kubernetes.io/control-plane';

/** The control plane is labelled and tainted as kubeadm does it. */
export const BUILT_IN_POOLS: ReadonlyMap<string, Pool> = new Map([
  [
    'control-plane',
    {
      name: 'control-plane',
      labels: { [CONTROL_PLANE]: '' },
      taints: [{ key: CONTROL_PLANE, effect: 'NoSchedule' }],
    },
  ],
]);
