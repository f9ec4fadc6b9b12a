import { count, listed } from '../diagnostics/format.js';
import type { Effect } from '../kube/effect.js';
import { groupsOf } from '../kube/memo.js';
import type { ChangedWorkload, VerifiedWorkload, VerifyReport } from './model.js';
import { componentCell, renderer, type Renderer, workloadCell } from './table.js';

const resultOf = ({ skipped, status }: VerifiedWorkload): string =>
  skipped && status === 'ok' ? 'skipped' : status;

export const renderVerify: Renderer<VerifyReport> = renderer(
  ['Component', 'Workload', 'Result', 'Details'],
  (report) =>
    report.workloads.map((each) => [componentCell(each), workloadCell(each), resultOf(each), each.details]),
);

/** Such as "3 workloads: 2 ok, 1 not checked", and what a deploy of the changed files will do to the pods that run. */
export function lastLineOf(
  result: VerifyReport & { changes: ChangedWorkload[]; passedOver: number },
): string {
  const { workloads, changes, passedOver } = result;
  const counts = [...groupsOf(workloads, resultOf)].map(([status, { length }]) => `${length} ${status}`);
  // A bare Pod takes a toleration while it runs.
  const felt = changes.filter(({ effect, kind }) => kind !== 'Pod' || effect !== 'not replaced');
  const having = (wanted: Effect): string[] => [
    ...new Set(felt.filter(({ effect }) => effect === wanted).map(workloadCell)),
  ];
  const [kept, refused] = [having('not replaced'), having('cannot be applied')];
  return [
    count(workloads.length, 'workload') + (counts.length > 0 ? `: ${counts.join(', ')}` : ''),
    ...(changes.length > 0 ? [`${having('restarts').length || 'none'} will restart`] : []),
    ...(kept.length > 0 ? [`delete the pods of ${listed(kept, 5)} to replace them`] : []),
    ...(refused.length > 0 ? [`delete ${listed(refused, 5)} before you deploy`] : []),
    ...(passedOver > 0 ? [`${count(passedOver, 'unchanged app')} not checked again`] : []),
  ].join('; ');
}
