import { basename, dirname, join, resolve } from 'node:path';
import pLimit from 'p-limit';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { allOrFail } from '../diagnostics/failure.js';
import { workloadsIn } from '../fields/workloads.js';
import { ancestorsOf, isWithin, posixRelative } from '../io/paths.js';
import { isHidden } from '../io/walk.js';
import type { KindTable } from '../kube/kinds.js';
import { remembered } from '../kube/memo.js';
import { unitsOfCommands } from './commands.js';
import type { Context } from './context.js';
import { deployedIn, deploysFrom } from './deployed.js';
import { answeredWith, type Deployer, isPluginApp, orphanAt } from './deployer.js';
import type { Job } from './job.js';
import { CHART_KIND } from './objects.js';
import { type OtherTool, otherToolsIn, positionOf } from './other-tools.js';
import { Repository } from './repository.js';
import { doubtOf, type Reason, type Scope, type Unit, unitAt, type UnitReader, unreadFile } from './unit.js';
import { UnitLister } from './units.js';
import { walkRepository } from './walk.js';
import { type Written, writtenIn } from './written.js';

const BUILDS_AT_ONCE = 16;

/** What a repository deploys. Paths are physical. */
export interface World {
  units: Unit[];
  /** What is no unit, though it may look like one. */
  passedOver: Map<string, Reason>;
  /** What may hold more deployers, and could not be read. */
  findings: Diagnostic[];
}

export interface WorldOptions {
  folder: string;
  readers: readonly UnitReader[];
  /** Build every kustomization. Otherwise only one is built whose files do not name the chart of a release. */
  isBuilt: boolean;
  /** The kustomizations that the spec says are deployed. */
  named: readonly string[];
  onProgress?(done: number, total: number): void;
}

const CHART_PART = /^(?:(?:templates|charts|crds|ci|files|tests)\/|(?:Chart|requirements|values)\.[^/]+$)/;

/** The outermost chart of which a file is a part. */
export const chartHolding = (file: string, repository: Repository): string | undefined =>
  repository
    .foldersAbove(file)
    .findLast(
      (folder) =>
        repository.files.has(`${folder}/Chart.yaml`) && CHART_PART.test(file.slice(folder.length + 1)),
    );

async function completed(
  units: readonly Unit[],
  scope: Scope,
  readers: readonly UnitReader[],
): Promise<Unit[]> {
  const done: Unit[] = [];
  for (const unit of units) {
    let some = [unit];
    for (const { complete } of unit.resource ? readers : [])
      if (complete) some = (await allOrFail(some.map(async (each) => complete(each, scope)))).flat();
    done.push(...some);
  }
  return done;
}

async function unitsOf(deployers: readonly Deployer[], scope: Scope, options: WorldOptions): Promise<Unit[]> {
  const { readers, isBuilt, onProgress } = options;
  const kinds = Object.assign({}, ...(await scope.job.run.deployerReaders()).map((each) => each.kinds));
  async function ofOne(deployer: Deployer): Promise<Unit[]> {
    const lister = new UnitLister(deployer, scope, kinds);
    const units = await completed(await lister.units(isBuilt), scope, readers);
    if (isBuilt || !units.some(({ proposal, root }) => proposal === 'no-chart' && root)) return units;
    const built = await lister.units(true).catch(answeredWith([]));
    return built.some(({ resource }) => resource) ? completed(built, scope, readers) : units;
  }
  const turn = pLimit(BUILDS_AT_ONCE);
  let done = 0;
  const advance = (): void => onProgress?.(++done, deployers.length);
  return (await allOrFail(deployers.map((each) => turn(() => ofOne(each).finally(advance))))).flat();
}

/** What is deployed by tools that are not run, and the test for the files that those or a plugin take. */
function programsIn({ repository, folder, deployers }: Scope): {
  tools: OtherTool[];
  isInput(path: string): boolean;
} {
  const inputs = new Set(deployers.filter(isPluginApp).map(({ path }) => path));
  inputs.delete(repository.root);
  const isInput = (path: string): boolean =>
    inputs.size > 0 && ancestorsOf(path).some((each) => inputs.has(each));
  const tools = otherToolsIn(repository)
    .filter(({ file }) => isWithin(file, folder) && !chartHolding(file, repository) && !isInput(file))
    .filter(({ file, kind, name }) => !deployers.some((each) => each.reads?.(dirname(file), kind, name)));
  for (const each of tools.flatMap((tool) => tool.inputs ?? [])) inputs.add(each);
  return { tools, isInput };
}

