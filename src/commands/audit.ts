import { type Diagnostic, error, warning } from '../diagnostics/diagnostic.js';
import { listed } from '../diagnostics/format.js';
import { isWithin, showPath } from '../io/paths.js';
import { groupsOf, remembered } from '../kube/memo.js';
import { isOrphan } from '../repo/deployer.js';
import { chartFolderOf, REASONS, subjectOf, type Unit } from '../repo/unit.js';
import type { AuditReport, Uncovered } from '../reports/model.js';
import { withRun } from './open.js';
import type { SpecOptions } from './run.js';
import { findGaps, type Gaps, idleIgnores, passedOverNotices } from './world.js';

export type AuditOptions = Omit<SpecOptions, 'env' | 'component'>;

function reasonFor(gap: Unit, { covered, jobs }: Gaps, specFolder: string): { cause: string; fix: string } {
  const { doubt, chart, oneOfMany, values = [], path, proposal } = gap;
  const job = jobs.get(gap);
  if (doubt) return doubt;
  if (job) {
    const cause = `it is deployed without the output of the component ${job.target.component}`;
    return { cause, fix: 'run "tolerate generate"' };
  }
  const folder = chartFolderOf(gap);
  // The values file tells it from a release of the same chart that is covered.
  const hasTwin = oneOfMany && covered.some((each) => each.path === path && each.chart === chart);
  const given = (hasTwin ? values.slice(-1) : []).map((file) => ` with ${showPath(file)}`);
  const none = `no component covers ${oneOfMany ? `its chart ${folder ? showPath(folder) : chart}${given}` : 'it'}`;
  if (typeof proposal === 'string') {
    const [what, fix] = REASONS[proposal];
    return { cause: `${none}, and init passes it over as ${what}`, fix };
  }
  if (proposal && isWithin(proposal.home, specFolder))
    return { cause: none, fix: 'run "tolerate init --update"' };
  return {
    cause: `${none}, and it is outside the spec's folder, where init does not look`,
    fix: 'add a component for it by hand',
  };
}

/** One row for each thing, however many deployers have it. `charts` are the rows for one chart folder of many. */
function rowsOf(found: Gaps, specFolder: string): { uncovered: Uncovered[]; charts: Set<Uncovered> } {
  const rows = new Map<string, Uncovered>();
  const charts = new Set<Uncovered>();
  for (const gap of found.gaps) {
    const { cause, fix } = reasonFor(gap, found, specFolder);
    const { kind, name = null, namespace = null, environment, at, deployer, doubt } = gap;
    const reason = `${cause.trim()}${environment ? ` in the environment ${environment}` : ''}`;
    const [path, status] = [showPath(gap.path), doubt ? 'not read' : 'not covered'] as const;
    const own = { path, kind, namespace, name, status, reason, fix, deployers: [], ...(at && { at }) };
    const key = JSON.stringify([path, doubt ? at?.line : [kind, namespace, name], reason]);
    const row = remembered(rows, key, (): Uncovered => own);
    if (gap.oneOfMany && chartFolderOf(gap)) charts.add(row);
    if (deployer && !isOrphan(deployer) && !row.deployers.includes(deployer.name))
      row.deployers.push(deployer.name);
  }
  const uncovered = [...rows.values()].sort((a, b) => (a.path < b.path ? -1 : a.path > b.path ? 1 : 0));
  return { uncovered, charts };
}

/** One error for each fix. The rows have the places. */
function summariesOf(rows: readonly Uncovered[], charts: ReadonlySet<Uncovered>): Diagnostic[] {
  return [...groupsOf(rows, ({ status, fix }) => status + fix).values()].map((group) => {
    const [{ status, fix, kind, name, at }] = group as [Uncovered];
    const kinds = listed([...new Set(group.map((row) => row.kind))], 5);
    const [subject, place] =
      group.length === 1
        ? [`${`${kind} ${name ?? ''}`.trim()} is`, at]
        : [`${group.length} items (${kinds}) are`];
    const caution = group.some((row) => charts.has(row))
      ? ". Where one file installs several charts, list the chart's folder, since listing the file would ignore them all"
      : '';
    const advice = `${fix}. To accept a path as it is, list it under "ignore" in the spec${caution}`;
    return status === 'not read'
      ? error('not-checked', `${subject} not read, so any pods there are not checked`, advice, place)
      : error('not-covered', `${subject} not covered`, advice, place);
  });
}

/** Lists all that the repository deploys and no component covers, and all that cannot be read. */
export const audit = (options: AuditOptions = {}): Promise<AuditReport> =>
  withRun({ ...options, env: undefined, component: undefined }, async (run) => {
    const found = await findGaps(run);
    const { uncovered, charts } = rowsOf(found, run.home);
    const leftOut = [...found.world.passedOver].filter(
      ([path, reason]) => reason === 'undeployed' && !run.ignores(path),
    );
    const fix = "correct it, or take it out. Its paths are relative to the spec's folder";
    const idle = idleIgnores(run).map(({ glob, at }) =>
      warning('matches-nothing', `"${glob}" under ignore matches no file`, fix, at),
    );
    const open = new Set(found.gaps.map(subjectOf));
    const isEmpty = found.gaps.length + found.covered.length + found.ignored.length === 0;
    const nothing = error(
      'nothing-selected',
      'nothing that is deployed was found, so it is not known what is left out',
      'run audit with a spec that lies in the repository of its sources',
    );
    return {
      ok: uncovered.length === 0 && !isEmpty,
      covered: new Set(found.covered.map(subjectOf).filter((key) => !open.has(key))).size,
      ignored: new Set(found.ignored.map(subjectOf)).size,
      uncovered,
      findings: [
        ...run.spec.diagnostics,
        ...idle,
        ...(isEmpty ? [nothing] : []),
        ...passedOverNotices(leftOut),
        ...summariesOf(uncovered, charts),
      ],
    };
  });
