import { toolFailure } from '../diagnostics/failure.js';
import { showPath } from '../io/paths.js';
import { remembered } from '../kube/memo.js';
import { buildBundle } from './build.js';
import type { Build } from './built.js';
import type { Context } from './context.js';
import { type Bundle, GraphedState } from './graph.js';

/** A state of the repository that can be built. */
export class Tree extends GraphedState {
  private readonly builds = new WeakMap<Bundle, Promise<Build>>();

  /** The same, with some files replaced. */
  with(texts: Iterable<readonly [string, string]>, isFinal = this.isFinal): Tree {
    return new Tree(this.context, this.without, new Map([...this.own, ...texts]), isFinal);
  }

  build(bundle: Bundle): Promise<Build> {
    return remembered(this.builds, bundle, () => buildBundle(bundle, this));
  }
}

export const treeOf = (context: Context, without: Tree['without']): Tree =>
  context.once(['tree', without], () => new Tree(context, without));

/** A build of what the spec names, which must succeed. */
export async function buildSource(source: Bundle, tree: Tree): Promise<Build> {
  const build = await tree.build(source);
  if (build.failure === undefined) return build;
  const shown = showPath(source.path);
  const message = `kustomize cannot build ${shown}:\n${build.failure}`;
  throw toolFailure('source-failed', message, `make "kustomize build ${shown}" work`, source.at);
}
