// Where a Component or an overlay of ours is listed.

import { basename, dirname } from 'node:path';
import { shellLine } from '../diagnostics/format.js';
import type { Patch } from '../forms/patches.js';
import { flagWords, type BuildFlags } from '../io/kustomize.js';
import { isWithin, physicalPath, posixRelative, showPath, wayFrom } from '../io/paths.js';
import { getAt, listAt } from '../kube/path.js';
import { loadStream } from '../yaml/load.js';
import { printFlow } from '../yaml/print.js';
import { graphOf, takesAny, type Deployer } from './deployer.js';
import { repositoryOf } from './deployers.js';
import { isOurFolder } from './generated.js';
import type { Bundle } from './graph.js';
import { valuesFileOf, type Job } from './job.js';
import {
  KUSTOMIZATION_NAMES,
  kustomizationIn,
  readKustomization,
  type Kustomization,
} from './kustomization.js';
import { treeOf, type Tree } from './tree.js';
import { applyByHand, byHand, intoObject, kustomizationFileOf, listedIn, type Wiring } from './wiring.js';

/** The physical paths of a source's files or folders, and the deployers that are judged for it. */
export interface Takers {
  paths: readonly string[];
  deployers: readonly Deployer[];
}

const PATCHING_KEYS = ['patches', 'patchesStrategicMerge', 'patchesJson6902', 'replacements', 'transformers'];
const RENAMING_KEYS = ['namespace', 'namePrefix', 'nameSuffix'];

const sets = ({ data }: Kustomization, keys: readonly string[]): boolean => keys.some((key) => data[key]);

/** The kustomizations of a deployer through which a source passes. */
function wayTo(
  paths: readonly string[],
  deployer: Pick<Deployer, 'path' | 'parts'>,
  tree: Tree,
): Kustomization[] {
  const graph = graphOf(deployer, tree);
  if (!graph) return [];
  const way = new Set(paths);
  for (const path of way) for (const lister of graph.listers.get(path) ?? []) way.add(lister);
  return [...graph.kustomizations.values()].filter(
    ({ folder }) => way.has(folder) && kustomizationIn(folder, tree.files),
  );
}

const listsAny = ({ resources }: Kustomization, paths: readonly string[]): boolean =>
  resources.some((path) => paths.includes(physicalPath(path)));

/** Orphans count only where nothing else deploys the source. */
function deployersIn({ deployers }: Takers): readonly Deployer[] {
  const real = deployers.filter(({ standing }) => standing !== 'orphan');
  return real.length > 0 ? real : deployers;
}

function through(job: Job, deployer: Deployer, wiring: Wiring): Wiring {
  const rules = deployer.ignoredBy?.(physicalPath(job.folder));
  if (rules) return { ...wiring, obstacle: `${showPath(job.folder)} is left out by ${rules}` };
  return deployer.standing === 'unsure' && !job.target.routes
    ? { ...wiring, obstacle: `it is not certain that ${deployer.name} deploys these files` }
    : wiring;
}

/** The wiring by which one deployer, and no other, takes the output in a job's folder. */
export function wiringInto(job: Job, deployer: Deployer): Wiring {
  const { target, folder } = job;
  const { name, path, resource, fields } = deployer;
  const byDeployer = (step: string): Wiring =>
    byHand(job, `have ${name} ${step}`, 'tolerate knows of no edit that would apply to it alone');
  if (target.emit === 'values')
    return byDeployer(`read ${showPath(valuesFileOf(folder))} after its own values`);
  if (target.emit === 'transformer')
    return kustomizationIn(path, job.run.files)
      ? through(job, deployer, listedIn(job, path, 'transformers'))
      : byDeployer(`deploy a kustomization that lists ${showPath(folder)} under transformers`);
  if (target.emit === 'overlay') {
    // Paths in its other fields count from the folder that it deploys.
    if (!resource || !fields || listAt(resource.object, ...fields.components).length > 0)
      return byDeployer(`deploy ${showPath(folder)} in place of the source`);
    const lead = String(getAt(resource.object, fields.path)).startsWith('./') ? './' : '';
    const entry = lead + posixRelative(repositoryOf(job).root, physicalPath(folder));
    return through(job, deployer, intoObject(job, resource, { path: fields.path, entry, replaces: true }));
  }
  // Where it changes the kustomization, others may deploy the same one in another way.
  if (resource && fields && (deployer.amend || !kustomizationIn(path, job.run.files)))
    return through(
      job,
      deployer,
      intoObject(job, resource, { path: fields.components, entry: wayFrom(path, folder) }),
    );
  return through(job, deployer, listedIn(job, path, 'components'));
}

