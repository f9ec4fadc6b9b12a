import { Layout, type OutputFiles } from '../forms/layout.js';
import type { Patch } from '../forms/patches.js';
import { wayFrom } from '../io/paths.js';
import { type Deployer, takesAny } from '../repo/deployer.js';
import { whyNotEditable } from '../repo/generated.js';
import type { Job, Route, Takers } from '../repo/job.js';
import { type Kustomization, kustomizationIn } from '../repo/kustomization.js';
import { treeOf } from '../repo/tree.js';
import { intoObject, listedIn, type Wiring } from '../repo/wiring.js';
import {
  deployersIn,
  isAbove,
  listedAtSource,
  outsiderObstacle,
  takesOutput,
  through,
  viaFolder,
  wayTo,
} from './places.js';

export const componentFiles = (layout: Layout, patches: readonly Patch[], folder = ''): OutputFiles =>
  new Map([[`${folder}kustomization.yaml`, layout.render('component.yaml', { patches })]]);

const PATCHING_KEYS = ['patches', 'patchesStrategicMerge', 'patchesJson6902', 'replacements', 'transformers'];
const RENAMING_KEYS = ['namespace', 'namePrefix', 'nameSuffix'];

const sets = ({ data }: Kustomization, keys: readonly string[]): boolean => keys.some((key) => data[key]);

function wiringInto(job: Job, deployer: Deployer): Wiring {
  const { path, resource, fields, amend } = deployer;
  const inFolder = listedIn(job, path, 'components');
  if (!resource || !fields) return through(job, deployer, inFolder);
  // Where it changes the kustomization, others may deploy the same one in another way.
  const isOwn = amend || !kustomizationIn(path, job.run.files) || outsiderObstacle(inFolder, job.target);
  const wire = { path: fields.components, entry: wayFrom(path, job.folder) };
  return through(job, deployer, isOwn ? intoObject(job, resource, wire) : inFolder);
}

/** Undefined where no one kustomization of a deployer will do. */
function nearestPlace(job: Job, { paths, followsPatches }: Takers, deployer: Deployer): string | undefined {
  const { run } = job;
  const tree = treeOf(run, 'output');
  const way = wayTo(paths, deployer, tree).map((each) => ({ ...each, path: each.folder }));
  const whole = way.filter(
    (each) =>
      paths.every((path) => takesAny(each, [path], tree)) &&
      !whyNotEditable(each.file, run) &&
      !outsiderObstacle(listedIn(job, each.path, 'components'), job.target),
  );
  const source = whole.find(({ path }) => paths.includes(path));
  const holding = whole.filter(
    (each) => each !== source || !sets(each, [...PATCHING_KEYS, ...RENAMING_KEYS]),
  );
  const [place = source, second] = holding.filter(
    (each) => !holding.some((other) => isAbove(job, each, other)),
  );
  if (!place || second) return undefined;
  const patchesLater = (each: (typeof way)[number]): boolean =>
    each.path !== deployer.path && sets(each, PATCHING_KEYS) && isAbove(job, each, place);
  return followsPatches && way.some(patchesLater) ? undefined : place.path;
}

/**
 * Lists a Component as near to the source as it holds, so that a base which many overlays share lists it once. That
 * is in the source itself, unless this renames or patches, and otherwise in what lists the source.
 */
function componentWiring(job: Job, takers: Takers): Wiring[] {
  const { run } = job;
  const deployers = deployersIn(takers);
  if (deployers.length === 0)
    return listedAtSource(job, takers, 'components', 'the kustomization above the source');
  const unwired = deployers.filter((each) => !takesOutput(job, each));
  if (unwired.length === 0) return [];
  const via = viaFolder(job);
  if (via && (kustomizationIn(via, run.files) || !unwired.some(({ fields }) => fields))) {
    if (takesOutput(job, { path: via })) return [];
    return [unwired.reduce((wiring, by) => through(job, by, wiring), listedIn(job, via, 'components'))];
  }

  const tree = treeOf(run, 'output');
  const places = new Map(unwired.map((deployer) => [deployer, nearestPlace(job, takers, deployer)]));
  // A deployer that lists a Component twice fails to build.
  const isSpoiled = (place: string): boolean =>
    deployers.some((each) => places.get(each) !== place && takesAny(each, [place], tree));
  return [...places].map(([deployer, place]) =>
    place && !isSpoiled(place) && !via
      ? through(job, deployer, listedIn(job, place, 'components'))
      : wiringInto(job, deployer),
  );
}

/** A Kustomize Component, for a kustomization above the source. */
export const COMPONENT: Route = {
  name: 'component',
  mainFile: 'kustomization.yaml',
  sign: /\bkind\W+Component\b/,
  listKey: 'components',
  write: (changes, layout) => ({ files: componentFiles(layout, changes.patches()) }),
  wiring: componentWiring,
  wiringInto,
};
