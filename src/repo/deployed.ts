import { dirname } from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { ancestorsOf, isWithin } from '../io/paths.js';
import { addTo } from '../kube/memo.js';
import {
  type Deployer,
  graphOf,
  homeOf,
  isOrphan,
  lineageOf,
  orphanAt,
  type Walkable,
  withoutOrphans,
} from './deployer.js';
import type { Graph } from './graph.js';
import type { Repository } from './repository.js';
import { treeOf } from './tree.js';
import { walkRepository } from './walk.js';

/** What of a repository reaches a cluster. Paths are physical. */
export interface Deployed {
  /** Those in use. What holds a deployer that nothing deploys is applied by hand, and stands here as an orphan. */
  deployers: Deployer[];
  /** The files, kustomizations and charts that they take. */
  paths: Set<string>;
  /** Those that a deployer takes which is no orphan, and can be built. */
  named: Set<string>;
  /** What may hold more deployers, and could not be read. */
  findings: Diagnostic[];
}

async function findDeployed(repository: Repository, context: Walkable): Promise<Deployed> {
  const tree = treeOf(context, 'output');
  const { deployers: all, written, findings } = await walkRepository(repository, context);
  if (written.length === 0 && all.every((each) => isOrphan(each) && !each.isOpaque))
    return { deployers: [], paths: new Set(), named: new Set(), findings };
  const graphsOf = (some: readonly Deployer[]): Graph[] => some.flatMap((each) => graphOf(each, tree) ?? []);
  const pathsOf = (some: readonly Deployer[]): Set<string> =>
    new Set(graphsOf(some).flatMap(({ resources, components }) => [...resources, ...components]));
  const declaring = new Set(written.flatMap(({ origin }) => origin?.path ?? []));
  const holdsDeployer = (each: Deployer): boolean =>
    each.isOpaque === true || [...(graphOf(each, tree)?.resources ?? [])].some((path) => declaring.has(path));

  // To switch an app off, people take its line out of the kustomization above it, and leave its files.
  const holders = all.filter((each) => each.standing === 'certain' && holdsDeployer(each));
  const listings = new Set(graphsOf(holders).flatMap(({ kustomizations }) => [...kustomizations.keys()]));
  const taken = pathsOf(withoutOrphans(all));
  const byHome = new Map<string, Deployer[]>();
  for (const each of all) for (const home of new Set(lineageOf(each).map(homeOf))) addTo(byHome, home, each);
  function isSwitchedOff(path: string): boolean {
    const nearest = ancestorsOf(dirname(path)).find((folder) => listings.has(folder));
    if (nearest === undefined || nearest === repository.root || taken.has(path)) return false;
    const below = byHome.get(path) ?? [];
    // One that deploys more deployers is no app, but how a cluster starts.
    const isRoot = below.some(
      (each) => each.standing === 'certain' && (each.isOpaque ? each.made?.length : holdsDeployer(each)),
    );
    return !isRoot && !pathsOf(below).has(nearest);
  }
  const isApplied = (each: Deployer): boolean =>
    !each.parent && (!isOrphan(each) || holdsDeployer(each)) && !isSwitchedOff(homeOf(each));
  const tops = new Set(all.filter((each) => each.entry ?? isApplied(each)));
  const inUse = all.filter((each) => tops.has(lineageOf(each).at(-1) as Deployer));

  // A deployer that no kustomization lists is applied with the files beside it.
  const listed = pathsOf(all);
  const folders = new Set(repository.kustomizations().map(({ folder }) => folder));
  const loose = [...declaring].filter((path) => !listed.has(path) && !isSwitchedOff(path));
  const beside = [...new Set(loose.map(dirname))]
    .filter((folder) => !folders.has(folder))
    .flatMap((folder) => repository.filesBelow(folder).filter((file) => dirname(file) === folder))
    .filter((file) => /\.(?:ya?ml|json)$/.test(file) && !listed.has(file));
  const names = new Map([...tops].map(({ cluster, clusterName }) => [cluster, clusterName]));
  const byHand = [...new Set([...loose, ...beside])].map((path) => ({
    ...orphanAt(path),
    clusterName: names.get(dirname(path)),
  }));
  const deployers = [...inUse, ...byHand];
  const named = pathsOf(withoutOrphans(inUse).filter(({ isOpaque }) => !isOpaque));
  return { deployers, paths: pathsOf(deployers), named, findings };
}

export const deployedIn = (repository: Repository, context: Walkable): Promise<Deployed> =>
  context.once(['deployed', repository.root], () => findDeployed(repository, context));

/** Whether a deployer that can be read takes anything in a folder. */
export const deploysFrom = ({ deployers, named }: Deployed, folder: string): boolean =>
  deployers.some(({ chart, entry, path }) => entry ?? (chart && isWithin(path, folder))) ||
  [...named].some((path) => isWithin(path, folder));
