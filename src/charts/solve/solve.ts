import type { Field } from '../../fields/field.js';
import { FIELDS } from '../../fields/index.js';
import { TOLERATIONS } from '../../fields/tolerations/index.js';
import { formatPath, type Path } from '../../kube/path.js';
import { isInList, type Assignment } from '../../kube/values.js';
import type { Slot } from '../../kube/workload.js';
import { planOf } from '../../plan/changes.js';
import type { WorkloadPlan } from '../../plan/model.js';
import {
  type Candidate,
  type ChartProbe,
  type RenderedWorkload,
  type SideEffect,
} from '../probe/questions.js';
import { prove } from './proof.js';
import { namedIn, ReachFinder, type Broken, type Reach } from './reach.js';
import { remainingIn } from './remainder.js';
import { search, type PlannedDemand, type Search } from './search.js';

export interface Solution {
  assignments: Assignment[];
  /** What each workload renders to with them. */
  rendered: (RenderedWorkload | null)[];
  /** Echoes and checksums: nothing worse is accepted. */
  sideEffects: SideEffect[];
  /** The paths that the chart names and fails on, that may matter and that no obstacle names. */
  broken: Broken[];
  /** For a slot that the values leave short, what stood in the way. Empty where no path was found. */
  obstacles: Map<Slot, string[]>;
  /** Every path that was seen to reach a pod. */
  reaching: Set<string>;
  /** Every path that was given up, as failing or as one of a batch that fails. */
  failing: Set<string>;
}

export interface SolveOptions {
  /** The spec's `paths`, which are tried first. */
  declared: readonly Candidate[];
  /** Whether a path inside a list may be set. */
  mayEnterList(path: Path): boolean;
  editsList?: Search['editsList'];
  layers: Search['layers'];
  /** Paths to choose before others that reach the same pod. */
  preferred?: readonly Path[];
}

/** The paths that may feed a field, the declared ones first, apart from those inside a list that may not be set. */
export async function candidatesFor(
  probe: ChartProbe,
  field: Field,
  options: SolveOptions,
): Promise<Record<'usable' | 'unusable', Candidate[]>> {
  const declared = field === TOLERATIONS ? options.declared : [];
  const taken = new Set(declared.map(({ path }) => formatPath(path)));
  const preferred = new Set(options.preferred?.map(formatPath));
  const found = (await probe.candidates(field))
    .filter(({ path }) => !taken.has(formatPath(path)))
    .map((each) => ({ ...each, isPreferred: preferred.has(formatPath(each.path)) }));
  const isUsable = ({ path }: Candidate): boolean => !isInList(path) || options.mayEnterList(path);
  return {
    usable: [...declared, ...found.filter(isUsable)],
    unusable: found.filter((each) => !isUsable(each)),
  };
}

async function solveField(
  probe: ChartProbe,
  plans: readonly WorkloadPlan[],
  field: Field,
  options: SolveOptions,
  before: Solution,
): Promise<Solution> {
  const { usable, unusable } = await candidatesFor(probe, field, options);
  const finder = new ReachFinder(probe, field, before.assignments);
  const { editsList, layers } = options;
  const context = { probe, finder, field, plans, earlier: before.rendered, editsList, layers };
  const obstacles = new Map(before.obstacles);
  const note = (slot: Slot, text: string): unknown =>
    obstacles.set(slot, [...new Set([...(obstacles.get(slot) ?? []), text])]);
  const reaches: Reach[] = [];

  for (let candidates = usable; ;) {
    const { best, drafts } = await search(context, candidates);
    reaches.push(...drafts.map(({ reach }) => reach));
    const outcome = await prove(context, best, before.assignments);
    if ('culprit' in outcome) {
      const name = formatPath(outcome.culprit.path);
      for (const { plan, paths } of best.demands)
        if (paths.includes(outcome.culprit)) note(plan.slot, `${name} ${outcome.reason}`);
      candidates = candidates.filter(({ path }) => formatPath(path) !== name);
      continue;
    }

    const { draft, assignments, trial } = outcome;
    const isShort = ({ plan, index }: PlannedDemand): boolean => {
      const workload = trial.workloads[index];
      return Boolean(workload && planOf(remainingIn(plan, workload), field).changed);
    };
    for (const { plan, paths, wanted } of draft.demands.filter(isShort)) {
      for (const path of paths) {
        const isShared = draft.demands.some(
          (other) => other.paths.includes(path) && JSON.stringify(other.wanted) !== JSON.stringify(wanted),
        );
        const why = isShared
          ? 'also feeds pods that want something else'
          : 'cannot undo what the template fixes or falls back on';
        note(plan.slot, `${formatPath(path.path)} ${why}`);
      }
    }
    const short = draft.demands.filter(isShort);
    const isForNoPod = ({ readBy }: Candidate): boolean =>
      Boolean(
        readBy?.some(
          (name) => !/\/_[^/]*$/.test(name) && !probe.workloads.some(({ template }) => template === name),
        ),
      );
    const leftOut = namedIn(finder.broken).filter(
      ({ candidate }) => short.length > 0 || (isForNoPod(candidate) && !candidate.isSwitchedOff),
    );
    const broken = leftOut.filter(({ candidate, reason }) => {
      const own = short.filter(({ index }) =>
        candidate.readBy?.includes(probe.workloads[index]?.template ?? ''),
      );
      for (const { plan } of own) note(plan.slot, `${formatPath(candidate.path)} ${reason}`);
      return own.length === 0;
    });
    if (draft.short.length > 0 && unusable.length > 0) {
      for (const [slot, { paths }] of (await finder.find(unusable)).slots) {
        for (const { path } of paths)
          note(
            slot,
            `${formatPath(path)} is inside a list, which would have to be repeated whole: to accept that, name it in helm.paths`,
          );
      }
    }
    const reaching = reaches.flatMap(({ slots }) =>
      [...slots.values()].flatMap(({ paths }) => paths.map(({ path }) => formatPath(path))),
    );
    return {
      assignments,
      rendered: trial.workloads,
      sideEffects: trial.sideEffects,
      broken: [...before.broken, ...broken],
      obstacles,
      reaching: new Set([...before.reaching, ...reaching]),
      failing: new Set([...before.failing, ...finder.broken.keys(), ...finder.abandoned]),
    };
  }
}

/** Finds the values that bring a chart's pods as near to the plan as values can, and proves them by a render. */
export async function solve(
  probe: ChartProbe,
  plans: readonly WorkloadPlan[],
  options: SolveOptions,
): Promise<Solution> {
  let solution: Solution = {
    assignments: [],
    rendered: probe.workloads,
    sideEffects: [],
    broken: [],
    obstacles: new Map(),
    reaching: new Set(),
    failing: new Set(),
  };
  for (const field of FIELDS) {
    const isNeeded =
      field === TOLERATIONS || plans.some(({ slots }) => slots.some((plan) => planOf(plan, field).changed));
    if (isNeeded) solution = await solveField(probe, plans, field, options, solution);
  }
  return solution;
}
