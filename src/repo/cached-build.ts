// A kustomization is built from copies of the files that it is known to read, and from nothing else. Where that
// works, those files are all that the result depends on, so it can be kept until one of them changes.

import { join } from 'node:path';
import { collecting } from '../diagnostics/failure.js';
import { digest, SealedEntry } from '../io/cache.js';
import { kustomizeBuild, kustomizeVersion } from '../io/kustomize.js';
import { physicalPath } from '../io/paths.js';
import type { Finished } from '../io/process.js';
import { isRegularFile, readBytes } from '../io/read.js';
import { Scratch, withScratch } from '../io/scratch.js';
import { rootless } from '../io/shadow.js';
import { listAt, stringsIn } from '../kube/path.js';
import type { Graph } from './graph.js';
import { type Kustomization, KUSTOMIZATION_NAMES, REMOTE } from './kustomization.js';
import { State } from './state.js';

type Contents = ReadonlyMap<string, string | Buffer>;

/** Keys that name no file and no address. */
const LITERAL_KEYS =
  /^(?:apiVersion|kind|metadata|namespace|name(?:Pre|Suf)fix|(?:commonL|l)abels|commonAnnotations|images|replicas|generatorOptions|sortOptions|buildMetadata|vars)$/;
/** Keys that may name files, in which no further file is named. Plugins and charts can read anything. */
const FILE_KEYS =
  /^(?:resources|bases|components|patches\w*|replacements|configurations|crds|openapi|(?:configMap|secret)Generator)$/;

function readsOnlyFiles({ data, transformers }: Kustomization, tree: State): boolean {
  const ours = transformers.filter((path) => tree.leavesOut(physicalPath(path)));
  return Object.entries(data).every(([key, value]) => {
    if (key === 'transformers') return listAt(value).length === ours.length;
    return (
      LITERAL_KEYS.test(key) || (FILE_KEYS.test(key) && !stringsIn(value).some((text) => REMOTE.test(text)))
    );
  });
}

/** Undefined where a file cannot be read, which is for kustomize to report. */
function filesOf({ kustomizations, resources, others }: Graph, standIns: Contents): Contents | undefined {
  const own = [...kustomizations.keys()].flatMap((folder) =>
    KUSTOMIZATION_NAMES.map((name) => join(folder, name)),
  );
  const onDisk = [...own, ...resources, ...others].filter(
    (path) => !standIns.has(path) && isRegularFile(path),
  );
  const read = (path: string): [string, Buffer] => [path, readBytes({ path })];
  return collecting([], () => new Map([...standIns, ...onDisk.map(read)]));
}

/** What kustomize prints for a folder. Undefined where it fails, or may need more than the graph's files. */
export async function cachedBuild(
  folder: string,
  graph: Graph,
  standIns: Contents,
  tree: State,
): Promise<string | undefined> {
  if (![...graph.kustomizations.values()].every((each) => readsOnlyFiles(each, tree))) return undefined;
  const files = filesOf(graph, standIns);
  if (!files) return undefined;
  const version = await tree.context.once(['kustomize version'], kustomizeVersion);
  const contents = digest([version, ...[...files].sort(([a], [b]) => (a < b ? -1 : 1)).flat()]);
  const entry = new SealedEntry<string>(['build', folder, tree.label, tree.context.followsAll], [contents]);
  const build = (scratch: Scratch): Promise<Finished> => {
    for (const [path, content] of files) scratch.write(rootless(path), content);
    return kustomizeBuild(join(scratch.folder, rootless(folder)), { unrestricted: true }, true);
  };
  const known = entry.read();
  if (known !== undefined) return known;
  // The files with and without our output are often the same.
  const { ok, stdout } = await tree.context.lasting(['build', folder, contents], () => withScratch(build));
  if (ok) entry.write(stdout);
  return ok ? stdout : undefined;
}
