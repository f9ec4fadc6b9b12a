import { count } from '../diagnostics/format.js';
import { groupsOf } from '../kube/memo.js';
import type { Format, VerifiedWorkload, VerifyReport } from './model.js';
import { renderReport } from './render.js';
import { componentCell, workloadCell } from './table.js';

const resultOf = ({ skipped, status }: VerifiedWorkload): string =>
  skipped && status === 'ok' ? 'skipped' : status;

export const renderVerify = (report: VerifyReport, format: Format): string =>
  renderReport(
    report,
    () => ({
      columns: ['Component', 'Workload', 'Result', 'Details'],
      rows: report.workloads.map((each) => [
        componentCell(each),
        workloadCell(each),
        resultOf(each),
        each.details,
      ]),
    }),
    format,
  );

/** One line, such as "3 workloads: 2 ok, 1 not checked". */
export function countsOf({ workloads }: Pick<VerifyReport, 'workloads'>): string {
  const parts = [...groupsOf(workloads, resultOf)].map(([result, { length }]) => `${length} ${result}`);
  return count(workloads.length, 'workload') + (parts.length > 0 ? `: ${parts.join(', ')}` : '');
}
