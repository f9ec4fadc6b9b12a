import { transformerFiles } from '../forms/transformer.js';
import { showPath } from '../io/paths.js';
import type { Deployer } from '../repo/deployer.js';
import type { Job, Route, Takers } from '../repo/job.js';
import { kustomizationIn } from '../repo/kustomization.js';
import { listedIn, type Wiring } from '../repo/wiring.js';
import { byDeployer, deployersIn, isAbove, listedAtSource, takesOutput, through } from './places.js';

function wiringInto(job: Job, deployer: Deployer): Wiring {
  const step = `deploy a kustomization that lists ${showPath(job.folder)} under transformers`;
  if (!kustomizationIn(deployer.path, job.run.files)) return byDeployer(job, deployer, step);
  return through(job, deployer, listedIn(job, deployer.path, 'transformers'));
}

/** Lists a transformer where it has the last word: in the kustomization of each deployer. */
function transformerWiring(job: Job, takers: Takers): Wiring[] {
  const deployers = deployersIn(takers);
  if (deployers.length === 0)
    return listedAtSource(job, takers, 'transformers', 'the kustomization that lists the source');
  return deployers
    .filter((each) => !takesOutput(job, each) && !deployers.some((other) => isAbove(job, each, other)))
    .map((each) => wiringInto(job, each));
}

/** The patches of a Component, in a shape that runs after all else in the kustomization that lists it. */
export const TRANSFORMER: Route = {
  name: 'transformer',
  mainFile: 'kustomization.yaml',
  sign: /\bresources\W+(?:\[\s*\]|patches\.yaml\b)/,
  listKey: 'transformers',
  runsLast: true,
  write(changes, layout) {
    const { component } = layout.names;
    const unit = component.includes('/') ? component.replace('/', '-') : undefined;
    return { files: transformerFiles(changes.patches(), (data) => layout.plain(data), unit) };
  },
  wiring: transformerWiring,
  wiringInto,
};
