import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { formatPosition, withoutControls } from '../diagnostics/format.js';
import { describe } from '../kube/workload.js';
import type { ChangedWorkload, Format, ReportedWorkload } from './model.js';

/** A cell is one line, or several. */
export type Cell = string | readonly string[];

export interface Table {
  columns: readonly string[];
  rows: readonly (readonly Cell[])[];
}

const oneLine = (text: string): string =>
  /\p{Cc}/u.test(text) ? withoutControls(text).replace(/[\n\t]/g, ' ') : text;

const linesOf = (cell: Cell): string[] => (typeof cell === 'string' ? [oneLine(cell)] : cell.map(oneLine));

/** One line for each row, with every cell padded to the width of its column. */
export function aligned(rows: readonly (readonly string[])[]): string[] {
  const lines = rows.map((row) => row.map(oneLine));
  const widths = (lines[0] ?? []).map((_, column) =>
    lines.reduce((most, line) => Math.max(most, line[column]?.length ?? 0), 0),
  );
  return lines.map((line) => line.map((text, column) => text.padEnd(widths[column] ?? 0)).join('  '));
}

/** A row with cells of several lines, as several rows. */
function unfolded(row: readonly Cell[]): string[][] {
  const cells = row.map(linesOf);
  const height = Math.max(1, ...cells.map((cell) => cell.length));
  return Array.from({ length: height }, (_, index) => cells.map((cell) => cell[index] ?? ''));
}

export const textTable = ({ columns, rows }: Table): string =>
  aligned([columns.map((title) => title.toUpperCase()), ...rows.flatMap(unfolded)])
    .map((line) => `${line.trimEnd()}\n`)
    .join('');

/** Users' text as Markdown text: no markup, links, mentions or emoji. */
export const markdownText = (text: string): string =>
  withoutControls(text)
    .replace(/[&<>@]/g, (sign) => ({ '&': '&amp;', '<': '&lt;', '>': '&gt;' })[sign] ?? '@&#8203;')
    .replace(/[\\`*_[\]|~$]|:(?=\/\/|\w+:)|(?<=www)\./g, '\\$&')
    .replace(/\n/g, '<br>');

export function markdownTable({ columns, rows }: Table): string {
  const line = (cells: readonly Cell[]): string =>
    `| ${cells.map((cell) => linesOf(cell).map(markdownText).join('<br>')).join(' | ')} |\n`;
  return `${line(columns)}|${'---|'.repeat(columns.length)}\n${rows.map(line).join('')}`;
}

export const componentCell = (owner: Pick<ReportedWorkload, 'component' | 'unit' | 'environment'>): string =>
  [owner.environment, owner.component, owner.unit].filter(Boolean).join('/');

export const workloadCell = ({ kind, namespace, name }: ReportedWorkload | ChangedWorkload): string =>
  kind === null ? '(no pod seen)' : describe({ group: '', kind, namespace, name });

export function markdownFindings(findings: readonly Diagnostic[]): string {
  const items = findings.map(({ severity, message, fix, at, component }) => {
    const about = [at && formatPosition(at), component].map((part) => (part ? `${part}: ` : '')).join('');
    return `- **${severity}** ${markdownText(`${about}${message}\nFix: ${fix}`)}\n`;
  });
  return items.length > 0 ? `\n${items.join('')}` : '';
}

export const asJson = (report: unknown): string => `${JSON.stringify(report, null, 2)}\n`;

export type Renderer<Report> = (report: Report, format: Format) => string;

/**
 * What prints one kind of report as a table. Markdown stands alone in a pull request, so it has the findings too. On a
 * terminal they are on stderr.
 */
export function renderer<Report extends { findings: Diagnostic[] }>(
  columns: string[],
  rowsOf: (report: Report) => Cell[][],
): Renderer<Report> {
  return (report, format) => {
    if (format === 'json') return asJson(report);
    const table = { columns, rows: rowsOf(report) };
    return format === 'table' ? textTable(table) : markdownTable(table) + markdownFindings(report.findings);
  };
}
