import { holds, type Requirement, requirementsIn, selectorRequirements } from '../../kube/node-selection.js';
import { type Data, getAt, listAt, withAt } from '../../kube/path.js';
import type { Pool } from '../../kube/pool.js';
import { LISTS } from './rules.js';

/** The highest that Kubernetes allows. */
const WEIGHT = 100;

/** The ways to be on one of these pools. Pools that differ in the value of one label need only one. */
export function alternativesOf(pools: readonly Pool[]): Requirement[][] {
  const each = pools.map(({ labels }) => selectorRequirements(labels));
  const joint = [...new Set(each.flat().map(({ key }) => key))].map((key) => ({
    key,
    operator: 'In',
    values: [...new Set(each.flat().flatMap((one) => (one.key === key ? one.values : [])))],
  }));
  const isAlike =
    each.every(({ length }) => length === joint.length) &&
    joint.filter(({ values }) => values.length > 1).length <= 1;
  return isAlike && pools.length > 0 ? [joint] : each;
}

/** The ways to be on none of these pools: to lack one label of each. */
export function waysAround(pools: readonly Pool[]): Requirement[][] {
  const lacking = (way: Requirement[], key: string, value: string): Requirement[] => {
    const values = [...new Set([...(way.find((each) => each.key === key)?.values ?? []), value])];
    return [...way.filter((each) => each.key !== key), { key, operator: 'NotIn', values }];
  };
  let ways: Requirement[][] = [[]];
  for (const { labels } of pools)
    ways = ways.flatMap((way) => Object.entries(labels).map(([key, value]) => lacking(way, key, value)));
  return ways;
}

const implies = (term: unknown, { key, operator, values }: Requirement): boolean =>
  requirementsIn(term).some(
    (own) =>
      !own.field &&
      own.key === key &&
      (operator === 'In'
        ? own.operator === 'In' && own.values.every((each) => values.includes(each))
        : !values.some((each) => holds(own, each))),
  );

/** A node need meet only one term, so each of our alternatives goes into each. Doing this again changes nothing. */
export function keptTo(affinity: Data, alternatives: readonly Requirement[][]): Data {
  const own = listAt(affinity, ...LISTS.required);
  // An empty term matches no node, and would match some with ours in it.
  const isSettled = (term: unknown): boolean =>
    own.length > 0 &&
    (requirementsIn(term).length === 0 || alternatives.some((all) => all.every((one) => implies(term, one))));
  const terms = alternatives.flatMap((requirements, index) =>
    (own.length > 0 ? own : [{}]).flatMap((term) => {
      if (isSettled(term)) return index === 0 ? [term] : [];
      const missing = requirements.filter((each) => !implies(term, each));
      return withAt(term, ['matchExpressions'], [...listAt(term, 'matchExpressions'), ...missing]);
    }),
  );
  return withAt(affinity, LISTS.required, terms) as Data;
}

export function preferring(affinity: Data, pools: readonly Pool[]): Data {
  const own = listAt(affinity, ...LISTS.preferred);
  const known = own.map((each) => JSON.stringify(requirementsIn(getAt(each, ['preference']))));
  const added = alternativesOf(pools)
    .filter((requirements) => !known.includes(JSON.stringify(requirements)))
    .map((matchExpressions) => ({ weight: WEIGHT, preference: { matchExpressions } }));
  return withAt(affinity, LISTS.preferred, [...own, ...added]) as Data;
}