/** The folder of the kustomization that `via` names. */
export function viaFolder(job: Job): string | undefined {
  const { via } = job.target;
  if (via && job.run.files.kindOf(via.path) === 'file' && !KUSTOMIZATION_NAMES.includes(basename(via.path)))
    return undefined;
  return via && (job.run.files.kindOf(via.path) === 'file' ? dirname(via.path) : via.path);
}

/** Undefined where no one kustomization of a deployer will do. */
function nearestPlace(
  paths: readonly string[],
  deployer: Deployer,
  tree: Tree,
  mustFollow: boolean,
): string | undefined {
  const way = wayTo(paths, deployer, tree).map((each) => ({ ...each, path: each.folder }));
  const whole = way.filter((each) => paths.every((path) => takesAny(each, [path], tree)));
  const source = whole.find(({ path }) => paths.includes(path));
  const holding = whole.filter(
    (each) => each !== source || !sets(each, [...PATCHING_KEYS, ...RENAMING_KEYS]),
  );
  const isAbove = (one: Bundle, other: Bundle): boolean => one !== other && takesAny(one, [other.path], tree);
  const [place = source, second] = holding.filter((each) => !holding.some((other) => isAbove(each, other)));
  if (!place || second) return undefined;
  const patchesLater = (each: (typeof way)[number]): boolean =>
    each.path !== deployer.path && sets(each, PATCHING_KEYS) && isAbove(each, place);
  return mustFollow && way.some(patchesLater) ? undefined : place.path;
}

/**
 * Lists a Component as near to the source as it holds, so that a base which many overlays share lists it once. That
 * is in the source itself, unless this renames or patches, and otherwise in what lists the source. With `mustFollow`,
 * it goes above any patch that lies between there and a deployer.
 */
export function componentWiring(
  job: Job,
  takers: Takers = { paths: [], deployers: [] },
  mustFollow = false,
): Wiring[] {
  const { run, folder } = job;
  const { paths } = takers;
  const tree = treeOf(run, 'output');
  const takesOutput = (each: Pick<Deployer, 'path'>): boolean => takesAny(each, [physicalPath(folder)], tree);
  const [wired, unwired] = [true, false].map((is) =>
    deployersIn(takers).filter((each) => takesOutput(each) === is),
  ) as [Deployer[], Deployer[]];
  if (wired.length > 0 && unwired.length === 0) return [];
  const via = viaFolder(job);
  if (via && (kustomizationIn(via, job.run.files) || !unwired.some(({ fields }) => fields))) {
    const wiring = listedIn(job, via, 'components');
    return takesOutput({ path: via }) ? [] : [unwired.reduce((each, by) => through(job, by, each), wiring)];
  }
  if (unwired.length === 0) {
    const sources = paths.filter((path) => kustomizationIn(path, job.run.files));
    const step = `list it in the kustomization above the source: components: ${printFlow([showPath(folder)])}`;
    if (sources.length === 0)
      return [byHand(job, step, 'no kustomization of the repository lists the source')];
    return sources.filter((path) => !takesOutput({ path })).map((path) => listedIn(job, path, 'components'));
  }

  const places = new Map(
    unwired.map((deployer) => [deployer, nearestPlace(paths, deployer, tree, mustFollow)]),
  );
  // A deployer that lists a Component twice fails to build.
  const isSpoiled = (place: string): boolean =>
    [...wired, ...unwired].some((each) => places.get(each) !== place && takesAny(each, [place], tree));
  return [...places].map(([deployer, place]) =>
    place && !isSpoiled(place) && !via
      ? through(job, deployer, listedIn(job, place, 'components'))
      : wiringInto(job, deployer),
  );
}

