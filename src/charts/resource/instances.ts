import { type Diagnostic, error } from '../../diagnostics/diagnostic.js';
import { allOrFail } from '../../diagnostics/failure.js';
import { showPath } from '../../io/paths.js';
import { lazy } from '../../kube/memo.js';
import { dataAt } from '../../kube/path.js';
import { describe, identityText } from '../../kube/workload.js';
import { judgeFailure } from '../../prove/objects.js';
import { noteFailure } from '../../prove/rendering.js';
import { buildWithComponents } from '../../repo/build.js';
import type { Build } from '../../repo/built.js';
import { buildDeployer, type Deployer, isOrphan } from '../../repo/deployer.js';
import { jobIn } from '../../repo/deployers.js';
import type { Bundle } from '../../repo/graph.js';
import type { Job } from '../../repo/job.js';
import { declarationOf, isSameOrigin, type Resource } from '../../repo/objects.js';
import { type Tree, treeOf } from '../../repo/tree.js';
import { loadStream } from '../../yaml/load.js';
import { printYaml } from '../../yaml/print.js';
import type { RenderedWorkload } from '../probe/questions.js';
import type { Description, Instance, PostRendering } from '../source.js';
import type { Controller, Described, Surroundings } from './controller.js';
import { componentFolderOf, listsComponent, objectHome } from './home.js';
import { neighboursOf } from './references.js';
import { objectWiring } from './wiring.js';

function postRenderingOf(
  { patching, advice }: Controller,
  resource: Resource,
  { job, build }: Surroundings,
): PostRendering {
  const { helm } = job.target;
  const isOn = !job.route.isValuesFile || helm.postRender === true || listsComponent(build, job);
  const sees = (workload: RenderedWorkload): boolean =>
    patching?.sees(resource, workload, helm.postRender === true) ?? false;
  const listIt = `list ${showPath(componentFolderOf(job))} under "components" in a kustomization above the release and set helm.postRender to true, or use "emit: component"`;
  return {
    isOn,
    sees,
    advice: (workload) => (isOn || !sees(workload) ? advice(resource, workload, job) : listIt),
  };
}

/** An object under our Component, which no kustomization of the source lists. */
async function underOurComponent(resource: Resource, job: Job): Promise<Resource[]> {
  const { helm, via } = job.target;
  const { editsSource, isValuesFile, listKey } = job.route;
  const folder = componentFolderOf(job);
  if (editsSource || (isValuesFile && !((helm.postRender || via) && job.run.files.kindOf(folder))))
    return [resource];
  const text = printYaml(resource.object);
  const { ok, stdout, stderr } = await buildWithComponents(job.run, text, [folder], listKey);
  noteFailure(job, ok ? undefined : stderr, showPath(folder));
  return loadStream(stdout, 'kustomize build').map((object) => ({ ...resource, object: dataAt(object) }));
}

function describeResource(
  { controller, resource: inSource }: Described,
  resource: Resource,
  surroundings: Surroundings,
): Description[] {
  return controller.read({ ...resource, at: inSource.at }, surroundings).map((reading) => ({
    ...reading,
    at: inSource.at,
    madeFrom: resource.object,
    declared: [declarationOf(inSource), ...(reading.declared ?? [])],
    postRendering: () => postRenderingOf(controller, resource, surroundings),
    home: objectHome(controller, resource, surroundings, reading.placeholders, inSource),
  }));
}

/** What an object is read with where a deployer gives it. `all` are the deployers of the repository. */
export async function placedIn(
  resource: Resource,
  deployer: Deployer,
  all: readonly Deployer[],
  near: Surroundings,
): Promise<Surroundings> {
  const neighbours = await neighboursOf(resource, deployer, all, near);
  const variablesOf = async (each: Deployer): Promise<Surroundings['variables']> =>
    each.resource ? ((await each.variables?.()) ?? null) : undefined;
  const theirs = [...neighbours.builds].map(
    async ([build, each]) => [build, await variablesOf(each)] as const,
  );
  const theirVariables = new Map(await allOrFail(theirs));
  return { ...near, deployer, neighbours, variables: await variablesOf(deployer), theirVariables };
}

/** What the release as the source has it takes from its first deployer. */
type Borrowed = Pick<Surroundings, 'variables' | 'neighbours' | 'theirVariables'> &
  Pick<Resource, 'namespace'>;

