import { isDeepStrictEqual } from 'node:util';
import { type Field, type Item, valueIn } from '../../fields/field.js';
import { FIELDS } from '../../fields/index.js';
import { common, without } from '../../fields/multiset.js';
import { mergeList } from '../../fields/tolerations/merge.js';
import { identityKey } from '../../kube/toleration.js';
import type { Assignment } from '../../kube/values.js';
import { compareField } from '../../prove/compare.js';
import { type Became, type Candidate, isHarmful, type SideEffect, type Trial } from '../probe/questions.js';
import { choose, type Demand, type Draft, fedBy } from './choice.js';
import type { Broken } from './finder.js';
import { isWrecked, itemsIn, slotIn } from './reach.js';
import type { Search } from './search.js';

export interface Proved {
  draft: Draft;
  assignments: Assignment[];
  trial: Extract<Trial, { ok: true }>;
}

interface Damage {
  demand: Demand;
  surplus: Item[];
  /** In the field's own words. It sees more than items show, such as a term that went without its successor. */
  loss?: string;
}

const MAX_REPAIRS = 3;

/** Falling short is no damage, since a patch can make it up. Losing, or gaining what was not asked for, is. */
function damageIn(trial: Trial, { field }: Search, { demands }: Draft): Damage[] {
  if (!trial.ok) return [];
  return demands.flatMap((demand) => {
    const { had, wanted, optional, plan, index } = demand;
    const slot = slotIn(trial.workloads, index, plan.slot);
    const now = itemsIn(slot, field);
    const unwanted = without(had, wanted);
    const lost = without(without(had, unwanted), now);
    const surplus = without(now, [...wanted, ...optional, ...unwanted]);
    const loss = slot && compareField(plan, field, slot).find(({ code }) => code === 'lost')?.text;
    const isDamaged = isWrecked(plan.slot, slot, field) || loss || lost.length + surplus.length > 0;
    return isDamaged ? [{ demand, surplus, loss }] : [];
  });
}

/** A field that is not being set, and is neither as it was nor as it is wanted. */
const otherFieldHarmed = (workloads: Became, { field, plans, earlier }: Search): Field | undefined =>
  FIELDS.filter((other) => other !== field).find((other) =>
    plans.some(({ slots }, index) =>
      slots.some((plan) => {
        const [before, now] = [earlier, workloads].map((all) => slotIn(all, index, plan.slot));
        if (!before || !now || isDeepStrictEqual(valueIn(before, other), valueIn(now, other))) return false;
        return compareField(plan, other, now).length > 0;
      }),
    ),
  );

/** A list outside the pods, such as an operator's, that the values take an entry from, though no pod is to lose it. */
function listHarmed(effects: SideEffect[], { layers }: Search, { demands }: Draft): string | undefined {
  const dropped = demands.flatMap(({ had, wanted }) => without(had, wanted));
  const isRendered = (item: Item): boolean => !JSON.stringify(item).includes('{{');
  return effects
    .flatMap(({ lists }) => lists)
    .find(({ had, now }) =>
      without(had, [...now, ...dropped, ...mergeList(had, layers).removed]).some(isRendered),
    )?.place;
}

/** Why a trial cannot be used, if it cannot. */
function objection(trial: Trial, search: Search, draft: Draft): string | undefined {
  if (!trial.ok) return 'makes the chart fail to render with these values';
  const effect = trial.sideEffects.find(isHarmful);
  if (effect) return `also changes ${effect.place}`;
  const other = otherFieldHarmed(trial.workloads, search);
  if (other) return `also changes the ${other.name} of a pod`;
  const list = listHarmed(trial.sideEffects, search, draft);
  if (list) return `takes something from ${list}`;
  const [damage] = damageIn(trial, search, draft);
  if (!damage) return undefined;
  return damage.surplus.length > 0
    ? 'gives a pod something other than what the spec asks for'
    : `removes an entry that a pod has now${damage.loss ? `, which ${damage.loss}` : ''}`;
}

/** What markers could not show: a pod that falls back on another's path, and entries that come in by another way. */
function repaired(draft: Draft, damages: readonly Damage[]): Draft {
  const demands = draft.demands.map((demand): Demand => {
    const damage = damages.find((each) => each.demand === demand);
    if (!damage) return demand;
    if (!demand.paths.some((path) => draft.values.has(path)))
      return demand.need === 'none' ? { ...demand, need: 'guard' } : demand;
    const doubled = common(damage.surplus, demand.wanted);
    return { ...demand, fixed: [...demand.fixed, ...doubled] };
  });
  return choose(demands, draft.reach, draft.prefersShared);
}

