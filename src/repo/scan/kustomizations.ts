import { isData, listAt, textAt, type Data } from '../../kube/path.js';
import { KUSTOMIZATION_NAMES } from '../kustomization.js';
import { below, folderOf, nameOf, type Repo } from '../repo.js';
import { readMap } from './objects.js';

/** One kustomization file, with its paths resolved. */
export interface Kustomization {
  folder: string;
  file: string;
  isComponent: boolean;
  /** The kustomizations that it lists. */
  children: string[];
  /** The files of objects that it lists. */
  resources: string[];
  /** Files that it reads for another purpose: they look like objects, and are none. */
  auxiliaries: string[];
  patches: { text: string; target?: Data }[];
  /** Where `helmCharts` looks for charts. */
  chartHome?: string;
  /** What it does to the identity of what it lists. */
  renaming: { prefix: string; suffix: string; namespace?: string };
  /** It takes objects that a scan cannot see: remote, ignored, or made by a chart or plugin. */
  isOpaque: boolean;
  isBroken: boolean;
}

const REMOTE = /^(?:[a-z+]+:\/\/|git(?:@|::)|[\w-]+(?:\.[\w-]+)+[/:].+\/)/;
const PATCH_KEYS = ['patches', 'patchesStrategicMerge', 'patchesJson6902', 'transformers'];

const isPath = (entry: unknown): entry is string => typeof entry === 'string' && !entry.includes('\n');

function addEntry(
  into: Kustomization,
  entry: string,
  repo: Repo,
  folders: ReadonlyMap<string, string>,
): void {
  const isKnown = (path: string): boolean => folders.has(path) || repo.files.has(path);
  const written = below(into.folder, entry);
  const path = isKnown(written) ? written : repo.physical(written);
  if (folders.has(path)) into.children.push(path);
  else if (repo.files.has(path)) into.resources.push(path);
  else if (repo.generated.has(path)) return;
  else if (repo.kindOf(path) || REMOTE.test(entry)) into.isOpaque = true;
  else into.isBroken = true;
}

function addPatches(into: Kustomization, data: Data, repo: Repo): void {
  for (const patch of PATCH_KEYS.flatMap((key) => listAt(data, key))) {
    const path = isData(patch) ? patch.path : patch;
    const file = isPath(path) ? below(into.folder, path) : undefined;
    if (file) into.auxiliaries.push(file);
    const text = file && repo.files.has(file) ? repo.read(file) : (textAt(patch, 'patch') ?? textAt(patch));
    const target = isData(patch) && isData(patch.target) ? patch.target : undefined;
    into.patches.push({ text: text ?? '', target });
  }
  for (const generator of [...listAt(data, 'configMapGenerator'), ...listAt(data, 'secretGenerator')]) {
    for (const entry of listAt(generator, 'files').filter(isPath))
      into.auxiliaries.push(below(into.folder, entry.slice(entry.indexOf('=') + 1)));
  }
}

function readKustomization(file: string, repo: Repo, folders: ReadonlyMap<string, string>): Kustomization {
  const folder = folderOf(file);
  const data = readMap(repo, file);
  const usesHelm = Boolean(data?.helmCharts ?? data?.helmChartInflationGenerator);
  const kustomization: Kustomization = {
    folder,
    file,
    isComponent: data?.kind === 'Component',
    children: [],
    resources: [],
    auxiliaries: [],
    patches: [],
    ...(usesHelm && { chartHome: below(folder, textAt(data, 'helmGlobals', 'chartHome') ?? 'charts') }),
    renaming: {
      prefix: textAt(data, 'namePrefix') ?? '',
      suffix: textAt(data, 'nameSuffix') ?? '',
      namespace: textAt(data, 'namespace'),
    },
    isOpaque: usesHelm,
    isBroken: !data,
  };
  for (const key of ['resources', 'bases', 'components'])
    for (const entry of listAt(data, key).filter(isPath)) addEntry(kustomization, entry, repo, folders);
  if (data) addPatches(kustomization, data, repo);
  return kustomization;
}

/** By folder. */
export function readKustomizations(repo: Repo, files: readonly string[]): Map<string, Kustomization> {
  const folders = new Map(
    files
      .filter((file) => KUSTOMIZATION_NAMES.includes(nameOf(file)))
      // Flux has an object of the same name, which people save under it.
      .filter((file) => !/^apiVersion: *["']?kustomize\.toolkit\./m.test(repo.read(file) ?? ''))
      .map((file) => [folderOf(file), file]),
  );
  return new Map([...folders].map(([folder, file]) => [folder, readKustomization(file, repo, folders)]));
}

/** A kustomization and all that it lists, however deep. */
export function layersOf(top: Kustomization, all: ReadonlyMap<string, Kustomization>): Kustomization[] {
  const layers = new Set([top]);
  for (const { children } of layers)
    for (const child of children) layers.add(all.get(child) as Kustomization);
  return [...layers];
}

/** The kustomizations through which the first of some layers takes a file, innermost first. */
export function wayTo(file: string, layers: readonly Kustomization[]): Kustomization[] {
  const way = layers.filter(({ resources }) => resources.includes(file)).slice(0, 1);
  for (const { folder } of way) {
    const parent = layers.find((layer) => layer.children.includes(folder) && !way.includes(layer));
    if (parent) way.push(parent);
  }
  return way;
}
