import { dirname, join, resolve } from 'node:path';
import type { Position } from '../diagnostics/diagnostic.js';
import { ToolError } from '../diagnostics/failure.js';
import { physicalPath, showPath } from '../io/paths.js';
import { kindOf } from '../io/read.js';
import { isHidden, walk } from '../io/walk.js';
import { listAt, type Data, type Path } from '../kube/path.js';
import { identityOf, isListKind, objectsIn, type Identity } from '../kube/workload.js';
import type { FileReference } from '../spec/model.js';
import { loadDocument, loadStream } from '../yaml/load.js';
import { peek, splitStream, startOfContent, type RawDocument } from '../yaml/stream.js';
import { build, buildFailure, EMPTY_COMPONENT } from './build.js';
import { kustomizationIn, readGraph, type Graph } from './kustomization.js';
import type { SourceContext } from './workspace.js';

/** An object that describes a release, or that such an object refers to. */
export interface Found extends Identity {
  object: Data;
  at?: Position;
  /** Where it is written. Absent for what kustomize built. */
  origin?: { path: string; index: number; document: RawDocument; within: Path };
}

export type Written = Required<Found>;

/** What a file, a kustomization or a folder deploys. */
export interface Catalog {
  objects: Found[];
  /** Of the kustomizations that were built. */
  graphs: Graph[];
}

export interface CatalogOptions {
  /** Leave out the spec's own output, which may be wired in. */
  withoutOurs?: boolean;
  /** Files to be seen in place of those on disk, by physical path. */
  replacing?: ReadonlyMap<string, string>;
}

export const RELEVANT_KIND =
  /\b(?:Helm(?:Release|Repository|Chart)|(?:Git|OCI)Repository|Bucket|Kustomization|Application(?:Set)?|ConfigMap|Secret)\b/;

export function objectsOfFile(path: string, text: string): Found[] {
  return [...splitStream(text, showPath(path))].flatMap((document, index) => {
    const kind = peek(document, 'kind');
    if (kind !== undefined && !RELEVANT_KIND.test(kind) && !isListKind(kind)) return [];
    return objectsIn(loadDocument(document)).map(({ object, within }) => ({
      ...identityOf(object),
      object,
      at: startOfContent(document),
      origin: { path, index, document, within },
    }));
  });
}

export const objectsOfBuild = (text: string, at?: Position): Found[] =>
  objectsOfFile('kustomize build', text).map((found) => ({ ...found, at, origin: undefined }));

/** The keys and files of a configMapGenerator or secretGenerator. */
export const generatorFiles = (generator: unknown, folder: string): { key: string; path: string }[] =>
  listAt(generator, 'files')
    .map(String)
    .map((entry) => ({
      key: /^[^=]+(?==)|[^/]*$/.exec(entry)?.[0] ?? '',
      path: physicalPath(resolve(folder, entry.slice(entry.indexOf('=') + 1))),
    }));

/** What is read in place of a values file of ours. It tells the ConfigMap that is made of it from others. */
export const standInFor = (file: string): string => `# ${JSON.stringify(file)}\n`;

export const isOurValuesFile = (file: string, context: SourceContext): boolean =>
  context.outputFolders().has(dirname(file)) && file === join(dirname(file), 'values.yaml');

function blanksFor({ folders, components }: Graph, context: SourceContext): [string, string][] {
  const generated = [...folders].flatMap((folder) => {
    const path = kustomizationIn(folder) as string;
    const [kustomization] = loadStream(context.inputs.read({ path }), showPath(path));
    return ['configMapGenerator', 'secretGenerator']
      .flatMap((key) => listAt(kustomization, key))
      .flatMap((generator) => generatorFiles(generator, folder));
  });
  return [
    ...[...context.outputFolders()]
      .flatMap((folder) => [folder, join(folder, 'post-render')])
      .filter((folder) => components.has(folder))
      .map((folder): [string, string] => [join(folder, 'kustomization.yaml'), EMPTY_COMPONENT]),
    ...generated
      .filter(({ path }) => isOurValuesFile(path, context))
      .map(({ path }): [string, string] => [path, standInFor(path)]),
  ];
}

async function built(
  folder: FileReference,
  context: SourceContext,
  options: CatalogOptions,
): Promise<Catalog> {
  const graph = readGraph(folder.path, context.inputs);
  const replacing = new Map([
    ...(options.withoutOurs ? blanksFor(graph, context) : []),
    ...(options.replacing ?? []),
  ]);
  const result = await context.once(['build', folder.path, [...replacing]], () =>
    build(folder.path, { replacing, through: graph.folders, flags: { helm: graph.usesHelm } }),
  );
  if (!result.ok) throw new ToolError(buildFailure(folder, result));
  return { objects: objectsOfBuild(result.stdout, folder.at), graphs: [graph] };
}

/** As Flux reads a folder with no kustomization: each YAML file, and each kustomization below it. */
function partsOf(folder: string, context: SourceContext): string[] {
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
  const manifests = files.filter((file) => /\.ya?ml$/.test(file)).map((file) => join(folder, file));
  return [...manifests, ...kustomizations.sort()];
}

export async function loadCatalog(
  source: FileReference,
  context: SourceContext,
  options: CatalogOptions = {},
): Promise<Catalog> {
  const { path, at } = source;
  if (kindOf(path) !== 'folder') {
    if (kustomizationIn(dirname(path)) === path) return built({ path: dirname(path), at }, context, options);
    const text = options.replacing?.get(physicalPath(path)) ?? context.inputs.read(source);
    return { objects: objectsOfFile(path, text), graphs: [] };
  }
  if (kustomizationIn(path)) return built(source, context, options);
  const parts = await Promise.all(
    partsOf(path, context).map((part) => loadCatalog({ path: part, at }, context, options)),
  );
  return { objects: parts.flatMap(({ objects }) => objects), graphs: parts.flatMap(({ graphs }) => graphs) };
}

/** Whether one of a catalog's kustomizations lists this Component. */
export const listsComponent = ({ graphs }: Catalog, folder: string): boolean =>
  graphs.some(({ components }) => components.has(physicalPath(folder)));
