import type { Field } from '../../fields/field.js';
import { FIELDS } from '../../fields/index.js';
import { TOLERATIONS } from '../../fields/tolerations/index.js';
import { formatPath } from '../../kube/path.js';
import { type Assignment, isInList } from '../../kube/values.js';
import type { Slot } from '../../kube/workload.js';
import { planOf } from '../../plan/changes.js';
import { type Became, type Candidate, nameOf, type SideEffect } from '../probe/questions.js';
import { type Demand, type Draft, fedBy } from './choice.js';
import { type Broken, ReachFinder } from './finder.js';
import { prove, type Proved } from './proof.js';
import { itemsIn } from './reach.js';
import { shortSlots } from './remainder.js';
import { search, type Search, type Task } from './search.js';
import { mayBeReadBy, provedShared } from './shared.js';

/** A path that does not give a slot what it wants. */
interface Obstacle extends Broken {
  slot: Slot;
  field: Field;
}

export interface Solution {
  assignments: Assignment[];
  /** What each workload renders to with them. */
  rendered: Became;
  /** Echoes and checksums: nothing worse is accepted. */
  sideEffects: SideEffect[];
  /** The paths that the chart names and fails on, that may matter and that no obstacle names. */
  broken: Broken[];
  /** What stood in the way of the slots that the values leave short. One for which no path was found has none. */
  obstacles: Obstacle[];
  /** Every path that was seen to reach a pod. */
  reaching: string[];
  /** Every path that was given up, as failing or as one of a batch that fails. */
  failing: string[];
}

/** The paths that may feed a field, the declared ones first, apart from those inside a list that may not be set. */
export async function candidatesFor(
  task: Task,
  field: Field,
): Promise<Record<'usable' | 'unusable', Candidate[]>> {
  const declared = field === TOLERATIONS ? task.declared : [];
  const taken = new Set(declared.map(nameOf));
  const preferred = new Set(task.preferred?.map(formatPath));
  const found = (await task.probe.survey(field)).candidates
    .filter((each) => !taken.has(nameOf(each)))
    .map((each) => ({ ...each, isPreferred: preferred.has(nameOf(each)) }));
  const isUsable = ({ path }: Candidate): boolean => !isInList(path) || task.mayEnterList(path);
  const unusable = found.filter((each) => !isUsable(each));
  return { usable: [...declared, ...found.filter(isUsable)], unusable };
}

const IN_LIST =
  'is inside a list, which would have to be repeated whole: to accept that, name it in helm.paths';

function whyNotEnough(path: Candidate, { wanted }: Demand, { demands }: Draft): string {
  const isShared = fedBy(path, demands).some(
    (other) => JSON.stringify(other.wanted) !== JSON.stringify(wanted),
  );
  return isShared
    ? 'is shared with pods for which the spec asks something else'
    : 'cannot override what the template hard-codes or uses as its default';
}

/**
 * Why the proved values leave pods short, and the other broken paths that may matter: a pod may read one through a
 * helper, and one may be a setting. `inLists` are the candidates that were not to be set.
 */
async function obstaclesTo(
  { draft, trial }: Proved,
  { finder, field, plans }: Search,
  inLists: readonly Candidate[],
): Promise<{ obstacles: Obstacle[]; broken: Broken[] }> {
  const slots = new Set(shortSlots({ plans, field }, trial.workloads).map(({ slot }) => slot));
  const short = draft.demands.filter(({ plan }) => slots.has(plan.slot));
  const { faulty } = finder;
  const inListReach = draft.short.length > 0 && inLists.length > 0 ? await finder.find(inLists) : undefined;
  const obstacles = short.flatMap((demand) => {
    const { slot } = demand.plan;
    return [
      ...demand.paths.map((candidate) => ({ candidate, reason: whyNotEnough(candidate, demand, draft) })),
      ...faulty.filter(({ candidate }) => candidate.readBy?.includes(demand.template)),
      ...(inListReach?.slots.get(slot)?.paths ?? []).map((candidate) => ({ candidate, reason: IN_LIST })),
    ].map((each) => ({ ...each, slot, field }));
  });
  const named = new Set(obstacles.map(({ candidate }) => nameOf(candidate)));
  const matters = ({ path, readBy, isSwitchedOff }: Candidate): boolean =>
    !named.has(formatPath(path)) && !isSwitchedOff && (short.length > 0 || readBy !== undefined);
  return { obstacles, broken: faulty.filter(({ candidate }) => matters(candidate)) };
}

