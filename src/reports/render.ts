import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { formatPosition } from '../diagnostics/format.js';
import type { Format } from './model.js';
import { type Cell, markdownTable, markdownText, textTable } from './table.js';

export function markdownFindings(findings: readonly Diagnostic[]): string {
  const items = findings.map(({ severity, message, fix, at, component }) => {
    const about = [at && formatPosition(at), component].map((part) => (part ? `${part}: ` : '')).join('');
    return `- **${severity}** ${markdownText(`${about}${message}\nFix: ${fix}`)}\n`;
  });
  return items.length > 0 ? `\n${items.join('')}` : '';
}

export const asJson = (report: unknown): string => `${JSON.stringify(report, null, 2)}\n`;

/**
 * What prints one kind of report as a table. Markdown stands alone in a pull request, so it has the findings too. On a
 * terminal they are on stderr.
 */
export const renderer =
  <Report extends { findings: Diagnostic[] }>(columns: string[], rowsOf: (report: Report) => Cell[][]) =>
  (report: Report, format: Format): string => {
    if (format === 'json') return asJson(report);
    const table = { columns, rows: rowsOf(report) };
    return format === 'table' ? textTable(table) : markdownTable(table) + markdownFindings(report.findings);
  };
