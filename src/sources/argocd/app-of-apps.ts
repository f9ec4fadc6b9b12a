import { basename, dirname, join } from 'node:path';
import type { Release } from '../../charts/release.js';
import { startOf } from '../../diagnostics/diagnostic.js';
import { toolFailure } from '../../diagnostics/failure.js';
import { messageOf } from '../../io/helm.js';
import { showPath } from '../../io/paths.js';
import { type Data, getAt, isData, textAt } from '../../kube/path.js';
import type { Context } from '../../repo/context.js';
import type { Site } from '../../repo/deployer.js';
import { type Resource, resourceOf } from '../../repo/objects.js';
import { loadStream } from '../../yaml/load.js';

// A chart may make Applications: by its own templates, or by a subchart to which its values give their specs.

const RENDERS_DEPLOYERS = /^kind: *["']?(?:Application(?:Set)?|Kustomization)\b/m;

export async function renderedBy(
  described: Partial<Release> & { name: string },
  context: Context,
): Promise<Resource[]> {
  const [{ helmOf }, { openChart }, { renderRelease }, { releaseOf }, { SealedEntry }] = await Promise.all([
    import('../../charts/fetch/tools.js'),
    import('../../charts/fetch/chart.js'),
    import('../../charts/probe/renderer.js'),
    import('../../charts/release.js'),
    import('../../io/cache.js'),
  ]);
  const release = releaseOf({ values: [] }, described, '') as Release;
  const [helm, chart] = [await helmOf(context), await openChart(release.chart, context)];
  const entry = new SealedEntry<string>(
    ['deployers', release.chart, release.name],
    [helm.version, chart.digest, JSON.stringify(release)],
  );
  let text = entry.read();
  if (text === undefined) {
    const result = await renderRelease(helm, chart, release, [], 'install');
    if (!result.ok) throw toolFailure('source-failed', messageOf(result), 'make "helm template" work');
    entry.write((text = result.stdout));
  }
  return loadStream(text, 'helm template', { readAs: 'helm', lastKeyWins: true })
    .filter(isData)
    .map((object) => resourceOf(object));
}

const isApplicationSpec = (value: unknown): boolean =>
  isData(value) && isData(value.destination) && (isData(value.source) || Array.isArray(value.sources));

/** The Applications and ApplicationSets whose specs stand anywhere in some values. Each is told by its shape. */
export function applicationsIn(value: unknown, name = ''): Data[] {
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
