import { type Data, dataAt, getAt, isData, listAt } from './path.js';
import { int64, type Labels } from './toleration.js';
import { isLabelKey, isLabelValue } from './validation.js';

/** One condition on a node's label, or with `field` on its name. */
export interface Requirement {
  key: string;
  operator: string;
  values: string[];
  field?: true;
}

const readRequirement = (raw: Data): Requirement => ({
  key: String(raw.key ?? ''),
  operator: String(raw.operator ?? ''),
  values: listAt(raw, 'values').map(String),
});

/** The requirements of one term of a node affinity. */
export function requirementsIn(term: unknown): Requirement[] {
  const read = (key: string): Requirement[] => listAt(term, key).filter(isData).map(readRequirement);
  const ofFields = read('matchFields').map((each): Requirement => ({ ...each, field: true }));
  return [...read('matchExpressions'), ...ofFields];
}

/** Where an `affinity` says which nodes a pod must have. */
export const REQUIRED_NODES = ['nodeAffinity', 'requiredDuringSchedulingIgnoredDuringExecution'] as const;

/** The terms of a required node affinity. A node must meet every requirement of one; an empty one is dropped. */
export const affinityTerms = (required: unknown): Requirement[][] =>
  listAt(required, 'nodeSelectorTerms')
    .map(requirementsIn)
    .filter((term) => term.length > 0);

export const selectorRequirements = (labels: Labels | null | undefined): Requirement[] =>
  Object.entries(labels ?? {}).map(([key, value]) => ({ key, operator: 'In', values: [`${value ?? ''}`] }));

const toInteger = (text = ''): bigint | undefined => (/^[-+]?\d+$/.test(text) ? int64(text) : undefined);

const isWellFormed = ({ key, operator, values, field }: Requirement): boolean =>
  (field ?? (isLabelKey(key) && values.every(isLabelValue))) &&
  values.length > 0 !== (operator === 'Exists' || operator === 'DoesNotExist');

function compares({ operator, values }: Requirement, actual: string | undefined): boolean {
  if (operator === 'Exists') return actual !== undefined;
  if (operator === 'DoesNotExist') return actual === undefined;
  if (operator === 'In') return actual !== undefined && values.includes(actual);
  if (operator === 'NotIn') return actual === undefined || !values.includes(actual);
  const [has, bound] = [toInteger(actual), toInteger(values[0])];
  if (has === undefined || bound === undefined || values.length !== 1) return false;
  return operator === 'Gt' ? has > bound : operator === 'Lt' && has < bound;
}

/**
 * Whether a node with this value for the key, or without the key, meets a requirement. To the scheduler, one
 * that is malformed matches no node.
 */
export const holds = (requirement: Requirement, actual: string | undefined): boolean =>
  compares(requirement, actual) && isWellFormed(requirement);

export const labelOf = (labels: Labels, key: string): string | undefined =>
  Object.hasOwn(labels, key) ? labels[key] : undefined;

export const labelsWhere = (labels: Labels, test: (key: string, value: string) => boolean): Labels =>
  Object.fromEntries(Object.entries(labels).filter(([key, value]) => test(key, value)));

/** Labels that the kubelet or the cloud puts on every node, so that a pool's description may leave them out. */
export const isAutomaticLabel = (key: string): boolean =>
  /^(?:(?:beta\.)?kubernetes\.io\/(?:os|arch|hostname|instance-type)|node\.kubernetes\.io\/instance-type|topology\.kubernetes\.io\/(?:zone|region))$/.test(
    key,
  );

export function formatRequirement({ key, operator, values }: Requirement): string {
  if (operator === 'In' && values.length === 1) return `${key}=${values[0]}`;
  return values.length === 0 ? `${key} ${operator}` : `${key} ${operator} (${values.join(', ')})`;
}

/** Terms of which a node must meet one. An empty one matches no node. */
export const formatAlternatives = (terms: readonly Requirement[][]): string =>
  terms.map((term) => term.map(formatRequirement).join(' and ') || 'no node').join(', or ');

// Custom resources pick their nodes in several shapes. Here each becomes a required node affinity.

/** Takes an affinity, the terms of one, a label selector, or plain labels. Undefined where it asks nothing. */
function asRequired(selector: unknown): unknown {
  if (!isData(selector)) return undefined;
  if ('nodeSelectorTerms' in selector) return selector;
  if ('nodeAffinity' in selector) return getAt(selector, REQUIRED_NODES) ?? undefined;
  const all = { ...selector, ...dataAt(selector, 'matchLabels') } as Labels;
  const labels = labelsWhere(all, (_, value) => typeof value === 'string');
  const matchExpressions = [...selectorRequirements(labels), ...listAt(selector, 'matchExpressions')];
  return matchExpressions.length > 0 ? { nodeSelectorTerms: [{ matchExpressions }] } : undefined;
}

const joined = (one: unknown, other: unknown): Data =>
  Object.fromEntries(
    ['matchExpressions', 'matchFields'].map((key) => [key, [...listAt(one, key), ...listAt(other, key)]]),
  );

/** The required node affinity that holds where two do. Either may be undefined. */
export function bothRequired(one: unknown, other: unknown): unknown {
  if (one === undefined || other === undefined) return one ?? other;
  const nodeSelectorTerms = listAt(one, 'nodeSelectorTerms').flatMap((first) =>
    listAt(other, 'nodeSelectorTerms').map((second) => joined(first, second)),
  );
  return { nodeSelectorTerms };
}

export const allOfSelectors = (selectors: readonly unknown[]): unknown =>
  selectors.map(asRequired).reduce(bothRequired, undefined);
