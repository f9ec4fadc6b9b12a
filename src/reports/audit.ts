import { type Diagnostic, error, startOf } from '../diagnostics/diagnostic.js';
import type { AuditReport, Format, Uncovered } from './model.js';
import { markdownFindings, renderer } from './table.js';

const titleOf = ({ kind, namespace, name }: Uncovered): string =>
  `${kind} ${namespace === null ? '' : `${namespace}/`}${name ?? ''}`.trim();

const renderRows = renderer(['Path', 'What', 'Result', 'Reason'], ({ uncovered }: AuditReport) =>
  uncovered.map((each) => [each.path, titleOf(each), each.status, each.reason.split('\n')]),
);

export function renderAudit(report: AuditReport, format: Format): string {
  const { ok, covered, ignored, findings } = report;
  if (!ok || format === 'json') return renderRows(report, format);
  const some = `${covered} ${covered === 1 ? 'workload or release is' : 'workloads and releases are'}`;
  const allClear = `Nothing is left out: ${some} covered${ignored > 0 ? `, and ${ignored} ${ignored === 1 ? 'is' : 'are'} ignored` : ''}.\n`;
  return allClear + (format === 'markdown' ? markdownFindings(findings) : '');
}

/** One for each row, for a pull request to show in the row's file. */
export const annotationsOf = ({ uncovered }: AuditReport): Diagnostic[] =>
  uncovered.map((each) => {
    const { status, reason, fix, at, path } = each;
    const code = status === 'not read' ? 'not-checked' : 'not-covered';
    return error(code, `${titleOf(each)} is ${status}: ${reason}`, fix, at ?? startOf(path));
  });
