import { join } from 'node:path';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { isBuiltInGroup, type KindTable } from '../../kube/kinds.js';
import type { Deployed } from '../deployed.js';
import { isPluginApp, type Deployer } from '../deployer.js';
import { addTo, below, folderOf, foldersAbove, type Repo } from '../repo.js';
import { Charts } from './charts.js';
import { chainOf, scanKustomizations, type ScannedKustomization } from './kustomizations.js';
import { inertTest, readContents, type Contents, type Sighted } from './objects.js';
import { otherToolsIn, type OtherTool } from '../other-tools.js';

/** A kustomization that is deployed. */
export interface Root {
  top: ScannedKustomization;
  chain: ScannedKustomization[];
  /** The files of objects that it takes. */
  files: string[];
  /** A deployer names it. */
  isNamed: boolean;
  /** Another kustomization lists it. */
  isBase: boolean;
  builds: boolean;
}

const isInventory = (file: string): boolean => /(?:^|\/)(?:group|host)_vars\//.test(file);

/** What each file of a repo is, and who deploys it. */
export class Survey {
  readonly charts: Charts;
  readonly kustomizations: Map<string, ScannedKustomization>;
  /** Of each file that may hold objects in their own right: not a patch, nor part of a chart. */
  readonly contents = new Map<string, Contents>();
  /** Such files that have nothing of interest, and so no `contents`. */
  readonly inert = new Set<string>();
  /** By kind, for custom kinds. */
  private readonly objects = new Map<string, Sighted[]>();
  readonly roots: Root[] = [];
  /** The roots that take a file. Empty for one that only unused kustomizations list. */
  readonly takers = new Map<string, Root[]>();
  /** The deployers whose own path a folder is. */
  readonly deployersAt = new Map<string, Deployer[]>();
  /** What a source has to say of a path. */
  readonly notices = new Map<string, Diagnostic>();
  /** What tools deploy that are not read. */
  readonly otherTools: OtherTool[];
  /** Folders whose files are input to such a tool, or to a plugin. */
  readonly programs = new Set<string>();

  /** Those of the paths that are deployed. Undefined where no deployer tells, so that all may be. */
  private inUse?: ReadonlySet<string>;

  private readonly isInert: (text: string) => boolean;

  constructor(
    readonly repo: Repo,
    readonly kinds: KindTable,
    /** What the walk found. Its paths are physical. */
    readonly deployed: Deployed,
  ) {
    this.charts = new Charts(repo);
    this.isInert = inertTest(kinds);
    const files = this.charts.otherFiles.filter((file) => !isInventory(file));
    this.kustomizations = scanKustomizations(repo, files);
    const all = [...this.kustomizations.values()];
    for (const each of all) for (const file of each.files) this.takers.set(file, []);
    const notObjects = new Set(all.flatMap(({ file, auxiliaries }) => [file, ...auxiliaries]));
    for (const file of files)
      if (this.takers.has(file) || !(notObjects.has(file) || file.endsWith('.gotmpl'))) this.add(file);
    // A kustomization may list a file that lies in a chart.
    for (const file of this.takers.keys())
      if (!this.contents.has(file) && !this.inert.has(file)) this.add(file);
    const pluginApps = deployed.deployers.filter(isPluginApp).map(({ path }) => repo.relative(path));
    for (const folder of pluginApps) {
      if (folder !== '.') this.programs.add(folder);
      repo.passOver(folder, 'program');
    }
    this.otherTools = otherToolsIn(repo).filter(
      ({ file }) => !this.charts.holds(file) && !this.isProgramInput(file),
    );
    for (const { file, reason, inputs } of this.otherTools) {
      repo.passOver(reason === 'program' ? folderOf(file) : file, reason);
      for (const folder of inputs) this.programs.add(folder);
    }
    for (const deployer of deployed.deployers)
      addTo(this.deployersAt, repo.relative(deployer.path), deployer);
  }

  /** Whether the deployers are known, so that what none of them takes is left out. */
  get knowsDeployers(): boolean {
    return this.inUse !== undefined;
  }

