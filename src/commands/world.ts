import { dirname, join, resolve } from 'node:path';
import picomatch from 'picomatch';
import { type Diagnostic, notice, startOf } from '../diagnostics/diagnostic.js';
import { allOrFail } from '../diagnostics/failure.js';
import { ancestorsOf, isWithin, physicalPath, showPath } from '../io/paths.js';
import { groupsOf } from '../kube/memo.js';
import { listAt } from '../kube/path.js';
import { deployedIn, deploysFrom } from '../repo/deployed.js';
import { graphOf, lineageOf } from '../repo/deployer.js';
import type { Job } from '../repo/job.js';
import { valuesFilesOf } from '../repo/kustomization.js';
import { stampedIn } from '../repo/trail.js';
import { treeOf } from '../repo/tree.js';
import { chartFolderOf, keyOfUnit, type Reason, REASONS, type Unit } from '../repo/unit.js';
import { type World, worldOf } from '../repo/world.js';
import { routeOf } from '../routes/index.js';
import { readSource, SOURCES } from '../sources/index.js';
import type { Spec, Target } from '../spec/model.js';
import { asJob } from './jobs.js';
import type { Run } from './run.js';

// What the repository deploys, held against the components and the `ignore` of a spec.

/** What the repository deploys from a physical folder on. What its readers have to say goes to `findings`. */
export async function readWorld(
  run: Run,
  folder: string,
  isBuilt: boolean,
  findings: Diagnostic[],
): Promise<World> {
  const target: Target = {
    component: '',
    environment: null,
    source: { type: '', paths: [] },
    helm: { values: [] },
    emit: 'in-place',
    runTimePods: 'set',
    layers: [],
    rules: [],
    at: startOf(showPath(run.spec.file)),
  };
  const readers = await Promise.all(SOURCES.flatMap(({ units }) => units?.() ?? []));
  const onProgress = (done: number, total: number): void =>
    run.advance({ done, total, active: ['reading what is deployed'] });
  const named = run.spec.targets.flatMap(({ via }) =>
    via && run.files.kindOf(via.path) === 'folder' ? physicalPath(via.path) : [],
  );
  const job = { run, target, route: routeOf(target), folder: run.output, findings };
  return worldOf(job, { folder, readers, isBuilt, onProgress, named });
}

/** Whether the spec's `ignore` takes in a unit: its file, its chart, or a folder from which it is deployed. */
export const isIgnored = (unit: Unit, run: Run): boolean =>
  [unit.path, ...lineageOf(unit.deployer).map(({ path }) => path), unit.root, chartFolderOf(unit)].filter(
    (path) => path && run.ignores(path),
  ).length > 0;

/** The entries of `ignore` that match no file. */
export function idleIgnores(run: Run): NonNullable<Spec['ignore']> {
  if (run.ignored.some(({ isUsed }) => !isUsed))
    for (const name of run.files.list(run.home).files) run.ignores(join(run.home, name));
  return (run.spec.ignore ?? []).filter((_, index) => !run.ignored[index]?.isUsed);
}

export interface Gaps {
  world: World;
  gaps: Unit[];
  covered: Unit[];
  ignored: Unit[];
  /** The component that has a unit. For a gap, it is one whose output the deployer does not take. */
  jobs: Map<Unit, Job>;
}

/** The whole repository where its deployers take what the spec is about, and else the folder that holds all of that. */
async function scopeOf(run: Run): Promise<string> {
  const { repository } = run;
  const { start, root } = repository;
  const { targets, selectors = [], file, folder: specFolder } = run.spec;
  const isAlone = repository.filesBelow(start).every((each) => each === physicalPath(file));
  if (selectors.length > 0 && isAlone) return root;
  const globs = selectors.flatMap(({ conditions }) => conditions.flatMap(({ path = [] }) => path));
  const named = targets.flatMap(({ source }) => source.paths.map(({ path }) => path));
  const bases = globs.map((glob) => resolve(specFolder, picomatch.scan(glob).base));
  const sources = [...named, ...bases].map(physicalPath).filter((path) => isWithin(path, root));
  const folder = ancestorsOf(start).find((each) => sources.every((path) => isWithin(path, each))) ?? root;
  return deploysFrom(await deployedIn(repository, run), folder) ? root : folder;
}

/** Whether every chart that made a unit's workload in `helmCharts` reads one of these values files. */
function isInflatedWith(files: readonly string[], { workload, deployer }: Unit, run: Run): boolean {
  const graph = deployer && workload && !workload.origin && graphOf(deployer, treeOf(run, 'output'));
  const makers = graph ? stampedIn(workload).flatMap((folder) => graph.kustomizations.get(folder) ?? []) : [];
  const lists = makers.flatMap(({ folder, data }) =>
    listAt(data, 'helmCharts').map((chart) => valuesFilesOf(chart, folder)),
  );
  return lists.length > 0 && lists.every((list) => list.some((file) => files.includes(file)));
}

/** Holds all that the repository deploys against the components of a spec. No chart is needed for that. */
export async function findGaps(run: Run, scope?: string): Promise<Gaps> {
  const targets = run.spec.targets.filter(({ selected }) => !selected);
  const taken = new Set(run.spec.targets.flatMap(({ selected }) => selected?.units ?? []));
  const world = await readWorld(run, scope ?? (await scopeOf(run)), true, []);
  const readings = await allOrFail(
    targets.map((target) => asJob(run, target, async (job) => ({ job, ...(await readSource(job)) }))),
  );
  const inflating = readings.flatMap(({ inflatesWith }) => inflatesWith ?? []);
  const result: Gaps = { world, gaps: [], covered: [], ignored: [], jobs: new Map() };
  for (const unit of world.units.filter(({ workload, release, doubt }) => workload ?? release ?? doubt)) {
    if (isIgnored(unit, run) || (unit.doubt && run.accepted.fit({ code: 'not-checked', at: unit.at }, {}))) {
      result.ignored.push(unit);
      continue;
    }
    const covering = readings.find(({ reach }) => reach?.(unit) === 'covered');
    const { job } = covering ?? readings.find(({ reach }) => reach?.(unit)) ?? {};
    if (job) result.jobs.set(unit, job);
    const isCovered = covering || taken.has(keyOfUnit(unit)) || isInflatedWith(inflating, unit, run);
    (isCovered ? result.covered : result.gaps).push(unit);
  }
  return result;
}

const MOST_ON_ONE_LINE = 5;

/** One notice for each reason. A path is not named where a folder above it is. */
export const passedOverNotices = (passedOver: [path: string, reason: Reason][]): Diagnostic[] =>
  [...groupsOf(passedOver, ([, reason]) => reason)].map(([reason, entries]) => {
    const [cause, fix] = REASONS[reason];
    const all = new Set(entries.map(([path]) => path));
    const isTop = (path: string): boolean => !ancestorsOf(dirname(path)).some((each) => all.has(each));
    const paths = [...all].filter(isTop).map(showPath).sort();
    const list = paths.length <= MOST_ON_ONE_LINE ? ` ${paths.join(', ')}` : `\n${paths.join('\n')}`;
    return { ...notice('passed-over', `passed over, as ${cause}:${list}`, fix), reason };
  });
