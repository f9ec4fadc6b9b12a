import { workloadsIn } from '../../fields/workloads.js';
import { kindTable } from '../../kube/kinds.js';
import { TOLERATE_EVERYTHING, type Toleration } from '../../kube/toleration.js';
import type { Workload } from '../../kube/workload.js';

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

interface ShippedWorkload {
  kind: 'Deployment' | 'DaemonSet';
  name: string;
  /** The list that kubespray renders while the variables are unset. */
  tolerations?: Toleration[];
  /** It exists, with this suffix on its name too, under `dns_mode: coredns_dual`. */
  dualSuffix?: string;
}

/** What kubespray feeds with its variables: a Helm value, or the workloads of a manifest. */
export interface Addon {
  component: string;
  variables: Variable[];
  /** Those that the variables reach. */
  workloads: ShippedWorkload[];
  namespace?: string;
  /** Set where kubespray installs a chart: the value that takes the list. */
  valuesPath?: string;
  /** What switches it on: all of these, each a variable that is true, `name=value`, or several with ` or `. */
  when?: string[];
  /** Its workloads that no variable reaches. */
  unreached?: string[];
  /** With the variable set, its template renders the key `tolerations` twice. */
  repeatsKey?: true;
}

const controlPlane = { key: 'node-role.kubernetes.io/control-plane', effect: 'NoSchedule' };
const speakerDefault = [{ ...controlPlane, operator: 'Exists' }];

/** Read from kubespray's roles at 46dbdd399. No namespace is given where a variable chooses it. */
export const ADDONS: readonly Addon[] = [
  {
    component: 'cilium',
    when: ['kube_network_plugin=cilium or cilium_deploy_additionally'],
    variables: [
      {
        name: 'cilium_operator_tolerations',
        default: [TOLERATE_EVERYTHING],
        fixedKeys: ['node.cilium.io/agent-not-ready'],
        overriddenBy: 'cilium_extra_values.operator.tolerations',
      },
    ],
    valuesPath: 'operator.tolerations',
    namespace: 'kube-system',
    workloads: [{ kind: 'Deployment', name: 'cilium-operator' }],
  },
  {
    component: 'cert-manager',
    when: ['cert_manager_enabled'],
    variables: [{ name: 'cert_manager_tolerations' }],
    workloads: [
      { kind: 'Deployment', name: 'cert-manager' },
      { kind: 'Deployment', name: 'cert-manager-cainjector' },
      { kind: 'Deployment', name: 'cert-manager-webhook' },
    ],
  },
  {
    component: 'cinder',
    when: ['cinder_csi_enabled'],
    unreached: ['csi-cinder-controllerplugin'],
    variables: [{ name: 'cinder_tolerations', emptyIsUnset: true }],
    repeatsKey: true,
    namespace: 'kube-system',
    workloads: [{ kind: 'DaemonSet', name: 'csi-cinder-nodeplugin', tolerations: [TOLERATE_EVERYTHING] }],
  },
  {
    component: 'coredns',
    when: ['dns_mode=coredns*'],
    variables: [{ name: 'dns_extra_tolerations', adds: true }],
    namespace: 'kube-system',
    workloads: [
      { kind: 'Deployment', name: 'coredns', tolerations: [controlPlane], dualSuffix: '-secondary' },
    ],
  },
  {
    component: 'dns-autoscaler',
    when: ['dns_mode=coredns*', 'enable_dns_autoscaler'],
    variables: [{ name: 'dns_autoscaler_extra_tolerations', adds: true }],
    namespace: 'kube-system',
    workloads: [
      { kind: 'Deployment', name: 'dns-autoscaler', tolerations: [controlPlane], dualSuffix: '-secondary' },
    ],
  },
  {
    // kubespray has it up to 2.30.
    component: 'ingress-nginx',
    when: ['ingress_nginx_enabled'],
    variables: [{ name: 'ingress_nginx_tolerations' }],
    workloads: [{ kind: 'DaemonSet', name: 'ingress-nginx-controller' }],
  },
  {
    component: 'local-volume-provisioner',
    when: ['local_volume_provisioner_enabled'],
    variables: [{ name: 'local_volume_provisioner_tolerations' }],
    workloads: [{ kind: 'DaemonSet', name: 'local-volume-provisioner' }],
  },
  {
    component: 'metallb-controller',
    when: ['metallb_enabled'],
    variables: [
      { name: 'metallb_controller_tolerations', unused: true },
      { name: 'metallb_config.controller.tolerations' },
    ],
    workloads: [{ kind: 'Deployment', name: 'controller' }],
  },
  {
    component: 'metallb-speaker',
    when: ['metallb_enabled', 'metallb_speaker_enabled'],
    variables: [
      { name: 'metallb_speaker_tolerations', default: speakerDefault },
      { name: 'metallb_config.speaker.tolerations', adds: true },
    ],
    workloads: [{ kind: 'DaemonSet', name: 'speaker', tolerations: speakerDefault }],
  },
  {
    component: 'metrics-server',
    when: ['metrics_server_enabled'],
    variables: [{ name: 'metrics_server_extra_tolerations', adds: true }],
    namespace: 'kube-system',
    workloads: [{ kind: 'Deployment', name: 'metrics-server', tolerations: [controlPlane] }],
  },
  {
    component: 'node-feature-discovery',
    when: ['node_feature_discovery_enabled'],
    unreached: ['node-feature-discovery-master', 'node-feature-discovery-gc'],
    variables: [{ name: 'node_feature_discovery_worker_tolerations' }],
    workloads: [{ kind: 'DaemonSet', name: 'node-feature-discovery-worker' }],
  },
  {
    component: 'calico-kube-controllers',
    when: ['kube_network_plugin=calico', 'enable_network_policy'],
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
    when: ['upcloud_csi_enabled'],
    unreached: ['csi-upcloud-controller'],
    variables: [{ name: 'upcloud_tolerations' }],
    namespace: 'kube-system',
    workloads: [{ kind: 'DaemonSet', name: 'csi-upcloud-node' }],
  },
];

export const VARIABLES = ADDONS.flatMap(({ variables }) => variables);
export const VARIABLE_NAMES = VARIABLES.map(({ name }) => name);

/** Those of the switches that are not off by default. */
export const SWITCH_DEFAULTS: Record<string, string> = {
  dns_mode: 'coredns',
  enable_dns_autoscaler: 'true',
  enable_network_policy: 'true',
  kube_network_plugin: 'calico',
  metallb_speaker_enabled: 'true',
};

/** The add-ons that have pods and no variable for their tolerations. Each is switched on by its name and `_enabled`. */
export const WITHOUT_VARIABLE =
  `argocd aws_ebs_csi azure_csi csi_snapshot_controller dashboard gcp_pd_csi ingress_alb
  kubelet_csr_approver local_path_provisioner nvidia_accelerator registry scheduler_plugins vsphere_csi`.split(
    /\s+/,
  );

/** The workloads of an add-on, with the list that they have while its variables are unset, or else with the one given. */
export function shippedWorkloads(addon: Addon, hasTwoDns: boolean, list?: Toleration[]): Workload[] {
  const objects = addon.workloads.flatMap(({ kind, name, tolerations, dualSuffix }) =>
    [name, ...(dualSuffix && hasTwoDns ? [name + dualSuffix] : [])].map((each) => ({
      apiVersion: 'apps/v1',
      kind,
      metadata: { name: each, namespace: addon.namespace },
      spec: { template: { spec: { tolerations: list ?? tolerations } } },
    })),
  );
  return workloadsIn(objects, kindTable());
}
