import { basename, dirname, join } from 'node:path';
import { allOrFail } from '../../diagnostics/failure.js';
import { listed } from '../../diagnostics/format.js';
import { workloadsIn } from '../../fields/workloads.js';
import { posixRelative } from '../../io/paths.js';
import { rowsOf } from '../../kube/kinds.js';
import { groupsOf } from '../../kube/memo.js';
import { formatPath, getAt } from '../../kube/path.js';
import type { Deployer } from '../../repo/deployer.js';
import { CHART_KIND } from '../../repo/objects.js';
import type { Repository } from '../../repo/repository.js';
import {
  chartFolderOf,
  doubtOf,
  isEditableValues,
  type Proposal,
  type Scope,
  type Unit,
  unitAt,
} from '../../repo/unit.js';
import { chartHolding } from '../../repo/world.js';
import { type LocalChart, localDependenciesOf, readChart } from './local-charts.js';
import { byCluster, doubtsOfValues, fittingValuesOf, unreadValuesOf } from './unread-values.js';

/** The text of a chart's templates, and of those of its subcharts. */
const templatesOf = (chart: string, repository: Repository): string =>
  repository
    .filesBelow(chart)
    .flatMap((file) => (repository.chartOf(file) ? repository.peek(file) : []))
    .join('\n');

function mayMakePods({ path, dependencies }: LocalChart, repository: Repository): boolean {
  const { files, kinds } = repository.context;
  if (dependencies.length > 0 || files.kindOf(join(path, 'charts')) === 'folder') return true;
  const names = rowsOf(kinds).flatMap(({ kind, pods }) => (pods.length > 0 ? kind : []));
  const sign = new RegExp(`tolerations|containers:|include "|kind: *["']?(?:${names.join('|')})\\b`);
  return sign.test(templatesOf(path, repository));
}

/** Whether values.yaml is the one place where the chart's tolerations are set. */
function holdsItsTolerations({ path, dependencies }: LocalChart, repository: Repository): boolean {
  const file = join(path, 'values.yaml');
  const keys = [...templatesOf(path, repository).matchAll(/\.Values\.([\w.]*[tT]olerations)\b/g)];
  const values = isEditableValues(file, repository) && dependencies.length === 0 && repository.mapIn(file);
  return keys.length > 0 && keys.every(([, key = '']) => Array.isArray(getAt(values, key.split('.'))));
}

/** The last values file that every deployer of a chart reads, and that no other chart is given. */
function fileOfDeployers(path: string, { repository, deployers }: Scope): string | undefined {
  const own = deployers.filter((each) => each.chart && each.path === path);
  const isOwn = (file: string): boolean =>
    deployers.every((each) => (each.chart?.values.includes(file) === true) === own.includes(each));
  if (!own[0]?.chart) return undefined;
  const files = [join(path, 'values.yaml'), ...own[0].chart.values.filter(isOwn)];
  return files.findLast((file) => !repository.files.has(file) || isEditableValues(file, repository));
}

/** Nothing tells with which values a chart is installed by hand, so they are edited only where there is little choice. */
function proposalOf(chart: LocalChart, valuesFiles: readonly string[], scope: Scope): Proposal {
  const { repository, way } = scope;
  const { path } = chart;
  const name =
    path === scope.folder || /^(?:helm|charts?)$/.test(basename(path)) ? chart.name : basename(path);
  const slug = name.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  const own = { name, home: path, release: slug.slice(0, 53).replace(/^-|-$/g, '') || 'release' };
  const editing = (file: string): Proposal => ({
    ...own,
    settings: { helm: { chart: way(path), values: [way(file)] }, emit: 'in-place' },
  });
  const deployed = fileOfDeployers(path, scope);
  if (deployed) return editing(deployed);
  const stems = ['values/*', '*.values', '*-values', 'values-*', 'values/*/values'];
  const named = valuesFiles.filter((file) =>
    stems.some((stem) => file.replace(/\.ya?ml$/, '').endsWith(`/${stem.replace('*', () => name)}`)),
  );
  const others = [...named, ...valuesFiles.filter((file) => dirname(file) === path)];
  const [only] = named;
  if (only && others.length === 1 && isEditableValues(only, repository)) {
    const guess = `the chart is taken to be installed with ${way(only)}, which is named for it`;
    return { ...editing(only), guess };
  }
  const isSetElsewhere = others.some((file) => repository.peek(file).includes('olerations'));
  const isEdited = !isSetElsewhere && holdsItsTolerations(chart, repository);
  // An edit of the chart's own values is in doubt for the files beside it anyway.
  const beside = isEdited
    ? []
    : others.filter((file) => file !== join(path, 'values.yaml') && !repository.context.ignores(file));
  const unread = [...new Set([...beside, ...fittingValuesOf(path, repository)])].map(way);
  const guess =
    unread[0] && `what the chart renders with ${listed(unread, 3)}, which nothing is known to read`;
  if (isEdited) return { ...editing(join(path, 'values.yaml')), guess };
  const step = (file: string): string =>
    `list your values files under helm.values, and pass ${file} to helm after them`;
  return { ...own, settings: { helm: { chart: way(path) } }, step, guess };
}

