import { listed, withoutControls } from '../../diagnostics/format.js';
import { remembered } from '../../kube/memo.js';
import {
  aligned,
  asJson,
  componentCell,
  markdownFindings,
  markdownTable,
  markdownText,
  type Table,
  textTable,
  workloadCell,
} from '../table.js';
import { footnoted, limits, type MatrixCell, poolSize, poolTaints, summary } from './cells.js';
import type { ScheduledWorkload, ScheduleFormat, ScheduleReport } from './model.js';
import { schedulePage } from './page.js';

const MOST_NODES = 3;

const cellText = ({ answer, notes }: MatrixCell): string =>
  notes.length > 0 ? `${answer} (${notes.join(',')})` : answer;

/** Rows of text, of which the first is the heading. */
type Rows = string[][];

function nameRows({ workloads }: ScheduleReport): Rows {
  return workloads.some(({ component }) => component !== null)
    ? [['Component', 'Workload'], ...workloads.map((each) => [componentCell(each), workloadCell(each)])]
    : [['Workload'], ...workloads.map((each) => [workloadCell(each)])];
}

/** The two halves are aligned apart, so that a row which thousands of workloads share is aligned once. */
function textMatrix([titles = [], ...names]: Rows, verdicts: Rows, rowOf: readonly number[]): string {
  const [heading, ...left] = aligned([titles.map((title) => title.toUpperCase()), ...names]);
  const [pools, ...right] = aligned(verdicts).map((line) => `  ${line.trimEnd()}\n`);
  return `${heading}${pools}${left.map((line, index) => line + right[rowOf[index] ?? 0]).join('')}`;
}

function markdownMatrix([titles = [], ...names]: Rows, verdicts: Rows, rowOf: readonly number[]): string {
  const [pools = [], ...right] = verdicts;
  const rows = names.map((name, index) => [...name, ...(right[rowOf[index] ?? 0] ?? [])]);
  return markdownTable({ columns: [...titles, ...pools], rows });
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

function asText(report: ScheduleReport, isMarkdown: boolean): string {
  const { rows, rowOf, notes } = footnoted(report);
  const verdicts = [report.pools.map(({ name }) => name), ...rows.map((cells) => cells.map(cellText))];
  const footnote = (line: string): string =>
    isMarkdown ? `- ${markdownText(line)}` : withoutControls(line).replaceAll('\n', ' ');
  const parts = [
    (isMarkdown ? markdownMatrix : textMatrix)(nameRows(report), verdicts, rowOf),
    notes.map((note, index) => `${footnote(`(${index + 1}) ${note}`)}\n`).join(''),
    (isMarkdown ? markdownTable : textTable)(poolTable(report)),
    `${summary(report)}\n${limits(report)}\n`,
  ];
  return parts.filter(Boolean).join('\n') + (isMarkdown ? markdownFindings(report.findings) : '');
}

/** One line for each verdict, written once for all the workloads that share it. Indenting it all would triple it. */
function asCompactJson({ workloads, ...rest }: ScheduleReport): string {
  const written = new Map<ScheduledWorkload['pools'], string>();
  const write = (pools: ScheduledWorkload['pools']): string =>
    Object.entries(pools)
      .map(([name, verdict]) => `\n      ${JSON.stringify(name)}: ${JSON.stringify(verdict)}`)
      .join(',');
  const rows = workloads.map(({ pools, ...workload }) => {
    const verdicts = remembered(written, pools, () => write(pools));
    return `\n    ${JSON.stringify(workload).slice(0, -1)},"pools":{${verdicts}\n    }}`;
  });
  return `{\n  "workloads": [${rows.join(',')}\n  ],${asJson(rest).slice(1)}`;
}

export function renderSchedule(report: ScheduleReport, format: ScheduleFormat): string {
  if (format === 'json') return asCompactJson(report);
  return format === 'html' ? schedulePage(report) : asText(report, format === 'markdown');
}
