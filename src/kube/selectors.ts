import { REQUIRED_NODES } from './node-selection.js';
import { dataAt, getAt, isData, listAt, type Data } from './path.js';

// Custom resources pick their nodes in several shapes. Here each becomes a required node affinity.

/** Takes an affinity, the terms of one, a label selector, or plain labels. Undefined where it asks nothing. */
function asRequired(selector: unknown): unknown {
  if (!isData(selector)) return undefined;
  if ('nodeSelectorTerms' in selector) return selector;
  if ('nodeAffinity' in selector) return getAt(selector, REQUIRED_NODES) ?? undefined;
  const labels = Object.entries({ ...selector, ...dataAt(selector, 'matchLabels') });
  const matchExpressions = [
    ...labels.flatMap(([key, value]) =>
      typeof value === 'string' ? { key, operator: 'In', values: [value] } : [],
    ),
    ...listAt(selector, 'matchExpressions'),
  ];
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
