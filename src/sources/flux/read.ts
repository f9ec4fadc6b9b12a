import { releaseSource } from '../../charts/read-source.js';
import type { Controller } from '../../charts/resource/controller.js';
import { resourceSource } from '../../charts/resource/source.js';
import { generatorWiring } from '../../charts/resource/wiring.js';
import { collecting } from '../../diagnostics/failure.js';
import { physicalPath, showPath } from '../../io/paths.js';
import { type Data, dataAt } from '../../kube/path.js';
import type { ReadSource } from '../../place/delivery.js';
import { type Build, ofKind } from '../../repo/built.js';
import { repositoryOf } from '../../repo/deployers.js';
import { unread } from '../../repo/field-table.js';
import { bareTreeOf, type Job, sourcePathOf } from '../../repo/job.js';
import { fullName, type Resource } from '../../repo/objects.js';
import { buildSource } from '../../repo/tree.js';
import { readHelmRelease } from './helm-release.js';
import { ignoredBy } from './ignore.js';
import { INSTANCE, OPERATOR } from './index.js';
import { FLUX_OPERATOR } from './instance.js';
import { isPostRendered, neverRuns } from './post-renderers.js';
import { expandSet } from './resource-set.js';

const specOf = ({ object }: Resource): Data => dataAt(object, 'spec');

const HELM_CONTROLLER: Controller = {
  noun: 'HelmRelease',
  releasesIn: (build, repository) => [
    ...ofKind(build, 'HelmRelease', 'helm.toolkit.fluxcd.io'),
    ...ofKind(build, 'ResourceSet', OPERATOR)
      .filter(({ object }) => JSON.stringify(object).includes('HelmRelease'))
      .flatMap((set) => collecting([], () => expandSet(set, repository)) ?? [])
      .filter(({ kind, origin }) => kind === 'HelmRelease' && origin),
  ],
  read(resource, surroundings) {
    const { build } = surroundings;
    const { madeWith } = resource;
    const beside: Build = madeWith
      ? { ...build, select: (isWanted) => [...build.select(isWanted), ...madeWith] }
      : build;
    return [readHelmRelease(resource, { ...surroundings, build: beside })];
  },
  inline: () => ({ path: ['spec', 'values'] }),
  patching: {
    path: ['spec', 'postRenderers'],
    entries: (patches) => [{ kustomize: { patches } }],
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

export const controllerOf = (kind: string): Controller =>
  kind === INSTANCE ? FLUX_OPERATOR : HELM_CONTROLLER;

/** A source means its FluxInstance where it names that, or has no HelmRelease. */
async function controllerFor(job: Job): Promise<Controller> {
  const build = await buildSource(sourcePathOf(job), bareTreeOf(job));
  const { name } = job.target.source;
  const has = (controller: Controller): boolean =>
    controller
      .releasesIn(build, repositoryOf(job))
      .some((each) => [undefined, each.name, fullName(each)].includes(name));
  return has(FLUX_OPERATOR) && !has(HELM_CONTROLLER) ? FLUX_OPERATOR : HELM_CONTROLLER;
}

export async function read(job: Job): Promise<ReadSource> {
  const source = await resourceSource(job, await controllerFor(job));
  const rules = job.route.editsSource
    ? undefined
    : ignoredBy(repositoryOf(job).root, job.run)(physicalPath(job.folder));
  const cause = `whether Flux receives ${showPath(job.folder)}, which ${rules} leaves out`;
  if (rules)
    source.unread.push(unread(cause, 'set "output" to a folder that is not left out', job.target.at));
  return releaseSource(job, source);
}
