import { dirname, join } from 'node:path';
import type { RenderedWorkload } from '../../charts/probe/questions.js';
import { chooseRelease } from '../../charts/resource/choice.js';
import { planDescribed } from '../../charts/resource/pipeline.js';
import type { Surroundings } from '../../charts/resource/reading.js';
import { valuesEdits } from '../../forms/values-edits.js';
import { showPath, wayFrom } from '../../io/paths.js';
import { dataAt, listAt, type Data } from '../../kube/path.js';
import type { Job, Pipeline } from '../../repo/job.js';
import { kustomizationIn } from '../../repo/kustomization.js';
import type { Found } from '../../repo/objects.js';
import type { DescribedRelease } from '../../spec/model.js';
import { printFlow } from '../../yaml/print.js';
import { isHelmRelease, readHelmRelease } from './helm-release.js';
import { isPostRendered, neverRuns } from './post-renderers.js';

const specOf = ({ object }: Found): Data => dataAt(object, 'spec');
const inlineValues = (found: Found): Data => dataAt(specOf(found), 'values');

function advice(spec: Data, workload: RenderedWorkload, userSaysSo: boolean): string {
  if (isPostRendered(workload, spec, userSaysSo))
    return "its patch goes last in the HelmRelease's postRenderers";
  if (neverRuns(workload, spec)) return 'nothing to do: Flux runs tests only with spec.test.enable';
  if (spec.postRenderStrategy)
    return 'this hook is hidden from postRenderers: set spec.postRenderStrategy to "combined"';
  return 'whether postRenderers see this hook depends on the version of Flux. Set spec.postRenderStrategy to "combined" in the HelmRelease, or helm.postRender to true if yours shows them hooks';
}

function valuesWiring({ target }: Job, found: Found, file: string, { repository }: Surroundings): string {
  const folder = target.via?.path ?? (found.origin ? dirname(found.origin.path) : repository.start);
  const name = `${found.name}-tolerations`;
  const generator = {
    name,
    ...(found.namespace !== null && { namespace: found.namespace }),
    files: [`values.yaml=${wayFrom(folder, file)}`],
    options: { disableNameSuffixHash: true },
  };
  const kustomization = showPath(kustomizationIn(folder) ?? join(folder, 'kustomization.yaml'));
  return `add to ${kustomization}: configMapGenerator: ${printFlow([generator])}, and last in the HelmRelease's valuesFrom: ${printFlow({ kind: 'ConfigMap', name })}`;
}

export const pipeline: Pipeline = (job) => {
  const userSaysSo = job.target.helm.postRender === true;
  return planDescribed(job, {
    choose: ({ objects }) =>
      chooseRelease(objects.filter(isHelmRelease), job.target.source as DescribedRelease, 'HelmRelease'),
    read: readHelmRelease,
    valuesOf: (found) => ({
      present: () => inlineValues(found),
      edits: (assignments) => valuesEdits(assignments, inlineValues(found), ['spec', 'values']),
    }),
    patchEdits(found, patches) {
      if (patches.length === 0) return [];
      const kept = listAt(specOf(found), 'postRenderers').map((_, keep) => ({ keep }));
      return [{ path: ['spec', 'postRenderers'], items: [...kept, { add: { kustomize: { patches } } }] }];
    },
    isPostRendered: (found, workload) => isPostRendered(workload, specOf(found), userSaysSo),
    isWorthPatching: (found, workload) => isPostRendered(workload, specOf(found), true),
    advice: (found, workload) => advice(specOf(found), workload, userSaysSo),
    valuesWiring: (found, file, surroundings) => valuesWiring(job, found, file, surroundings),
  });
};