  /** Passes a path over if no deployer takes it. */
  isUndeployed(path: string): boolean {
    // A chart is deployed only by what takes it for one.
    const isTaken =
      this.charts.has(path) && !this.kustomizations.has(path)
        ? this.deployersAt.get(path)?.some(({ isOpaque }) => isOpaque)
        : this.inUse?.has(path);
    if (!this.inUse || isTaken) return false;
    this.repo.passOver(path, 'undeployed');
    return true;
  }

  private add(file: string): void {
    if (this.isInert(this.repo.read(file) ?? '')) {
      this.inert.add(file);
      return this.repo.forget(file);
    }
    const contents = readContents(this.repo, file);
    this.contents.set(file, contents);
    for (const object of contents.objects) {
      if (!isBuiltInGroup(object.group)) addTo(this.objects, object.kind, object);
    }
  }

  ofKind(...kinds: string[]): Sighted[] {
    return kinds.flatMap((kind) => this.objects.get(kind) ?? []);
  }

  hasWorkloads(file: string): boolean {
    return this.contents.get(file)?.objects.some((object) => this.isWorkload(object)) ?? false;
  }

  isWorkload(object: Sighted): boolean {
    return Boolean(this.kinds.get(object.kind)?.get(object.group)?.pods.length);
  }

  isRelease({ kind, group }: Sighted): boolean {
    return Boolean(this.kinds.get(kind)?.get(group)?.source);
  }

  /** Passes a file over if nothing deploys it: only unused kustomizations list it, or it lies beside one that leaves it out. */
  isLeftOut(file: string): boolean {
    if (this.inUse) return this.isUndeployed(file);
    const takers = this.takers.get(file);
    const isListed = takers ? takers.length > 0 : !this.kustomizations.has(folderOf(file));
    if (isListed || this.deployed.paths.has(join(this.repo.root, file))) return false;
    this.repo.passOver(file, 'unlisted');
    return true;
  }

  isProgramInput(path: string): boolean {
    return this.programs.size > 0 && [path, ...foldersAbove(path)].some((each) => this.programs.has(each));
  }

  /** The kustomizations that deployers name. One that the scan does not see, such as an overlay of ours, stands for those that it lists. */
  private namedFolders(): Set<string> {
    const { repo, kustomizations, deployed } = this;
    const paths = deployed.named.flatMap(({ tops, kustomizations: all }) => [
      ...tops,
      ...[...all.values()].flatMap(({ folder, resources }) =>
        kustomizations.has(repo.relative(folder)) ? [] : resources,
      ),
    ]);
    return new Set(paths.map((path) => repo.relative(path)));
  }

  /** With `byDeployers`, nothing is deployed but what the walk found. Call it once, before any source looks. */
  findRoots(byDeployers: boolean): void {
    if (byDeployers) this.inUse = new Set([...this.deployed.paths].map((path) => this.repo.relative(path)));
    const [all, named] = [[...this.kustomizations.values()], this.namedFolders()];
    const listed = new Set(all.flatMap(({ children }) => children));
    for (const top of all) {
      const { folder, data, isBroken, chartHome } = top;
      if (chartHome) this.charts.claimAllIn(chartHome);
      // The file that it lacks is what a plugin renders from the chart.
      if (isBroken && this.repo.files.has(below(folder, 'Chart.yaml'))) {
        this.programs.add(folder);
        this.repo.passOver(folder, 'program');
      }
      if (
        data.kind === 'Component' ||
        this.isProgramInput(folder) ||
        (!named.has(folder) && (this.isUndeployed(folder) || listed.has(folder)))
      )
        continue;
      const chain = chainOf(top, this.kustomizations);
      const files = [...new Set(chain.flatMap((each) => each.files))];
      const isCircular = chain.some(({ children }) => children.includes(folder));
      const builds = !isCircular && !chain.some((each) => each.isBroken);
      const root = { top, chain, files, isNamed: named.has(folder), isBase: listed.has(folder), builds };
      this.roots.push(root);
      for (const file of files) addTo(this.takers, file, root);
    }
    for (const folder of this.programs) {
      this.charts.claim(folder);
      this.charts.claimAllIn(folder);
    }
  }
}
