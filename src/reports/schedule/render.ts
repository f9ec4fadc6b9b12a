import { listed, withoutControls } from '../../diagnostics/format.js';
import { asJson, markdownFindings } from '../render.js';
import { componentCell, markdownTable, markdownText, textTable, workloadCell, type Table } from '../table.js';
import { footnoted, limits, poolSize, poolTaints, summary, type MatrixCell } from './cells.js';
import type { ScheduledWorkload, ScheduleFormat, ScheduleReport } from './model.js';
import { schedulePage } from './page.js';

const MOST_NODES = 3;

const cellText = ({ answer, notes }: MatrixCell): string =>
  notes.length > 0 ? `${answer} (${notes.join(',')})` : answer;

/** `verdicts` has the columns for the pools, and a row for each way in which workloads are placed. */
function besideNames({ workloads }: ScheduleReport, verdicts: Table, rowOf: readonly number[]): Table {
  const first = workloads.some(({ component }) => component !== null) ? 0 : 1;
  return {
    columns: ['Component', 'Workload', ...verdicts.columns].slice(first),
    rows: workloads.map((workload, index) =>
      [componentCell(workload), workloadCell(workload), ...(verdicts.rows[rowOf[index] ?? 0] ?? [])].slice(
        first,
      ),
    ),
  };
}

/** Many columns as one, so that a row which thousands of workloads share is aligned once. */
function asOneColumn(table: Table): Table {
  const [heading = '', ...lines] = textTable(table).split('\n');
  return { columns: [heading], rows: lines.map((line) => [line]) };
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

const LAYOUTS = {
  table: {
    table: textTable,
    verdicts: asOneColumn,
    note: (line: string) => withoutControls(line).replaceAll('\n', ' '),
  },
  markdown: {
    table: markdownTable,
    verdicts: (table: Table) => table,
    note: (line: string) => `- ${markdownText(line)}`,
  },
};

function asText(report: ScheduleReport, layout: (typeof LAYOUTS)[keyof typeof LAYOUTS]): string {
  const { rows, rowOf, notes } = footnoted(report);
  const verdicts = {
    columns: report.pools.map(({ name }) => name),
    rows: rows.map((cells) => cells.map(cellText)),
  };
  return [
    layout.table(besideNames(report, layout.verdicts(verdicts), rowOf)),
    notes.map((note, index) => `${layout.note(`(${index + 1}) ${note}`)}\n`).join(''),
    layout.table(poolTable(report)),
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
  return asText(report, LAYOUTS[format]) + (format === 'markdown' ? markdownFindings(report.findings) : '');
}
