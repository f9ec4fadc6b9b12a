import { count } from '../../diagnostics/format.js';
import { formatTaint } from '../../kube/toleration.js';
import type { Verdict } from '../../plan/schedule/matrix.js';
import type { ScheduledPool, ScheduledWorkload, ScheduleReport } from './model.js';

export interface MatrixCell {
  answer: 'yes' | 'no' | 'blocked' | 'evicted' | 'not checked';
  /** Numbers of footnotes, from 1. */
  notes: number[];
}

function notesOf({ reasons, assumptions = [], avoids = [], evictedAfter, change }: Verdict): string[] {
  const when = evictedAfter === 0 ? 'at once' : `after ${evictedAfter}s`;
  return [
    ...reasons,
    ...(evictedAfter === undefined ? [] : [`evicted ${when}`]),
    ...(change === 'blocked' ? ['running pods stay'] : []),
    ...assumptions.map((each) => `assuming ${each}`),
    ...avoids.map((taint) => `other pools first: ${taint}`),
  ];
}

/** The matrix with its reasons as footnotes, since a few of them account for most cells. */
export function footnoted<Row>(
  { workloads, pools }: ScheduleReport,
  layOut: (cells: MatrixCell[]) => Row,
): { rows: [ScheduledWorkload, Row][]; notes: string[] } {
  const numbers = new Map<string, number>();
  const numberOf = (note: string): number => {
    if (!numbers.has(note)) numbers.set(note, numbers.size + 1);
    return numbers.get(note) as number;
  };
  const cellOf = (verdict: Verdict): MatrixCell => ({
    answer: verdict.change ?? (verdict.fits ? 'yes' : 'no'),
    notes: notesOf(verdict).map(numberOf),
  });
  const laidOut = new Map<ScheduledWorkload['pools'], Row>();
  const rows = workloads.map((workload): [ScheduledWorkload, Row] => {
    const cellFor = ({ name }: ScheduledPool): MatrixCell =>
      workload.status === 'not checked'
        ? { answer: 'not checked', notes: [] }
        : cellOf(workload.pools[name] as Verdict);
    const row = laidOut.get(workload.pools) ?? layOut(pools.map(cellFor));
    laidOut.set(workload.pools, row);
    return [workload, row];
  });
  return { rows, notes: [...numbers.keys()] };
}

const SOURCES = { spec: 'from the spec', karpenter: 'Karpenter', eksctl: 'eksctl' };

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

export const isBroken = ({ pools }: ScheduledWorkload): boolean =>
  Object.values(pools).some(({ change }) => change);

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