async function solveField(task: Task, field: Field, before: Solution): Promise<Solution> {
  const { usable, unusable } = await candidatesFor(task, field);
  const finder = new ReachFinder(task.probe, field, before.assignments);
  const context = { ...task, finder, field, base: before.assignments, earlier: before.rendered };
  const obstacles = [...before.obstacles];
  const reaching = [...before.reaching];

  for (let candidates = usable; ;) {
    const { best, drafts } = await search(context, candidates);
    for (const { paths } of drafts.flatMap(({ reach }) => [...reach.slots.values()]))
      reaching.push(...paths.map(nameOf));
    const isFree = ![...best.values.keys()].some((each) => each.evidence === 'declared' || each.isPreferred);
    const outcome = (isFree && (await provedShared(context, best))) || (await prove(context, best));
    if ('reason' in outcome) {
      for (const { plan } of fedBy(outcome.candidate, best.demands))
        obstacles.push({ ...outcome, slot: plan.slot, field });
      candidates = candidates.filter((each) => nameOf(each) !== nameOf(outcome.candidate));
      continue;
    }

    const { assignments, trial } = outcome;
    const left = await obstaclesTo(outcome, context, unusable);
    return {
      assignments,
      rendered: trial.workloads,
      sideEffects: trial.sideEffects,
      broken: [...before.broken, ...left.broken],
      obstacles: [...obstacles, ...left.obstacles],
      reaching,
      failing: [...before.failing, ...finder.failing],
    };
  }
}

const MOST_SWITCHES = 4;

const fieldsOf = (workloads: Became, fields: readonly Field[]): string =>
  JSON.stringify(
    workloads.map((each) => each?.slots.map((slot) => fields.map((field) => itemsIn(slot, field)))),
  );

/**
 * Solves a field anew where it is left short, and a value may count only along with another: that of a later field,
 * or a switch beside it. `own` are the field's assignments so far.
 */
async function withOtherValues(
  task: Task,
  field: Field,
  first: Solution,
  own: Assignment[],
): Promise<Solution> {
  const { probe, plans } = task;
  const shortIn = (each: Solution): ReturnType<typeof shortSlots> =>
    shortSlots({ plans, field }, each.rendered);
  if (shortIn(first).length === 0) return first;
  const switched = (await candidatesFor(task, field)).usable
    .filter((each) => each.switch && shortIn(first).some(({ template }) => mayBeReadBy(each, template)))
    .slice(0, MOST_SWITCHES);
  let solution = first;
  let base = first.assignments.filter((each) => !own.includes(each));
  const named: Obstacle[] = [];
  for (const candidate of [...(field === TOLERATIONS && base.length > 0 ? [undefined] : []), ...switched]) {
    const short = shortIn(solution);
    if (short.length === 0) break;
    const assignments = [...base, ...(candidate?.switch ? [candidate.switch] : [])];
    const [off, on] = await Promise.all([probe.attempt(base, true), probe.attempt(assignments, true)]);
    const isHarmless =
      off.ok &&
      on.ok &&
      on.sideEffects.every(
        ({ kind, place }) => kind === 'checksum' || off.sideEffects.some((each) => each.place === place),
      ) &&
      fieldsOf(on.workloads, FIELDS) === fieldsOf(off.workloads, FIELDS) &&
      fieldsOf(on.workloads, [field]) === fieldsOf(probe.workloads, [field]);
    if (isHarmless) {
      const obstacles = solution.obstacles.filter((each) => each.field !== field);
      const start = { ...solution, assignments, obstacles, rendered: on.workloads };
      const next = await solveField(task, field, start);
      if (shortIn(next).length < short.length) [solution, base] = [next, assignments];
    } else if (candidate?.switch) {
      const { path, value } = candidate.switch;
      const reason = `has an effect only with ${formatPath(path)}: ${value}, which changes more than that`;
      for (const { slot, template } of short)
        if (mayBeReadBy(candidate, template)) named.push({ slot, field, candidate, reason });
    }
  }
  return { ...solution, obstacles: [...solution.obstacles, ...named] };
}

/** Finds the values that bring a chart's pods as near to the plan as values can, and proves them by a render. */
export async function solve(task: Task): Promise<Solution> {
  const { probe, plans } = task;
  let solution: Solution = {
    assignments: [],
    rendered: probe.workloads,
    sideEffects: [],
    broken: [],
    obstacles: [],
    reaching: [],
    failing: [],
  };
  const own = new Map<Field, Assignment[]>();
  for (const field of FIELDS) {
    const isNeeded =
      field === TOLERATIONS || plans.some(({ slots }) => slots.some((plan) => planOf(plan, field).changed));
    if (!isNeeded) continue;
    const { length } = solution.assignments;
    solution = await solveField(task, field, solution);
    own.set(field, solution.assignments.slice(length));
  }
  // Tolerations come last here, since a chart may render them only along with a selector.
  for (const [field, assignments] of [...own].reverse())
    solution = await withOtherValues(task, field, solution, assignments);
  return solution;
}
