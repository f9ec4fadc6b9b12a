import { dirname, join } from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { badInput } from '../diagnostics/failure.js';
import { FOR_DEPLOYER } from '../forms/form.js';
import { physicalPath, posixRelative, showPath } from '../io/paths.js';
import { addTo } from '../kube/memo.js';
import type { FileReference, Target } from '../spec/model.js';
import { doubtsOfApplies } from './commands.js';
import { type Deployer, homeOf, isOrphan, keyOfDeployer, lineageOf, takesAny } from './deployer.js';
import { type Job, valuesFileOf } from './job.js';
import { kustomizationIn } from './kustomization.js';
import { doubtsOfOtherTools } from './other-tools.js';
import { Repository } from './repository.js';
import { type Tree, treeOf } from './tree.js';
import { walkRepository } from './walk.js';

/** The deployers that bear on one component. */
export interface Deployers {
  /** Those that take the source or our output. */
  takers: Deployer[];
  /** Those of them that `verify` judges: with `via`, only those that take that. */
  judged: Set<Deployer>;
  /** Every deployer of the repository. */
  all: readonly Deployer[];
  /** What could not be read, and may deploy the component. */
  findings: Diagnostic[];
}

export const repositoryOf = ({ run, target }: Job): Repository => {
  const [source = { path: run.spec.folder }] = [...target.source.paths, ...target.helm.values].filter(
    ({ path }) => run.files.kindOf(path),
  );
  return new Repository(source.path, run.spec.folder, run);
};

/** The deployers that take what a spec names under `via`, or else that itself. */
function behind(via: FileReference, known: readonly Deployer[], tree: Tree): Deployer[] {
  // It may be written only after the output that it is to list.
  if (!tree.files.kindOf(via.path)) return [];
  return tree.context.once(['via', via.path], () => {
    const isItsFile = kustomizationIn(dirname(via.path), tree.files) === via.path;
    const path = physicalPath(isItsFile ? dirname(via.path) : via.path);
    const real = known.filter(
      (each) => each.standing === 'certain' && !each.isOpaque && takesAny(each, [path], tree),
    );
    return real.length > 0
      ? real
      : [{ ...via, name: showPath(via.path), standing: 'named', cluster: path, findings: [] }];
  });
}

/** The folder for a deployer that cannot share the component's output with the others. */
export function ownFolderOf(job: Job, { cluster, resource, path, amend, parts }: Deployer): string {
  const { route, target } = job;
  // Deployers of one kustomization share what that lists.
  const isOfFolder = target.routes && !route.isValuesFile && (route.runsLast || !(amend ?? parts));
  const way = posixRelative(physicalPath(job.run.spec.folder), isOfFolder ? path : cluster);
  const words = `${way} ${isOfFolder ? '' : (resource?.name ?? '')}`.match(/\w+/g) ?? ['top'];
  return join(job.folder, FOR_DEPLOYER, words.join('-'));
}

/** Whether a deployer of a job's source is to get something else than its output. */
export const isOutsider = ({ target }: Job, deployer: Deployer): boolean =>
  target.selected?.outsiders?.has(keyOfDeployer(deployer)) ?? false;

/** What a deployer lists, if it takes the output in a folder. */
export const outputPaths = (folder: string): string[] => [physicalPath(folder), valuesFileOf(folder)];

/** A job with the folder of the output that a deployer takes: its own, or else the one that all share. */
export function jobIn(job: Job, deployer: Deployer): Job {
  const folder = ownFolderOf(job, deployer);
  return takesAny(deployer, outputPaths(folder), treeOf(job.run, 'output')) ? { ...job, folder } : job;
}

export const isGivenOutput = (job: Job, deployer: Deployer): boolean =>
  job.route.editsSource ??
  takesAny(deployer, outputPaths(jobIn(job, deployer).folder), treeOf(job.run, 'output'));

/** Targets that have one of these in common are one component in several environments, or have the same source. */
const kinshipsOf = ({ component, source, helm }: Target): string[] => [
  component,
  JSON.stringify([source.paths.map(({ path }) => path), source.name, helm.release, helm.chart?.name]),
];

