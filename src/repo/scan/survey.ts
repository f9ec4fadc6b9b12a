import { getAt, isData, listAt, textAt, type Data } from '../../kube/path.js';
import { addTo, below, folderOf, foldersAbove, type Repo } from '../repo.js';
import { Charts } from './charts.js';
import { layersOf, readKustomizations, type Kustomization } from './kustomizations.js';
import { isInert, isRelease, isWorkload, readContents, type Contents, type Sighted } from './objects.js';

/** A kustomization that is deployed. */
export interface Root {
  top: Kustomization;
  layers: Kustomization[];
  /** The files of objects that it takes. */
  files: string[];
  /** A Flux Kustomization or an Argo CD Application names it. */
  isNamed: boolean;
  /** Another kustomization lists it. */
  isBase: boolean;
  builds: boolean;
}

const isInventory = (file: string): boolean => /(?:^|\/)(?:group|host)_vars\//.test(file);

/** The sources of an Application, or of an ApplicationSet's template. */
export function argoSources(object: Sighted): Data[] {
  const spec = object.kind === 'Application' ? ['spec'] : ['spec', 'template', 'spec'];
  const several = listAt(object.data(), ...spec, 'sources');
  return (several.length > 0 ? several : [getAt(object.data(), [...spec, 'source'])]).filter(isData);
}

/** What each file of a repo is, and who deploys it. */
export class Survey {
  readonly charts: Charts;
  readonly kustomizations: Map<string, Kustomization>;
  /** Of each file that may hold objects in their own right: not a patch, nor part of a chart. */
  readonly contents = new Map<string, Contents>();
  /** Such files that have nothing of interest, and so no `contents`. */
  readonly inert = new Set<string>();
  /** By kind, for the kinds of Flux and Argo CD. */
  private readonly objects = new Map<string, Sighted[]>();
  readonly roots: Root[] = [];
  /** The roots that take a file. Empty for one that only unused kustomizations list. */
  readonly takers = new Map<string, Root[]>();
  /** Folders whose files are input to jsonnet or a plugin. */
  readonly programs = new Set<string>();

  constructor(readonly repo: Repo) {
    this.charts = new Charts(repo);
    const files = this.charts.otherFiles.filter((file) => !isInventory(file));
    this.kustomizations = readKustomizations(repo, files);
    const all = [...this.kustomizations.values()];
    for (const { resources } of all) for (const file of resources) this.takers.set(file, []);
    const notObjects = new Set(all.flatMap(({ file, auxiliaries }) => [file, ...auxiliaries]));
    for (const file of files) {
      if (file.endsWith('.jsonnet')) repo.passOver(folderOf(file), 'program');
      else if (this.takers.has(file) || !(notObjects.has(file) || file.endsWith('.gotmpl'))) this.add(file);
    }
    // A kustomization may list a file that lies in a chart.
    for (const file of this.takers.keys())
      if (!this.contents.has(file) && !this.inert.has(file)) this.add(file);
    this.findRoots(all, this.namedFolders());
  }

  private add(file: string): void {
    if (isInert(this.repo.read(file) ?? '')) {
      this.inert.add(file);
      return this.repo.forget(file);
    }
    const contents = readContents(this.repo, file);
    this.contents.set(file, contents);
    for (const object of contents.objects) {
      if (isRelease(object) || object.group.endsWith('.fluxcd.io')) addTo(this.objects, object.kind, object);
    }
  }

  ofKind(...kinds: string[]): Sighted[] {
    return kinds.flatMap((kind) => this.objects.get(kind) ?? []);
  }

  hasWorkloads(file: string): boolean {
    return this.contents.get(file)?.objects.some(isWorkload) ?? false;
  }

  /** Whether only unused kustomizations list a file, or it lies beside one that leaves it out. */
  isUnlisted(file: string): boolean {
    const takers = this.takers.get(file);
    return takers ? takers.length === 0 : this.kustomizations.has(folderOf(file));
  }

  isProgramInput(path: string): boolean {
    return this.programs.size > 0 && [path, ...foldersAbove(path)].some((each) => this.programs.has(each));
  }

  /** The kustomizations that Flux or Argo CD is told to deploy. */
  private namedFolders(): Set<string> {
    const { repo, kustomizations } = this;
    const named = new Set<string>();
    for (const object of this.ofKind('Kustomization')) {
      const path = repo.fromTop(textAt(object.data(), 'spec', 'path') ?? '.');
      named.add(path);
      // An artifact that is cut from the repo has a top of its own.
      if (textAt(object.data(), 'spec', 'sourceRef', 'kind') !== 'ExternalArtifact') continue;
      for (const folder of kustomizations.keys()) if (folder.endsWith(`/${path}`)) named.add(folder);
    }
    for (const source of this.ofKind('Application', 'ApplicationSet').flatMap(argoSources)) {
      const written = textAt(source, 'path');
      if (written === undefined) continue;
      const path = repo.fromTop(written);
      if (!('plugin' in source)) named.add(path);
      else if (path !== '.' && repo.kindOf(path)) this.programs.add(path);
    }
    for (const folder of this.programs) repo.passOver(folder, 'program');
    return named;
  }

  private findRoots(all: readonly Kustomization[], named: ReadonlySet<string>): void {
    const listed = new Set(all.flatMap(({ children }) => children));
    for (const top of all) {
      const { folder, isComponent, isBroken, chartHome } = top;
      if (chartHome) this.charts.claimAllIn(chartHome);
      // The file that it lacks is what a plugin renders from the chart.
      if (isBroken && this.repo.files.has(below(folder, 'Chart.yaml'))) {
        this.programs.add(folder);
        this.repo.passOver(folder, 'program');
      }
      if (isComponent || this.isProgramInput(folder) || (listed.has(folder) && !named.has(folder))) continue;
      const layers = layersOf(top, this.kustomizations);
      const files = [...new Set(layers.flatMap(({ resources }) => resources))];
      const isCircular = layers.some(({ children }) => children.includes(folder));
      const builds = !isCircular && !layers.some((layer) => layer.isBroken);
      const root = { top, layers, files, isNamed: named.has(folder), isBase: listed.has(folder), builds };
      this.roots.push(root);
      for (const file of files) addTo(this.takers, file, root);
    }
    for (const folder of this.programs) this.charts.claim(folder);
  }
}
