import { join } from 'node:path';
import { releaseOf } from '../../charts/release.js';
import type { Instance, ReleaseSource } from '../../charts/source.js';
import { physicalPath } from '../../io/paths.js';
import { listAt, textAt } from '../../kube/path.js';
import { graphOf, takesAny, type Deployer } from '../../repo/deployer.js';
import { outputPaths, ownFolderOf } from '../../repo/deployers.js';
import { valuesFileOf, type Job, type Planned } from '../../repo/job.js';
import { CHART_KIND, type Declaration, type Resource } from '../../repo/objects.js';
import { stampedIn } from '../../repo/trail.js';
import { treeOf } from '../../repo/tree.js';
import type { Unit } from '../../repo/unit.js';
import type { Objects } from '../../sources/objects.js';

/** One target, with what its source yields. */
export interface Reading {
  job: Job;
  yielded: Objects | ReleaseSource | Planned;
}

/** `unwired`: the component has the unit, and the unit's deployer does not take its output. */
type Reach = 'covered' | 'unwired' | undefined;

function reachOf(job: Job, deployer: Deployer | undefined, paths: readonly string[]): Reach {
  const { run, target, folder } = job;
  if (target.emit === 'in-place' || !deployer) return 'covered';
  const tree = treeOf(run, 'output');
  if (takesAny(deployer, [folder, ownFolderOf(job, deployer)].flatMap(outputPaths), tree)) return 'covered';
  const wanted = target.via ? (graphOf(target.via, tree)?.tops ?? []) : paths;
  if (!takesAny(deployer, wanted, tree)) return undefined;
  // Where no deployer is known, our output is taken to be what is deployed.
  return deployer.standing === 'orphan' ? 'covered' : 'unwired';
}

const isSame = (unit: Declaration, own: Declaration): boolean =>
  (['path', 'kind', 'name', 'namespace', 'environment'] as const).every(
    (key) => unit[key] === undefined || unit[key] === own[key],
  );

function describes(
  { job, description }: Instance,
  { release, chart, oneOfMany, values = [] }: Unit,
): boolean {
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

function reachOfRelease({ job, yielded }: Reading, unit: Unit): Reach {
  if (!('own' in yielded)) return undefined;
  const instance = [...yielded.own, ...yielded.deployed].find((each) => describes(each, unit));
  if (!instance) return undefined;
  const { run, target } = job;
  // The release's own object lists a values file, and verify fails until it does.
  if (target.emit === 'values' && (instance.isFinal || yielded.isByHand)) return 'covered';
  const tops = target.source.paths.flatMap((path) => graphOf(path, treeOf(run, 'output'))?.tops ?? []);
  return reachOf(job, unit.deployer, tops);
}

/** Whether every chart that made an object in `helmCharts` reads the values of some component. */
function isInflatedWithOurValues(
  workload: Resource,
  { deployer }: Unit,
  readings: readonly Reading[],
): boolean {
  const [first] = readings;
  const graph = first && deployer && !workload.origin && graphOf(deployer, treeOf(first.job.run, 'output'));
  const makers = stampedIn(workload).flatMap((folder) => (graph && graph.kustomizations.get(folder)) || []);
  const lists = makers.flatMap(({ folder, data }) =>
    listAt(data, 'helmCharts').map((chart) =>
      [textAt(chart, 'valuesFile') ?? [], listAt(chart, 'additionalValuesFiles')]
        .flat()
        .map((file) => physicalPath(join(folder, String(file)))),
    ),
  );
  const isOurs = (file: string): boolean =>
    readings.some(
      ({ job, yielded }) =>
        'own' in yielded &&
        yielded.inflated &&
        file === (yielded.own[0]?.description.home.file ?? valuesFileOf(job.folder)),
    );
  return lists.length > 0 && lists.every((files) => files.some(isOurs));
}

/** Whether some component reaches a unit. `job` is that one, or else one that would, were its output wired in. */
export function coverageOf(unit: Unit, readings: readonly Reading[]): { isCovered: boolean; job?: Job } {
  const { workload, release, deployer } = unit;
  let unwired: Job | undefined;
  for (const reading of readings) {
    const { job, yielded } = reading;
    const isItsOwn = workload && 'workloads' in yielded && yielded.follow?.(workload);
    const reach = isItsOwn
      ? reachOf(job, deployer, yielded.paths ?? [])
      : release && reachOfRelease(reading, unit);
    if (reach === 'covered') return { isCovered: true, job };
    if (reach) unwired ??= job;
  }
  return {
    isCovered: workload !== undefined && isInflatedWithOurValues(workload, unit, readings),
    job: unwired,
  };
}