function outputsOfKin({ run, target }: Job): string[] {
  const outputs = run.once(['siblings'], () => {
    const groups = new Map<string, string[][]>();
    for (const each of run.spec.targets.filter(({ selected }) => !selected))
      for (const key of kinshipsOf(each)) addTo(groups, key, outputPaths(run.folderOf(each)));
    return groups;
  });
  return kinshipsOf(target).flatMap((key) => outputs.get(key)?.flat() ?? []);
}

/** `paths` are the physical paths of the source's files or folders. */
export async function deployersOf(job: Job, paths: readonly string[]): Promise<Deployers> {
  const { run, target, route, folder } = job;
  const tree = treeOf(run, 'output');
  const repository = repositoryOf(job);
  const { deployers: all, findings, takersOf, doubtsOf } = await walkRepository(repository, run);
  const ours = outputPaths(folder);
  const wanted = [...paths, ...ours];
  // A deployer that takes the output of another environment, or of another component for this source, is theirs.
  const theirs = outputsOfKin(job).filter((path) => !wanted.includes(path));
  const takesIt = (each: Deployer): boolean =>
    takesAny(each, wanted, tree) &&
    (target.selected ? !isOutsider(job, each) : takesAny(each, ours, tree) || !takesAny(each, theirs, tree));

  const narrowed = target.via && behind(target.via, all, tree);
  // An edit in place reaches every deployer of the file, whichever the component names.
  const vias = run.once(['named'], () => run.spec.targets.flatMap(({ via }) => via ?? []));
  const named = route.editsSource ? vias.flatMap((via) => behind(via, all, tree)) : [];
  const isNamed = ({ path }: Deployer): boolean =>
    [...(narrowed ?? []), ...named].some((each) => physicalPath(each.path) === path);
  const near = takersOf(wanted);
  // Where nothing else is known to deploy the source, a form of our own choice must be right in every overlay.
  const trustsOrphans = target.routes && near.every(isOrphan);
  const found = trustsOrphans
    ? near.map((each) => run.once(['trusted', each.path], (): Deployer => ({ ...each, standing: 'certain' })))
    : near.filter((each) => !(isOrphan(each) && (isNamed(each) || paths.includes(each.path))));
  const reached = narrowed && !route.editsSource ? [] : [...found, ...named].filter(takesIt);
  const takers = [...new Set([...reached, ...(narrowed ?? [])])];
  const judged = new Set(narrowed ?? takers.filter(({ standing }) => standing !== 'named'));

  const { cycle, at } = [...judged].flatMap(lineageOf).find((each) => each.cycle) ?? {};
  if (cycle) {
    const message = `these deploy each other in a loop, so tolerate cannot tell which one is applied last: ${[...cycle, cycle[0]].join(' > ')}`;
    throw badInput('arrangement', message, "move one of them out of the other's path", at);
  }
  const isJudged = (path: string): boolean =>
    near.some(
      (each) => each.path === path && (route.editsSource ?? (!isOrphan(each) || isOutsider(job, each))),
    ) ||
    (route.editsSource ? !kustomizationIn(path, run.files) : takesAny({ path }, [...ours, ...theirs], tree));
  const doubts = [
    ...(trustsOrphans || takers.every(isOrphan)
      ? findings
      : doubtsOf([...wanted, ...takers.flatMap(lineageOf).map(homeOf)])),
    ...doubtsOfOtherTools(repository, paths, valuesFileOf(folder)),
    ...(target.via ? [] : doubtsOfApplies(repository, paths, isJudged)),
  ];
  return { takers, judged, all, findings: doubts };
}

/** Where nothing else is known to deploy a source, each kustomization that takes it gets the spec's own output. */
export const mustWireOrphans = ({ run, route }: Job, deployers: readonly (Deployer | undefined)[]): boolean =>
  run.output === run.spec.output && !route.isValuesFile && deployers.every(isOrphan);
