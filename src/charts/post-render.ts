import { workloadsIn } from '../fields/workloads.js';
import type { KindTable } from '../kube/kinds.js';
import { getAt, type Data } from '../kube/path.js';
import { identityOf, identityText, objectsIn, type Workload } from '../kube/workload.js';
import { buildWithComponents } from '../repo/build.js';
import { loadStream } from '../yaml/load.js';
import { printYaml } from '../yaml/print.js';
import { readRender } from './probe/render.js';
import type { PostRendering } from './source.js';

const PLACE = 'tolerate-trail-place';

/** A render with Kustomize's patches on it. */
export interface PostRendered {
  /** What each workload of the render became. */
  became(workload: Workload): Workload | undefined;
  failure?: string;
}

/** Applies post-renderers to what they are shown of some renders. */
export async function postRender(
  texts: readonly string[],
  postRenderers: readonly (string | Data)[],
  { sees }: PostRendering,
  kinds: KindTable,
): Promise<PostRendered> {
  if (postRenderers.length === 0) return { became: (workload) => workload };
  // A hook may be there for both install and upgrade, and Kustomize takes each object once.
  const shown = new Map(
    texts
      .flatMap((text) => readRender(text, kinds))
      .filter(({ workloads }) => workloads[0]?.name && workloads.every(sees))
      .flatMap(({ value }) => objectsIn(value))
      .map(({ object }) => [identityText(identityOf(object)), object]),
  );
  const objects = [...shown].map(([identity, object]) => printYaml({ ...object, [PLACE]: identity }));
  const { ok, stdout, stderr } = await buildWithComponents(objects.join('---\n'), postRenderers);
  const patched = new Map(
    loadStream(stdout, 'kustomize build').map((object) => [
      getAt(object, [PLACE]),
      workloadsIn(object, kinds)[0],
    ]),
  );
  return {
    became: (workload) =>
      ok && shown.has(identityText(workload)) ? patched.get(identityText(workload)) : workload,
    failure: ok ? undefined : stderr,
  };
}
