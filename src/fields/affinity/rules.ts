import {
  formatAlternatives,
  formatRequirement,
  REQUIRED_NODES,
  requirementsIn,
} from '../../kube/node-selection.js';
import { depthPresent, getAt, isData, listAt, textAt, withAt, type Data } from '../../kube/path.js';
import { canonical } from '../../yaml/edit/data.js';
import { difference, type Difference, type Item } from '../field.js';
import { without } from '../multiset.js';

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

const entryOf = ({ value }: Item): unknown => JSON.parse(value ?? 'null');

export const affinityOf = (rules: readonly Item[]): Data =>
  rules.reduce((affinity: Data, rule) => {
    const path = LISTS[rule.operator as keyof typeof LISTS];
    return withAt(affinity, path, [...listAt(affinity, ...path), entryOf(rule)]) as Data;
  }, {});

export const formatTerms = (terms: readonly unknown[]): string =>
  formatAlternatives(terms.map(requirementsIn));

function nameOf(rule: Item): string {
  const entry = entryOf(rule);
  if (rule.operator === 'preferred')
    return `preferred node affinity (${formatTerms([getAt(entry, ['preference'])])})`;
  return `${rule.operator} (by ${textAt(getAt(entry, ['podAffinityTerm']) ?? entry, 'topologyKey')})`;
}

/** Whether every node that `terms` let through meets `bounds`, going by how they are written. */
function staysWithin(terms: readonly Item[], bounds: readonly Item[]): boolean {
  const wordsOf = (rule: Item): string[] => requirementsIn(entryOf(rule)).map(formatRequirement);
  const isBound = (term: string[]): boolean =>
    term.length === 0 ||
    bounds.map(wordsOf).some((all) => all.length > 0 && all.every((one) => term.includes(one)));
  return bounds.length === 0 || (terms.length > 0 && terms.map(wordsOf).every(isBound));
}

/** Required terms are alternatives, so they mean something only together. */
function compareRequired(wanted: Item[], had: Item[], actual: Item[]): Difference[] {
  const named = (rules: Item[]): string => `required node affinity (${formatTerms(rules.map(entryOf))})`;
  if (without(wanted, actual).length + without(actual, wanted).length === 0) return [];
  if (!staysWithin(actual, had)) return [difference('lost', `its ${named(had)}`)];
  if (!staysWithin(actual, wanted)) return [difference('missing', `the ${named(wanted)}`)];
  return [difference('unwanted', `the ${named(actual)}`)];
}

const required = (affinity: Data): Item[] => rulesOf(affinity).filter((rule) => rule.operator === 'required');
const others = (affinity: Data): Item[] => rulesOf(affinity).filter((rule) => rule.operator !== 'required');

export const compareAffinity = (wanted: Data, had: Data, actual: Data): Difference[] => [
  ...compareRequired(required(wanted), required(had), required(actual)),
  ...without(others(wanted), others(actual)).map((rule) =>
    without([rule], others(had)).length === 0
      ? difference('lost', `its ${nameOf(rule)}`)
      : difference('missing', `the ${nameOf(rule)}`),
  ),
  ...without(others(actual), others(wanted)).map((rule) => difference('unwanted', `the ${nameOf(rule)}`)),
];
