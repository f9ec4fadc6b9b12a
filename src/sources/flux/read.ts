import { releaseSource } from '../../charts/read-source.js';
import type { Controller } from '../../charts/resource/controller.js';
import { resourceSource } from '../../charts/resource/source.js';
import { generatorWiring } from '../../charts/resource/wiring.js';
import { physicalPath, showPath } from '../../io/paths.js';
import { type Data, dataAt } from '../../kube/path.js';
import type { ReadSource } from '../../place/delivery.js';
import { ofKind } from '../../repo/built.js';
import { repositoryOf } from '../../repo/deployers.js';
import { unread } from '../../repo/field-table.js';
import type { Job } from '../../repo/job.js';
import type { Resource } from '../../repo/objects.js';
import { ignoredBy } from './artifact.js';
import { readHelmRelease } from './helm-release.js';
import { isPostRendered, neverRuns } from './post-renderers.js';

const specOf = ({ object }: Resource): Data => dataAt(object, 'spec');

export const HELM_CONTROLLER: Controller = {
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
    return 'whether postRenderers see this hook depends on the version of Flux. Set spec.postRenderStrategy to "combined" in the HelmRelease, or helm.postRender to true if your version of Flux passes hooks to them';
  },
  valuesWiring: (resource, surroundings) =>
    generatorWiring('configMapGenerator', resource, surroundings, (name) => ({
      path: ['spec', 'valuesFrom'],
      entry: { kind: 'ConfigMap', name },
    })).wiring,
};

export async function read(job: Job): Promise<ReadSource> {
  const source = await resourceSource(job, HELM_CONTROLLER);
  const rules = job.route.editsSource
    ? undefined
    : ignoredBy(repositoryOf(job).root, job.run)(physicalPath(job.folder));
  const cause = `whether Flux receives ${showPath(job.folder)}, which ${rules} leaves out`;
  if (rules)
    source.unread.push(unread(cause, 'set "output" to a folder that is not left out', job.target.at));
  return releaseSource(job, source);
}
