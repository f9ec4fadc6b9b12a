import type { Field } from '../../fields/field.js';
import { FIELDS } from '../../fields/index.js';
import { TOLERATIONS } from '../../fields/tolerations/index.js';
import { formatPath, type Path } from '../../kube/path.js';
import { isInList, type Assignment } from '../../kube/values.js';
import { planOf } from '../../plan/changes.js';
import type { WorkloadPlan } from '../../plan/model.js';
import {
  type Candidate,
  type ChartProbe,
  type RenderedWorkload,
  type SideEffect,
} from '../probe/questions.js';
import { ReachFinder, type Broken } from './finder.js';
import { obstaclesTo, type Obstacle } from './obstacles.js';
import { prove } from './proof.js';
import type { Reach } from './reach.js';
import { search, type Search } from './search.js';

export interface Solution {
  assignments: Assignment[];
  /** What each workload renders to with them. */
  rendered: (RenderedWorkload | null)[];
  /** Echoes and checksums: nothing worse is accepted. */
  sideEffects: SideEffect[];
  /** The paths that the chart names and fails on, that may matter and that no obstacle names. */
  broken: Broken[];
  /** What stood in the way of the slots that the values leave short. One for which no path was found has none. */
  obstacles: Obstacle[];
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
  const obstacles = [...before.obstacles];
  const reaches: Reach[] = [];

  for (let candidates = usable; ;) {
    const { best, drafts } = await search(context, candidates);
    reaches.push(...drafts.map(({ reach }) => reach));
    const outcome = await prove(context, best, before.assignments);
    if ('culprit' in outcome) {
      const { culprit: candidate, reason } = outcome;
      const fed = best.demands.filter(({ paths }) => paths.includes(candidate));
      obstacles.push(...fed.map(({ plan }) => ({ slot: plan.slot, candidate, reason })));
      candidates = candidates.filter(({ path }) => formatPath(path) !== formatPath(candidate.path));
      continue;
    }

    const { assignments, trial } = outcome;
    const left = await obstaclesTo(outcome, context, unusable);
    const reaching = reaches.flatMap(({ slots }) =>
      [...slots.values()].flatMap(({ paths }) => paths.map(({ path }) => formatPath(path))),
    );
    return {
      assignments,
      rendered: trial.workloads,
      sideEffects: trial.sideEffects,
      broken: [...before.broken, ...left.broken],
      obstacles: [...obstacles, ...left.obstacles],
      reaching: new Set([...before.reaching, ...reaching]),
      failing: new Set([...before.failing, ...finder.failing]),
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
    obstacles: [],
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
