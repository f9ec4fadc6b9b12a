import { basename, join } from 'node:path';
import pLimit from 'p-limit';
import { allOrFail } from '../../diagnostics/failure.js';
import { workloadsIn } from '../../fields/workloads.js';
import { isWithin } from '../../io/paths.js';
import { isBuiltInGroup, withRows, type KindTable } from '../../kube/kinds.js';
import type { Data } from '../../kube/path.js';
import { groupOf } from '../../kube/workload.js';
import { appliedByHand } from '../../repo/deployed.js';
import { isAnswer, isPluginApp, type Deployer, type DeployerReader } from '../../repo/deployer.js';
import { hidesKind, mayMakePods } from '../../repo/documents.js';
import { declarationOf, type Resource } from '../../repo/objects.js';
import { addTo } from '../../repo/repo.js';
import type { Repository } from '../../repo/repository.js';
import { findRunTimePods } from '../../repo/run-time-pods.js';
import { treeOf } from '../../repo/tree.js';
import type { Context } from '../../repo/workspace.js';
import { peek, splitStream, type RawDocument } from '../../yaml/stream.js';
import type { Discovery } from '../init/discover.js';
import { unreadFor, type Item } from './item.js';
import { unbuiltItems } from './unbuilt.js';

const BUILDS_AT_ONCE = 16;

/** Whether an object holds another that makes pods, as the templates of a controller do. */
function holdsObjects(value: unknown, kinds: KindTable, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return false;
  const isObject = ['apiVersion', 'kind', 'metadata', 'spec'].every((key) => key in value);
  if (depth > 0 && isObject && kinds.has(String((value as Data).kind))) return true;
  return Object.values(value).some((child) => holdsObjects(child, kinds, depth + 1));
}

/** Lists what a repository deploys, from the builds of its deployers. */
export class Inventory {
  /** The deployers that the walk has read each object as, by its declaration. */
  private readonly readAs = new Map<string, Deployer[]>();

  constructor(
    private readonly discovery: Discovery,
    private readonly repository: Repository,
    private readonly context: Context,
    private readonly readers: readonly DeployerReader[],
  ) {
    for (const each of discovery.survey.deployed.deployers)
      if (each.resource) addTo(this.readAs, JSON.stringify(declarationOf(each.resource)), each);
  }

  /** Where no deployer tells what is deployed, every kustomization and loose file is. */
  private bundles(): Deployer[] {
    const { survey } = this.discovery;
    const { repo, roots, contents, takers, deployed } = survey;
    const hasObjects = (file: string): boolean => Boolean(contents.get(file)?.objects.length);
    const known = deployed.deployers.filter(
      ({ path, standing }) =>
        standing !== 'orphan' || !repo.files.has(repo.relative(path)) || hasObjects(repo.relative(path)),
    );
    if (survey.knowsDeployers) return known;
    const loose = [...contents.keys()].filter(
      (file) =>
        hasObjects(file) &&
        !takers.get(file)?.length &&
        !survey.isProgramInput(file) &&
        !survey.isLeftOut(file),
    );
    const others = [...roots.map(({ top }) => top.folder), ...loose]
      .map((path) => join(repo.root, path))
      .filter((path) => !deployed.paths.has(path));
    return [...known.filter(({ path }) => isWithin(path, repo.root)), ...others.map(appliedByHand)];
  }

  private ofRelease(resource: Resource, item: Item): Item[] {
    const { survey } = this.discovery;
    const release = declarationOf(resource);
    const reader = this.readers.find(({ kinds }) => kinds[resource.group]?.includes(resource.kind));
    if (!reader?.holdings) return [{ ...item, release }];
    const own = this.readAs.get(JSON.stringify(release)) ?? [];
    const { charts: all, elsewhere } = reader.holdings(resource, own, this.repository, this.context);
    const charts = [
      ...new Map(
        all.map((each) => [JSON.stringify([each.chart, each.values, each.releaseName]), each]),
      ).values(),
    ];
    const allValues = new Set(charts.flatMap(({ values }) => values));
    const fix = 'run tolerate in the repository that holds it, or correct the path';
    return [
      ...charts
        .filter(({ chart }) => survey.repo.passedOver.get(survey.repo.relative(chart)) !== 'no-pods')
        .map(({ chart, values, releaseName }) => ({
          ...item,
          release,
          chart,
          values,
          ...(charts.length > 1 && {
            oneOfMany: { releaseName, allValues },
          }),
        })),
      ...[...new Set(elsewhere)].map((path) => ({
        ...item,
        unread: { cause: `it deploys ${path}, which is not in this repository`, fix },
      })),
    ];
  }

