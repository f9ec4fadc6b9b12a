import { basename, dirname, join } from 'node:path';
import { renderedBy } from '../../charts/objects.js';
import { readValuesFile, type Release } from '../../charts/release.js';
import { loadValues } from '../../charts/values.js';
import { startOf } from '../../diagnostics/diagnostic.js';
import { type Data, getAt, isData, textAt } from '../../kube/path.js';
import type { Site } from '../../repo/deployer.js';
import { type Resource, resourceOf } from '../../repo/objects.js';

// A chart may make Applications: by its own templates, or by a subchart to which its values give their specs.

const RENDERS_DEPLOYERS = /^kind: *["']?(?:Application(?:Set)?|Kustomization)\b/m;

const isApplicationSpec = (value: unknown): boolean =>
  isData(value) && isData(value.destination) && (isData(value.source) || Array.isArray(value.sources));

/** The Applications and ApplicationSets whose specs stand anywhere in some values. Each is told by its shape. */
function applicationsIn(value: unknown, name = ''): Data[] {
  if (typeof value !== 'object' || value === null) return [];
  const own = textAt(value, 'metadata', 'name') ?? textAt(value, 'name') ?? name;
  const isSet =
    Array.isArray(getAt(value, ['generators'])) && isApplicationSpec(getAt(value, ['template', 'spec']));
  if (!isSet && !isApplicationSpec(value))
    return Object.entries(value).flatMap(([key, child]) => applicationsIn(child, key === 'spec' ? own : key));
  // The rest are keys of the chart's own, such as the object's labels.
  const keys = isSet
    ? ['generators', 'template', 'templatePatch', 'goTemplate']
    : ['source', 'sources', 'destination'];
  const spec = Object.fromEntries(Object.entries(value).filter(([key]) => keys.includes(key)));
  const kind = isSet ? 'ApplicationSet' : 'Application';
  return [{ apiVersion: 'argoproj.io/v1alpha1', kind, metadata: { name: own }, spec }];
}

/** By the folder of each chart that makes deployers: whether they stand in its values, or only a render shows them. */
export const chartsOfDeployers = ({ repository, tree }: Site): Map<string, 'values' | 'render'> =>
  tree.context.once(['charts of deployers', repository.root], () => {
    const charts = new Map<string, 'values' | 'render'>();
    for (const file of repository.files) {
      const [chart, folder] = [repository.chartOf(file), dirname(file)];
      if (chart && RENDERS_DEPLOYERS.test(repository.peek(file))) charts.set(chart, 'render');
      const isValues = basename(file).includes('values') && repository.files.has(join(folder, 'Chart.yaml'));
      if (!isValues || charts.has(folder) || !/^ *(?:- )?repoURL:/m.test(repository.peek(file))) continue;
      if (applicationsIn(repository.mapIn(file)).length > 0) charts.set(folder, 'values');
    }
    return charts;
  });

/** The objects that a release of such a chart makes. The subchart that would make them of its values is not needed. */
export async function objectsOfChart(
  release: Partial<Release> & { name: string },
  path: string,
  site: Site,
): Promise<Resource[]> {
  const { values = [], flags = [] } = release;
  if (chartsOfDeployers(site).get(path) === 'render' || flags.some((each) => each.startsWith('--set')))
    return renderedBy({ ...release, chart: { path } }, site.tree.context);
  const own = readValuesFile({ path: join(path, 'values.yaml') }, site.tree);
  const at = startOf(own.name);
  return applicationsIn(loadValues([own, ...values])).map((object) => ({ ...resourceOf(object), at }));
}
