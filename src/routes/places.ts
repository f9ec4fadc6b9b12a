// What the routes share to find the place that lists their output.

import { basename, dirname } from 'node:path';
import type { Patch } from '../forms/patches.js';
import { isWithin, physicalPath, showPath } from '../io/paths.js';
import { type Deployer, graphOf, takesAny, withoutOrphans } from '../repo/deployer.js';
import type { Bundle } from '../repo/graph.js';
import { type Job, type Takers, valuesFileOf } from '../repo/job.js';
import { type Kustomization, KUSTOMIZATION_NAMES, kustomizationIn } from '../repo/kustomization.js';
import { Tree, treeOf } from '../repo/tree.js';
import { byHand, intoObject, listedIn, type Wiring } from '../repo/wiring.js';
import type { Target } from '../spec/model.js';
import { loadStream } from '../yaml/load.js';
import { printFlow } from '../yaml/print.js';

export const takesOutput = ({ run, folder }: Job, bundle: Bundle): boolean =>
  takesAny(bundle, [physicalPath(folder)], treeOf(run, 'output'));

/** The kustomizations of a deployer through which a source passes. */
export function wayTo(paths: readonly string[], deployer: Deployer, tree: Tree): Kustomization[] {
  const graph = graphOf(deployer, tree);
  if (!graph) return [];
  const way = new Set(paths);
  for (const path of way) for (const lister of graph.listers.get(path) ?? []) way.add(lister);
  return [...graph.kustomizations.values()].filter(
    ({ folder }) => way.has(folder) && kustomizationIn(folder, tree.files),
  );
}

/** Orphans count only where nothing else deploys the source. */
export function deployersIn({ deployers }: Takers): readonly Deployer[] {
  const real = withoutOrphans(deployers);
  return real.length > 0 ? real : deployers;
}

/** Whether a deployer or a kustomization takes another, and so gets what that lists. */
export const isAbove = ({ run }: Job, one: Bundle, { path }: Bundle): boolean =>
  path !== one.path && takesAny(one, [path], treeOf(run, 'output'));

export function through(job: Job, deployer: Deployer, wiring: Wiring): Wiring {
  const obstacle = outsiderObstacle(wiring, job.target);
  if (obstacle)
    return byHand(job, 'give each a kustomization of its own, or ask the same for both', obstacle);
  const rules = deployer.ignoredBy?.(physicalPath(job.folder));
  if (rules) return { ...wiring, obstacle: `${showPath(job.folder)} is left out by ${rules}` };
  return deployer.standing === 'unsure' && !job.target.routes
    ? { ...wiring, obstacle: `it is not certain that ${deployer.name} deploys these files` }
    : wiring;
}

/** A step for a deployer that no edit would reach alone. */
export const byDeployer = (job: Job, { name }: Deployer, step: string): Wiring =>
  byHand(
    job,
    `have ${name} ${step}`,
    'tolerate cannot make this edit without changing other deployments of the same files',
  );

/** The folder of the kustomization that `via` names. */
export function viaFolder({ run, target: { via } }: Job): string | undefined {
  if (!via || run.files.kindOf(via.path) !== 'file') return via?.path;
  return KUSTOMIZATION_NAMES.includes(basename(via.path)) ? dirname(via.path) : undefined;
}

/** With no deployer to go by, the output is listed in `via`, or else in the source. `where` tells a person the place. */
export function listedAtSource(
  job: Job,
  { paths }: Takers,
  key: 'components' | 'transformers',
  where: string,
): Wiring[] {
  const via = viaFolder(job);
  const places = via ? [via] : paths.filter((path) => kustomizationIn(path, job.run.files));
  if (places.length === 0)
    return [byHand(job, `list it in ${where}: ${key}: ${printFlow([showPath(job.folder)])}`)];
  return places.filter((path) => !takesOutput(job, { path })).map((path) => listedIn(job, path, key));
}

/** Why a kustomization cannot name our values file, if it cannot. */
export function outOfReach(job: Job, lister: string): string | undefined {
  const isUnrestricted = graphOf({ path: lister }, treeOf(job.run, 'output'))?.flags.unrestricted;
  if (isUnrestricted || isWithin(valuesFileOf(job.folder), physicalPath(lister))) return undefined;
  return `Kustomize loads no file outside the folder of a kustomization. Set "output" to a folder inside ${showPath(lister)}`;
}

/** Adds patches last to those of a deployer itself. None where it has no such list. */
export function patchesInto(job: Job, { resource, fields }: Deployer, patches: readonly Patch[]): Wiring[] {
  if (!resource || !fields) return [];
  const path = fields.components.with(-1, 'patches');
  return patches.map(({ target, patch }) => {
    const entry = { target, patch: JSON.stringify(loadStream(patch, 'patch')[0]) };
    return { ...intoObject(job, resource, { path, entry }), isRemade: true };
  });
}

/** Names the deployer that an edit would also reach, though the spec asks for something else there. */
export function outsiderObstacle({ wires }: Wiring, { selected }: Target): string | undefined {
  const outsider = [...(selected?.outsiders?.values() ?? [])].find((each) =>
    wires.some(({ file, index }) => each.isReachedBy(file, index)),
  );
  return outsider && `the edit would also reach ${outsider.name}, for which the spec asks for something else`;
}
