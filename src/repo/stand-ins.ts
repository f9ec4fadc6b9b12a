import { join, resolve } from 'node:path';
import { transformerFiles } from '../forms/transformer.js';
import { physicalPath } from '../io/paths.js';
import { rowsOf } from '../kube/kinds.js';
import { remembered } from '../kube/memo.js';
import { listAt } from '../kube/path.js';
import type { Graph } from './graph.js';
import { State } from './state.js';
import type { Trail } from './trail.js';

export const COMPONENT_HEAD = { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component' };

/**
 * The Components and transformers that a tree leaves out, in groups that are always listed with no other between them. Those of a
 * group meet the same objects, so one stamp serves them all. One for each would copy every release for each release.
 */
function leftOutTogether(graph: Graph, tree: State): string[][] {
  const rowsOfFolder = new Map<string, number[]>();
  let row = 0;
  for (const { folder: lister, data } of graph.kustomizations.values()) {
    for (const key of ['components', 'transformers']) {
      for (const entry of listAt(data, key)) {
        const folder = physicalPath(resolve(lister, String(entry)));
        if (tree.leavesOut(folder)) remembered(rowsOfFolder, folder, () => []).push(row);
        else row++;
      }
      row++;
    }
  }
  const groups = new Map<string, string[]>();
  for (const [folder, rows] of rowsOfFolder) remembered(groups, rows.join(), () => []).push(folder);
  return [...groups.values()];
}

/** The files that a build is to see in place of those on disk. */
export function standInsFor(graph: Graph, tree: State, trail: Trail): Map<string, string> {
  const { context } = tree;
  const releaseKinds = rowsOf(context.kinds).flatMap(({ kind, source }) => (source ? kind : []));
  const files = new Map<string, string>();
  for (const path of graph.others) if (tree.differsAt(path)) files.set(path, tree.read({ path }));
  for (const path of graph.resources) {
    const marked = graph.kustomizations.has(path) ? undefined : tree.marked(path);
    if (marked) files.set(path, trail.follow(marked));
  }
  for (const { folder, file, data, chartHome } of graph.kustomizations.values()) {
    // No file holds what a chart or a remote base makes, so it is followed from the folder that a spec names.
    // That goes for every kind, since the build may show an unknown one to make pods.
    const isStamped = chartHome !== undefined || context.sourceFolders().has(folder);
    const patches = isStamped
      ? [trail.stamp([folder], ['.*'], ['metadata']), ...listAt(data, 'patches')]
      : data.patches;
    for (const [path, text] of chartHome ? tree.files.changesIn(physicalPath(chartHome)) : [])
      if (text !== null && !files.has(path)) files.set(path, text);
    if (isStamped || folder === graph.tops[0] || tree.differsAt(file))
      files.set(file, JSON.stringify({ ...data, patches }));
  }
  const transformers = new Set(
    [...graph.kustomizations.values()].flatMap((each) => each.transformers.map(physicalPath)),
  );
  for (const folders of leftOutTogether(graph, tree)) {
    for (const folder of folders) {
      const patches = folder === folders[0] ? [trail.stamp(folders, releaseKinds, ['metadata', 'spec'])] : [];
      const own = transformers.has(folder)
        ? transformerFiles(patches)
        : [['kustomization.yaml', JSON.stringify({ ...COMPONENT_HEAD, patches })] as const];
      for (const [name, text] of own) files.set(join(folder, name), text);
    }
  }
  return files;
}
