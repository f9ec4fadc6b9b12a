import { LISTS } from '../../fields/affinity/rules.js';
import { getAt, listAt } from '../../kube/path.js';
import { add, creating, joined, literal, pointer, specAt, unless } from './cel.js';

// This is fields/affinity/terms.ts for an affinity that only the cluster will see.

const REQUIRED = ['affinity', ...LISTS.required];
const PREFERRED = ['affinity', ...LISTS.preferred];

const OWN = 'term.?matchExpressions.orValue([])';
const IS_WITHIN = 'own.key == r.key && own.operator == "In" && own.values.all(value, value in r.values)';

/** Patches that add required terms. A node need meet only one term, so each of ours goes into each of the pod's. */
export function keepingOn(terms: readonly unknown[]): string {
  const alternatives = terms.map((term) => listAt(term, 'matchExpressions'));
  // A term that names only nodes which are to be avoided is left as it is, too.
  const isAvoiding = alternatives.flat().some((each) => getAt(each, ['operator']) === 'NotIn');
  const isImplied = `${OWN}.exists(own,\n      ${IS_WITHIN}${isAvoiding ? ' || dyn(own) == r' : ''})`;
  // An empty term matches no node, and would match some with ours in it.
  const isSettled = `size(${OWN}) == 0 ||\n    ${literal(alternatives)}.exists(way, way.all(r, ${isImplied}))`;
  const narrowed = alternatives.map((requirements, index) => {
    const term = `dyn({"matchExpressions": ${OWN} +\n    ${literal(requirements)}.filter(r, !${isImplied})})`;
    return index === 0
      ? `variables.terms.map(term, ${isSettled} ? term :\n    ${term})`
      : `variables.terms.map(term, !(${isSettled}),\n    ${term})`;
  });
  const value = `size(variables.terms) == 0 ? ${literal(terms)} :\n  ${narrowed.join(' +\n  ')}`;
  return joined(...creating(REQUIRED.slice(0, -1), '{}'), `[${add(pointer(...REQUIRED), value)}]`);
}

/** Patches that add each preference that the pod has at no weight yet. */
export function preferring(entries: readonly unknown[]): string {
  const additions = entries.map((entry) => {
    const isSame = `own.preference == ${literal(getAt(entry, ['preference']))}`;
    const isThere = `${specAt(PREFERRED, '[]')}.exists(own,\n  ${isSame})`;
    return unless(isThere, add(pointer(...PREFERRED, '-'), literal(entry)));
  });
  return joined(...creating(PREFERRED, '[]'), ...additions);
}
