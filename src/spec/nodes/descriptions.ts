import { chooseFrom } from '../../diagnostics/suggest.js';
import { readTaint } from '../../fields/tolerations/typed.js';
import { COMPUTE_CLASS } from '../../kube/admitted.js';
import { isAutomaticLabel, type Requirement } from '../../kube/node-selection.js';
import { isData } from '../../kube/path.js';
import { nodeGroup, type NodeGroup } from '../../kube/pool.js';
import { EFFECTS, type Labels, type Taint } from '../../kube/toleration.js';
import type { Part } from './part.js';

// Karpenter

const OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt', 'Gte', 'Lte'];

/** Labels that follow from the machine that Karpenter picks. */
const isPickedLabel = (key: string): boolean =>
  isAutomaticLabel(key) ||
  /^(?:karpenter\.(?:k8s\.\w+|azure\.com)\/|karpenter\.sh\/(?:capacity-type|registered|initialized)$|topology\.k8s\.aws\/|eks\.amazonaws\.com\/(?:instance-|compute-type))/.test(
    key,
  );

function readRequirement(part: Part): Requirement[] {
  const key = part.in('key').name('requirement');
  const operator = part.in('operator').text() ?? '';
  const values = part.in('values').texts();
  if (!OPERATORS.includes(operator)) {
    const message = `${JSON.stringify(operator)} is not a valid operator`;
    return part.in('operator').cursor.fail('invalid-value', message, chooseFrom(operator, OPERATORS)) ?? [];
  }
  if (!/^[GL]t/.test(operator)) {
    const takesValues = operator.endsWith('In');
    if (values.length > 0 === takesValues) return [{ key, operator, values }];
    const message = `"operator: ${operator}" ${takesValues ? 'needs' : 'takes no'} values`;
    return part.cursor.fail('invalid-value', message, `${takesValues ? 'add' : 'remove'} "values"`) ?? [];
  }
  const [bound = ''] = values;
  if (values.length !== 1 || !/^\d+$/.test(bound)) {
    const message = `"operator: ${operator}" compares with one whole number`;
    return part.in('values').cursor.fail('invalid-value', message, 'write one, as in values: ["4"]') ?? [];
  }
  // Gte and Lte are Karpenter's own.
  const strict = BigInt(bound) + (operator === 'Gte' ? -1n : operator === 'Lte' ? 1n : 0n);
  if (strict < 0n) return [{ key, operator: 'Exists', values: [] }];
  return [{ key, operator: operator.slice(0, 2), values: [String(strict)] }];
}

function readPool(object: Part, nameLabel: string, labels: Part, spec: Part): NodeGroup {
  const name = object.in('metadata', 'name').name('pool');
  return nodeGroup({
    source: 'karpenter',
    name,
    labels: { ...labels.labels(), [nameLabel]: name },
    taints: spec.in('taints').taints(),
    startupTaints: spec.in('startupTaints').taints(),
    requirements: spec.in('requirements').items().flatMap(readRequirement),
    isUnlisted: isPickedLabel,
  });
}

function readNodePool(object: Part): NodeGroup {
  const template = object.in('spec', 'template');
  return readPool(object, 'karpenter.sh/nodepool', template.in('metadata', 'labels'), template.in('spec'));
}

/** What a NodePool was called before v1beta1. */
const readProvisioner = (object: Part): NodeGroup =>
  readPool(object, 'karpenter.sh/provisioner-name', object.in('spec', 'labels'), object.in('spec'));

// eksctl

/** A list as on a Node, or a mapping of each key to `value:Effect`, `:Effect` or `Effect`. */
function readTaints(part: Part): Taint[] {
  if (!isData(part.value)) return part.taints();
  return Object.entries(part.labels()).flatMap(([key, text]) => {
    const isBareEffect = EFFECTS.some((effect) => effect === text);
    return readTaint(`${key}${isBareEffect ? ':' : '='}${text}`, part.in(key).cursor) ?? [];
  });
}

function machineRequirements(group: Part): Requirement[] {
  const instanceType = group.in('instanceType').text() ?? 'mixed';
  const choices = {
    'node.kubernetes.io/instance-type': [
      ...(instanceType === 'mixed' ? [] : [instanceType]),
      ...group.in('instanceTypes').texts(),
      ...group.in('instancesDistribution', 'instanceTypes').texts(),
    ],
    'topology.kubernetes.io/zone': group.in('availabilityZones').texts(),
  };
  return Object.entries(choices)
    .filter(([, values]) => values.length > 0)
    .map(([key, values]) => ({ key, operator: 'In', values }));
}

const managedLabels = (group: Part, name: string): Labels => ({
  'eks.amazonaws.com/nodegroup': name,
  'eks.amazonaws.com/capacityType': group.in('spot').value === true ? 'SPOT' : 'ON_DEMAND',
});

/** The pools that EKS Auto Mode has built in, which are Karpenter's. */
function autoPools(auto: Part): NodeGroup[] {
  const named = auto.in('nodePools');
  const names = named.value === undefined ? ['general-purpose', 'system'] : named.texts();
  return (auto.in('enabled').value === true ? names : []).map((name) =>
    nodeGroup({
      source: 'eksctl',
      name,
      labels: {
        'karpenter.sh/nodepool': name,
        'eks.amazonaws.com/compute-type': 'auto',
        'kubernetes.io/os': 'linux',
      },
      taints: name === 'system' ? [{ key: 'CriticalAddonsOnly', effect: 'NoSchedule' }] : [],
      isUnlisted: isPickedLabel,
    }),
  );
}

function readClusterConfig(config: Part): NodeGroup[] {
  const cluster = config.in('metadata', 'name').text();
  const own = ['nodeGroups', 'managedNodeGroups'].flatMap((list) => {
    const groups = config.in(list).items();
    return groups.map((group) => {
      const name = group.in('name').name('node group');
      return nodeGroup({
        source: 'eksctl',
        name,
        labels: {
          'kubernetes.io/os': /^windows/i.test(group.in('amiFamily').text() ?? '') ? 'windows' : 'linux',
          'alpha.eksctl.io/nodegroup-name': name,
          ...(cluster && { 'alpha.eksctl.io/cluster-name': cluster }),
          ...(list === 'managedNodeGroups' && managedLabels(group, name)),
          ...group.in('labels').labels(),
        },
        taints: readTaints(group.in('taints')),
        requirements: machineRequirements(group),
        isUnlisted: isAutomaticLabel,
      });
    });
  });
  return [...own, ...autoPools(config.in('autoModeConfig'))];
}

// GKE

/** GKE labels and taints the nodes of a ComputeClass with its name. Those of the default class have no such taint. */
function readComputeClass(object: Part): NodeGroup {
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

/** Objects that describe pools whose nodes may not exist yet. */
export const DESCRIPTIONS = [
  { group: 'karpenter.sh', kind: 'NodePool', read: readNodePool },
  { group: 'karpenter.sh', kind: 'Provisioner', read: readProvisioner },
  { group: 'eksctl.io', kind: 'ClusterConfig', read: readClusterConfig },
  { group: 'cloud.google.com', kind: 'ComputeClass', read: readComputeClass },
];
