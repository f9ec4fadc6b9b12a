import { count, listed } from '../diagnostics/format.js';
import type { PodPlacement } from '../kube/effect.js';
import { groupsOf } from '../kube/memo.js';
import { sortedJson } from '../kube/path.js';
import { formatToleration } from '../kube/toleration.js';
import { printFlow } from '../yaml/print.js';
import type { ChangedWorkload, DiffReport, Format } from './model.js';
import {
  asJson,
  type Cell,
  markdownFindings,
  markdownTable,
  type Table,
  textTable,
  workloadCell,
} from './table.js';

/** A comment on a pull request may have 65,536 characters. */
const MOST_CHARACTERS = 60_000;
const OPEN_ROWS = 15;
const MOST_CLUSTERS = 6;
const MOST_FINDINGS = 20;

/** An affinity is long, so it is shown only where it differs. */
function cellOf(placement: PodPlacement | null, other: PodPlacement | null): Cell {
  if (!placement) return '-';
  const isSame = sortedJson(placement.affinity) === sortedJson((other ?? placement).affinity);
  const { tolerations = [], nodeSelector = {}, affinity = {}, priorityClassName } = placement;
  const lines = [
    ...tolerations.map(formatToleration),
    ...Object.entries(nodeSelector).map(([key, value]) => `nodeSelector ${key}=${value}`),
    ...Object.entries(isSame ? {} : affinity).map(([key, rules]) => `${key} ${printFlow(rules)}`),
    ...(priorityClassName ? [`priorityClassName ${priorityClassName}`] : []),
  ];
  return lines.length > 0 ? lines : '(none)';
}

const tableOf = (workloads: readonly ChangedWorkload[]): Table => ({
  columns: ['Workload', 'Clusters', 'Before', 'After', 'Effect'],
  rows: workloads.map((each) => [
    [each.kind === null ? (each.name ?? '') : workloadCell(each), ...(each.path ? [`at ${each.path}`] : [])],
    listed(each.clusters, MOST_CLUSTERS),
    cellOf(each.before, each.after),
    cellOf(each.after, each.before),
    [each.effect, ...each.lost.map((entry) => `loses ${formatToleration(entry)}`)],
  ]),
});

function summaryOf({ workloads }: DiffReport): string {
  const amountOf = (some: readonly ChangedWorkload[]): number => new Set(some.map(workloadCell)).size;
  const losing = workloads.filter(({ lost }) => lost.length > 0);
  const parts = [
    ...(losing.length > 0 ? [`${amountOf(losing)} with a lost toleration`] : []),
    ...[...groupsOf(workloads, ({ effect }) => effect)].map(
      ([effect, some]) => `${amountOf(some)} ${effect === 'restarts' ? 'will restart' : effect}`,
    ),
  ];
  return parts.length > 0
    ? `${count(amountOf(workloads), 'workload')} changed: ${parts.join(', ')}.`
    : 'No workload is placed differently.';
}

function asMarkdown(report: DiffReport): string {
  const { workloads, findings } = report;
  const withRows = (most: number): string => {
    const [open, folded] = [workloads.slice(0, Math.min(most, OPEN_ROWS)), workloads.slice(OPEN_ROWS, most)];
    const [summary, rest] = [count(folded.length, 'more row'), workloads.length - most];
    let text = `**${summaryOf(report)}**\n`;
    if (open.length > 0) text += `\n${markdownTable(tableOf(open))}`;
    if (folded.length > 0)
      text += `\n<details><summary>${summary}</summary>\n\n${markdownTable(tableOf(folded))}\n</details>\n`;
    if (rest > 0) text += `\nFor the other ${count(rest, 'row')}, run \`tolerate diff\`.\n`;
    return text.length <= MOST_CHARACTERS || most === 0 ? text : withRows(Math.floor(most * 0.8));
  };
  const causes = findings
    .slice(0, MOST_FINDINGS)
    .map((each) => ({ ...each, message: each.message.slice(0, 200), fix: each.fix.slice(0, 200) }));
  const text = withRows(workloads.length);
  return text + markdownFindings(causes).slice(0, 65_000 - text.length);
}

export function renderDiff(report: DiffReport, format: Format): string {
  if (format === 'json') return asJson(report);
  if (format === 'markdown') return asMarkdown(report);
  return `${report.workloads.length > 0 ? textTable(tableOf(report.workloads)) : ''}${summaryOf(report)}\n`;
}
