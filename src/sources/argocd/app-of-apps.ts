import { basename, dirname, join } from 'node:path';
import { startOf } from '../../diagnostics/diagnostic.js';
import { showPath } from '../../io/paths.js';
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

/** By the folder of each chart that makes deployers: those in its values, or null where only a render shows them. */
export const chartsOfDeployers = ({ repository, tree }: Site): Map<string, Resource[] | null> =>
  tree.context.once(['charts of deployers', repository.root], () => {
    const charts = new Map<string, Resource[] | null>();
    for (const file of repository.files) {
      const [chart, folder] = [repository.chartOf(file), dirname(file)];
      if (chart && RENDERS_DEPLOYERS.test(repository.peek(file))) charts.set(chart, null);
      const isValues = basename(file) === 'values.yaml' && repository.files.has(join(folder, 'Chart.yaml'));
      if (!isValues || charts.has(folder) || !/^ *(?:- )?repoURL:/m.test(repository.peek(file))) continue;
      const at = startOf(showPath(file));
      const found = applicationsIn(repository.mapIn(file)).map((object) => ({ ...resourceOf(object), at }));
      if (found.length > 0) charts.set(folder, found);
    }
    return charts;
  });
