import { dirname, join, resolve } from 'node:path';
import { InputError } from '../diagnostics/failure.js';
import type { BuildFlags } from '../io/kustomize.js';
import { isWithin, physicalPath, posixRelative, showPath } from '../io/paths.js';
import { kindOf, notFound, type Located } from '../io/read.js';
import { isHidden, walk } from '../io/walk.js';
import { dataAt, getAt, listAt, stringsIn, type Data } from '../kube/path.js';
import { loadStream } from '../yaml/load.js';
import { kustomizationIn, readKustomization, type Kustomization } from './kustomization.js';
import { isOurValuesFile, type Tree } from './tree.js';
import type { Context } from './workspace.js';

/** Files that are built together: one file, a kustomization, or a folder of both. */
export interface Bundle extends Located {
  /** The files and kustomizations that it is made of, whatever else the folder holds. */
  parts?: string[];
  /** What its deployer changes in the kustomization. A folder that has none then gets one. */
  amend?(kustomization: Data): Data;
}

/** What a bundle reads. Paths are physical, and what is listed need not exist. */
export interface Graph {
  /** The files and kustomizations that are built, each by itself. */
  tops: string[];
  /** By folder. */
  kustomizations: Map<string, Kustomization>;
  resources: Set<string>;
  components: Set<string>;
  /** Files that are read for another purpose, such as patches and values. */
  others: Set<string>;
  flags: BuildFlags;
}

export const emptyGraph = (): Graph => ({
  tops: [],
  kustomizations: new Map(),
  resources: new Set(),
  components: new Set(),
  others: new Set(),
  flags: {},
});

/** Whether a build reads a file or a kustomization. */
export const takes = ({ resources, components, others }: Graph, path: string): boolean =>
  resources.has(path) || components.has(path) || others.has(path);

/** As Flux reads a folder with no kustomization: each YAML file, and each kustomization below it. */
export function partsOfFolder(folder: string, context: Context): string[] {
  const kustomizations: string[] = [];
  const { files, folders } = walk(folder, (relative) => {
    const path = join(folder, relative);
    if (isHidden(relative) || context.outputFolders().has(physicalPath(path))) return true;
    const file = kustomizationIn(path);
    if (file && !/^kind: *["']?Component/m.test(context.inputs.read({ path: file })))
      kustomizations.push(path);
    return Boolean(file ?? kindOf(join(path, 'Chart.yaml')));
  });
  for (const each of folders) context.inputs.add(each);
  return [
    ...files.filter((file) => /\.ya?ml$/.test(file)).map((file) => join(folder, file)),
    ...kustomizations.sort(),
  ];
}

function addKustomization(graph: Graph, file: string, data: Data, tree: Tree): void {
  const kustomization = readKustomization(file, data);
  const { folder, chartHome } = kustomization;
  const { inputs } = tree.context;
  graph.kustomizations.set(folder, kustomization);
  // Any string may name a file: a patch, a generator's `key=file`, a values file.
  for (const text of stringsIn(data).filter((each) => !each.includes('\n'))) {
    const path = physicalPath(resolve(folder, text.slice(text.indexOf('=') + 1)));
    const isFile = kindOf(path) === 'file';
    if (isFile) tree.note(path);
    if (!isFile && !isOurValuesFile(path, tree.context)) continue;
    graph.others.add(path);
    graph.flags.unrestricted ||= !isWithin(path, folder);
  }
  graph.flags.helm ||= chartHome !== undefined;
  for (const chart of listAt(data, 'helmCharts')) {
    const local = join(chartHome ?? '', String(getAt(chart, ['name'])));
    if (kindOf(local) === 'folder') for (const name of walk(local).files) inputs.add(join(local, name));
  }
  for (const key of ['resources', 'components'] as const)
    for (const path of kustomization[key]) add(graph, key, physicalPath(path), tree);
}

function kustomizationAt(folder: string, tree: Tree): [file: string, data: Data] | undefined {
  const file = kustomizationIn(folder) ?? join(folder, 'kustomization.yaml');
  if (!tree.has(file)) return undefined;
  return [file, dataAt(loadStream(tree.read({ path: file }), showPath(file), { readAs: 'helm' })[0])];
}

function add(graph: Graph, role: 'resources' | 'components', path: string, tree: Tree): void {
  graph[role].add(path);
  const isLeftOut = role === 'components' && tree.leavesOut(path);
  const found = isLeftOut || graph.kustomizations.has(path) ? undefined : kustomizationAt(path, tree);
  if (found) addKustomization(graph, ...found, tree);
}

export function readGraph({ path: given, at, parts, amend }: Bundle, tree: Tree): Graph {
  const path = physicalPath(kustomizationIn(dirname(given)) === given ? dirname(given) : given);
  const graph = { ...emptyGraph(), tops: [path], resources: new Set([path]) };
  const own = parts ? undefined : kustomizationAt(path, tree);
  if (!own && !parts && !kindOf(path)) throw new InputError(notFound({ path: given, at }));
  if (!own && kindOf(path) === 'file') return graph;
  const listed = own ? [] : (parts ?? partsOfFolder(path, tree.context)).map(physicalPath);
  if (own || amend) {
    const [file, data] = own ?? [
      join(path, 'kustomization.yaml'),
      { resources: listed.map((part) => posixRelative(path, part)) },
    ];
    addKustomization(graph, file, amend?.(data) ?? data, tree);
    return graph;
  }
  for (const part of listed) add(graph, 'resources', part, tree);
  return { ...graph, tops: listed };
}
