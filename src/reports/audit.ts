import { error, startOf, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { AuditReport, Format, Uncovered } from './model.js';
import { markdownFindings, renderReport } from './render.js';

const titleOf = ({ kind, namespace, name }: Uncovered): string =>
  `${kind} ${namespace === null ? '' : `${namespace}/`}${name ?? ''}`.trim();

export function renderAudit(report: AuditReport, format: Format): string {
  const { ok, covered, ignored, uncovered, findings } = report;
  const some = `${covered} ${covered === 1 ? 'workload or release is' : 'workloads and releases are'}`;
  const allClear = `Nothing is left out: ${some} covered${ignored > 0 ? `, and ${ignored} ${ignored === 1 ? 'is' : 'are'} ignored` : ''}.\n`;
  if (ok && format !== 'json') return allClear + (format === 'markdown' ? markdownFindings(findings) : '');
  const rows = uncovered.map((each) => [each.path, titleOf(each), each.status, each.reason.split('\n')]);
  return renderReport(report, () => ({ columns: ['Path', 'What', 'Result', 'Reason'], rows }), format);
}

/** One for each row, for a pull request to show in the row's file. */
export const annotationsOf = ({ uncovered }: AuditReport): Diagnostic[] =>
  uncovered.map((each) => {
    const { status, reason, fix, at, path } = each;
    return error(
      status === 'not read' ? 'not-checked' : 'not-covered',
      `${titleOf(each)} is ${status}: ${reason}`,
      fix,
      at ?? startOf(path),
    );
  });
