import { basename, dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Diagnostic, startOf } from '../diagnostics/diagnostic.js';
import { allOrFail, badInput } from '../diagnostics/failure.js';
import { formatPosition } from '../diagnostics/format.js';
import { showPath } from '../io/paths.js';
import { addTo, groupsOf, lazy } from '../kube/memo.js';
import { describe, identityText } from '../kube/workload.js';
import type { Target } from '../spec/model.js';
import { ofKind } from './built.js';
import { nameClusters } from './clusters.js';
import {
  buildDeployer,
  type Deployer,
  type DeployerReader,
  graphOf,
  homeOf,
  isAnswer,
  isOrphan,
  lineageOf,
  orphanAt,
  type Site,
  takesAny,
  unreadDeployer,
  type Walkable,
} from './deployer.js';
import { unread } from './field-table.js';
import { isOurFolder } from './generated.js';
import { holdsObjects } from './holders.js';
import type { Kustomization } from './kustomization.js';
import { isOfKind, isSameOrigin, type Resource, resourceOf } from './objects.js';
import type { Repository } from './repository.js';
import { type Tree, treeOf } from './tree.js';

const MAX_DEPLOYERS = 50_000;
const LISTING_KEYS = ['apiVersion', 'kind', 'metadata', 'resources', 'bases'];

/** Every deployer of a repository, as those above it leave it. */
export interface Walk {
  deployers: Deployer[];
  /** The objects that declare deployers, as their files have them. */
  written: Resource[];
  /** What may hold more deployers, and could not be read. */
  findings: Diagnostic[];
  /** Those of them that may deploy any of some physical paths. */
  doubtsOf(paths: readonly string[]): Diagnostic[];
  /** Those that take any of some physical paths. */
  takersOf(paths: readonly string[]): Deployer[];
}

const isSameObject = (one: Deployer, other: Deployer): boolean =>
  one.resource !== undefined &&
  other.resource !== undefined &&
  (isSameOrigin(one.resource.origin, other.resource.origin) ||
    identityText(one.resource) === identityText(other.resource));

const isSameDeployer = (one: Deployer, other: Deployer): boolean =>
  one.path === other.path && isSameObject(one, other);

/** Finds the deployers that take a path, in their order, without asking each. */
function takerIndex(deployers: readonly Deployer[], tree: Tree): Walk['takersOf'] {
  const index = lazy(() => {
    const all = new Map<string, number[]>();
    for (const [position, each] of deployers.entries()) {
      const { resources = [], components = [], others = [] } = graphOf(each, tree) ?? {};
      for (const path of [...resources, ...components, ...others]) addTo(all, path, position);
    }
    return all;
  });
  return (paths) =>
    [...new Set(paths.flatMap((path) => index().get(path) ?? []))]
      .sort((a, b) => a - b)
      .map((position) => deployers[position] as Deployer);
}

const changesObjects = ({ data }: Kustomization): boolean =>
  Object.keys(data).some((key) => !LISTING_KEYS.includes(key));

/** It starts from the deployers that nothing deploys, and builds only those that hold others. */
class Walker {
  private readonly known: Deployer[] = [];
  private readonly findings: Diagnostic[] = [];
  /** For a finding, all the folders that its unread deployers may take, where that shows. */
  private readonly reaches = new Map<Diagnostic, string[]>();
  private readonly written: Resource[];
  private readonly writtenByFile: Map<string | undefined, Resource[]>;

  constructor(
    private readonly repository: Repository,
    private readonly tree: Tree,
    private readonly readers: readonly DeployerReader[],
    private readonly entries: readonly Target[],
  ) {
    const patches = new Set(
      repository.kustomizations().flatMap((each) => each.patches.map(({ file }) => file)),
    );
    this.written = this.deployersAmong((kind, group) => {
      const { found, faults } = repository.search(kind, group);
      for (const { message, fix, at } of faults) {
        const cause = `a file that does not parse, and may hold a Flux or Argo CD object: ${message}`;
        this.doubt(unread(cause, fix, at), at && repository.peek(resolve(at.file)));
      }
      return found;
    }).filter(({ origin }) => !patches.has(origin?.path));
    this.writtenByFile = groupsOf(this.written, ({ origin }) => origin?.path);
    for (const file of repository.unreadable()) {
      const cause = 'a file that cannot be read as text, and may hold a Flux or Argo CD object';
      const fix = 'save it as UTF-8, under 32 MiB, or list it under "ignore"';
      this.doubt(unread(cause, fix, startOf(showPath(file))));
    }
    const kinds = readers.flatMap((each) => Object.values(each.kinds ?? {}).flat());
    const innerKind = new RegExp(`^ +(?:- )?kind: *["']?(?:${kinds.join('|')})\\b`, 'm');
    for (const each of repository.strangers(innerKind)) {
      if (kinds.includes(each.kind) || !holdsObjects(each.object, (kind) => kinds.includes(kind))) continue;
      const cause = `the deployers that ${describe(each)} holds`;
      const fix = 'check by hand that they deploy the generated files, and do not override the tolerations';
      this.doubt(unread(cause, fix, each.at), each.origin?.document.text);
    }
  }

