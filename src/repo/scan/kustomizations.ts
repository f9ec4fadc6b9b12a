import type { Data } from '../../kube/path.js';
import {
  generatorFiles,
  KUSTOMIZATION_NAMES,
  readKustomization,
  type Kustomization,
} from '../kustomization.js';
import { folderOf, nameOf, type Repo } from '../repo.js';
import { readMap } from './objects.js';

/** A kustomization, with what a scan can tell of the things that it lists. */
export interface ScannedKustomization extends Omit<Kustomization, 'patches'> {
  /** The kustomizations that it lists. */
  children: string[];
  /** The files of objects that it lists. */
  files: string[];
  /** Files that it reads for another purpose: they look like objects, and are none. */
  auxiliaries: string[];
  patches: { text: string; target?: Data }[];
  /** It takes objects that a scan cannot see: remote, ignored, or made by a chart or plugin. */
  isOpaque: boolean;
  isBroken: boolean;
}

/** Flux has an object of the same name, which people save under it. */
export const kustomizationFiles = (repo: Repo, files: readonly string[]): string[] =>
  files
    .filter((file) => KUSTOMIZATION_NAMES.includes(nameOf(file)))
    .filter((file) => !/^apiVersion: *["']?kustomize\.toolkit\./m.test(repo.read(file) ?? ''));

function scan(file: string, repo: Repo, folders: ReadonlySet<string>): ScannedKustomization {
  const data = readMap(repo, file);
  const own = readKustomization(file, data ?? {});
  const isKnown = (path: string): boolean => folders.has(path) || repo.files.has(path);
  const listed = [...own.resources, ...own.components].map((path) =>
    isKnown(path) ? path : repo.physical(path),
  );
  const unknown = listed.filter((path) => !isKnown(path) && !repo.generated.has(path));
  const isElsewhere = (path: string): boolean => Boolean(repo.kindOf(path)) || own.remotes.includes(path);
  return {
    ...own,
    children: listed.filter((path) => folders.has(path)),
    files: listed.filter((path) => repo.files.has(path)),
    auxiliaries: [...own.patches.flatMap((patch) => patch.file ?? []), ...generatorFiles(own)],
    patches: own.patches.map(({ file: path, text, target }) => ({
      text: (path && repo.files.has(path) ? repo.read(path) : text) ?? '',
      target,
    })),
    isOpaque: own.chartHome !== undefined || unknown.some(isElsewhere),
    isBroken: !data || !unknown.every(isElsewhere),
  };
}

/** By folder. */
export function scanKustomizations(repo: Repo, all: readonly string[]): Map<string, ScannedKustomization> {
  const files = kustomizationFiles(repo, all);
  const folders = new Set(files.map(folderOf));
  return new Map(files.map((file) => [folderOf(file), scan(file, repo, folders)]));
}

/** A kustomization and all that it lists, however deep. */
export function chainOf(
  top: ScannedKustomization,
  all: ReadonlyMap<string, ScannedKustomization>,
): ScannedKustomization[] {
  const chain = new Set([top]);
  for (const { children } of chain)
    for (const child of children) chain.add(all.get(child) as ScannedKustomization);
  return [...chain];
}

/** The kustomizations through which the first of a chain takes a file, innermost first. */
export function wayTo(file: string, chain: readonly ScannedKustomization[]): ScannedKustomization[] {
  const way = chain.filter(({ files }) => files.includes(file)).slice(0, 1);
  for (const { folder } of way) {
    const parent = chain.find((each) => each.children.includes(folder) && !way.includes(each));
    if (parent) way.push(parent);
  }
  return way;
}
