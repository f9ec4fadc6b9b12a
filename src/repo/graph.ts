import { basename, dirname, join, resolve } from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { collecting, InputError } from '../diagnostics/failure.js';
import type { BuildFlags } from '../io/kustomize.js';
import { physicalPath, posixRelative } from '../io/paths.js';
import { type Located, notFound } from '../io/read.js';
import { walk } from '../io/walk.js';
import { addTo, remembered } from '../kube/memo.js';
import { type Data, getAt, listAt, stringsIn } from '../kube/path.js';
import type { Context } from './context.js';
import { isOurFolder, isOurValuesFile } from './generated.js';
import {
  type Kustomization,
  KUSTOMIZATION_NAMES,
  kustomizationIn,
  parseKustomization,
  readKustomization,
} from './kustomization.js';
import { State } from './state.js';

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
  /** With the transformers that are ours. */
  components: Set<string>;
  /** For each of the resources, the folders of the kustomizations that list it. */
  listers: Map<string, string[]>;
  /** Files that are read for another purpose, such as patches and values. */
  others: Set<string>;
  flags: BuildFlags;
}

export const emptyGraph = (): Graph => ({
  tops: [],
  kustomizations: new Map(),
  resources: new Set(),
  components: new Set(),
  listers: new Map(),
  others: new Set(),
  flags: {},
});

/** Whether a build reads a file or a kustomization. */
export const takes = ({ resources, components, others }: Graph, path: string): boolean =>
  resources.has(path) || components.has(path) || others.has(path);

/** Flux leaves the hidden ones out of each artifact, and reads all other hidden folders. */
const NEVER_SHIPPED = /(?:^|\/)(?:\.git(?:hub|lab-ci\.yml)?|\.circleci|node_modules)$/;

/** As Flux reads a folder with no kustomization: each YAML file, and each kustomization below it. */
export function partsOfFolder(folder: string, context: Context): string[] {
  const kustomizations: string[] = [];
  const { files, folders } = walk(folder, (relative) => {
    const path = join(folder, relative);
    const isObjects = (): boolean =>
      context.files.kindOf(path) === 'folder' || /^kind:/m.test(context.files.peek(path) ?? '');
    if (
      NEVER_SHIPPED.test(relative) ||
      (basename(relative).startsWith('.') && !isObjects()) ||
      context.outputFolders().has(physicalPath(path))
    )
      return true;
    const file = kustomizationIn(path, context.files);
    if (file && !/^kind: *["']?Component/m.test(context.files.read({ path: file })))
      kustomizations.push(path);
    return Boolean(file ?? context.files.kindOf(join(path, 'Chart.yaml')));
  });
  for (const each of folders) context.files.dependOn(each);
  return [
    ...files.filter((file) => /\.ya?ml$/.test(file)).map((file) => join(folder, file)),
    ...kustomizations.sort(),
  ];
}

type Role = 'resources' | 'components';

/** A kustomization, with the physical paths of what it names. */
interface Resolved extends Record<Role, string[]> {
  kustomization: Kustomization;
  others: string[];
}

function resolved(kustomization: Kustomization, tree: State): Resolved {
  const { data, folder, chartHome, resources, components, transformers } = kustomization;
  const { files, context } = tree;
  const physical = (path: string): string => files.physical(path);
  // Any string may name a file: a patch, a generator's `key=file`, a values file.
  const others = stringsIn(data)
    .filter((text) => !text.includes('\n'))
    .map((text) => resolve(folder, text.slice(text.indexOf('=') + 1)))
    .filter((path) => files.kindOf(path) === 'file' || basename(path) === 'values.yaml')
    .map(physical)
    .filter((path) => files.kindOf(path) === 'file' || isOurValuesFile(path, context));
  for (const path of others) if (files.kindOf(path)) tree.note(path);
  for (const chart of listAt(data, 'helmCharts')) {
    const local = join(chartHome ?? '', String(getAt(chart, ['name'])));
    if (files.kindOf(local) === 'folder')
      for (const name of walk(local).files) files.dependOn(join(local, name));
  }
  const ours = transformers.map(physical).filter((path) => isOurFolder(path, context));
  return {
    kustomization,
    others,
    resources: resources.map(physical),
    components: [...components.map(physical), ...ours],
  };
}

function addKustomization(graph: Graph, found: Resolved, tree: State): void {
  const { folder, chartHome } = found.kustomization;
  graph.kustomizations.set(folder, found.kustomization);
  for (const path of found.others) {
    graph.others.add(path);
    graph.flags.unrestricted ||= !path.startsWith(join(folder, '/'));
  }
  for (const path of found.resources) addTo(graph.listers, path, folder);
  graph.flags.helm ||= chartHome !== undefined;
  for (const role of ['resources', 'components'] as const)
    for (const path of found[role]) add(graph, role, path, tree);
}

/** A base is in the graph of many deployers and trees, and is read once for them all. */
function kustomizationAt(folder: string, tree: State): Resolved | undefined {
  const { context } = tree;
  if (tree.files.kindOf(folder) === 'file') return undefined;
  const onDisk = context.once(['kustomization in', folder], () => kustomizationIn(folder, context.files));
  const file = onDisk ?? join(folder, 'kustomization.yaml');
  if (!onDisk && !tree.differsAt(file)) return undefined;
  const parsed = parseKustomization(file, tree.read({ path: file }), context);
  const known = context.once(['resolved'], () => new Map<Kustomization, Resolved>());
  return remembered(known, parsed, () => resolved(parsed, tree));
}

function add(graph: Graph, role: Role, path: string, tree: State): void {
  graph[role].add(path);
  const isLeftOut = role === 'components' && tree.leavesOut(path);
  const found = isLeftOut || graph.kustomizations.has(path) ? undefined : kustomizationAt(path, tree);
  if (found) addKustomization(graph, found, tree);
}

function readGraph({ path: given, at, parts, amend }: Bundle, tree: State): Graph {
  const isItsFile =
    KUSTOMIZATION_NAMES.includes(basename(given)) && kustomizationIn(dirname(given), tree.files) === given;
  const path = tree.files.physical(isItsFile ? dirname(given) : given);
  const graph = { ...emptyGraph(), tops: [path], resources: new Set([path]) };
  const own = parts ? undefined : kustomizationAt(path, tree);
  if (own) {
    const { file, data } = own.kustomization;
    addKustomization(graph, amend ? resolved(readKustomization(file, amend(data)), tree) : own, tree);
    return graph;
  }
  if (!parts && !tree.files.kindOf(path)) throw new InputError(notFound({ path: given, at }));
  if (tree.files.kindOf(path) === 'file') return graph;
  const listed = (parts ?? partsOfFolder(path, tree.context)).map((part) => tree.files.physical(part));
  if (amend) {
    const data = amend({ resources: listed.map((part) => posixRelative(path, part)) });
    addKustomization(graph, resolved(readKustomization(join(path, 'kustomization.yaml'), data), tree), tree);
    return graph;
  }
  for (const part of listed) add(graph, 'resources', part, tree);
  return { ...graph, tops: listed };
}

/** A state of the repository that remembers what each bundle reads in it. */
export class GraphedState extends State {
  private readonly graphs = new Map<Bundle | string, Graph | InputError>();

  graph(bundle: Bundle): Graph {
    const problems: Diagnostic[] = [];
    const graph = remembered(
      this.graphs,
      bundle.parts || bundle.amend || bundle.at ? bundle : bundle.path,
      () => collecting(problems, () => readGraph(bundle, this)) ?? new InputError(problems),
    );
    if (graph instanceof InputError) throw graph;
    return graph;
  }
}
