import type { Format, VerifyReport } from './model.js';
import { renderReport } from './render.js';
import { componentCell, workloadCell } from './table.js';

export const renderVerify = (report: VerifyReport, format: Format): string =>
  renderReport(
    report,
    () => ({
      columns: ['Component', 'Workload', 'Result', 'Details'],
      rows: report.workloads.map((each) => [
        componentCell(each),
        workloadCell(each),
        each.skipped && each.status === 'ok' ? 'skipped' : each.status,
        each.details,
      ]),
    }),
    format,
  );
