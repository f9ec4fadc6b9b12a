// The units of one deployer. Where they only have to be named, files are read as they are written, which takes no tool.

import { basename, dirname } from 'node:path';
import { InputError, isToolMissing } from '../diagnostics/failure.js';
import { workloadsIn } from '../fields/workloads.js';
import { notFound } from '../io/read.js';
import { isBuiltInGroup, type KindTable, withRows } from '../kube/kinds.js';
import { textAt } from '../kube/path.js';
import { isPodless } from '../kube/podless.js';
import type { Workload } from '../kube/workload.js';
import { type RawDocument, splitStream } from '../yaml/stream.js';
import { type Build, emptyBuild } from './built.js';
import type { Context } from './context.js';
import { type Deployer, isAnswer, isPluginApp } from './deployer.js';
import { hidesKind } from './documents.js';
import { isOurFolder } from './generated.js';
import { emptyGraph } from './graph.js';
import { chartsIn, holdsObjects } from './holders.js';
import type { Kustomization } from './kustomization.js';
import { declarationOf, isUnknownKind, type Resource } from './objects.js';
import { findRunTimePods } from './run-time-pods.js';
import { stampedIn } from './trail.js';
import { type Tree, treeOf } from './tree.js';
import { doubtOf, type Scope, type Unit, unreadFile } from './unit.js';
import { mayMatter, writtenIn } from './written.js';

/** Whether a kustomization takes objects that are in no file here. */
const makesObjects = ({ remotes, chartHome }: Kustomization, { files }: Context): boolean =>
  chartHome !== undefined || remotes.some((path) => !files.kindOf(path));

/** One deployer's objects, sorted into units. */
export class UnitLister {
  private readonly tree: Tree;
  private readonly context: Context;
  private graph = emptyGraph();

  constructor(
    private readonly deployer: Deployer,
    private readonly scope: Scope,
    /** The kinds of object that are deployers, by group. */
    private readonly deployerKinds: Record<string, string[]>,
  ) {
    this.context = scope.repository.context;
    this.tree = treeOf(this.context, 'output');
  }

  private whole(path = this.deployer.path): Unit {
    const { deployer } = this;
    const { kind = 'kustomization', name } = deployer.resource ?? {};
    return { path, kind, name: name ?? basename(path), at: deployer.at, deployer };
  }

  /** The kustomizations through which a path is taken, from the innermost. */
  private listersOf(path: string): Kustomization[] {
    const way = new Set([path]);
    for (const each of way)
      for (const lister of this.graph.listers.get(each)?.slice(0, 1) ?? []) way.add(lister);
    return [...way].flatMap((each) => this.graph.kustomizations.get(each) ?? []);
  }

  /** The folder of the outermost of those that is the user's. */
  private rootOf(path: string): string | undefined {
    return this.listersOf(path).findLast(({ file }) => this.scope.repository.files.has(file))?.folder;
  }

  private namespaceOf({ namespace, origin, stamps }: Resource): string | undefined {
    // Only an object that a build has printed has stamps.
    const listers = origin && !stamps ? this.listersOf(origin.path) : [];
    const outermost = listers.map(({ data }) => textAt(data, 'namespace')).findLast(Boolean);
    return outermost ?? namespace ?? this.deployer.namespace;
  }

  /** Each clone has its own name for the top folder. */
  private nameOf(path: string): string {
    return path === this.scope.repository.root ? 'root' : basename(path);
  }

  /** What a chart or a remote base makes is reached only through a kustomization. */
  private throughMakers(
    unit: (root: string) => Unit,
    folders = [...this.graph.kustomizations.keys()],
  ): Unit[] {
    const makers = folders
      .flatMap((folder) => this.graph.kustomizations.get(folder) ?? [])
      .filter((each) => makesObjects(each, this.context));
    const roots = new Set(makers.map(({ folder }) => this.rootOf(folder) ?? folder));
    return [...roots].map((root) => {
      const settings = { kustomize: this.scope.way(root), emit: 'auto' };
      return { ...unit(root), root, proposal: { name: this.nameOf(root), home: root, settings } };
    });
  }

  private ofWorkload(unit: Unit & { workload: Resource }, workloads: readonly Workload[]): Unit[] {
    const { origin } = unit.workload;
    if (!origin) {
      const stamped = this.throughMakers(() => unit, stampedIn(unit.workload));
      const through = stamped.length > 0 ? stamped : this.throughMakers(() => unit);
      return through.length > 0 ? through : [unit];
    }
    const file = origin.path;
    const { fault, lock } = writtenIn(file, this.context);
    const isMalformed = workloads.some(({ slots }) => slots.some(({ tolerations }) => tolerations.malformed));
    const home = lock ? file : dirname(file);
    const isLoneFile = dirname(file) === this.scope.folder && !unit.root;
    const name = this.nameOf(isLoneFile ? file.replace(/\.\w+$/, '') : dirname(file));
    const refusal = isMalformed ? 'broken' : (fault ?? (unit.root ? undefined : lock));
    return [{ ...unit, proposal: refusal ?? { name, home, file, settings: { emit: 'auto' } } }];
  }

