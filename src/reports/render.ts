import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { formatPosition } from '../diagnostics/format.js';
import type { Format } from './model.js';
import { markdownTable, markdownText, textTable, type Table } from './table.js';

export function markdownFindings(findings: readonly Diagnostic[]): string {
  const items = findings.map(({ severity, message, fix, at, component }) => {
    const about = [at && formatPosition(at), component]
      .filter(Boolean)
      .map((part) => `${part}: `)
      .join('');
    return `- **${severity}** ${markdownText(`${about}${message}\nFix: ${fix}`)}\n`;
  });
  return items.length > 0 ? `\n${items.join('')}` : '';
}

export const asJson = (report: unknown): string => `${JSON.stringify(report, null, 2)}\n`;

/** Markdown stands alone in a pull request, so it has the findings too. On a terminal they are on stderr. */
export function renderReport(report: { findings: Diagnostic[] }, table: () => Table, format: Format): string {
  if (format === 'json') return asJson(report);
  return format === 'table' ? textTable(table()) : markdownTable(table()) + markdownFindings(report.findings);
}
