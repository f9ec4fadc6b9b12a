import { join } from 'node:path';
import { physicalPath } from '../io/paths.js';
import { type ReadSource, type UnitReach, unitReachIn } from '../place/delivery.js';
import { graphOf } from '../repo/deployer.js';
import { type Job, valuesFileOf } from '../repo/job.js';
import { CHART_KIND, type Declaration } from '../repo/objects.js';
import { treeOf } from '../repo/tree.js';
import type { Unit } from '../repo/unit.js';
import { releaseOf } from './release.js';
import type { Instance, ReleaseSource } from './source.js';

const isSame = (unit: Declaration, own: Declaration): boolean =>
  (['path', 'kind', 'name', 'namespace', 'environment', 'context'] as const).every(
    (key) => unit[key] === undefined || unit[key] === own[key],
  );

function describes({ job, description }: Instance, unit: Unit): boolean {
  const { release, chart, oneOfMany, values = [] } = unit;
  const hasChart = (): boolean =>
    [description.chart, releaseOf(job.target.helm, description, job.run.spec.folder)?.chart].some(
      (each) => each && ('path' in each ? physicalPath(each.path) : each.name) === chart,
    );
  if (release?.kind === CHART_KIND) return hasChart();
  const isDeclared = description.declared?.some((own) => release && isSame(release, own)) ?? false;
  if (!isDeclared || !oneOfMany) return isDeclared;
  const { releaseName = description.name, allValues } = oneOfMany;
  const { file = '' } = description.home;
  const isOfOthers =
    allValues.has(file) && !values.includes(file) && file !== join(chart ?? '', 'values.yaml');
  return hasChart() && releaseName === description.name && !isOfOthers;
}

function reachOf(job: Job, source: ReleaseSource, unit: Unit): UnitReach {
  const instance = unit.release && [...source.own, ...source.deployed].find((each) => describes(each, unit));
  if (!instance) return undefined;
  // The release's own object lists a values file, and verify fails until it does.
  if (job.route.isValuesFile && (instance.isFinal || source.isByHand)) return 'covered';
  const tops = job.target.source.paths.flatMap(
    (path) => graphOf(path, treeOf(job.run, 'output'))?.tops ?? [],
  );
  return unitReachIn(job, unit.deployer, tops);
}

export const releaseSource = (job: Job, source: ReleaseSource): ReadSource => ({
  plan: async () =>
    (await job.run.once(['charts'], () => import('./deliveries.js'))).planReleases(job, source),
  snapshots: async () =>
    (await job.run.once(['snapshots'], () => import('./snapshots.js'))).snapshotReleases(source),
  reach: (unit) => reachOf(job, source, unit),
  inflatesWith: source.inflated && (source.own[0]?.description.home.file ?? valuesFileOf(job.folder)),
});
