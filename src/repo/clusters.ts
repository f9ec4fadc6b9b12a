import { basename, dirname } from 'node:path';
import { ancestorsOf, posixRelative } from '../io/paths.js';
import { groupsOf } from '../kube/memo.js';
import { type Deployer, isOrphan, lineageOf } from './deployer.js';
import { sharerCounter } from './names.js';
import { NAMES_A_CLUSTER } from './repository.js';

const partsOf = (way: string): string[] => way.split('/').filter((part) => part !== '.');

/**
 * Names each of some paths for its last part that tells it from the others. With `mayMerge`, as for the overlays of
 * many apps, any part will do that not all of them have, and paths with the same name are one cluster.
 */
export function clusterNames(ways: readonly string[], mayMerge = false): Map<string, string> {
  const all = [...new Set(ways)];
  const countOf = sharerCounter(all.map(partsOf));
  const nameOf = (parts: string[]): string => {
    const telling = parts.filter((part) => countOf(part) < all.length);
    const own = telling.findLast((part) => mayMerge || countOf(part) === 1);
    const tails = parts.map((_, index) => parts.slice(-1 - index).join('/'));
    const isTelling = (tail: string): boolean =>
      all.filter((way) => `/${way}`.endsWith(`/${tail}`)).length === 1;
    return own ?? (tails.find(isTelling) ?? tails.at(-1))?.replaceAll('/', '-') ?? 'default';
  };
  const names = new Map(all.map((way) => [way, nameOf(partsOf(way))]));
  if (!mayMerge) return names;
  // A stage above the last part counts where that part repeats in each stage, or the stage is a cluster of another app.
  const stageOf = (way: string): string | undefined =>
    partsOf(way).findLast((part) => countOf(part) < all.length && NAMES_A_CLUSTER.test(part));
  const byName = groupsOf(all, (way) => names.get(way));
  const stages = new Set(
    [...byName].flatMap(([name, some]) => {
      const own = new Set(some.map(stageOf));
      return own.size > 1 ? [...own] : [name];
    }),
  );
  for (const way of all) {
    const stage = stageOf(way);
    if (stage && stages.has(stage)) names.set(way, stage);
  }
  return names;
}

/** Gives each deployer the name of its cluster. `folderOf` is the folder that a root stands for. */
export function nameClusters(
  deployers: readonly Deployer[],
  root: string,
  folderOf: (top: Deployer) => string,
): void {
  const byTop = [...groupsOf(deployers, (each) => lineageOf(each).at(-1) as Deployer)];
  const folders = new Set(byTop.flatMap(([top]) => (top.resource ? folderOf(top) : [])));
  const siblings = groupsOf(folders, (each) => dirname(each));
  const isOneOfMany = (folder: string): boolean =>
    folders.has(folder) && dirname(folder) !== root && siblings.get(dirname(folder))?.length !== 1;
  // A folder inside one of several clusters that lie side by side is a part of that cluster.
  function holderOf(top: Deployer): string | undefined {
    const above = top.resource && folderOf(top) !== top.path ? ancestorsOf(folderOf(top)) : [];
    const named = above.findIndex((each) => NAMES_A_CLUSTER.test(basename(each)));
    return (named === -1 ? above : above.slice(0, named + 1)).findLast(isOneOfMany);
  }
  const wayTo = (top: Deployer): string => posixRelative(root, holderOf(top) ?? folderOf(top));
  const isOverlay = ([top, below]: [Deployer, Deployer[]]): boolean => isOrphan(top) && below.length === 1;
  for (const [areOverlays, trees] of groupsOf(byTop, isOverlay)) {
    const ways = trees.flatMap(([top]) => (top.clusterName ? [] : wayTo(top)));
    const names = clusterNames(ways, areOverlays);
    for (const [top, below] of trees) {
      const name = top.clusterName ?? names.get(wayTo(top));
      for (const each of below) each.clusterName = name;
    }
  }
}