  /** `text` is that of the deployers. Each names its folder under `path`, unless it has no source here. */
  private doubt(finding: Diagnostic, text = ''): void {
    this.findings.push(finding);
    const paths = [...text.matchAll(/\bpath: *["']?([^\s"'#,}]*)/g)]
      .map(([, path = '']) => path)
      .filter((path) => !path.startsWith('/'));
    if (paths.length === 0 || !paths.every((path) => /^[\w./-]+$/.test(path))) return;
    const folders = paths.flatMap((path) => this.repository.foldersLike(path, /\0/));
    this.reaches.set(finding, folders);
  }

  private deployersAmong(find: (kind: string, group: string) => Resource[]): Resource[] {
    return this.readers.flatMap(({ kinds = {} }) =>
      Object.entries(kinds).flatMap(([group, names]) => names.flatMap((kind) => find(kind, group))),
    );
  }

  private site(cluster: string, parent?: Deployer, beside: Site['beside'] = { select: () => [] }): Site {
    return { repository: this.repository, tree: this.tree, known: this.known, cluster, parent, beside };
  }

  private read(resource: Resource, site: Site): Deployer[] {
    const reader = this.readers.find(({ kinds }) => kinds?.[resource.group]?.includes(resource.kind));
    return reader?.read?.(resource, site) ?? [];
  }

  /** The deployers among a deployer's objects. Where nothing changes those, no tool is needed. */
  private async childrenOf(parent: Deployer): Promise<Deployer[]> {
    const { tree } = this;
    const graph = parent.isOpaque ? undefined : graphOf(parent, tree);
    let resources = [...(graph?.resources ?? [])].flatMap((file) => this.writtenByFile.get(file) ?? []);
    let beside: Site['beside'] | undefined;
    const findings = [...parent.findings];
    if (parent.objects) {
      const objects = await parent.objects().catch((failure: unknown) => {
        if (!isAnswer(failure) || parent.entry) throw failure;
        const finding = unreadDeployer(parent, failure.message);
        this.doubt(finding, parent.chart ? undefined : parent.resource?.origin?.document.text);
        // A chart that nothing deploys is no sign of a second deployer.
        if (isOrphan(parent)) this.reaches.set(finding, []);
        return [];
      });
      resources = parent.made = this.deployersAmong((kind, group) =>
        objects.filter((each) => isOfKind(each, kind, group)),
      );
    } else if (graph && resources.length > 0 && [...graph.kustomizations.values()].some(changesObjects)) {
      const build = await buildDeployer(parent, tree);
      if (build.failure === undefined)
        [resources, beside] = [this.deployersAmong((kind, group) => ofKind(build, kind, group)), build];
      else findings.push(unreadDeployer(parent, build.failure));
    }
    const site = this.site(parent.cluster, parent, beside);
    const filled = await Promise.all(
      resources.map(async (each) =>
        parent.fill ? { ...resourceOf(await parent.fill(each.object), each.origin), at: each.at } : each,
      ),
    );
    const children = filled.flatMap((resource) => this.read(resource, site));
    for (const child of children) {
      child.findings = [...findings, ...child.findings];
      // A guess at a path is borne out where the folder has this very deployer name it.
      if (parent.standing === 'unsure' && !isSameDeployer(child, parent)) child.standing = 'unsure';
    }
    return children;
  }

  private async descend(first: Deployer): Promise<Deployer[]> {
    let deployer = first;
    let children = await this.childrenOf(deployer);
    // One that deploys its own file is how a cluster starts, and may patch itself.
    const self = children.find((child) => isSameDeployer(child, first));
    if (self && !isDeepStrictEqual(self.resource?.object.spec, first.resource?.object.spec)) {
      deployer = self;
      self.parent = first.parent;
      if (first.standing === 'unsure') self.cluster = first.path;
      children = await this.childrenOf(deployer);
    }
    if (this.known.push(deployer) > MAX_DEPLOYERS) {
      const message = `this repository deploys more than the limit of ${MAX_DEPLOYERS} Applications, Kustomizations and the like`;
      const fix = 'look for one whose path or generator matches too much';
      throw badInput('too-large', message, fix, deployer.at);
    }
    const lineage = lineageOf(deployer);
    // A path with an unknown part is tried in many folders, and some of those hold the deployer itself.
    const isGuessAtItself = (child: Deployer): boolean =>
      child.standing === 'unsure' && lineage.some((each) => isSameObject(child, each));
    const others = children.filter((child) => !isSameDeployer(child, deployer) && !isGuessAtItself(child));
    const fresh: Deployer[] = [];
    for (const child of others) {
      const ring = lineage.slice(0, lineage.findIndex((each) => isSameDeployer(child, each)) + 1);
      for (const each of ring) each.cycle = ring.map(({ name }) => name).reverse();
      if (ring.length === 0) fresh.push(child);
    }
    return [deployer, ...(await allOrFail(fresh.map((child) => this.descend(child)))).flat()];
  }

  private orphans(): Deployer[] {
    const { tops } = this.repository.listed();
    return tops.flatMap(({ folder, file }) =>
      isOurFolder(folder, this.tree.context) ? [] : orphanAt(folder, file),
    );
  }

  /** Entries that are in no environment are handed to one cluster. */
  private declared(): Deployer[] {
    const { root } = this.repository;
    return this.entries.flatMap((entry): Deployer | [] => {
      const { environment, at } = entry;
      const cluster = join(root, environment ?? 'default');
      const start = this.readers.map((each) => each.start?.(entry, this.site(cluster))).find(Boolean);
      if (!start) return [];
      const name = `the entry of deploy at ${formatPosition(at)}${environment ? ` for ${environment}` : ''}`;
      const clusterName = basename(cluster);
      return { at, name, standing: 'certain', cluster, clusterName, entry, findings: [], ...start };
    });
  }

  private isBootstrap(deployer: Deployer): boolean {
    return takesAny(deployer, [homeOf(deployer)], this.tree);
  }

  private async deployers(): Promise<Deployer[]> {
    const { tree } = this;
    const asWritten = this.written.flatMap((resource) =>
      this.read(resource, this.site(dirname(resource.origin?.path ?? ''))),
    );
    const others = this.readers.flatMap((reader) => reader.others?.(this.site(this.repository.root)) ?? []);
    const declared = this.declared();
    if (this.written.length + others.length + declared.length === 0) return this.orphans();
    const takersOf = takerIndex(asWritten, tree);
    const free = (each: Deployer): boolean =>
      takersOf([homeOf(each)]).every((other) => homeOf(other) === homeOf(each));
    const tops = asWritten.filter(free);
    const bootstraps = new Set(tops.filter((each) => this.isBootstrap(each)));
    const starts = new Set([
      ...declared,
      ...bootstraps,
      ...others.filter(({ standing }) => standing === 'certain'),
      ...this.orphans().filter(free),
      ...tops,
      ...others,
      // What is left at the end lies in a cycle, or below a path that only a build shows.
      ...asWritten,
    ]);
    /** What each start leads to, by the home of that start. */
    const trees = new Map<string, Deployer[]>();
    const reached = new Set<string>();
    const folders = new Set<string>();
    for (const start of starts) {
      // Clusters may share the file of their first deployer, which each of them points at itself.
      const isCluster = bootstraps.has(start) && !folders.has(start.path);
      if (!isCluster && reached.has(homeOf(start)) && (start.resource || isOrphan(start))) continue;
      const below = await this.descend(start);
      for (const each of below) {
        folders.add(each.path);
        for (const path of graphOf(each, tree)?.resources ?? []) {
          if (path !== homeOf(each)) trees.delete(path);
          if ((each.resource ?? each.entry) || !each.isOpaque) reached.add(path);
        }
      }
      const home = start.entry ? '' : homeOf(start);
      trees.set(home, (trees.get(home) ?? []).concat(below));
    }
    this.known.length = 0;
    for (const each of [...trees.values()].flat()) this.known.push(each);
    return this.known;
  }

  async walk(): Promise<Walk> {
    const { tree, written, reaches } = this;
    const { context } = tree;
    const deployers = await this.deployers();
    nameClusters(deployers, this.repository.root, (top) =>
      top.resource && this.isBootstrap(top) ? top.path : top.cluster,
    );
    const broken = deployers
      .filter((each) => each.standing === 'certain' && !graphOf(each, tree))
      .filter(({ path }) => !isOurFolder(path, context) && !context.ignores(path))
      .map((each) => unreadDeployer(each, 'one of its kustomizations does not parse'));
    const findings = [...this.findings, ...broken];
    function doubtsOf(paths: readonly string[]): Diagnostic[] {
      const takes = (path: string): boolean => paths.includes(path) || takesAny({ path }, paths, tree);
      return findings.filter((each) => reaches.get(each)?.some(takes) ?? true);
    }
    return { deployers, written, findings, doubtsOf, takersOf: takerIndex(deployers, tree) };
  }
}

export const walkRepository = (repository: Repository, context: Walkable): Promise<Walk> =>
  context.once(['walk', repository.root], () =>
    context.during('finding what the repository deploys', async () => {
      const readers = await context.deployerReaders();
      return new Walker(repository, treeOf(context, 'output'), readers, context.entries).walk();
    }),
  );
