import { basename, dirname, join, resolve } from 'node:path';
import { rowsOf } from '../../kube/kinds.js';
import { groupsOf } from '../../kube/memo.js';
import { getAt, listAt, textAt } from '../../kube/path.js';
import { CHART_KIND } from '../../repo/objects.js';
import type { Repository } from '../../repo/repository.js';
import {
  chartFolderOf,
  doubtOf,
  isEditableValues,
  unitAt,
  type Proposal,
  type Scope,
  type Unit,
} from '../../repo/unit.js';
import { chartHolding } from '../../repo/world.js';

interface LocalChart {
  path: string;
  name: string;
  isLibrary: boolean;
  dependencies: unknown[];
  /** The text of its templates, and of those of its subcharts. */
  templates(): string;
  hasSubcharts: boolean;
}

function readChart(path: string, repository: Repository): LocalChart {
  const data = repository.mapIn(join(path, 'Chart.yaml'));
  const legacy = join(path, 'requirements.yaml');
  return {
    path,
    name: textAt(data, 'name') ?? '',
    isLibrary: data?.type === 'library',
    dependencies: listAt(repository.files.has(legacy) ? repository.mapIn(legacy) : data, 'dependencies'),
    templates: () =>
      repository
        .filesBelow(path)
        .filter((file) => repository.chartOf(file))
        .map((file) => repository.peek(file))
        .join('\n'),
    hasSubcharts: repository.context.files.kindOf(join(path, 'charts')) === 'folder',
  };
}

/** Whether values.yaml is the one place where the chart's tolerations are set. */
function holdsItsTolerations({ path, templates, dependencies }: LocalChart, repository: Repository): boolean {
  const file = join(path, 'values.yaml');
  const keys = [...templates().matchAll(/\.Values\.([\w.]*[tT]olerations)\b/g)];
  const values = isEditableValues(file, repository) && dependencies.length === 0 && repository.mapIn(file);
  return keys.length > 0 && keys.every(([, key = '']) => Array.isArray(getAt(values, key.split('.'))));
}

/** The last values file that every deployer of a chart reads, and that no other chart is given. */
function fileOfDeployers(path: string, { repository, deployers }: Scope): string | undefined {
  const own = deployers.filter((each) => each.chart && each.path === path);
  const isOwn = (file: string): boolean =>
    deployers.every((each) => (each.chart?.values.includes(file) === true) === own.includes(each));
  const files = [join(path, 'values.yaml'), ...(own[0]?.chart?.values ?? []).filter(isOwn)];
  return own.length > 0
    ? files.findLast((file) => !repository.files.has(file) || isEditableValues(file, repository))
    : undefined;
}

/** Nothing tells with which values a chart is installed by hand, so they are edited only where there is little choice. */
function proposalOf(chart: LocalChart, valuesFiles: readonly string[], scope: Scope): Proposal {
  const { repository, way } = scope;
  const { path } = chart;
  const name =
    path === scope.folder || /^(?:helm|charts?)$/.test(basename(path)) ? chart.name : basename(path);
  const release =
    name
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, '-')
      .slice(0, 53)
      .replace(/^-|-$/g, '') || 'release';
  const editing = (file: string): Proposal => ({
    name,
    home: path,
    release,
    settings: { helm: { chart: way(path), values: [way(file)] }, emit: 'in-place' },
  });
  const deployed = fileOfDeployers(path, scope);
  if (deployed) return editing(deployed);
  const stems = [
    `values/${name}`,
    `${name}.values`,
    `${name}-values`,
    `values-${name}`,
    `values/${name}/values`,
  ];
  const named = valuesFiles.filter((file) =>
    stems.some((stem) => file.replace(/\.ya?ml$/, '').endsWith(`/${stem}`)),
  );
  const others = [...named, ...valuesFiles.filter((file) => dirname(file) === path)];
  const [only] = named;
  if (only && others.length === 1 && isEditableValues(only, repository))
    return {
      ...editing(only),
      guess: `the chart is taken to be installed with ${way(only)}, which is named for it`,
    };
  if (
    !others.some((file) => repository.peek(file).includes('olerations')) &&
    holdsItsTolerations(chart, repository)
  )
    return editing(join(path, 'values.yaml'));
  const step = (file: string): string =>
    `list your values files under "values", and pass ${file} to helm after them`;
  return { name, home: path, release, settings: { helm: { chart: way(path) } }, step };
}

/** Proposes each chart that a unit has no other way to reach, and adds a unit for each that no release installs. */
export function gather(units: Unit[], scope: Scope, isDeployed: (path: string) => boolean): Unit[] {
  const { repository, folder } = scope;
  const files = repository.filesBelow(folder);
  const paths = new Set(
    files
      .filter((file) => file.endsWith('/Chart.yaml'))
      .flatMap((file) => chartHolding(file, repository) ?? []),
  );
  const charts = [...paths].map((path) => readChart(path, repository));
  const valuesFiles =
    charts.length > 0
      ? files.filter((file) => /values/i.test(scope.way(file)) && !chartHolding(file, repository))
      : [];
  const kinds = rowsOf(repository.context.kinds).flatMap(({ kind, pods }) => (pods.length > 0 ? kind : []));
  const podSign = new RegExp(`tolerations|containers:|include "|kind: *["']?(?:${kinds.join('|')})\\b`);
  const dependedOn = new Set(
    charts.flatMap(({ path, dependencies }) =>
      dependencies.flatMap(
        (each) =>
          /^file:\/\/(.*)/
            .exec(textAt(each, 'repository') ?? '')
            ?.slice(1)
            .map((way) => resolve(path, way)) ?? [],
      ),
    ),
  );
  const homes = new Set(repository.kustomizations().flatMap(({ chartHome }) => chartHome ?? []));
  const users = groupsOf(units, (unit) => unit.installs ?? chartFolderOf(unit));
  const podless = new Set<string>();
  const own = charts.flatMap((chart): Unit[] => {
    const { path, name, dependencies, isLibrary } = chart;
    const above = repository.foldersAbove(path);
    const unserved = users.get(path)?.filter(({ proposal }) => !proposal);
    const isPart = above.some((each) => homes.has(each) || (paths.has(each) && dependedOn.has(path)));
    if (unserved?.length === 0 || (!unserved && (isPart || isLibrary))) return [];
    const unit = {
      ...unitAt(path, CHART_KIND, name),
      chart: path,
      release: { path, kind: CHART_KIND, name },
    };
    if (name === '') return [{ ...unitAt(join(path, 'Chart.yaml'), 'file'), doubt: doubtOf('broken') }];
    const makesPods = dependencies.length > 0 || chart.hasSubcharts || podSign.test(chart.templates());
    if (!unserved && !isDeployed(path)) scope.passOver(path, 'undeployed');
    else if (!makesPods) scope.passOver(path, 'no-pods');
    else {
      const proposal = proposalOf(chart, valuesFiles, scope);
      for (const each of unserved ?? []) each.proposal = proposal;
      return unserved ? [] : [{ ...unit, proposal }];
    }
    podless.add(path);
    return [];
  });
  return [...units.filter((unit) => !podless.has(unit.chart ?? '')), ...own];
}
