import { REQUIRED_NODES } from '../../kube/node-selection.js';
import { depthPresent, getAt, isData, listAt, textAt, withAt, type Data } from '../../kube/path.js';
import { canonical } from '../../yaml/edit/data.js';
import type { Item } from '../field.js';

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';
const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';

/** The lists of an affinity. Helm replaces each whole, and merges the maps above them. */
export const LISTS = {
  required: [...REQUIRED_NODES, 'nodeSelectorTerms'],
  preferred: ['nodeAffinity', PREFERRED],
  'required pod affinity': ['podAffinity', REQUIRED],
  'preferred pod affinity': ['podAffinity', PREFERRED],
  'required pod anti-affinity': ['podAntiAffinity', REQUIRED],
  'preferred pod anti-affinity': ['podAntiAffinity', PREFERRED],
} as const;

export type ListName = keyof typeof LISTS;

export const isAffinity = (value: unknown): boolean =>
  Object.values(LISTS).every((path) => {
    const depth = depthPresent(value, path);
    const found = getAt(value, path, depth);
    return depth < path.length ? isData(found) : Array.isArray(found) && found.every(isData);
  });

/** Some custom resources keep other settings, such as tolerations, in the same map. */
export const onlyRules = (affinity: Data): Data =>
  Object.fromEntries(
    Object.entries(affinity).filter(([key]) => Object.values(LISTS).some(([first]) => first === key)),
  );

/** Each entry of each list. `operator` names the list, `value` is the entry, and `key` is its first label. */
export const rulesOf = (affinity: unknown): Item[] =>
  Object.entries(LISTS).flatMap(([operator, path]) =>
    listAt(affinity, ...path).map((entry) => ({
      key: textAt(getAt(entry, ['preference']) ?? entry, 'matchExpressions', 0, 'key'),
      operator,
      value: JSON.stringify(canonical(entry)),
    })),
  );

export const entryOf = ({ value }: Item): unknown => JSON.parse(value ?? 'null');

export const affinityOf = (rules: readonly Item[]): Data =>
  rules.reduce((affinity: Data, rule) => {
    const path = LISTS[rule.operator as ListName];
    return withAt(affinity, path, [...listAt(affinity, ...path), entryOf(rule)]) as Data;
  }, {});
