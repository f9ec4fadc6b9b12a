import type { Controller } from '../../charts/resource/controller.js';
import { generatorWiring } from '../../charts/resource/references.js';
import { resourceSource } from '../../charts/resource/source.js';
import type { ReleaseSource } from '../../charts/source.js';
import { dataAt, type Data } from '../../kube/path.js';
import { ofKind } from '../../repo/build.js';
import type { Job } from '../../repo/job.js';
import type { Resource } from '../../repo/objects.js';
import { printFlow } from '../../yaml/print.js';
import { readHelmRelease } from './helm-release.js';
import { isPostRendered, neverRuns } from './post-renderers.js';

const specOf = ({ object }: Resource): Data => dataAt(object, 'spec');

const HELM_CONTROLLER: Controller = {
  noun: 'HelmRelease',
  releasesIn: (build) => ofKind(build, 'HelmRelease', 'helm.toolkit.fluxcd.io'),
  read: (resource, surroundings) => [readHelmRelease(resource, surroundings)],
  inline: () => ({ path: ['spec', 'values'] }),
  patching: {
    path: ['spec', 'postRenderers'],
    entry: (patches) => ({ kustomize: { patches } }),
    sees: (resource, workload, atBest) => isPostRendered(workload, specOf(resource), atBest),
  },
  advice(resource, workload, { target }) {
    const spec = specOf(resource);
    if (isPostRendered(workload, spec, target.helm.postRender === true))
      return "its patch goes last in the HelmRelease's postRenderers";
    if (neverRuns(workload, spec)) return 'nothing to do: Flux runs tests only with spec.test.enable';
    if (spec.postRenderStrategy)
      return 'this hook is hidden from postRenderers: set spec.postRenderStrategy to "combined"';
    return 'whether postRenderers see this hook depends on the version of Flux. Set spec.postRenderStrategy to "combined" in the HelmRelease, or helm.postRender to true if yours shows them hooks';
  },
  valuesWiring(resource, surroundings) {
    const { name, line } = generatorWiring('configMapGenerator', resource, surroundings);
    return `${line}, and last in the HelmRelease's valuesFrom: ${printFlow({ kind: 'ConfigMap', name })}`;
  },
};

export const read = (job: Job): Promise<ReleaseSource> => resourceSource(job, HELM_CONTROLLER);
