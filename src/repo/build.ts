import { join, resolve } from 'node:path';
import { allOrFail, collecting } from '../diagnostics/failure.js';
import { transformerFiles } from '../forms/transformer.js';
import { digest } from '../io/cache.js';
import { type BuildFlags, kustomizeBuild } from '../io/kustomize.js';
import { readLedger } from '../io/ledger.js';
import { physicalPath, posixRelative } from '../io/paths.js';
import type { Finished } from '../io/process.js';
import { MAX_FILE_BYTES } from '../io/read.js';
import { withShadow } from '../io/shadow.js';
import { rowsOf } from '../kube/kinds.js';
import { addTo, groupsOf, remembered } from '../kube/memo.js';
import { type Data, dataAt, listAt, stringsIn } from '../kube/path.js';
import { joinStreams } from '../yaml/join.js';
import { loadDocument, loadStream } from '../yaml/load.js';
import { printYaml } from '../yaml/print.js';
import { type RawDocument, splitStream } from '../yaml/stream.js';
import type { Build } from './built.js';
import { cachedBuild } from './cached-build.js';
import type { Context } from './context.js';
import { type Bundle, type Graph, GraphedState } from './graph.js';
import { type Resource, resourcesOfFile } from './objects.js';
import { bringRemotes } from './remote-parts.js';
import { State } from './state.js';
import { Trail, withoutTrail } from './trail.js';

/** A folder that exists only in a shadow, where it lies inside no base. */
export const ABOVE_ALL = resolve('/.tolerate-above');

const COMPONENT_HEAD = { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component' };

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
        if (tree.leavesOut(folder)) addTo(rowsOfFolder, folder, row);
        else row++;
      }
      row++;
    }
  }
  return [...groupsOf(rowsOfFolder.keys(), (folder) => rowsOfFolder.get(folder)?.join()).values()];
}

/** The files that a build is to see in place of those on disk. */
function standInsFor(graph: Graph, tree: State, trail: Trail): Map<string, string> {
  const { context } = tree;
  const releaseKinds = rowsOf(context.kinds).flatMap(({ kind, source }) => (source ? kind : []));
  const files = new Map<string, string>();
  for (const path of graph.others) if (tree.differsAt(path)) files.set(path, tree.read({ path }));
  for (const path of graph.resources) {
    const marked = graph.kustomizations.has(path) ? null : tree.marked(path);
    if (marked !== null) files.set(path, marked);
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

/** Builds a folder among all the files of the disk, some of them replaced. */
const buildInShadow = (
  folder: string,
  flags: BuildFlags,
  files: ReadonlyMap<string, string | Buffer | null>,
  folders: readonly string[],
  { offline }: Context,
): Promise<Finished> =>
  withShadow(files, folders, async (shadowOf) => {
    // Every other file of the shadow is a symlink to somewhere outside its folder.
    const result = await kustomizeBuild(shadowOf(folder), { ...flags, unrestricted: true }, offline);
    return { ...result, stderr: result.stderr.replaceAll(shadowOf('/'), '') };
  });

async function buildKustomization(
  folder: string,
  graph: Graph,
  tree: GraphedState,
): Promise<Omit<Build, 'graph'>> {
  const { context, isFinal } = tree;
  const trail = new Trail(tree.origins);
  const files: Map<string, string | Buffer> = standInsFor(graph, tree, trail);
  const { folders, doubts } = await bringRemotes(graph, tree, files);
  const gone = [...graph.resources, ...graph.components]
    .flatMap((path) => [path, join(path, 'kustomization.yaml')])
    .filter((path) => tree.files.changeAt(path) === null && !files.has(path))
    .map((path) => [path, null] as const);
  return context.once(['build', folder, isFinal, digest([...files].flat())], async () => {
    const known = isFinal || gone.length > 0 ? undefined : await cachedBuild(folder, graph, files, tree);
    const { ok, stdout, stderr } =
      known === undefined
        ? await buildInShadow(folder, graph.flags, new Map([...files, ...gone]), folders, context)
        : { ok: true, stdout: known, stderr: '' };
    const documents = ok ? [...splitStream(stdout, 'kustomize build')] : [];
    const read = new Map<RawDocument, Resource>();
    return {
      ...(!ok && { failure: stderr }),
      doubts,
      text: () => withoutTrail(stdout),
      select: (isWanted) =>
        documents
          .filter(isWanted)
          .map((each) => remembered(read, each, () => trail.read(dataAt(loadDocument(each))))),
    };
  });
}

/** Plain files need no tool. */
export async function buildBundle(bundle: Bundle, tree: GraphedState): Promise<Build> {
  const graph = tree.graph(bundle);
  const parts = await allOrFail(
    graph.tops.map(async (path): Promise<Omit<Build, 'graph'>> => {
      if (graph.kustomizations.has(path))
        return buildKustomization(path, graph.tops.length > 1 ? tree.graph({ path }) : graph, tree);
      const text = tree.readObjects(path);
      return { text: () => text, select: (isWanted) => resourcesOfFile(path, text, isWanted) };
    }),
  );
  return {
    failure: parts.find(({ failure }) => failure !== undefined)?.failure,
    doubts: parts.flatMap(({ doubts = [] }) => doubts),
    graph,
    text: () => joinStreams(parts.map((part) => part.text())),
    select: (isWanted) => parts.flatMap((part) => part.select(isWanted)),
  };
}

/** The files of a folder of ours that names nothing outside itself. It needs no shadow of its neighbours, which may be thousands. */
function selfContained(folder: string, { files }: Context): (readonly [string, string])[] | undefined {
  const names = readLedger(folder, files)?.files ?? [];
  const own = names.map((name) => [name, files.peek(join(folder, name), MAX_FILE_BYTES)] as const);
  const kustomization = own.find(([name]) => name === 'kustomization.yaml')?.[1];
  if (kustomization === undefined || own.some(([, text]) => text === undefined)) return undefined;
  const listed = stringsIn(collecting([], () => loadStream(kustomization, folder)));
  const isForeign = (text: string): boolean =>
    !names.includes(text) && !text.includes('\n') && files.kindOf(resolve(folder, text)) !== undefined;
  return listed.some(isForeign) ? undefined : (own as (readonly [string, string])[]);
}

/** Builds Components on top of objects, as a kustomization above them would. Each is a folder, or its own fields. */
export function buildWithComponents(
  context: Context,
  objects: string,
  components: readonly (string | Data)[],
  key = 'components',
): Promise<Finished> {
  const files = new Map<string, string | null>([[join(ABOVE_ALL, 'objects.yaml'), objects]]);
  const folders = components.map((each, index) => {
    const own =
      typeof each === 'string'
        ? selfContained(physicalPath(each), context)
        : [['kustomization.yaml', printYaml({ ...COMPONENT_HEAD, ...each })] as const];
    const folder = own ? join(ABOVE_ALL, String(index)) : physicalPath(each as string);
    for (const [name, text] of own ?? []) files.set(join(folder, name), text);
    for (const [path, text] of own ? [] : context.files.changesIn(folder)) files.set(path, text);
    return posixRelative(ABOVE_ALL, folder);
  });
  files.set(
    join(ABOVE_ALL, 'kustomization.yaml'),
    printYaml({ resources: ['objects.yaml'], [key]: folders }),
  );
  return buildInShadow(ABOVE_ALL, {}, files, [], context);
}