  private ofResource(resource: Resource, kinds: KindTable, beside: Build): Unit[] {
    const { deployer } = this;
    const { group, kind, object, origin } = resource;
    const path = origin?.path ?? deployer.path;
    const unit = (): Unit => ({
      ...declarationOf(resource),
      path,
      at: resource.at,
      deployer,
      root: this.rootOf(path),
      placed: { name: resource.name ?? undefined, namespace: this.namespaceOf(resource) },
    });
    if (hidesKind(object)) return [{ ...unit(), kind: 'file', name: null, doubt: doubtOf('sops') }];
    if (this.deployerKinds[group]?.includes(kind) || kinds.get(kind)?.get(group)?.source)
      return [{ ...unit(), release: declarationOf(resource), resource, beside }];
    const workloads = workloadsIn(object, kinds);
    if (resource.madeWith && workloads[0])
      return [{ ...unit(), doubt: doubtOf('holder', `it is made by ${deployer.name}`) }];
    // The pods of a chart that makes deployers belong to its release.
    if (deployer.isOpaque) return [];
    if (workloads.length > 0) return this.ofWorkload({ ...unit(), workload: resource }, workloads);
    if (isBuiltInGroup(group)) return [];
    const isDeployed = (each: string): boolean =>
      kinds.has(each) || Object.values(this.deployerKinds).flat().includes(each);
    if (holdsObjects(object, isDeployed)) return [{ ...unit(), doubt: doubtOf('holder') }];
    const isInstaller = !isPodless(group, kind) && chartsIn(object).length > 0;
    return isInstaller ? [{ ...unit(), doubt: doubtOf('installer') }] : [];
  }

  /** With the kinds that these documents show to make pods. */
  private kindsIn(documents: Iterable<RawDocument>): KindTable {
    const { kinds } = this.context;
    const { learned } = findRunTimePods(documents, { kinds, runTimePods: 'set' }, { isHurried: true });
    return withRows(kinds, learned);
  }

  private asWritten(): Unit[] {
    const { context, graph } = this;
    const paths = [...graph.resources].filter((path) => !graph.kustomizations.has(path));
    const remotes = new Set([...graph.kustomizations.values()].flatMap((each) => each.remotes));
    const files = paths.flatMap((path) => {
      const kind = context.files.kindOf(path);
      if (!kind && !remotes.has(path) && !isOurFolder(path, context))
        throw new InputError(notFound({ path }));
      return kind === 'file' ? { path, ...writtenIn(path, context) } : [];
    });
    const resources = files.flatMap((each) => each.resources);
    const isCustom = resources.some((each) => isUnknownKind(each, context.kinds));
    const kinds = isCustom ? this.kindsIn(files.flatMap(({ documents }) => documents)) : context.kinds;
    const beside: Build = {
      graph,
      text: () => '',
      select: (isWanted) => resources.filter(({ origin }) => origin && isWanted(origin.document)),
    };
    return [
      ...files.flatMap((each) => (each.fault && !each.resources[0] ? unreadFile(each.path, each.fault) : [])),
      ...resources.flatMap((each) => this.ofResource(each, kinds, beside)),
      ...this.throughMakers((root) => this.whole(root)),
    ];
  }

  private async asBuilt(): Promise<Unit[]> {
    const build = await this.tree.build(this.deployer);
    if (build.failure !== undefined) return this.failed(build.failure);
    const kinds = this.kindsIn(splitStream(build.text(), this.deployer.path));
    return build
      .select((document) => mayMatter(document, kinds))
      .flatMap((each) => this.ofResource(each, kinds, build));
  }

  private failed(cause: string): Unit[] {
    return [{ ...this.whole(), doubt: doubtOf('unbuildable', `it cannot be built: ${cause}`) }];
  }

  /** A missing tool is thrown. */
  async units(isBuilt: boolean): Promise<Unit[]> {
    const { deployer, context } = this;
    if (isPluginApp(deployer)) return [{ ...this.whole(), doubt: doubtOf('program') }];
    try {
      if (deployer.isOpaque) {
        // The walk has named a chart that cannot be rendered.
        const objects = (await deployer.objects?.().catch(() => [])) ?? [];
        return objects.flatMap((each) => this.ofResource(each, context.kinds, emptyBuild()));
      }
      this.graph = this.tree.graph(deployer);
      return isBuilt && this.graph.kustomizations.size > 0 ? await this.asBuilt() : this.asWritten();
    } catch (failure) {
      if (!isAnswer(failure) || isToolMissing(failure)) throw failure;
      return this.failed(failure.diagnostics.map(({ message }) => message).join('\n'));
    }
  }
}