/** The release of an entry of `deploy`, if it has pods. Its last values file is edited, unless another chart reads that too. */
async function declaredUnit(deployer: Deployer, { repository, deployers, way }: Scope): Promise<Unit[]> {
  const { path, entry, chart: { values = [] } = {} } = deployer;
  const { context } = repository;
  if (!entry || !(await deployer.objects?.())?.some(({ object }) => workloadsIn(object, context.kinds)[0]))
    return [];
  const { chart, paths, ...settings } = entry.helm;
  const { release: name = entry.component } = settings;
  const isLocal = context.files.kindOf(path) !== undefined;
  const defaults = join(path, 'values.yaml');
  const files = values.length === 0 && repository.files.has(defaults) ? [defaults] : values;
  const last = files.at(-1) ?? '';
  const isEdited =
    isEditableValues(last, repository) &&
    deployers.every((each) => each.path === path || !each.chart?.values.includes(last));
  const home = files.findLast((file) => repository.files.has(file)) ?? path;
  const helm = {
    ...settings,
    release: name,
    chart: isLocal ? way(path) : chart?.name,
    values: files.map(way),
    ...(paths && { paths: paths.map((each) => ({ path: formatPath(each.path), as: each.as })) }),
  };
  return [
    {
      path: isLocal ? path : home,
      at: entry.at,
      kind: CHART_KIND,
      name,
      deployer,
      chart: isLocal ? path : chart?.name,
      values,
      release: { path, kind: CHART_KIND, name },
      placed: { namespace: deployer.namespace },
      proposal: { name, home, settings: { helm, emit: isEdited ? 'auto' : 'values' } },
    },
  ];
}

/** A chart of deployers that nothing deploys, with values files that nothing reads, may deploy anything with those. */
const unreadRoots = ({ deployers, repository, job }: Scope): Unit[] =>
  deployers.flatMap(({ path, standing, objects }): Unit[] => {
    if (standing !== 'orphan' || !objects || deployers.some((each) => each.chart && each.path === path))
      return [];
    const files = unreadValuesOf(path, deployers, repository, job);
    return doubtsOfValues(path, files, job).map(({ doubt, fix }) => ({
      ...unitAt(path, CHART_KIND),
      valuesByCluster: byCluster(files),
      doubt: doubtOf('command', doubt, fix),
    }));
  });

/** Proposes each chart that a unit has no other way to reach, and adds a unit for each that no release installs. */
export async function gather(
  units: Unit[],
  scope: Scope,
  isDeployed: (path: string) => boolean,
): Promise<Unit[]> {
  const { repository, folder, deployers, job } = scope;
  const declared = deployers.filter(({ entry, chart }) => entry && chart);
  const files = repository.filesBelow(folder);
  const heads = files.filter((file) => file.endsWith('/Chart.yaml'));
  const paths = new Set(heads.flatMap((file) => chartHolding(file, repository) ?? []));
  const charts = [...paths].map((path) => readChart(path, repository));
  const valuesFiles =
    charts.length > 0
      ? files.filter((file) => /values/i.test(posixRelative(folder, file)) && !chartHolding(file, repository))
      : [];
  const dependedOn = new Set(charts.flatMap(localDependenciesOf));
  const homes = new Set(repository.kustomizations().flatMap(({ chartHome }) => chartHome ?? []));
  const users = groupsOf(units, (unit) => unit.installs ?? chartFolderOf(unit));
  const podless = new Set<string>();
  const own = charts.flatMap((chart): Unit[] => {
    const { path, name, isLibrary } = chart;
    const above = repository.foldersAbove(path);
    const unserved = users.get(path)?.filter(({ proposal }) => !proposal);
    const isPart = above.some((each) => homes.has(each) || (paths.has(each) && dependedOn.has(path)));
    const isDeclared = declared.some((each) => each.path === path);
    if (unserved?.length === 0 || (!unserved && (isPart || isLibrary || isDeclared))) return [];
    if (name === '') return [{ ...unitAt(join(path, 'Chart.yaml'), 'file'), doubt: doubtOf('broken') }];
    const isIdle = !unserved && !isDeployed(path);
    if (isIdle || !mayMakePods(chart, repository)) {
      scope.passOver(path, isIdle ? 'undeployed' : 'no-pods');
      podless.add(path);
      return [];
    }
    const proposal = proposalOf(chart, valuesFiles, scope);
    for (const each of unserved ?? []) each.proposal = proposal;
    if (unserved) return [];
    const release = { path, kind: CHART_KIND, name };
    const valuesByCluster = byCluster(unreadValuesOf(path, deployers, repository, job));
    return [{ ...unitAt(path, CHART_KIND, name), chart: path, release, proposal, valuesByCluster }];
  });
  const ofEntries = await allOrFail(declared.map((each) => declaredUnit(each, scope)));
  const others = units.filter((unit) => !podless.has(unit.chart ?? ''));
  return [...others, ...own, ...ofEntries.flat(), ...unreadRoots(scope)];
}
