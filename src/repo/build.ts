import { join } from 'node:path';
import { error, type Diagnostic } from '../diagnostics/diagnostic.js';
import { InputError, ToolError } from '../diagnostics/failure.js';
import { kustomizeBuild, type BuildFlags } from '../io/kustomize.js';
import { physicalPath, showPath } from '../io/paths.js';
import type { Finished } from '../io/process.js';
import { Inputs, kindOf, notFound } from '../io/read.js';
import { withShadow } from '../io/shadow.js';
import type { FileReference } from '../spec/model.js';
import type { SourceContext } from './workspace.js';
import { kustomizationIn, readGraph, type Graph } from './kustomization.js';

export const EMPTY_COMPONENT = 'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches: []\n';

export interface Build extends Finished {
  /** The flags that it needed. */
  flags: BuildFlags;
}

export interface BuildOptions {
  /** Files to be seen in place of those on disk, by physical path. */
  replacing?: ReadonlyMap<string, string>;
  /** The kustomizations that lead to those files. */
  through?: Iterable<string>;
  flags: BuildFlags;
}

/** Builds a kustomization. A failure is in the result, since it may be the answer to a check. */
export async function build(
  folder: string,
  { replacing, through = [], flags }: BuildOptions,
): Promise<Build> {
  if (replacing?.size) {
    return withShadow(replacing, [...through], async (shadowOf) => {
      // Every file of the shadow is a symlink to somewhere outside its folder.
      const result = await kustomizeBuild(shadowOf(physicalPath(folder)), { ...flags, unrestricted: true });
      return { ...result, stderr: result.stderr.replaceAll(shadowOf('/'), ''), flags };
    });
  }
  const result = await kustomizeBuild(folder, flags);
  const loadsOutside =
    !result.ok && !flags.unrestricted && /security; file .* is not in or below/.test(result.stderr);
  return loadsOutside ? build(folder, { flags: { ...flags, unrestricted: true } }) : { ...result, flags };
}

export function graphOf(folder: FileReference, inputs: Inputs): Graph {
  if (kindOf(folder.path) === undefined) throw new InputError(notFound(folder));
  if (kustomizationIn(folder.path)) return readGraph(folder.path, inputs);
  const message = `${showPath(folder.path)} is not a folder with a kustomization.yaml`;
  throw new InputError(
    error('no-kustomization', message, 'name such a folder, or use "manifests" for plain files', folder.at),
  );
}

/** Builds a kustomization as it stands on disk. */
export const buildAsWritten = (
  folder: FileReference,
  graph = graphOf(folder, new Inputs()),
): Promise<Build> => build(folder.path, { flags: { helm: graph.usesHelm } });

export const buildFailure = ({ path, at }: FileReference, { stderr }: Finished): Diagnostic =>
  error(
    'kustomize-failed',
    `kustomize cannot build ${showPath(path)}:\n${stderr}`,
    `make "kustomize build ${showPath(path)}" work`,
    at,
  );

export interface Base {
  /** What it builds to without any Component that the spec generates. */
  text: string;
  graph: Graph;
  flags: BuildFlags;
  /** Empty stand-ins for those Components. */
  blanks: Map<string, string>;
}

export const loadGraph = (folder: FileReference, context: SourceContext): Graph =>
  context.once(['graph', folder.path], () => graphOf(folder, context.inputs));

/** Builds a source. Our own output may be wired into it, and is left out, so that a second run sees the same. */
export function loadBase(folder: FileReference, context: SourceContext): Promise<Base> {
  return context.once(['kustomize', folder.path], async () => {
    const graph = loadGraph(folder, context);
    const ours = [...graph.components].filter((component) => context.outputFolders().has(component));
    const blanks = new Map(ours.map((component) => [join(component, 'kustomization.yaml'), EMPTY_COMPONENT]));
    const result = await build(folder.path, {
      replacing: blanks,
      through: graph.folders,
      flags: { helm: graph.usesHelm },
    });
    if (!result.ok) throw new ToolError(buildFailure(folder, result));
    return { text: result.stdout, graph, flags: result.flags, blanks };
  });
}
