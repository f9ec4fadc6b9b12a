import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { count, formatPosition, listed, withoutControls } from '../../diagnostics/format.js';
import { componentCell } from '../table.js';
import { footnoted, limits, poolSize, poolTaints, summary, type MatrixCell } from './cells.js';
import type { ScheduledPool, ScheduledWorkload, ScheduleReport } from './model.js';
import { PAGE_ROWS, SCRIPT } from './page-script.js';
import { STYLE } from './page-style.js';

const MOST_NODES = 50;
const OPEN_FINDINGS = 20;
/** With more, reasons in the cells would push most pools off the screen. They are still tooltips. */
const POOLS_WITH_REASONS = 6;

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};

/** All of users' text goes through this, and none of it into a script or a style. */
const text = (raw: string): string =>
  withoutControls(raw).replace(/[&<>"']/g, (sign) => ENTITIES[sign] ?? '');

const each = <T>(items: readonly T[], write: (item: T, index: number) => string): string =>
  items.map(write).join('');

const lines = (items: readonly string[]): string => each(items, (item) => `<small>${text(item)}</small>`);

const cell = ({ answer, notes }: MatrixCell): string =>
  `<td class="${answer.replace(' ', '-')}"><b>${answer}</b>${notes.length > 0 ? `<sup>${notes.join(',')}</sup>` : ''}</td>`;

function row(workload: ScheduledWorkload, cells: string, index: number): string {
  const { kind, namespace, name, status } = workload;
  const title =
    kind === null ? '(no pod seen)' : `${namespace === null ? '' : `${namespace}/`}${name ?? '(no name)'}`;
  const about = [kind, componentCell(workload)].filter(Boolean).join(' · ');
  const isStuck = status === 'nowhere to run';
  return `<tr${isStuck ? ' class="stuck"' : ''}${index < PAGE_ROWS ? '' : ' hidden'}><th scope="row">${text(title)} ${
    isStuck ? '<mark>nowhere to run</mark> ' : ''
  }${lines([about])}</th>${cells}</tr>\n`;
}

function finding({ severity, message, fix, at, component, environment }: Diagnostic): string {
  const place = [at && formatPosition(at), [environment, component].filter(Boolean).join('/')].filter(
    Boolean,
  );
  return `<li class="${severity}"><b>${severity}</b><div><p>${text(message)}</p>${lines([
    [`Fix: ${fix}`, ...place].join(' · '),
  ])}</div></li>\n`;
}

function poolDetails(pool: ScheduledPool, report: ScheduleReport): string {
  const labels = Object.entries(pool.labels).map(([key, value]) => `${key}=${value}`);
  const nodes = pool.source === 'nodes' ? [listed(report.nodes[pool.name] ?? [], MOST_NODES)] : [];
  return `<dt>${text(pool.name)}</dt><dd>${lines([poolSize(pool, report), ...nodes])}</dd><dd>${lines([
    ...labels,
    ...pool.requirements,
  ])}</dd>\n`;
}

const controls = ({ pools }: ScheduleReport): string => `<form id="filters" hidden>
<input type="search" name="words" placeholder="Filter by name, kind or component" aria-label="Filter workloads">
<select name="answer" aria-label="Verdict"><option value="">Any verdict</option>
<option value="stuck">Nowhere to run</option><option value="fits">Can run</option><option value="barred">Cannot run</option>
${pools.some(({ addedTaints }) => addedTaints.length > 0) ? '<option value="broken">Broken by a new taint</option>' : ''}</select>
<select name="pool" aria-label="Pool"><option value="">on any pool</option>
${each(pools, ({ name }, index) => `<option value="${index + 1}">on ${text(name)}</option>`)}</select>
<label><input type="checkbox" name="reasons"${pools.length <= POOLS_WITH_REASONS ? ' checked' : ''}> Reasons</label>
<output name="shown" aria-live="polite"></output>
</form>`;

/** One file that loads nothing. It can be read without its script, which adds the filters. */
export function schedulePage(report: ScheduleReport): string {
  const { workloads, pools, findings } = report;
  const { rows, rowOf, notes } = footnoted(report);
  const verdicts = rows.map((cells) => each(cells, cell));
  const heading = (pool: ScheduledPool): string =>
    `<th scope="col">${text(pool.name)}${lines([poolSize(pool, report), ...poolTaints(pool)])}</th>`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>tolerate schedule</title>
<style>${STYLE}</style>
<noscript><style>tr[hidden] { display: table-row }</style></noscript>
</head>
<body>
<h1>Where workloads can run</h1>
<p>${summary(report)}</p>
${controls(report)}
<div id="matrix" tabindex="0"><table>
<thead><tr><th scope="col">Workload</th>${each(pools, heading)}</tr></thead>
<tbody>
${each(workloads, (workload, index) => row(workload, verdicts[rowOf[index] ?? 0] ?? '', index))}</tbody>
</table><button id="more" hidden>Show more</button></div>
<ol id="notes">${each(notes, (note) => `<li>${text(note)}</li>`)}</ol>
<details${findings.length <= OPEN_FINDINGS ? ' open' : ''}><summary>${count(findings.length, 'finding')}</summary>
<ul id="findings">${each(findings, finding)}</ul></details>
<details><summary>${count(pools.length, 'pool')}</summary><dl>${each(pools, (pool) => poolDetails(pool, report))}</dl></details>
<footer>${limits(report)}</footer>
<script>${SCRIPT}</script>
</body>
</html>
`;
}
