import { workloadsIn } from '../fields/workloads.js';
import { getAt } from '../kube/path.js';
import { identityOf, identityText, objectsIn, type Workload } from '../kube/workload.js';
import { buildWithComponents } from '../repo/build.js';
import { withoutTrail } from '../repo/trail.js';
import { joinStreams } from '../yaml/join.js';
import { loadStream } from '../yaml/load.js';
import { printYaml } from '../yaml/print.js';
import type { ReleaseProbe } from './probe/probe.js';
import { readRender, type RenderedDocument } from './probe/render.js';
import type { Instance } from './source.js';

const PLACE = 'tolerate-trail-place';

/** A render with Kustomize's patches on it. */
export interface PostRendered {
  /** What each workload of the render became. */
  became(workload: Workload): Workload | undefined;
  text(): string;
  failure?: string;
}

/** Applies a release's post-renderers to what they are shown of some renders: the workloads, or with `isWhole` every object. */
export async function postRender(
  { job, description }: Instance,
  { helm }: ReleaseProbe,
  texts: readonly string[],
  isWhole = false,
): Promise<PostRendered> {
  const { postRenderers, postRendering } = description;
  if (postRenderers.length === 0 || texts.length === 0)
    return { became: (workload) => workload, text: () => joinStreams(texts) };
  const { sees } = postRendering(helm.major);
  const { kinds } = job.run;
  const documents = texts.flatMap((text) => readRender(text, kinds));
  const isShown = ({ workloads }: RenderedDocument): boolean =>
    workloads.length > 0 ? Boolean(workloads[0]?.name) && workloads.every(sees) : isWhole;
  // A hook may be there for both install and upgrade, and Kustomize takes each object once.
  const shown = new Map(
    documents
      .filter(isShown)
      .flatMap(({ load }) => objectsIn(load().value))
      .map(({ object }) => [identityText(identityOf(object)), object]),
  );
  const objects = [...shown].map(([identity, object]) => printYaml({ ...object, [PLACE]: identity }));
  // Each is a run of Kustomize by itself, which knows no name that an earlier one has changed.
  let [ok, stdout, stderr] = [true, objects.join('---\n'), ''];
  for (const each of postRenderers)
    if (ok) ({ ok, stdout, stderr } = await buildWithComponents(job.run, stdout, [each]));
  const built = loadStream(stdout, 'kustomize build');
  const patched = new Map(built.map((object) => [getAt(object, [PLACE]), workloadsIn(object, kinds)[0]]));
  const hidden = documents.filter((each) => !isShown(each)).map(({ raw }) => raw.text);
  return {
    became: (workload) =>
      ok && shown.has(identityText(workload)) ? patched.get(identityText(workload)) : workload,
    text: () => joinStreams([withoutTrail(stdout), ...hidden]),
    failure: ok ? undefined : stderr,
  };
}
