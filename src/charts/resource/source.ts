import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { allOrFail, badInput } from '../../diagnostics/failure.js';
import { refuseSops } from '../../forms/in-place.js';
import { isWithin, showPath } from '../../io/paths.js';
import { describe } from '../../kube/workload.js';
import { isOrphan, takesAny } from '../../repo/deployer.js';
import { deployersOf } from '../../repo/deployers.js';
import { bareTreeOf, type Job, sourcePathOf } from '../../repo/job.js';
import { kustomizationIn } from '../../repo/kustomization.js';
import { asWritten, type Resource, withDocument } from '../../repo/objects.js';
import { Repository } from '../../repo/repository.js';
import { buildSource, type Tree } from '../../repo/tree.js';
import type { FileReference } from '../../spec/model.js';
import { withdraw } from '../../yaml/edit/index.js';
import type { ReleaseSource } from '../source.js';
import { chooseRelease } from './choice.js';
import type { Controller, Surroundings } from './controller.js';
import { InlineValues } from './inline.js';
import { deployedInstances, ownInstances } from './instances.js';

/** Flux deploys every file and kustomization in a folder that has no kustomization of its own. */
function checkOutputPlace({ run, route, folder }: Job, { path, at }: FileReference): void {
  const isImplicit = run.files.kindOf(path) === 'folder' && !kustomizationIn(path, run.files);
  if (route.editsSource || !isImplicit || !isWithin(folder, path)) return;
  const message = `${showPath(folder)} is inside ${showPath(path)}, which has no kustomization, so it would be deployed as if it held manifests`;
  const fix = 'add a kustomization.yaml there, or set "output" to a folder outside it';
  throw badInput('arrangement', message, fix, at);
}

/** The release that the source key names, without anything that earlier runs added. */
async function ownRelease(job: Job, controller: Controller, tree: Tree): Promise<[Resource, Surroundings]> {
  const { run, target } = job;
  const file = sourcePathOf(job);
  const build = await buildSource(file, tree);
  const repository = new Repository(file.path, run.spec.folder, run);
  const releases = controller.releasesIn(build, repository);
  const chosen = chooseRelease(releases, { ...target.source, file }, controller.noun);
  const resource = { ...chosen, at: chosen.at ?? file.at };
  const surroundings = { job, tree, build, repository };
  if (!job.route.editsSource) return [resource, surroundings];

  const { origin } = resource;
  if (!origin) {
    const message = `cannot tell which file ${describe(resource)} of ${showPath(file.path)} is written in`;
    throw badInput('cannot-edit', message, 'name that file, or use "emit: component"', file.at);
  }
  const written = asWritten(origin);
  refuseSops(origin.document, written.object);
  const document = { ...origin.document, text: withdraw(origin.document) };
  const values = new InlineValues(written, controller.inline(written, surroundings));
  const text = values.withdrawnInside({ ...origin, document });
  if (text === origin.document.text) return [resource, surroundings];
  const withdrawn = withDocument(tree.readObjects(origin.path), origin.index, text);
  return ownRelease(job, controller, tree.with([[origin.path, withdrawn]]));
}

/** The source of a release that a Kubernetes object describes. */
export async function resourceSource(job: Job, controller: Controller): Promise<ReleaseSource> {
  const file = sourcePathOf(job);
  checkOutputPlace(job, file);
  const [resource, surroundings] = await ownRelease(job, controller, bareTreeOf(job));
  // An edit in place reaches whoever takes the file. Any other output is for those that take the source's kustomization.
  const { tops, kustomizations } = surroundings.build.graph;
  const own = resource.origin && [resource.origin.path];
  const built = tops.filter(
    (top) => kustomizations.has(top) && (!own || takesAny({ path: top }, own, surroundings.tree)),
  );
  const paths = own && (job.route.editsSource || built.length === 0) ? own : built;
  const { takers, judged, all, findings: unread } = await deployersOf(job, paths);
  const described = { controller, resource, surroundings, all, takers: { paths, deployers: [...judged] } };
  const others = takers.filter((each) => !isOrphan(each) || !built.includes(each.path));
  const unreadBy = others.map((): Diagnostic[] => []);
  const reading = others.map((each, index) =>
    deployedInstances(described, each, judged.has(each), unreadBy[index] ?? []),
  );
  const deployed = (await allOrFail(reading)).flat();
  const lead = deployed.find(({ deployer }) => !isOrphan(deployer));
  return {
    own: ownInstances(described, file, lead?.borrowed),
    deployed,
    unread: [...unread, ...unreadBy.flat()],
  };
}