/** The releases of an object as the source has it. */
export function ownInstances(
  described: Described,
  source: Bundle | undefined,
  borrowed?: Borrowed,
): Instance[] {
  const { controller, resource } = described;
  const { variables, neighbours, theirVariables, namespace } = borrowed ?? {};
  const surroundings = { ...described.surroundings, variables, neighbours, theirVariables };
  const { job, repository } = surroundings;
  const isListed = listsComponent(surroundings.build, job);
  const after = lazy(async (): Promise<Description[]> => {
    const tree = treeOf(job.run, 'nothing');
    const build = source ? await tree.build(source) : surroundings.build;
    noteFailure(job, build.failure, showPath(source?.path ?? ''));
    if (!source) return describeResource(described, resource, { ...surroundings, tree });
    const releases = controller.releasesIn(build, repository);
    const found = releases.find((each) => identityText(each) === identityText(resource));
    const [final] = found && !isListed ? await underOurComponent(found, job) : [found];
    return final ? describeResource(described, final, { ...surroundings, tree, build }) : [];
  });
  const homes = describeResource(described, resource, surroundings);
  const isMoved = namespace && namespace !== resource.namespace;
  const descriptions = isMoved
    ? describeResource(described, { ...resource, namespace }, surroundings)
    : homes;
  return descriptions.map((description, index) => ({
    job,
    description: { ...description, home: homes[index]?.home ?? description.home },
    isJudged: true,
    isFinal: controller.isFinal,
    listsComponent: isListed,
    after: async () => (await after())[index],
    wiring: (lacks) => objectWiring(described, job, lacks),
  }));
}

/** The releases of an object as a deployer has it. What keeps that from being known goes to `unread`. */
export async function deployedInstances(
  described: Described,
  deployer: Deployer,
  isJudged: boolean,
  unread: Diagnostic[],
): Promise<(Instance & { borrowed: Borrowed })[]> {
  const { controller, resource: own, all } = described;
  const { job: shared, tree, repository } = described.surroundings;
  const job = jobIn(shared, deployer);
  const isCopy = (each: Resource): boolean =>
    own.origin ? isSameOrigin(each.origin, own.origin) : identityText(each) === identityText(own);
  /** Each copy of the object in a build, with what it is read with there. */
  function copiesIn(build: Build, tree: Tree): Promise<(readonly [Resource, Surroundings])[]> {
    const near = { job, tree, build, repository };
    const copies = controller.releasesIn(build, repository).filter(isCopy);
    return allOrFail(copies.map(async (copy) => [copy, await placedIn(copy, deployer, all, near)] as const));
  }

  const build = await buildDeployer(deployer, tree);
  if (build.failure !== undefined) {
    const doubts = judgeFailure(job, deployer, build.failure) ?? [];
    if (isJudged && !isOrphan(deployer)) unread.push(...doubts);
    return [];
  }
  const copies = await copiesIn(build, tree);
  if (isJudged) unread.push(...copies.flatMap(([resource]) => deployer.withholds?.(resource) ?? []));
  const isNamed = deployer.standing === 'named' || (isJudged && shared.target.via !== undefined);
  if (copies.length === 0 && isNamed) {
    const message = `${describe(own)} is not in ${deployer.name}`;
    const fix = 'set "via" to the kustomization that deploys it';
    shared.findings.push(error('not-rendered', message, fix, deployer.at));
  }
  const after = lazy(async (): Promise<Description[]> => {
    const disk = treeOf(job.run, 'nothing');
    const rebuilt = await buildDeployer(deployer, disk);
    if (!isOrphan(deployer)) noteFailure(shared, rebuilt.failure, deployer);
    return (await copiesIn(rebuilt, disk)).flatMap((each) => describeResource(described, ...each));
  });
  return copies
    .flatMap(([resource, surroundings]) =>
      describeResource(described, resource, surroundings).map((description) => ({
        description,
        borrowed: { ...surroundings, namespace: resource.namespace },
      })),
    )
    .map((each, index) => ({
      ...each,
      job,
      deployer,
      isJudged,
      listsComponent: listsComponent(build, job),
      after: async () => (await after())[index],
      wiring: (lacks) => objectWiring(described, job, lacks),
    }));
}
