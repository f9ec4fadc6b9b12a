import { basename, isAbsolute } from 'node:path';
import { textAt, type Data } from '../../kube/path.js';
import type { Resource } from '../../repo/objects.js';
import { addTo } from '../../repo/repo.js';
import type { Candidate } from '../../repo/scan/candidate.js';
import { isEditableValues } from '../../repo/scan/objects.js';
import type { Survey } from '../../repo/scan/survey.js';
import { sourcesOf } from './helm-source.js';
import type { AppInstall } from './installs.js';

// One template cannot hold the values of different charts, or different lists, and an Application that a chart makes
// is in no file. Such Applications are reached through a values file that each has to itself.

export interface Held extends AppInstall {
  resource: Resource;
}

/** The keys of `helm` that name a source's chart. Undefined where only the cluster can tell. */
export function chartKeys({ repo, charts }: Survey, chart: string, source: Data): Data | undefined {
  if (isAbsolute(chart)) return { chart: repo.relative(chart) };
  const [url = '', version] = ['repoURL', 'targetRevision'].map((key) => textAt(source, key));
  const { helm: copy } = charts.copyOf(chart, version).settings;
  if (copy) return copy as Data;
  if (!source.chart || !url || [chart, url, version].join().includes('{{')) return undefined;
  return { chart, repo: url.includes('://') ? url : `oci://${url}`, ...(version && { version }) };
}

function groupsOf<T>(all: readonly Held[], keyOf: (each: Held) => T): Map<T, Held[]> {
  const groups = new Map<T, Held[]>();
  for (const each of all) addTo(groups, keyOf(each), each);
  return groups;
}

/** How many of some installs read each file. */
function readersOf(all: readonly Held[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const file of all.flatMap(({ values }) => values)) counts.set(file, (counts.get(file) ?? 0) + 1);
  return counts;
}

function candidateOf(survey: Survey, file: string, readers: readonly Held[]): Candidate | undefined {
  const { repo } = survey;
  const [{ chart, source, values, application, resource }] = readers as [Held];
  const keys = chartKeys(survey, chart, source);
  const shared = values
    .slice(0, values.indexOf(file) + 1)
    .filter((each) => readers.every((reader) => reader.values.includes(each)));
  const home = repo.relative(file);
  const helm = { ...keys, values: shared.map((each) => repo.relative(each)) };
  return (
    keys && {
      name: readers.length > 1 || application.includes('{{') ? basename(chart) : application,
      home,
      paths: [home, ...(resource.origin ? [repo.relative(resource.origin.path)] : [])],
      valuesFile: file,
      describe: () => ({ settings: { helm, emit: 'in-place' } }),
    }
  );
}

/** A candidate for each such values file, and the installs that they reach. */
export function byOwnFiles(survey: Survey, all: readonly Held[]): { found: Candidate[]; reached: Set<Held> } {
  const { repo } = survey;
  const everyone = readersOf(all);
  const textOf = (file: string): string =>
    (repo.files.has(repo.relative(file)) && repo.read(repo.relative(file))) || '';
  const result = { found: [] as Candidate[], reached: new Set<Held>() };
  const templated = all.filter(({ resource }) => resource.kind === 'ApplicationSet' || !resource.origin);
  for (const [origin, siblings] of groupsOf(templated, ({ resource }) => resource.origin)) {
    const chartsDiffer = sourcesOf((siblings[0] as Held).resource).some(({ source }) =>
      textAt(source, 'chart')?.includes('{{'),
    );
    for (const [chart, group] of groupsOf(siblings, (each) => each.chart)) {
      const readers = readersOf(group);
      const isOwn = (file: string): boolean =>
        readers.get(file) === everyone.get(file) &&
        repo.files.has(repo.relative(file)) &&
        isEditableValues(repo, repo.relative(file));
      const listsDiffer = [...readers].some(
        ([file, count]) => count < group.length && textOf(file).includes('olerations'),
      );
      const isOutranked = group.some(({ source }) => JSON.stringify(source).includes('olerations'));
      if (isOutranked || !(listsDiffer || ((!origin || chartsDiffer) && !isAbsolute(chart)))) continue;
      const found = [...groupsOf(group, ({ values }) => values.findLast(isOwn))].map(
        ([file, some]) => file && candidateOf(survey, file, some),
      );
      if (!found.every(Boolean)) continue;
      result.found.push(...(found as Candidate[]));
      for (const each of group) result.reached.add(each);
    }
  }
  return result;
}
