import { basename, dirname, join, resolve } from 'node:path';
import pLimit from 'p-limit';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { allOrFail } from '../diagnostics/failure.js';
import { workloadsIn } from '../fields/workloads.js';
import { ancestorsOf, isWithin, posixRelative } from '../io/paths.js';
import { isHidden } from '../io/walk.js';
import { remembered } from '../kube/memo.js';
import { unitsOfCommands } from './commands.js';
import { type Deployed, deployedIn, deploysFrom } from './deployed.js';
import { answeredWith, type Deployer, isPluginApp, orphanAt } from './deployer.js';
import type { Job } from './job.js';
import { generatorFiles } from './kustomization.js';
import { CHART_KIND } from './objects.js';
import { type OtherTool, otherToolsIn, positionOf } from './other-tools.js';
import { Repository } from './repository.js';
import { doubtOf, type Reason, type Scope, type Unit, unitAt, type UnitReader } from './unit.js';
import { UnitLister } from './units.js';
import { walkRepository } from './walk.js';
import { writtenIn } from './written.js';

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

/** Makes the world from the walk: the units of each deployer in use and, where no deployer tells, of all else. */
class WorldMaker {
  private readonly passedOver = new Map<string, Reason>();
  private readonly scope: Scope;
  private readonly tools: OtherTool[];
  /** Folders whose files are input to a tool that is not run. */
  private readonly programs: Set<string>;

  constructor(
    job: Job,
    private readonly repository: Repository,
    private readonly deployed: Deployed,
    private readonly options: WorldOptions,
  ) {
    const { folder } = options;
    const specFolder = job.run.files.physical(job.run.specFolder);
    this.scope = {
      folder,
      repository,
      job,
      deployers: deployed.deployers,
      way: (path) => posixRelative(specFolder, path),
      passOver: (path, reason) => void remembered(this.passedOver, path, () => reason),
    };
    this.programs = new Set(
      deployed.deployers.filter(isPluginApp).flatMap(({ path }) => (path === repository.root ? [] : path)),
    );
    this.tools = otherToolsIn(repository).filter(
      ({ file, kind, name }) =>
        isWithin(file, folder) &&
        !chartHolding(file, repository) &&
        !this.isProgramInput(file) &&
        !deployed.deployers.some((each) => each.reads?.(dirname(file), kind, name)),
    );
    for (const each of this.tools.flatMap(({ inputs = [] }) => inputs)) this.programs.add(each);
  }

  private isProgramInput(path: string): boolean {
    return this.programs.size > 0 && ancestorsOf(path).some((each) => this.programs.has(each));
  }

  private async completed(units: readonly Unit[]): Promise<Unit[]> {
    const done: Unit[] = [];
    for (const unit of units) {
      let some = [unit];
      for (const { complete } of unit.resource ? this.options.readers : [])
        if (complete) some = (await allOrFail(some.map(async (each) => complete(each, this.scope)))).flat();
      done.push(...some);
    }
    return done;
  }

  private async unitsOf(deployers: readonly Deployer[]): Promise<Unit[]> {
    const { isBuilt, onProgress } = this.options;
    const readers = await this.scope.job.run.deployerReaders();
    const kinds = Object.assign({}, ...readers.map((each) => each.kinds));
    const ofOne = async (deployer: Deployer): Promise<Unit[]> => {
      const lister = new UnitLister(deployer, this.scope, kinds);
      const units = await this.completed(await lister.units(isBuilt));
      if (isBuilt || !units.some(({ proposal, root }) => proposal === 'no-chart' && root)) return units;
      const built = await lister.units(true).catch(answeredWith([]));
      return built.some(({ resource }) => resource) ? this.completed(built) : units;
    };
    const turn = pLimit(BUILDS_AT_ONCE);
    let done = 0;
    const advance = (): void => onProgress?.(++done, deployers.length);
    return (await allOrFail(deployers.map((each) => turn(() => ofOne(each).finally(advance))))).flat();
  }

