import type { Item } from '../../fields/field.js';
import { common, without } from '../../fields/multiset.js';
import { addTo } from '../../kube/memo.js';
import { identityKey } from '../../kube/toleration.js';
import type { SlotPlan } from '../../plan/model.js';
import type { Candidate } from '../probe/questions.js';
import type { Reach, SlotReach } from './reach.js';

/** What one slot has and wants, and the paths that feed it. */
export interface Demand extends SlotReach {
  plan: SlotPlan;
  /** The index of its workload, and the template that renders that. */
  index: number;
  template: string;
  had: Item[];
  wanted: Item[];
  optional: Item[];
  isSingle?: boolean;
  /** It must change; or it must not, and its own path has to be set to keep another's value out. */
  need: 'change' | 'guard' | 'none';
}

/** A choice of values that has not been rendered yet. */
export interface Draft {
  reach: Reach;
  demands: Demand[];
  /** Of the paths that reach a pod, the one that reaches the most others is chosen. */
  prefersShared: boolean;
  /** Widest first. */
  values: Map<Candidate, Item[]>;
  /** The demands that these values will not meet. */
  short: Demand[];
}

export const fedBy = (path: Candidate, demands: readonly Demand[]): Demand[] =>
  demands.filter(({ paths }) => paths.includes(path));

const sameList = (one: readonly Item[], other: readonly Item[]): boolean =>
  one.map(identityKey).join() === other.map(identityKey).join();

/**
 * Chooses a value for as few paths as will do. A path that feeds several pods gets what they all asked for
 * or had: no pod gains more than it asked for, and none loses what it should keep.
 */
export function choose(demands: Demand[], reach: Reach, prefersShared = false): Draft {
  const fed = new Map<Candidate, Demand[]>();
  for (const demand of demands) for (const path of demand.paths) addTo(fed, path, demand);
  const width = (path: Candidate): number => fed.get(path)?.length ?? 0;
  const byPreference = (a: Candidate, b: Candidate): number =>
    Number(b.evidence === 'declared') - Number(a.evidence === 'declared') ||
    Number(b.isPreferred ?? false) - Number(a.isPreferred ?? false) ||
    Number(reach.echoes.has(a)) - Number(reach.echoes.has(b)) ||
    (prefersShared ? width(b) - width(a) : width(a) - width(b)) ||
    // An empty path, such as `extraTolerations`, adds without freezing the chart's defaults.
    a.current.length - b.current.length;

  const picked = new Set<Candidate>();
  for (const { paths, wanted, need } of demands.filter((demand) => demand.need !== 'none')) {
    const [best, ...others] = paths.toSorted(byPreference);
    const holdsUnwanted = (path: Candidate): boolean =>
      need === 'change' && without(path.current, wanted).length > 0;
    for (const path of best ? [best, ...others.filter(holdsUnwanted)] : []) picked.add(path);
  }

  const values = new Map<Candidate, Item[]>();
  const fromElsewhere = ({ fixed, paths }: Demand, except?: Candidate): Item[] => [
    ...fixed,
    ...paths.filter((path) => path !== except).flatMap((path) => values.get(path) ?? path.current),
  ];
  const order = [...picked].sort((a, b) => width(b) - width(a));
  for (const [position, path] of order.entries()) {
    const shares = (fed.get(path) ?? []).map((demand) => {
      const elsewhere = fromElsewhere(demand, path);
      const hasLaterPath = demand.paths.some((other) => order.indexOf(other) > position);
      const [needs, has] = [without(demand.wanted, elsewhere), without(demand.had, elsewhere)];
      return { demand, hasLaterPath, needs, has };
    });
    const asked = shares.reduce((all: Item[], { needs }) => [...all, ...without(needs, all)], []);
    const value = shares.reduce(
      (list, { needs, has, demand }) => common(list, [...needs, ...without(has, needs), ...demand.optional]),
      asked,
    );
    const losesSomething = shares.some(({ demand, needs, has, hasLaterPath }) => {
      const kept = demand.isSingle && without(needs, value).length > 0 ? has : common(has, needs);
      return !hasLaterPath && without(kept, value).length > 0;
    });
    const matters = shares.some(({ has, demand }) => demand.need === 'guard' || !sameList(has, value));
    if (matters && !losesSomething) values.set(path, value);
  }

  const isShort = (demand: Demand): boolean => {
    const result = demand.paths.some((path) => values.has(path)) ? fromElsewhere(demand) : demand.had;
    const allowed = [...demand.wanted, ...demand.optional];
    return without(demand.wanted, result).length > 0 || without(result, allowed).length > 0;
  };
  const short = demands.filter((demand) => demand.need === 'change' && isShort(demand));
  return { reach, demands, prefersShared, values, short };
}
