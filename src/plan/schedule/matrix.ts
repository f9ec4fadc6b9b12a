import type { Position } from '../../diagnostics/diagnostic.js';
import { type Fit, fitter, type Placement } from '../../kube/fit.js';
import { groupsOf } from '../../kube/memo.js';
import type { NodeGroup } from '../../kube/pool.js';
import { formatTaint } from '../../kube/toleration.js';
import type { Identity, PodNeeds } from '../../kube/workload.js';

export interface Pod extends Pick<PodNeeds, 'spreads' | 'replicas'> {
  /** Where the pod spec stands, in a workload that has several. */
  path?: string;
  placement: Placement;
}

/** A workload to be placed. It has no pods where none could be seen. */
export interface Subject {
  component: string | null;
  environment: string | null;
  workload?: Identity;
  at?: Position;
  pods: Pod[];
}

/** A pool as it would be, and as it is where `--taint` changes it. */
export interface Column {
  group: NodeGroup;
  before?: NodeGroup;
}

/** One workload on one pool. */
export interface Verdict {
  fits: boolean;
  /** Why not. Empty where it fits. */
  reasons: string[];
  /** Of a workload with several pod specs, those that fit, where the others do not. */
  fitting?: string[];
  /** Labels that it needs, and that the pool's description leaves open. */
  assumptions?: string[];
  /** PreferNoSchedule taints for which the scheduler tries other pools first. */
  avoids?: string[];
  /** Seconds until a NoExecute taint evicts it; 0 is at once. */
  evictedAfter?: number;
  /** What `--taint` breaks: new pods are `blocked`, or running ones are `evicted`. */
  change?: 'blocked' | 'evicted';
}

export interface PodCell extends Fit {
  pool: NodeGroup;
  change?: Verdict['change'];
}

export interface JudgedPod extends Pod {
  /** One for each column. */
  cells: PodCell[];
}

/** The verdicts on all the workloads that have the same pods. */
export interface Outcome {
  pods: JudgedPod[];
  /** It is `ok` when each pod spec fits some pool, though perhaps not the same one. */
  status: 'ok' | 'nowhere to run' | 'not checked';
  pools: Record<string, Verdict>;
}

export const fits = ({ obstacles }: Fit): boolean => obstacles.length === 0;

/** A cordon keeps new pods out, but those that were there still run. */
const mayBeRunning = ({ obstacles }: Fit): boolean => obstacles.every(({ cause }) => cause === 'cordon');

function changeBetween(before: Fit, after: Fit): Verdict['change'] {
  const stay = ({ eviction }: Fit): number => eviction?.seconds ?? Infinity;
  if (mayBeRunning(before) && stay(after) < stay(before)) return 'evicted';
  return fits(before) && !fits(after) ? 'blocked' : undefined;
}

function judgePod(pod: Pod, columns: readonly Column[]): JudgedPod {
  const fitOn = fitter(pod.placement);
  const cells = columns.map(({ group, before }): PodCell => {
    const fit = fitOn(group);
    const { obstacles, assumptions, avoided, eviction } = fit;
    const change = before && changeBetween(fitOn(before), fit);
    return { obstacles, assumptions, avoided, eviction, pool: group, change };
  });
  return { ...pod, cells };
}

const joined = (known: string[] | undefined, more: string[]): string[] => [
  ...new Set([...(known ?? []), ...more]),
];

function verdictOf(pods: readonly JudgedPod[], column: number): Verdict {
  const verdict: Verdict = { fits: pods.every(({ cells }) => fits(cells[column] as PodCell)), reasons: [] };
  for (const { path, cells } of pods) {
    const { obstacles, assumptions, avoided, eviction, change } = cells[column] as PodCell;
    for (const { reason } of obstacles) verdict.reasons.push(path ? `${path}: ${reason}` : reason);
    if (!verdict.fits && path && obstacles.length === 0) verdict.fitting = joined(verdict.fitting, [path]);
    if (verdict.fits && assumptions.length > 0)
      verdict.assumptions = joined(verdict.assumptions, assumptions);
    if (verdict.fits && avoided.length > 0) verdict.avoids = joined(verdict.avoids, avoided.map(formatTaint));
    if (eviction && (verdict.fits || change === 'evicted'))
      verdict.evictedAfter = Math.min(eviction.seconds, verdict.evictedAfter ?? Infinity);
    if (change && verdict.change !== 'evicted') verdict.change = change;
  }
  return verdict;
}

/** Most workloads of a large cluster are placed like many others, and are judged once for all of them. */
export function alikeSubjects(subjects: readonly Subject[]): Map<Pod[], Subject[]> {
  const groups = groupsOf(subjects, ({ pods }) => JSON.stringify(pods));
  return new Map([...groups.values()].map((alike) => [(alike[0] as Subject).pods, alike]));
}

export function judge(pods: readonly Pod[], columns: readonly Column[]): Outcome {
  if (pods.length === 0) return { pods: [], status: 'not checked', pools: {} };
  const judged = pods.map((pod) => judgePod(pod, columns));
  const verdicts = columns.map(({ group }, column) => [group.name, verdictOf(judged, column)] as const);
  const status = judged.every(({ cells }) => cells.some(fits)) ? 'ok' : 'nowhere to run';
  return { pods: judged, status, pools: Object.fromEntries(verdicts) };
}
