import { TOLERATE_EVERYTHING, type Toleration } from '../../kube/toleration.js';

/** A kubespray variable that holds tolerations. */
export interface Variable {
  /** A path, since some lie inside another variable. */
  name: string;
  /** It adds to the list. Otherwise it is the list. */
  adds?: true;
  /** kubespray declares it, and no template reads it. */
  unused?: true;
  /** Its value in the role's defaults, if that has entries. */
  default?: Toleration[];
  /** Another place for the list, which kubespray applies later. */
  overriddenBy?: string;
  /** Keys of the entries that the chart's template appends, whatever the variable holds. */
  fixedKeys?: string[];
  /** Set to `[]`, it leaves the entries that kubespray ships. */
  emptyIsUnset?: true;
}

export interface ShippedWorkload {
  kind: 'Deployment' | 'DaemonSet';
  name: string;
  /** The list that kubespray renders while the variables are unset. */
  tolerations?: Toleration[];
  /** It exists, with this suffix on its name too, under `dns_mode: coredns_dual`. */
  dualSuffix?: string;
}

interface Chart {
  name: string;
  namespace: string;
  /** The one that the value reaches. */
  workload: string;
}

/** What kubespray feeds with its variables: a Helm value, or the workloads of a manifest. */
export type Addon = {
  component: string;
  variables: Variable[];
  /** With the variable set, its template renders the key `tolerations` twice. */
  repeatsKey?: true;
} & ({ valuesPath: string; chart?: Chart } | { workloads: ShippedWorkload[]; namespace?: string });

const controlPlane = { key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' };
const speakerDefault = [{ ...controlPlane, operator: 'Exists' }];

/** Read from kubespray's roles at 46dbdd399. No namespace is given where a variable chooses it. */
export const ADDONS: readonly Addon[] = [
  {
    component: 'cilium',
    variables: [
      {
        name: 'cilium_operator_tolerations',
        default: [TOLERATE_EVERYTHING],
        fixedKeys: ['node.cilium.io/agent-not-ready'],
        overriddenBy: 'cilium_extra_values.operator.tolerations',
      },
    ],
    valuesPath: 'operator.tolerations',
    chart: { name: 'cilium', namespace: 'kube-system', workload: 'cilium-operator' },
  },
  {
    component: 'cert-manager',
    variables: [{ name: 'cert_manager_tolerations' }],
    workloads: [
      { kind: 'Deployment', name: 'cert-manager' },
      { kind: 'Deployment', name: 'cert-manager-cainjector' },
      { kind: 'Deployment', name: 'cert-manager-webhook' },
    ],
  },
  {
    component: 'cinder',
    variables: [{ name: 'cinder_tolerations', emptyIsUnset: true }],
    repeatsKey: true,
    namespace: 'kube-system',
    workloads: [{ kind: 'DaemonSet', name: 'csi-cinder-nodeplugin', tolerations: [TOLERATE_EVERYTHING] }],
  },
  {
    component: 'coredns',
    variables: [{ name: 'dns_extra_tolerations', adds: true }],
    namespace: 'kube-system',
    workloads: [
      { kind: 'Deployment', name: 'coredns', tolerations: [controlPlane], dualSuffix: '-secondary' },
    ],
  },
  {
    component: 'dns-autoscaler',
    variables: [{ name: 'dns_autoscaler_extra_tolerations', adds: true }],
    namespace: 'kube-system',
    workloads: [
      { kind: 'Deployment', name: 'dns-autoscaler', tolerations: [controlPlane], dualSuffix: '-secondary' },
    ],
  },
  {
    component: 'local-volume-provisioner',
    variables: [{ name: 'local_volume_provisioner_tolerations' }],
    workloads: [{ kind: 'DaemonSet', name: 'local-volume-provisioner' }],
  },
  {
    component: 'metallb-controller',
    variables: [
      { name: 'metallb_controller_tolerations', unused: true },
      { name: 'metallb_config.controller.tolerations' },
    ],
    workloads: [{ kind: 'Deployment', name: 'controller' }],
  },
  {
    component: 'metallb-speaker',
    variables: [
      { name: 'metallb_speaker_tolerations', default: speakerDefault },
      { name: 'metallb_config.speaker.tolerations', adds: true },
    ],
    workloads: [{ kind: 'DaemonSet', name: 'speaker', tolerations: speakerDefault }],
  },
  {
    component: 'metrics-server',
    variables: [{ name: 'metrics_server_extra_tolerations', adds: true }],
    namespace: 'kube-system',
    workloads: [{ kind: 'Deployment', name: 'metrics-server', tolerations: [controlPlane] }],
  },
  {
    component: 'node-feature-discovery',
    variables: [{ name: 'node_feature_discovery_worker_tolerations' }],
    workloads: [{ kind: 'DaemonSet', name: 'node-feature-discovery-worker' }],
  },
  {
    component: 'calico-kube-controllers',
    variables: [{ name: 'policy_controller_extra_tolerations', adds: true }],
    namespace: 'kube-system',
    workloads: [
      {
        kind: 'Deployment',
        name: 'calico-kube-controllers',
        tolerations: [
          { key: 'CriticalAddonsOnly', operator: 'Exists' },
          controlPlane,
          { key: 'node-role.kubernetes.io/master', effect: 'NoSchedule' },
        ],
      },
    ],
  },
  {
    component: 'upcloud',
    variables: [{ name: 'upcloud_tolerations' }],
    namespace: 'kube-system',
    workloads: [{ kind: 'DaemonSet', name: 'csi-upcloud-node' }],
  },
];

export const VARIABLES = ADDONS.flatMap(({ variables }) => variables);
export const VARIABLE_NAMES = VARIABLES.map(({ name }) => name);