/** Of what `isFree`: the kustomizations that none lists, the files that stand apart from any, and the other files. */
function looseIn(
  { repository, folder }: Scope,
  isFree: (path: string) => boolean,
): { folders: string[]; files: string[]; unlisted: string[] } {
  const all = repository.kustomizations();
  const { paths: listed, tops } = repository.listed();
  const others = new Set(
    all.flatMap(({ file, patches, generators }) => [
      file,
      ...patches.map((each) => each.file),
      ...generators.flatMap(({ files }) => [...files.values()]),
    ]),
  );
  const homes = new Set(all.map((each) => each.folder));
  const hasCharts = [...repository.files].some((file) => file.endsWith('/Chart.yaml'));
  const isInChart = (file: string): boolean => hasCharts && chartHolding(file, repository) !== undefined;
  const files = repository
    .filesBelow(folder)
    .filter((file) => isFree(file) && !others.has(file) && !/\.gotmpl$|\/(?:group|host)_vars\//.test(file))
    .filter((file) => listed.has(file) || !isInChart(file));
  const isLoose = (file: string): boolean => !listed.has(file) && !homes.has(dirname(file));
  return {
    folders: tops.map((each) => each.folder).filter((path) => isFree(path) && !isInChart(join(path, 'any'))),
    files: files.filter(isLoose),
    unlisted: files.filter((file) => !isLoose(file)),
  };
}

/** The links that lead out of a folder, and the folders in it that cannot be entered. */
function unseenIn(folder: string, { files }: Context): Unit[] {
  const { links, unreadable } = files.list(folder);
  const shown = (names: readonly string[]): string[] =>
    names.map((name) => join(folder, name)).filter((path) => !isHidden(posixRelative(folder, path)));
  const leadsOut = (path: string): boolean =>
    (/\.(?:ya?ml|json)$/.test(path) || files.kindOf(path) === 'folder') &&
    !isWithin(files.physical(path), folder);
  return [
    ...shown(links).flatMap((path) => (leadsOut(path) ? unreadFile(path, 'link') : [])),
    ...shown(unreadable).map((path) => unreadFile(path, 'unreadable')),
  ];
}

/** The hidden folders with pods, such as `.helm`, of which no unit tells. */
function hiddenIn({ repository, folder }: Scope, units: readonly Unit[]): Unit[] {
  const folders = repository
    .unlistedBelow(folder)
    .filter((file) => /\.ya?ml$/.test(file) && /^kind:[^]*^ +containers:/m.test(repository.peek(file)))
    .flatMap((file) => /^.*?\/\.[^/]+(?=\/)/.exec(file.slice(folder.length)) ?? [])
    .map((way) => folder + way);
  return [...new Set(folders)]
    .filter((each) => !units.some(({ path }) => isWithin(path, each)))
    .map((each) => unreadFile(each, 'hidden'));
}

const unitOfTool = (tool: OtherTool): Unit => ({
  ...unitAt(tool.file, tool.kind, tool.name),
  at: positionOf(tool),
  doubt: doubtOf(tool.reason),
});

const unitOfFinding = ({ doubt, fix, at }: Diagnostic, root: string): Unit => ({
  path: at ? resolve(at.file) : root,
  at,
  kind: 'deployer',
  name: at ? basename(at.file) : null,
  doubt: doubtOf('broken', doubt, fix),
});

const hasObjects = ({ resources, fault }: Written): boolean => resources.length > 0 || fault !== undefined;

const hasPods = ({ resources }: Written, kinds: KindTable): boolean =>
  resources.some(
    ({ kind, group, object }) => kinds.get(kind)?.get(group)?.source ?? workloadsIn(object, kinds)[0],
  );

/** Makes the world from the walk: the units of each deployer in use and, where no deployer tells, of all else. */
export async function worldOf(job: Job, options: WorldOptions): Promise<World> {
  const { run } = job;
  const { folder, readers, named } = options;
  const repository = new Repository(folder, folder, run);
  const deployed = await deployedIn(repository, run);
  const { deployers, paths, findings } = deployed;
  const passedOver = new Map<string, Reason>();
  const scope: Scope = {
    folder,
    repository,
    job,
    deployers,
    way: (path) => posixRelative(run.files.physical(run.specFolder), path),
    passOver: (path, reason) => void remembered(passedOver, path, () => reason),
  };
  const programs = programsIn(scope);
  const isHere = ({ path }: Unit): boolean => isWithin(path, folder);

  // The last reader takes the charts that are left, and must know whether what nothing deploys counts.
  let found = await unitsOf(deployers, scope, options);
  for (const each of readers.slice(0, -1)) found = (await each.gather?.(found, scope, () => true)) ?? found;
  const told = new Set(found.filter(isHere).map(({ tells }) => tells));
  // A deployer that could not be read may take anything.
  const knows = (told.has('all') || deploysFrom(deployed, folder)) && findings.length === 0;
  const knowsCharts = knows || (told.has('charts') && findings.length === 0);

  const { folders, files, unlisted } = looseIn(scope, (path) => !paths.has(path) && !programs.isInput(path));
  const tops = (await walkRepository(repository, run)).deployers.filter(({ parent }) => !parent);
  const names = new Map(tops.map(({ path, clusterName }) => [path, clusterName]));
  const byHand = new Set([
    ...(knows ? [] : [...folders, ...files.filter((file) => hasObjects(writtenIn(file, run)))]),
    ...named.filter((path) => !paths.has(path)),
  ]);
  const orphans = [...byHand].map((path) => ({ ...orphanAt(path), clusterName: names.get(path) }));
  const rest = await unitsOf(orphans, scope, options);
  const taken = new Set(rest.map(({ path }) => path));
  const idle = new Set(knows ? folders : []);
  for (const file of knows ? [...files, ...unlisted] : unlisted) {
    const way = ancestorsOf(file);
    if (!way.some((path) => taken.has(path)) && hasPods(writtenIn(file, run), run.kinds))
      scope.passOver(way.find((path) => idle.has(path)) ?? file, 'undeployed');
  }

  const opaque = new Set(deployers.flatMap(({ isOpaque, path }) => (isOpaque ? path : [])));
  found = [...found, ...rest];
  found = (await readers.at(-1)?.gather?.(found, scope, (path) => !knowsCharts || opaque.has(path))) ?? found;
  const units = found.filter(
    (each) => (knows || isHere(each)) && !(each.kind === CHART_KIND && programs.isInput(each.path)),
  );
  const ofCommands = unitsOfCommands(units, passedOver, scope);
  const doubts = [
    ...(knows ? [] : [...unseenIn(folder, run), ...hiddenIn(scope, [...units, ...ofCommands])]),
    ...programs.tools.map(unitOfTool),
    ...findings.map((each) => unitOfFinding(each, repository.root)),
    ...ofCommands,
  ];
  return { units: [...units, ...doubts], passedOver, findings };
}
