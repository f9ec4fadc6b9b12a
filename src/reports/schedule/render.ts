import { listed, withoutControls } from '../../diagnostics/format.js';
import { asJson, markdownFindings } from '../render.js';
import { componentCell, markdownTable, markdownText, textTable, workloadCell, type Table } from '../table.js';
import { footnoted, limits, poolSize, poolTaints, summary, type MatrixCell } from './cells.js';
import type { ScheduledWorkload, ScheduleFormat, ScheduleReport } from './model.js';
import { schedulePage } from './page.js';

const MOST_NODES = 3;

const cellText = ({ answer, notes }: MatrixCell): string =>
  notes.length > 0 ? `${answer} (${notes.join(',')})` : answer;

function matrixTable(report: ScheduleReport): { table: Table; notes: string[] } {
  const { rows, notes } = footnoted(report, (cells) => cells.map(cellText));
  const hasComponents = report.workloads.some(({ component }) => component !== null);
  const table = {
    columns: [...(hasComponents ? ['Component'] : []), 'Workload', ...report.pools.map(({ name }) => name)],
    rows: rows.map(([workload, cells]) => [
      ...(hasComponents ? [componentCell(workload)] : []),
      workloadCell(workload),
      ...cells,
    ]),
  };
  return { table, notes };
}

const poolTable = (report: ScheduleReport): Table => ({
  columns: ['Pool', 'Nodes', 'Taints'],
  rows: report.pools.map((pool) => [
    pool.name,
    poolSize(pool, report) +
      (pool.source === 'nodes' ? `: ${listed(report.nodes[pool.name] ?? [], MOST_NODES)}` : ''),
    poolTaints(pool),
  ]),
});

function asText(
  report: ScheduleReport,
  table: (table: Table) => string,
  text: (line: string) => string,
  bullet: string,
): string {
  const matrix = matrixTable(report);
  return [
    table(matrix.table),
    matrix.notes.map((note, index) => `${bullet}(${index + 1}) ${text(note)}\n`).join(''),
    table(poolTable(report)),
    `${summary(report)}\n${limits(report)}\n`,
  ]
    .filter((part) => part !== '')
    .join('\n');
}

/** One line for each verdict, written once for all the workloads that share it. Indenting it all would triple it. */
function asCompactJson({ workloads, ...rest }: ScheduleReport): string {
  const written = new Map<ScheduledWorkload['pools'], string>();
  const write = (pools: ScheduledWorkload['pools']): string =>
    Object.entries(pools)
      .map(([name, verdict]) => `\n      ${JSON.stringify(name)}: ${JSON.stringify(verdict)}`)
      .join(',');
  const rows = workloads.map(({ pools, ...workload }) => {
    const verdicts = written.get(pools) ?? write(pools);
    written.set(pools, verdicts);
    return `\n    ${JSON.stringify(workload).slice(0, -1)},"pools":{${verdicts}\n    }}`;
  });
  return `{\n  "workloads": [${rows.join(',')}\n  ],${asJson(rest).slice(1)}`;
}

export function renderSchedule(report: ScheduleReport, format: ScheduleFormat): string {
  if (format === 'json') return asCompactJson(report);
  if (format === 'html') return schedulePage(report);
  if (format === 'table')
    return asText(report, textTable, (line) => withoutControls(line).replaceAll('\n', ' '), '');
  return asText(report, markdownTable, markdownText, '- ') + markdownFindings(report.findings);
}
