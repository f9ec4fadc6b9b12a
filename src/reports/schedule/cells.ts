import { count } from '../../diagnostics/format.js';
import { remembered } from '../../kube/memo.js';
import { formatTaint } from '../../kube/toleration.js';
import type { Verdict } from '../../plan/schedule/matrix.js';
import type { ScheduledPool, ScheduledWorkload, ScheduleReport } from './model.js';

export interface MatrixCell {
  answer: 'yes' | 'no' | 'some' | 'blocked' | 'evicted' | 'not checked';
  /** Whether it can be scheduled there, as a pod that is `evicted` only after a while can. */
  fits: boolean;
  /** Numbers of footnotes, from 1. */
  notes: number[];
}

function notesOf({ reasons, assumptions = [], avoids = [], evictedAfter, change }: Verdict): string[] {
  if (evictedAfter === undefined && !change && assumptions.length + avoids.length === 0) return reasons;
  const when = evictedAfter === 0 ? 'at once' : `after ${evictedAfter}s`;
  return [
    ...reasons,
    ...(evictedAfter === undefined ? [] : [`evicted ${when}`]),
    ...(change === 'blocked' ? ['running pods stay'] : []),
    ...assumptions.map((each) => `assuming ${each}`),
    ...avoids.map((taint) => `other pools first: ${taint}`),
  ];
}

export interface Matrix {
  /** Workloads that are placed alike share a row. */
  rows: MatrixCell[][];
  /** For each workload, the index of its row. */
  rowOf: number[];
  notes: string[];
}

/** Of a workload with nowhere to run, a pod spec that fits some pool is no cause. */
function withCausesOnly(verdicts: ScheduledWorkload['pools']): ScheduledWorkload['pools'] {
  const placed = Object.values(verdicts).flatMap(({ fitting = [] }) => fitting);
  const isCause = (reason: string): boolean => !placed.some((path) => reason.startsWith(`${path}: `));
  const causesOf = (each: Verdict): Verdict => ({
    ...each,
    reasons: each.reasons.filter(isCause),
    fitting: [],
  });
  return Object.fromEntries(Object.entries(verdicts).map(([name, each]) => [name, causesOf(each)]));
}

/** The matrix with its reasons as footnotes, since a few of them account for most cells. `byPod` tells pod specs apart. */
export function footnoted({ workloads, pools }: ScheduleReport, byPod = false): Matrix {
  const numbers = new Map<string, number>();
  const numberOf = (note: string): number => remembered(numbers, note, () => numbers.size + 1);
  const cellOf = (verdict: Verdict): MatrixCell => {
    const fitting = (byPod && verdict.fitting) || [];
    return {
      answer: verdict.change ?? (verdict.fits ? 'yes' : fitting[0] ? 'some' : 'no'),
      fits: verdict.fits || fitting.length > 0,
      notes: [...fitting.map((path) => `${path}: can run here`), ...notesOf(verdict)].map(numberOf),
    };
  };
  function cellsOf({ status, pools: verdicts }: ScheduledWorkload): MatrixCell[] {
    if (status === 'not checked') return pools.map(() => ({ answer: status, fits: false, notes: [] }));
    const shown = byPod && status === 'nowhere to run' ? withCausesOnly(verdicts) : verdicts;
    return pools.map(({ name }) => cellOf(shown[name] as Verdict));
  }
  const rows: MatrixCell[][] = [];
  const indexes = new Map<ScheduledWorkload['pools'], number>();
  const rowOf = workloads.map((each) => remembered(indexes, each.pools, () => rows.push(cellsOf(each)) - 1));
  return { rows, rowOf, notes: [...numbers.keys()] };
}

const SOURCES = { spec: 'from the spec', karpenter: 'Karpenter', eksctl: 'eksctl', gke: 'GKE' };

export const poolSize = ({ name, source }: ScheduledPool, { nodes }: ScheduleReport): string =>
  source === 'nodes' ? count(nodes[name]?.length ?? 0, 'node') : SOURCES[source];

export function poolTaints({ taints, addedTaints, startupTaints, cordoned }: ScheduledPool): string[] {
  const added = addedTaints.map(formatTaint);
  return [
    ...taints.map(formatTaint).map((taint) => (added.includes(taint) ? `${taint} (new)` : taint)),
    ...startupTaints.map((taint) => `${formatTaint(taint)} (only at startup)`),
    ...(cordoned ? ['(cordoned)'] : []),
  ];
}

const isBroken = ({ pools }: ScheduledWorkload): boolean => Object.values(pools).some(({ change }) => change);

export function summary({ workloads, pools }: ScheduleReport): string {
  const having = (status: string): number => workloads.filter((each) => each.status === status).length;
  const triesTaint = pools.some(({ addedTaints }) => addedTaints.length > 0);
  const parts = [
    `${having('nowhere to run') || 'none'} with nowhere to run`,
    ...(triesTaint
      ? [`${workloads.filter(isBroken).length || 'none'} blocked or evicted by a new taint`]
      : []),
    ...(having('not checked') > 0 ? [`${having('not checked')} not checked`] : []),
  ];
  return `${count(workloads.length, 'workload')} on ${count(pools.length, 'pool')}: ${parts.join(', ')}.`;
}

export const limits = ({ notModelled }: ScheduleReport): string => `Not modelled: ${notModelled.join(', ')}.`;