/** Lists a transformer where it has the last word: in the kustomization of each deployer. */
export function transformerWiring(job: Job, takers: Takers = { paths: [], deployers: [] }): Wiring[] {
  const lacksIt = (each: Pick<Deployer, 'path'>): boolean =>
    !takesAny(each, [physicalPath(job.folder)], treeOf(job.run, 'output'));
  const deployers = deployersIn(takers);
  // One that takes the kustomization of another gets it from there.
  const isAbove = (each: Deployer): boolean =>
    deployers.some(({ path }) => path !== each.path && takesAny(each, [path], treeOf(job.run, 'output')));
  if (deployers.length > 0)
    return deployers
      .filter((each) => lacksIt(each) && !isAbove(each))
      .map((deployer) => wiringInto(job, deployer));
  const places = [
    viaFolder(job) ?? takers.paths.filter((path) => kustomizationIn(path, job.run.files)),
  ].flat();
  const step = `list it in the kustomization that lists the source: transformers: ${printFlow([showPath(job.folder)])}`;
  if (places.length === 0) return [byHand(job, step, 'no kustomization of the repository lists the source')];
  return places.filter((path) => lacksIt({ path })).map((path) => listedIn(job, path, 'transformers'));
}

/** Has a kustomization list an overlay in place of its source. */
function inPlaceOfSource(job: Job, lister: Kustomization, paths: readonly string[]): Wiring {
  const { file, folder, data } = lister;
  const entry = wayFrom(folder, job.folder);
  const [path, second] = ['resources', 'bases'].flatMap((key) =>
    listAt(data, key).flatMap((item, index) =>
      listsAny(readKustomization(file, { resources: [item] }), paths) ? [[key, index]] : [],
    ),
  );
  if (path && !second && paths.length === 1)
    return { folder: job.folder, wires: [{ file, path, entry, replaces: true }] };
  const step = `use it in place of the source in ${showPath(file)}: resources: ${printFlow([entry])}`;
  return byHand(job, step, 'the source is not a single entry of that list');
}

/** Has whatever takes the source take our overlay of it. */
export function overlayWiring(job: Job, takers: Takers, flags: BuildFlags = {}): Wiring[] {
  const { run, folder } = job;
  const { paths } = takers;
  const tree = treeOf(run, 'output');
  const via = viaFolder(job);
  const words = flagWords(flags);
  if (via && !kustomizationIn(via, job.run.files) && takers.deployers.length === 0)
    return [inPlaceOfSource(job, readKustomization(kustomizationFileOf(via, run.files), {}), paths)];
  if (takers.deployers.length === 0) {
    const build = shellLine(['kustomize', 'build', ...words, showPath(folder)]);
    return [words.length === 0 ? applyByHand(job) : byHand(job, `${build} | kubectl apply -f -`)];
  }
  return deployersIn(takers)
    .filter((deployer) => !takesAny(deployer, [physicalPath(folder)], tree))
    .flatMap((deployer) => {
      const listers = wayTo(paths, deployer, tree).filter(
        (each) => listsAny(each, paths) && !isOurFolder(each.folder, run),
      );
      if (listers.length === 0)
        return wiringInto(job, paths.includes(deployer.path) ? deployer : { ...deployer, fields: undefined });
      return listers.map((lister) => {
        const wiring = through(job, deployer, inPlaceOfSource(job, lister, paths));
        const isShared = via !== undefined && lister.folder !== physicalPath(via);
        return isShared
          ? { ...wiring, obstacle: `kustomizations other than ${showPath(via)} may use that file` }
          : wiring;
      });
    });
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
  return patches.map(({ target, patch }) =>
    intoObject(job, resource, {
      path,
      entry: { target, patch: JSON.stringify(loadStream(patch, 'patch')[0]) },
    }),
  );
}