const isSame = (typed: Item, rendered: Item): boolean => identityKey(typed) === identityKey(rendered);

/** A chart may fill in the fields that an entry leaves out, and expand the templates in the others. */
const mayRenderAs = (typed: Item, rendered: Item): boolean =>
  Object.entries(typed).every(
    ([field, value]) =>
      !value || String(value).includes('{{') || String(value) === String(rendered[field as keyof Item]),
  );

/** What each typed entry renders as, where that can be told. */
function rendersOf(typed: readonly Item[], rendered: readonly Item[]): (Item | undefined)[] {
  const left = [...rendered];
  const take = (entry: Item, fits: typeof isSame): Item | undefined => {
    const index = left.findIndex((each) => fits(entry, each));
    return index === -1 ? undefined : left.splice(index, 1)[0];
  };
  const same = typed.map((entry) => take(entry, isSame));
  return typed.map((entry, index) => same[index] ?? take(entry, mayRenderAs));
}

/**
 * A list chosen from what pods show, with the entries that its path holds already as they are typed there, in
 * their order. One of those goes only if a pod must lose it. The proof finds any that is now there twice.
 */
function asTyped(chosen: readonly Item[], path: Candidate, fed: readonly Demand[]): Item[] {
  const unwanted = fed.flatMap(({ had, wanted }) =>
    had.filter((item) => common([item], wanted).length === 0),
  );
  const isReplaced = fed.some(({ had, wanted }) => had.length > 0 && common(had, wanted).length === 0);
  const renders = rendersOf(path.current, fed[0]?.had ?? []);
  const staying = path.current
    .map((typed, index) => ({ typed, render: renders[index], place: -1 }))
    .filter(({ render }) => (render ? without([render], unwanted).length > 0 : !isReplaced));
  const added = [...chosen.entries()].filter(([place, item]) => {
    const own = staying.find((each) => each.place === -1 && each.render && isSame(each.render, item));
    if (own) own.place = place;
    return !own;
  });
  const addedBefore = (end: number): Item[] =>
    added.splice(0, added.filter(([place]) => place < end).length).map(([, item]) => item);
  return [...staying.flatMap(({ typed, place }) => [...addedBefore(place), typed]), ...addedBefore(Infinity)];
}

/** Renders a draft. Where it does harm that cannot be repaired, finds the one path that is to blame. */
export async function prove(search: Search, first: Draft): Promise<Proved | Broken> {
  const assignmentsOf = (values: [Candidate, Item[]][]): Assignment[] => [
    ...search.base,
    ...values.map(([candidate, items]) => {
      const { path, spelling } = candidate;
      const fed = fedBy(candidate, first.demands);
      const list = search.editsList?.(path) ? asTyped(items, candidate, fed) : items;
      const gone = fed.flatMap(({ had, wanted }) => without(had, wanted));
      const staying = fed.flatMap(({ fixed }) => fixed);
      return { path, value: search.field.probing.spell(list, spelling, { path, gone, staying }) };
    }),
  ];
  let draft = first;
  for (let repairs = 0; ; repairs++) {
    const assignments = assignmentsOf([...draft.values]);
    const trial = await search.probe.attempt(assignments, true);
    if (trial.ok && !objection(trial, search, draft)) return { draft, assignments, trial };
    const next = repaired(draft, damageIn(trial, search, draft));
    if (repairs === MAX_REPAIRS) break;
    if (JSON.stringify(assignmentsOf([...next.values])) === JSON.stringify(assignments)) break;
    draft = next;
  }

  // Guards first, so that a path is not blamed for a leak that they stop.
  const isGuard = (path: Candidate): boolean =>
    fedBy(path, draft.demands).some(({ need }) => need === 'guard');
  const values = [...draft.values].reverse().sort(([a], [b]) => Number(isGuard(b)) - Number(isGuard(a)));
  const objectionTo = async (length: number): Promise<string | undefined> =>
    objection(await search.probe.attempt(assignmentsOf(values.slice(0, length)), true), search, draft);
  let [sound, harmful] = [0, values.length];
  while (harmful - sound > 1) {
    const middle = (sound + harmful) >> 1;
    if (await objectionTo(middle)) harmful = middle;
    else sound = middle;
  }
  const [culprit] = values[harmful - 1] ?? [];
  if (!culprit) throw new Error('a render with no new values was found harmful');
  return {
    candidate: culprit,
    reason: (await objectionTo(harmful)) ?? 'gives another result in each render',
  };
}