  /** The kustomizations that none lists, and the files that none reads. */
  private loose(): { folders: string[]; files: string[]; unlisted: string[] } {
    const { repository, deployed, scope } = this;
    const all = repository.kustomizations();
    const { paths: listed, tops } = repository.listed();
    const others = new Set(
      all.flatMap((each) => [
        each.file,
        ...each.patches.flatMap(({ file }) => file ?? []),
        ...generatorFiles(each),
      ]),
    );
    const homes = new Set(all.map(({ folder }) => folder));
    const hasCharts = [...repository.files].some((file) => file.endsWith('/Chart.yaml'));
    const isFree = (path: string): boolean => !deployed.paths.has(path) && !this.isProgramInput(path);
    const files = repository
      .filesBelow(scope.folder)
      .filter((file) => isFree(file) && !others.has(file) && !/\.gotmpl$|\/(?:group|host)_vars\//.test(file))
      .filter((file) => listed.has(file) || !hasCharts || !chartHolding(file, repository));
    const isLoose = (file: string): boolean => !listed.has(file) && !homes.has(dirname(file));
    return {
      folders: tops.flatMap(({ folder }) =>
        isFree(folder) && !chartHolding(join(folder, 'any'), repository) ? folder : [],
      ),
      files: files.filter(isLoose),
      unlisted: files.filter((file) => !isLoose(file)),
    };
  }

  /** What was not read, and is in no build. */
  private doubts(knowsDeployers: boolean): Unit[] {
    const { context, root } = this.repository;
    const { folder } = this.scope;
    const { links = [], unreadable = [] } = knowsDeployers ? {} : context.files.list(folder);
    const leadsOut = (path: string): boolean =>
      (/\.(?:ya?ml|json)$/.test(path) || context.files.kindOf(path) === 'folder') &&
      !isWithin(context.files.physical(path), folder);
    const shown = (names: readonly string[]): string[] =>
      names.map((name) => join(folder, name)).filter((path) => !isHidden(posixRelative(folder, path)));
    const unseen = (path: string, reason: Reason): Unit => ({
      ...unitAt(path, 'file'),
      doubt: doubtOf(reason),
    });
    return [
      ...shown(links).flatMap((path) => (leadsOut(path) ? unseen(path, 'link') : [])),
      ...shown(unreadable).map((path) => unseen(path, 'unreadable')),
      ...this.tools.map((tool) => ({
        ...unitAt(tool.file, tool.kind, tool.name),
        at: positionOf(tool),
        doubt: doubtOf(tool.reason),
      })),
      ...this.deployed.findings.map(({ doubt, fix, at }) => ({
        path: at ? resolve(at.file) : root,
        at,
        kind: 'deployer',
        name: at ? basename(at.file) : null,
        doubt: doubtOf('broken', doubt, fix),
      })),
    ];
  }

  async world(): Promise<World> {
    const { repository, deployed, scope, passedOver } = this;
    const { folder } = scope;
    const { context } = repository;
    const isHere = ({ path }: Unit): boolean => isWithin(path, folder);
    // The last reader takes the charts that are left, and must know whether what nothing deploys counts.
    const { readers, named } = this.options;
    let ofDeployers = await this.unitsOf(deployed.deployers);
    for (const each of readers.slice(0, -1))
      ofDeployers = (await each.gather?.(ofDeployers, scope, () => true)) ?? ofDeployers;
    const installs = ofDeployers.some((each) => each.isInstall && isHere(each));
    // A deployer that could not be read may take anything.
    const knows = (installs || deploysFrom(deployed, folder)) && deployed.findings.length === 0;
    const { folders, files, unlisted } = this.loose();
    const hasObjects = (file: string): boolean =>
      Boolean(writtenIn(file, context).resources[0] ?? writtenIn(file, context).fault);
    const { deployers: walked } = await walkRepository(repository, scope.job.run);
    const overlays = new Map(
      walked.flatMap((each) => (each.parent ? [] : [[each.path, each.clusterName] as const])),
    );
    const byHand = new Set([
      ...(knows ? [] : [...folders, ...files.filter(hasObjects)]),
      ...named.filter((path) => !deployed.paths.has(path)),
    ]);
    const rest = await this.unitsOf(
      [...byHand].map((path) => ({ ...orphanAt(path), clusterName: overlays.get(path) })),
    );
    const taken = new Set(rest.map(({ path }) => path));
    const isPlaced = (file: string): boolean =>
      writtenIn(file, context).resources.some(
        ({ kind, group, object }) =>
          context.kinds.get(kind)?.get(group)?.source ?? workloadsIn(object, context.kinds)[0],
      );
    const idle = new Set(knows ? folders : []);
    for (const file of knows ? [...files, ...unlisted] : unlisted) {
      const way = ancestorsOf(file);
      if (!way.some((path) => taken.has(path)) && isPlaced(file))
        scope.passOver(way.find((path) => idle.has(path)) ?? file, 'undeployed');
    }
    const opaque = new Set(deployed.deployers.flatMap(({ isOpaque, path }) => (isOpaque ? path : [])));
    const found = [...ofDeployers, ...rest];
    const all = (await readers.at(-1)?.gather?.(found, scope, (path) => !knows || opaque.has(path))) ?? found;
    const units = all.filter(
      (each) => (knows || isHere(each)) && !(each.kind === CHART_KIND && this.isProgramInput(each.path)),
    );
    return {
      units: [...units, ...this.doubts(knows), ...unitsOfCommands(units, passedOver, scope)],
      passedOver,
      findings: deployed.findings,
    };
  }
}

export async function worldOf(job: Job, options: WorldOptions): Promise<World> {
  const repository = new Repository(options.folder, options.folder, job.run);
  return new WorldMaker(job, repository, await deployedIn(repository, job.run), options).world();
}
