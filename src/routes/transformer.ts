import { transformerFiles } from '../forms/transformer.js';
import { physicalPath, showPath } from '../io/paths.js';
import { type Deployer, takesAny } from '../repo/deployer.js';
import type { Job, Route, Takers } from '../repo/job.js';
import { kustomizationIn } from '../repo/kustomization.js';
import { treeOf } from '../repo/tree.js';
import { byHand, listedIn, type Wiring } from '../repo/wiring.js';
import { printFlow } from '../yaml/print.js';
import { byDeployer, deployersIn, through, viaFolder } from './places.js';

const wiringInto = (job: Job, deployer: Deployer): Wiring =>
  kustomizationIn(deployer.path, job.run.files)
    ? through(job, deployer, listedIn(job, deployer.path, 'transformers'))
    : byDeployer(
        job,
        deployer,
        `deploy a kustomization that lists ${showPath(job.folder)} under transformers`,
      );

/** Lists a transformer where it has the last word: in the kustomization of each deployer. */
function transformerWiring(job: Job, takers: Takers): Wiring[] {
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
  if (places.length === 0) return [byHand(job, step)];
  return places.filter((path) => lacksIt({ path })).map((path) => listedIn(job, path, 'transformers'));
}

/** The patches of a Component, in a shape that runs after all else in the kustomization that lists it. */
export const TRANSFORMER: Route = {
  name: 'transformer',
  mainFile: 'kustomization.yaml',
  sign: /\bresources\W+(?:\[\s*\]|patches\.yaml\b)/,
  listKey: 'transformers',
  runsLast: true,
  write: (changes, layout) => ({
    files: transformerFiles(changes.patches(), (value) => layout.plain(value)),
  }),
  wiring: transformerWiring,
  wiringInto,
};
