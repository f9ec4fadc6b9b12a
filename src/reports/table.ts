import { withoutControls } from '../diagnostics/format.js';
import type { ReportedWorkload } from './model.js';

/** A cell is one line, or several. */
export type Cell = string | readonly string[];

export interface Table {
  columns: readonly string[];
  rows: readonly (readonly Cell[])[];
}

const linesOf = (cell: Cell): string[] =>
  [cell].flat().map((line) => withoutControls(line).replace(/[\n\t]/g, ' '));

export function textTable({ columns, rows }: Table): string {
  const lines = [columns.map((title) => title.toUpperCase()), ...rows].flatMap((row) => {
    const cells = row.map(linesOf);
    const height = Math.max(1, ...cells.map((cell) => cell.length));
    return Array.from({ length: height }, (_, index) => cells.map((cell) => cell[index] ?? ''));
  });
  const widths = columns.map((_, column) =>
    lines.reduce((most, line) => Math.max(most, line[column]?.length ?? 0), 0),
  );
  const padded = (line: string[]): string =>
    line.map((text, column) => text.padEnd(widths[column] ?? 0)).join('  ');
  return lines.map((line) => `${padded(line).trimEnd()}\n`).join('');
}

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

export const componentCell = ({ component, environment }: ReportedWorkload): string =>
  [environment, component].filter((part) => part !== null).join('/');

export const workloadCell = ({ kind, namespace, name }: ReportedWorkload): string =>
  kind === null
    ? '(no pod seen)'
    : `${kind} ${namespace === null ? '' : `${namespace}/`}${name ?? '(no name)'}`;