  private ofResource(resource: Resource, deployer: Deployer, kinds: KindTable): Item[] {
    const { group, kind, object, origin } = resource;
    const item = {
      ...declarationOf(resource),
      path: origin?.path ?? deployer.path,
      at: resource.at,
      deployer,
    };
    if (hidesKind(object)) return [{ ...item, kind: 'file', name: null, unread: unreadFor('sops') }];
    const isDeployer = this.readers.some((reader) => reader.kinds[group]?.includes(kind));
    if (isDeployer || kinds.get(kind)?.get(group)?.source) return this.ofRelease(resource, item);
    // The pods of a chart that makes deployers belong to its release.
    if (deployer.isOpaque) return [];
    if (workloadsIn(object, kinds).length > 0) return [{ ...item, workload: resource }];
    const cause = 'it holds objects that its controller deploys, and tolerate does not read those';
    const fix = 'write the tolerations into it, or place its pods with a "pods" component';
    return !isBuiltInGroup(group) && holdsObjects(object, kinds) ? [{ ...item, unread: { cause, fix } }] : [];
  }

  private async ofDeployer(deployer: Deployer): Promise<Item[]> {
    const { context } = this;
    const { path, resource } = deployer;
    const whole = {
      path,
      kind: resource?.kind ?? 'kustomization',
      name: resource?.name ?? basename(path),
      at: deployer.at,
      deployer,
    };
    const failed = (cause: string): Item[] => [
      {
        ...whole,
        unread: { cause: `it cannot be built: ${cause}`, fix: 'fix the error that the build reports' },
      },
    ];
    if (isPluginApp(deployer)) return [{ ...whole, unread: unreadFor('program') }];
    const tree = treeOf(context, 'output');
    try {
      if (deployer.isOpaque) {
        // The walk has named a chart that cannot be rendered.
        const objects = (await deployer.objects?.().catch(() => [])) ?? [];
        return objects.flatMap((each) => this.ofResource(each, deployer, context.kinds));
      }
      const build = await tree.build(deployer);
      if (build.failure !== undefined) return failed(build.failure);
      const { learned } = findRunTimePods(
        splitStream(build.text(), path),
        { kinds: context.kinds, runTimePods: 'set' },
        { isHurried: true },
      );
      const kinds = withRows(context.kinds, learned);
      const isCustom = (document: RawDocument): boolean =>
        !isBuiltInGroup(groupOf(peek(document, 'apiVersion')));
      return build
        .select((document) => mayMakePods(document, kinds) || isCustom(document))
        .flatMap((each) => this.ofResource(each, deployer, kinds));
    } catch (failure) {
      if (!isAnswer(failure) || failure.diagnostics.some(({ code }) => code === 'tool-missing'))
        throw failure;
      return failed(failure.diagnostics.map(({ message }) => message).join('\n'));
    }
  }

  /** `named` are the kustomizations that the spec says are deployed. */
  async items(named: readonly string[], onDone: (done: number, total: number) => void): Promise<Item[]> {
    const { deployed } = this.discovery.survey;
    const found = this.bundles();
    const isNew = (path: string): boolean =>
      !deployed.paths.has(path) && !found.some((each) => each.path === path);
    const bundles = [...found, ...[...new Set(named)].filter(isNew).map(appliedByHand)];
    const turn = pLimit(BUILDS_AT_ONCE);
    let done = 0;
    const built = await allOrFail(
      bundles.map((each) => turn(() => this.ofDeployer(each).finally(() => onDone(++done, bundles.length)))),
    );
    return [...built.flat(), ...unbuiltItems(this.discovery)];
  }
}
