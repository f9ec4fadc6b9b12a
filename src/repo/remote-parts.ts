// What kustomize would download by itself is got by us where it can be, so that mirrors, the cache and --offline hold.

import { join, resolve } from 'node:path';
import { type Diagnostic, startOf } from '../diagnostics/diagnostic.js';
import { badInput } from '../diagnostics/failure.js';
import { offlineFailure } from '../io/offline.js';
import { isWithin, physicalPath, posixRelative, showPath } from '../io/paths.js';
import { type Data, getAt, listAt, stringsIn, textAt } from '../kube/path.js';
import type { Context } from './context.js';
import { type Graph, GraphedState } from './graph.js';
import { type Kustomization, kustomizationIn, REMOTE } from './kustomization.js';
import { checkoutDoubts, mirrorOf } from './mirrors.js';

type Contents = Map<string, string | Buffer>;

const BASE_KEYS = ['resources', 'bases', 'components'];
const FILE_KEYS = [...BASE_KEYS, 'crds', 'generators', 'transformers', 'patches', 'patchesStrategicMerge'];

const isRemote = (entry: unknown, folder: string, context: Context): entry is string =>
  typeof entry === 'string' &&
  !entry.includes('\n') &&
  REMOTE.test(entry) &&
  !context.files.kindOf(resolve(folder, entry));

/** Puts each of `helmCharts` where kustomize looks before it pulls. */
async function bringCharts(
  { data, chartHome = '' }: Kustomization,
  files: Contents,
  context: Context,
): Promise<Diagnostic[]> {
  const doubts: Diagnostic[] = [];
  for (const entry of listAt(data, 'helmCharts')) {
    const [name, repo, version] = ['name', 'repo', 'version'].map((key) => textAt(entry, key));
    const folder = join(physicalPath(chartHome), version ? `${name}-${version}` : '', name ?? '');
    if (!name || !repo || context.files.kindOf(folder) || !context.fetchChart) continue;
    const range = getAt(entry, ['devel']) === true ? '>0.0.0-0' : undefined;
    const chart = await context.fetchChart({ name, repo, version: version ?? range });
    for (const [file, bytes] of chart.files)
      if (isWithin(join(folder, file), folder)) files.set(join(folder, file), bytes);
    doubts.push(...chart.doubts);
  }
  return doubts;
}

/** A remote base as its mirror has it: an entry for the kustomization, and the path of that if it is local. */
function mirroredBase(
  entry: string,
  folder: string,
  context: Context,
): { entry: string; path?: string; doubts?: Diagnostic[] } {
  const [url = '', query] = entry.replace(/^git::/, '').split('?');
  const mirror = mirrorOf(url, context.mirrors);
  if (mirror?.url)
    return { entry: mirror.url.replace(/\/+$/, '') + mirror.rest + (query ? `?${query}` : '') };
  if (!mirror?.folder) return { entry };
  const path = physicalPath(join(mirror.folder, mirror.rest));
  const options = new URLSearchParams(query);
  // In the address, `//` ends the repository.
  const [top = '', inner] = mirror.rest.split('//');
  const checkout = {
    folder: inner === undefined ? mirror.folder : join(mirror.folder, top),
    revision: options.get('ref') ?? options.get('version') ?? undefined,
  };
  return { entry: posixRelative(folder, path), path, doubts: checkoutDoubts(checkout, context, mirror.at) };
}

function refuseRemotes({ file, folder }: Kustomization, data: Data, context: Context): void {
  const remote = FILE_KEYS.flatMap((key) => listAt(data, key))
    .map((entry) => textAt(entry, 'path') ?? entry)
    .find((entry) => isRemote(entry, folder, context) && !entry.startsWith('file:'));
  const fix = 'name a folder that has it under "mirrors"';
  if (remote) throw offlineFailure(String(remote), fix, startOf(showPath(file)));
}

/** Kustomize hands a base's `ref` to Git as it is, and an option such as `--upload-pack` names a command. */
function refuseGitOptions({ file, data }: Kustomization): void {
  const hasOption = stringsIn(data)
    .filter((entry) => !entry.includes('\n') && entry.includes('?'))
    .flatMap((entry) => [...new URLSearchParams(entry.slice(entry.indexOf('?') + 1))])
    .some(([key, value]) => /^(?:ref|version)$/.test(key) && value.startsWith('-'));
  if (!hasOption) return;
  const message = 'the ref of a remote base starts with "-", so Git would take it for an option';
  throw badInput('needs-consent', message, 'name a branch, a tag or a commit', startOf(showPath(file)));
}

/**
 * Adds to the `files` that a build is to see. A mirrored base stays outside the graph, so that its objects are
 * never edited in place. Returns the folders of every kustomization that is read.
 */
export async function bringRemotes(
  graph: Graph,
  tree: GraphedState,
  files: Contents,
): Promise<{ folders: string[]; doubts: Diagnostic[] }> {
  const { context } = tree;
  const all = new Map(graph.kustomizations);
  const doubts: Diagnostic[] = [];
  for (const kustomization of all.values()) {
    const { file, folder } = kustomization;
    let { data } = kustomization;
    doubts.push(...(await bringCharts(kustomization, files, context)));
    if (kustomization.remotes.length > 0 && context.mirrors.length > 0) {
      data = files.has(file) ? JSON.parse(String(files.get(file))) : structuredClone(data);
      for (const entries of BASE_KEYS.map((key) => listAt(data, key) as unknown[])) {
        for (const [index, entry] of entries.entries()) {
          if (!isRemote(entry, folder, context)) continue;
          const base = mirroredBase(entry, folder, context);
          entries[index] = base.entry;
          doubts.push(...(base.doubts ?? []));
          if (!base.path || !kustomizationIn(base.path, context.files)) continue;
          for (const [each, own] of tree.graph({ path: base.path }).kustomizations)
            if (!all.has(each)) all.set(each, own);
        }
      }
      files.set(file, JSON.stringify(data));
    }
    refuseGitOptions(kustomization);
    if (context.offline) refuseRemotes(kustomization, data, context);
  }
  return { folders: [...all.keys()], doubts };
}
