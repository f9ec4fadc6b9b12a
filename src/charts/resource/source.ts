import { error, warning } from '../../diagnostics/diagnostic.js';
import { badInput } from '../../diagnostics/failure.js';
import { refuseSops } from '../../forms/in-place.js';
import { isWithin, showPath } from '../../io/paths.js';
import { kindOf } from '../../io/read.js';
import { dataAt } from '../../kube/path.js';
import { describe, identityText } from '../../kube/workload.js';
import { noteFailure } from '../../prove/rendering.js';
import { buildSource, buildWithComponents } from '../../repo/build.js';
import type { Deployer } from '../../repo/deployers.js';
import { sourcePathOf, type Job } from '../../repo/job.js';
import { kustomizationIn } from '../../repo/kustomization.js';
import { asWritten, isSameOrigin, withDocument, type Resource } from '../../repo/objects.js';
import { Repository } from '../../repo/repository.js';
import { treeOf, type Tree } from '../../repo/tree.js';
import { componentWiring } from '../../repo/wiring.js';
import type { FileReference } from '../../spec/model.js';
import { withdraw } from '../../yaml/edit/index.js';
import { loadStream } from '../../yaml/load.js';
import { printYaml } from '../../yaml/print.js';
import type { RenderedWorkload } from '../probe/questions.js';
import type { Description, PostRendering, ReleaseSource } from '../source.js';
import { chooseRelease } from './choice.js';
import type { Controller, Surroundings } from './controller.js';
import { componentFolderOf, objectHome } from './home.js';
import { InlineValues } from './inline.js';

/** Flux deploys every file and kustomization in a folder that has no kustomization of its own. */
function checkOutputPlace({ target, folder, findings }: Job, { path, at }: FileReference): void {
  const isImplicit = kindOf(path) === 'folder' && !kustomizationIn(path);
  if (target.emit === 'in-place' || !isImplicit || !isWithin(folder, path)) return;
  const message = `${showPath(folder)} is inside ${showPath(path)}, which has no kustomization, so it would be deployed as if it held manifests`;
  const fix = 'add a kustomization.yaml there, or set "output" to a folder outside it';
  findings.push(warning('arrangement', message, fix, at));
}

function postRenderingOf(
  { patching, advice }: Controller,
  resource: Resource,
  { job, build }: Surroundings,
): PostRendering {
  const { emit, helm } = job.target;
  const component = componentFolderOf(job);
  const isOn = emit !== 'values' || helm.postRender === true || build.graph.components.has(component);
  const sees = (workload: RenderedWorkload): boolean =>
    patching?.sees(resource, workload, helm.postRender === true) ?? false;
  const listIt = `list ${showPath(component)} under "components" in a kustomization above the release and set helm.postRender to true, or use "emit: component"`;
  return {
    isOn,
    sees,
    advice: (workload) => (isOn || !sees(workload) ? advice(resource, workload, job) : listIt),
  };
}

const describeWith = (
  controller: Controller,
  resource: Resource,
  surroundings: Surroundings,
): Description[] =>
  controller.read(resource, surroundings).map((reading) => ({
    ...reading,
    at: resource.at,
    postRendering: () => postRenderingOf(controller, resource, surroundings),
    home: objectHome(controller, resource, surroundings, reading.placeholders),
  }));

/** The release that the source key names, without anything that earlier runs added. */
async function ownRelease(job: Job, controller: Controller, tree: Tree): Promise<[Resource, Surroundings]> {
  const { run, target } = job;
  const file = sourcePathOf(job);
  const build = await buildSource(file, tree);
  const chosen = chooseRelease(controller.releasesIn(build), { ...target.source, file }, controller.noun);
  const resource = { ...chosen, at: chosen.at ?? file.at };
  const surroundings = { job, tree, build, repository: new Repository(file.path, run.spec.folder, run) };
  if (target.emit !== 'in-place') return [resource, surroundings];

  const { origin } = resource;
  if (!origin) {
    const message = `cannot tell which file ${describe(resource)} of ${showPath(file.path)} is written in`;
    throw badInput('no-origin', message, 'name that file, or use "emit: component"', file.at);
  }
  const written = asWritten(origin);
  refuseSops(origin.document, written.object);
  const document = { ...origin.document, text: withdraw(origin.document) };
  const text = new InlineValues(written, controller.inline(written, surroundings)).withdrawnInside({
    ...origin,
    document,
  });
  if (text === origin.document.text) return [resource, surroundings];
  return ownRelease(
    job,
    controller,
    tree.with([[origin.path, withDocument(tree.readObjects(origin.path), origin.index, text)]]),
  );
}

/** An object under our Component, which no kustomization of the source lists. */
async function underOurComponent(resource: Resource, job: Job): Promise<Resource[]> {
  const { emit, helm, via } = job.target;
  const folder = componentFolderOf(job);
  if (emit === 'in-place' || (emit === 'values' && !((helm.postRender || via) && kindOf(folder))))
    return [resource];
  const { ok, stdout, stderr } = await buildWithComponents(printYaml(resource.object), [folder]);
  noteFailure(job, ok ? undefined : stderr, showPath(folder));
  return loadStream(stdout, 'kustomize build').map((object) => ({ ...resource, object: dataAt(object) }));
}

/** The source of a release that a Kubernetes object describes. */
export async function resourceSource(job: Job, controller: Controller): Promise<ReleaseSource> {
  const { run, target, findings } = job;
  const file = sourcePathOf(job);
  checkOutputPlace(job, file);
  const [own, surroundings] = await ownRelease(
    job,
    controller,
    treeOf(run, target.emit === 'in-place' ? 'edits' : 'output'),
  );
  const isListed = surroundings.build.graph.components.has(componentFolderOf(job));

  async function describeIn(
    tree: Tree,
    deployer: Deployer | undefined,
    isAfter: boolean,
  ): Promise<Description[]> {
    const build = await tree.build(deployer ?? file);
    noteFailure(job, build.failure, deployer?.name ?? showPath(file.path));
    const isOwn = (each: Resource): boolean =>
      deployer && own.origin
        ? isSameOrigin(each.origin, own.origin)
        : identityText(each) === identityText(own);
    const found = controller
      .releasesIn(build)
      .filter(isOwn)
      .map((each) => ({ ...each, at: own.at }));
    if (deployer && found.length === 0 && build.failure === undefined)
      findings.push(
        error(
          'not-deployed',
          `${describe(own)} is not in ${deployer.name}`,
          'name the kustomization that deploys it',
          deployer.at,
        ),
      );
    const resources =
      found[0] && isAfter && !deployer && !isListed ? await underOurComponent(found[0], job) : found;
    return resources.flatMap((each) =>
      describeWith(controller, each, { ...surroundings, tree, build, deployer }),
    );
  }

  return {
    before: (deployer) => describeIn(surroundings.tree, deployer, false),
    after: (deployer) => describeIn(treeOf(run, 'nothing'), deployer, true),
    wiring(hasValuesFile) {
      if (target.emit === 'values')
        return hasValuesFile ? undefined : controller.valuesWiring(own, surroundings);
      return target.emit === 'component' && !isListed ? componentWiring(job) : undefined;
    },
  };
}
