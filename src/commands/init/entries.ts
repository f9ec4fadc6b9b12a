import { basename, dirname, posix } from 'node:path';
import { posixRelative } from '../../io/paths.js';
import { groupsOf } from '../../kube/memo.js';
import type { Data } from '../../kube/path.js';
import { validName } from '../../repo/names.js';
import { PathGlob, withFolders } from '../../repo/path-globs.js';
import { clusterOf, type Unit } from '../../repo/unit.js';
import { asTyped, oneOrMany } from '../select/conditions.js';
import type { Group } from './components.js';
import { exclusionIn, Selection } from './selection.js';

// The keys of a first spec that selects: what is handed to each cluster, and which units are meant.

const IS_NO_CLUSTER = /example|sample|default|schema|^(?:ci|tests?|full|minimal|ha)$/i;

/**
 * The `deploy` entries for charts that have a values file for each cluster, and that nothing deploys. With `isFlat`
 * they need no environments, in each of which a component that is named would be written.
 */
export function deployKeysOf(units: readonly Unit[], folder: string, isFlat: boolean): Data {
  // The charts of workloads may be what a chart of deployers installs.
  const roots = units.filter(({ doubt, valuesByCluster }) => doubt && valuesByCluster);
  const installs = (roots.length > 0 ? roots : units).flatMap(({ path, doubt, valuesByCluster = [] }) => {
    const files = [...valuesByCluster].filter(
      ([name]) => validName(name) === name && !IS_NO_CLUSTER.test(name),
    );
    // One file beside a chart of workloads may as well be an option.
    if (files.length === 1 && !doubt) return [];
    const chart = posixRelative(folder, path);
    return files.map(([cluster, file]) => ({ cluster, chart, values: posixRelative(folder, file) }));
  });
  const entryOf = ({ chart, values }: { chart?: string; values: string }): Data => ({
    helm: { chart, values },
  });
  if (installs.length === 0) return {};
  if (isFlat) return { deploy: installs.map(entryOf) };
  const clusters = [...new Set(installs.map(({ cluster }) => cluster))].sort();
  const byPattern = groupsOf(installs, ({ cluster, values }) =>
    posix.join(dirname(values), basename(values).replace(cluster, '{environment}')),
  );
  const everywhere = [...byPattern].filter(([, some]) => some.length === clusters.length);
  const deploy = everywhere.map(([values, [first]]) => entryOf({ chart: first?.chart, values }));
  const rest = installs.filter((each) => !everywhere.some(([, some]) => some.includes(each)));
  const environments = clusters.map((name) => {
    const own = rest.filter(({ cluster }) => cluster === name);
    return [name, own.length > 0 ? { deploy: own.map(entryOf) } : {}];
  });
  return { ...(deploy.length > 0 && { deploy }), environments: Object.fromEntries(environments) };
}

/** The value of `select` for the globs of `--only`. One that is no path of a unit stands for the files that it chooses. */
export function selectOf(only: readonly string[], groups: readonly Group[], folder: string): unknown {
  const all = groups.flatMap(({ units }) => units);
  const wayTo = ({ path }: Unit): string => posixRelative(folder, path);
  const conditions = only.map((glob): { path: string[]; cluster?: string[] } => {
    const typed = new PathGlob(exclusionIn(folder, glob));
    const chosen: Unit[] = new Selection([glob], folder).choose(groups, []).flatMap(({ units }) => units);
    if (chosen.every((unit) => typed.matches(withFolders(wayTo(unit))))) return { path: [typed.plain] };
    const [files, clusters] = [new Set(chosen.map(wayTo)), new Set(chosen.map(clusterOf))];
    const others = all.filter((unit) => files.has(wayTo(unit)) && !chosen.includes(unit));
    const isShared = others.some((unit) => !clusters.has(clusterOf(unit)));
    const isPartial = others.some((unit) => clusters.has(clusterOf(unit)));
    return {
      path: [...files].sort(),
      ...(isShared && { cluster: [...clusters].flatMap((each) => each ?? []) }),
      ...(isPartial && { name: [...new Set(chosen.map(({ name }) => name))] }),
    };
  });
  const narrow = conditions.filter((each) => Object.keys(each).length > 1);
  const plain = conditions.filter((each) => !narrow.includes(each));
  const merged = plain.length > 0 ? [{ path: [...new Set(plain.flatMap(({ path }) => path))] }] : [];
  return only.length === 0 ? 'all' : oneOrMany([...merged, ...narrow].map(asTyped));
}

/** How many units one cluster has in one namespace. */
export interface Found {
  cluster: string | null;
  namespace: string | null;
  units: number;
  /** The first folders of their paths. */
  folders: string[];
}

export function foundAmong(units: readonly Unit[], folder: string): Found[] {
  const seen = units.filter(({ workload, release }) => workload ?? release);
  return [...groupsOf(seen, (unit) => JSON.stringify([clusterOf(unit), unit.placed?.namespace]))]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, some]) => {
      const [cluster, namespace] = JSON.parse(key);
      const folders = new Set(some.map(({ path }) => posixRelative(folder, path).split('/')[0] || '.'));
      return { cluster, namespace, units: some.length, folders: [...folders] };
    });
}
