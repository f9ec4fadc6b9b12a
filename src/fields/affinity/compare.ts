import { formatRequirement } from '../../kube/node-selection.js';
import { getAt, textAt, type Data } from '../../kube/path.js';
import type { Difference, Item } from '../field.js';
import { without } from '../multiset.js';
import { entryOf, rulesOf } from './rules.js';
import { requirementsIn } from './terms.js';

const wordsOf = (term: unknown): string[] => requirementsIn(term).map(formatRequirement);

export const formatTerms = (terms: readonly unknown[]): string =>
  terms.map((term) => wordsOf(term).join(' and ') || 'no node').join(', or ');

function nameOf(rule: Item): string {
  const entry = entryOf(rule);
  if (rule.operator === 'preferred')
    return `preferred node affinity (${formatTerms([getAt(entry, ['preference'])])})`;
  return `${rule.operator} (by ${textAt(getAt(entry, ['podAffinityTerm']) ?? entry, 'topologyKey')})`;
}

const isRequired = ({ operator }: Item): boolean => operator === 'required';

/** Whether every node that `terms` let through meets `bounds`, going by how they are written. */
function staysWithin(terms: readonly Item[], bounds: readonly Item[]): boolean {
  const [own, outer] = [terms, bounds].map((rules) => rules.map((rule) => wordsOf(entryOf(rule))));
  const isBound = (term: string[]): boolean =>
    term.length === 0 ||
    (outer ?? []).some((all) => all.length > 0 && all.every((one) => term.includes(one)));
  return bounds.length === 0 || (terms.length > 0 && (own ?? []).every(isBound));
}

/** Required terms are alternatives, so they mean something only together. */
function compareRequired(wanted: Item[], had: Item[], actual: Item[]): Difference[] {
  const named = (rules: Item[]): string => `required node affinity (${formatTerms(rules.map(entryOf))})`;
  if (without(wanted, actual).length + without(actual, wanted).length === 0) return [];
  if (!staysWithin(actual, had)) return [{ code: 'lost', text: `lost its ${named(had)}` }];
  if (!staysWithin(actual, wanted)) return [{ code: 'missing', text: `lacks the ${named(wanted)}` }];
  return [{ code: 'unwanted', text: `has the ${named(actual)}, which the spec does not ask for` }];
}

export function compareAffinity(...affinities: [wanted: Data, had: Data, actual: Data]): Difference[] {
  const all = affinities.map(rulesOf);
  const [wanted = [], had = [], actual = []] = all.map((rules) => rules.filter((rule) => !isRequired(rule)));
  return [
    ...compareRequired(...(all.map((rules) => rules.filter(isRequired)) as [Item[], Item[], Item[]])),
    ...without(wanted, actual).map((rule): Difference =>
      without([rule], had).length === 0
        ? { code: 'lost', text: `lost its ${nameOf(rule)}` }
        : { code: 'missing', text: `lacks the ${nameOf(rule)}` },
    ),
    ...without(actual, wanted).map((rule): Difference => ({
      code: 'unwanted',
      text: `has the ${nameOf(rule)}, which the spec does not ask for`,
    })),
  ];
}
