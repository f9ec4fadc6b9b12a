import { join } from 'node:path';
import { error, type Diagnostic } from '../diagnostics/diagnostic.js';
import { listed } from '../diagnostics/format.js';
import { posixRelative, showPath } from '../io/paths.js';
import { remembered } from '../kube/memo.js';
import { addTo } from '../repo/repo.js';
import { REASONS, type Reason } from '../repo/scan/candidate.js';
import type { AuditReport, Uncovered } from '../reports/model.js';
import { findGaps, type Gap, type Gaps } from './audit/gaps.js';
import { chartFolderOf, type Item } from './audit/item.js';
import { passedOverNotices } from './init/passed-over.js';
import { withRun, type SpecOptions } from './run.js';

export type AuditOptions = Omit<SpecOptions, 'env' | 'component'>;

/** What `init` passes over that it would pass over again. */
const LEFT_TO_THE_USER: readonly Reason[] = [
  'sops',
  'templated',
  'no-chart',
  'many-charts',
  'elsewhere',
  'broken',
];

function reasonFor(gap: Gap, { discovery, specFolder, covered }: Gaps): { cause: string; fix: string } {
  const { unread, unwired, release, chart, oneOfMany, values = [], path } = gap;
  if (unread) return unread;
  if (unwired) {
    const cause = `it is deployed without the output of the component ${unwired.target.component}`;
    return { cause, fix: 'run "tolerate generate --wire"' };
  }
  const { repo } = discovery.survey;
  const folder = chartFolderOf(gap);
  // The values file tells it from a release of the same chart that is covered.
  const hasTwin = oneOfMany && covered.some((each) => each.path === path && each.chart === chart);
  const given = (hasTwin ? values.slice(-1) : []).map((file) => ` with ${showPath(file)}`);
  const none = `no component covers ${oneOfMany ? `its chart ${folder ? showPath(folder) : chart}${given}` : 'it'}`;
  // A scan reads only below the spec's folder, and nothing hidden.
  if (/(?:^|\/)\.[^/]/.test(posixRelative(specFolder, path)))
    return { cause: `${none}, and init does not look where it is`, fix: 'add a component for it by hand' };
  const passed = repo.passedOver.get(repo.relative(path));
  if (passed && LEFT_TO_THE_USER.includes(passed) && !folder)
    return { cause: `${none}, and init passes it over as ${REASONS[passed][0]}`, fix: REASONS[passed][1] };
  const hasFile = discovery.candidates.some(({ valuesFile = '' }) => values.includes(valuesFile));
  if (!release || release.path || folder || hasFile)
    return { cause: none, fix: 'run "tolerate init --update"' };
  const fix =
    'give its chart a component with a "helm" source, and have the release read the values file that it generates';
  return { cause: `${none}, and no file here defines it: a chart or a remote base makes it`, fix };
}

const keyOf = ({ path, kind, namespace, name, environment, chart, values, oneOfMany }: Item): string =>
  JSON.stringify([
    path,
    kind,
    namespace,
    name,
    environment,
    chart,
    oneOfMany && [values, oneOfMany.releaseName],
  ]);

/** One row for each thing, however many deployers have it. `charts` are the rows for one chart folder of many. */
function rowsOf(found: Gaps): { uncovered: Uncovered[]; charts: Set<Uncovered> } {
  const rows = new Map<string, Uncovered>();
  const charts = new Set<Uncovered>();
  for (const gap of found.gaps) {
    const { cause, fix } = reasonFor(gap, found);
    const { kind, name = null, namespace = null, environment, at, deployer } = gap;
    const reason = `${cause.trim()}${environment ? ` in the environment ${environment}` : ''}`;
    const row = remembered(
      rows,
      JSON.stringify([gap.path, gap.unread ? gap.at?.line : [kind, namespace, name], reason]),
      (): Uncovered => ({
        path: showPath(gap.path),
        kind,
        namespace,
        name,
        status: gap.unread ? 'not read' : 'not covered',
        reason,
        fix,
        deployers: [],
        ...(at && { at }),
      }),
    );
    if (gap.oneOfMany && chartFolderOf(gap)) charts.add(row);
    if (deployer && deployer.standing !== 'orphan' && !row.deployers.includes(deployer.name))
      row.deployers.push(deployer.name);
  }
  const uncovered = [...rows.values()].sort((a, b) => (a.path < b.path ? -1 : a.path > b.path ? 1 : 0));
  return { uncovered, charts };
}

/** One error for each fix. The rows have the places. */
function summariesOf(rows: readonly Uncovered[], charts: ReadonlySet<Uncovered>): Diagnostic[] {
  const groups = new Map<string, Uncovered[]>();
  for (const row of rows) addTo(groups, row.status + row.fix, row);
  return [...groups.values()].map((group) => {
    const [{ status, fix, kind, name, at }] = group as [Uncovered];
    const kinds = [...new Set(group.map((row) => row.kind))];
    const subject =
      group.length === 1 ? `${kind} ${name ?? ''}`.trim() : `${group.length} items (${listed(kinds, 5)})`;
    const verb = group.length === 1 ? 'is' : 'are';
    const code = status === 'not read' ? 'not-read' : 'not-covered';
    const caution = group.some((row) => charts.has(row))
      ? ". For one chart of many, list the chart's folder, since the path of the row would leave out all of them"
      : '';
    return error(
      code,
      `${subject} ${verb} ${status}${status === 'not read' ? ', so any pods there are not checked' : ''}`,
      `${fix}. To accept a path as it is, list it under "ignore" in the spec${caution}`,
      group.length === 1 ? at : undefined,
    );
  });
}

/** Lists all that the repository deploys and no component covers, and all that cannot be read. */
export const audit = (options: AuditOptions = {}): Promise<AuditReport> =>
  withRun({ ...options, env: undefined, component: undefined }, async (run) => {
    const found = await findGaps(run);
    const { uncovered, charts } = rowsOf(found);
    const { repo } = found.discovery.survey;
    const leftOut = [...repo.passedOver]
      .filter(
        ([path, reason]) =>
          /^(?:undeployed|unlisted)$/.test(reason) && !found.isIgnored(join(repo.root, path)),
      )
      .map(([path, reason]) => ({ path, reason }));
    const open = new Set(found.gaps.map(keyOf));
    return {
      ok: uncovered.length === 0,
      covered: new Set(found.covered.map(keyOf).filter((key) => !open.has(key))).size,
      ignored: new Set(found.ignored.map(keyOf)).size,
      uncovered,
      findings: [
        ...run.spec.diagnostics,
        ...found.findings,
        ...passedOverNotices(leftOut, repo.root),
        ...summariesOf(uncovered, charts),
      ],
    };
  });
