import { chooseFrom } from '../../diagnostics/suggest.js';
import { isAutomaticLabel, type Requirement } from '../../kube/node-selection.js';
import { nodeGroup, type NodeGroup } from '../../kube/pool.js';
import type { Part } from './part.js';

const OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt', 'Gte', 'Lte'];

/** Labels that follow from the machine that Karpenter picks. */
export const isPickedLabel = (key: string): boolean =>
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

export function readNodePool(object: Part): NodeGroup {
  const template = object.in('spec', 'template');
  return readPool(object, 'karpenter.sh/nodepool', template.in('metadata', 'labels'), template.in('spec'));
}

/** What a NodePool was called before v1beta1. */
export const readProvisioner = (object: Part): NodeGroup =>
  readPool(object, 'karpenter.sh/provisioner-name', object.in('spec', 'labels'), object.in('spec'));
