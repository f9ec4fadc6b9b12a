import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { isBuiltInGroup, type KindTable } from '../../kube/kinds.js';
import { addTo, below, folderOf, foldersAbove, type Repo } from '../repo.js';
import { Charts } from './charts.js';
import { chainOf, scanKustomizations, type ScannedKustomization } from './kustomizations.js';
import { inertTest, readContents, type Contents, type Sighted } from './objects.js';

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

/** Gives the folders that the deployers of one source are told to deploy. */
export type FolderNamer = (survey: Survey) => string[];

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
  /** What a source has to say of a path. */
  readonly notices = new Map<string, Diagnostic>();
  /** Folders whose files are input to jsonnet or a plugin. */
  readonly programs = new Set<string>();

  private readonly isInert: (text: string) => boolean;

  constructor(
    readonly repo: Repo,
    readonly kinds: KindTable,
    namers: readonly FolderNamer[],
  ) {
    this.charts = new Charts(repo);
    this.isInert = inertTest(kinds);
    const files = this.charts.otherFiles.filter((file) => !isInventory(file));
    this.kustomizations = scanKustomizations(repo, files);
    const all = [...this.kustomizations.values()];
    for (const each of all) for (const file of each.files) this.takers.set(file, []);
    const notObjects = new Set(all.flatMap(({ file, auxiliaries }) => [file, ...auxiliaries]));
    for (const file of files) {
      if (file.endsWith('.jsonnet')) repo.passOver(folderOf(file), 'program');
      else if (this.takers.has(file) || !(notObjects.has(file) || file.endsWith('.gotmpl'))) this.add(file);
    }
    // A kustomization may list a file that lies in a chart.
    for (const file of this.takers.keys())
      if (!this.contents.has(file) && !this.inert.has(file)) this.add(file);
    this.findRoots(all, new Set(namers.flatMap((name) => name(this))));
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

  /** Whether only unused kustomizations list a file, or it lies beside one that leaves it out. */
  isUnlisted(file: string): boolean {
    const takers = this.takers.get(file);
    return takers ? takers.length === 0 : this.kustomizations.has(folderOf(file));
  }

  isProgramInput(path: string): boolean {
    return this.programs.size > 0 && [path, ...foldersAbove(path)].some((each) => this.programs.has(each));
  }

  private findRoots(all: readonly ScannedKustomization[], named: ReadonlySet<string>): void {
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
        (listed.has(folder) && !named.has(folder))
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
    for (const folder of this.programs) this.charts.claim(folder);
  }
}
