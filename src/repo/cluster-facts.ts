import { allOrFail, collecting } from '../diagnostics/failure.js';
import { showPath } from '../io/paths.js';
import { BEARS_ON_PODS, type ClusterFacts } from '../kube/admitted.js';
import type { Data } from '../kube/path.js';
import { objectsIn } from '../kube/workload.js';
import { loadDocument } from '../yaml/load.js';
import { type RawDocument, splitStream } from '../yaml/stream.js';
import { answeredWith, buildDeployer, type Deployer, takesAny } from './deployer.js';
import { repositoryOf } from './deployers.js';
import type { Job } from './job.js';
import { treeOf } from './tree.js';
import { walkRepository } from './walk.js';

const bears = ({ text }: RawDocument): boolean => BEARS_ON_PODS.test(text);

export const factsIn = (documents: Iterable<RawDocument>): Data[] =>
  [...documents]
    .filter(bears)
    .flatMap((each) => objectsIn(collecting([], () => loadDocument(each))).map(({ object }) => object));

/** The objects that bear on the pods of a deployer's cluster. With no deployer, those of the repository as they are written. */
export function factsOfCluster(job: Job, deployer: Deployer | undefined): Promise<ClusterFacts> {
  const { run } = job;
  const repository = repositoryOf(job);
  // One that a spec names may be none that the walk has found.
  const own = deployer?.standing === 'named' && deployer.path;
  return run.once(['cluster facts', repository.root, deployer?.cluster, own], async () => {
    const files = run.once(['files of facts', repository.root], () =>
      [...repository.files].filter(
        (file) => BEARS_ON_PODS.test(repository.peek(file)) && !repository.chartOf(file),
      ),
    );
    const asWritten = (some: string[]): Data[] =>
      some.flatMap((file) => factsIn(splitStream(repository.peek(file), showPath(file))));
    if (!deployer || files.length === 0) return asWritten(files.filter((file) => !run.ignores(file)));
    const tree = treeOf(run, 'output');
    const { deployers } = await walkRepository(repository, run);
    const near = [deployer, ...deployers.filter(({ cluster }) => cluster === deployer.cluster)];
    async function factsOf(holder: Deployer): Promise<Data[]> {
      const build = await buildDeployer(holder, tree).catch(answeredWith(undefined));
      // The cluster keeps what it was given before the build broke.
      return build && build.failure === undefined
        ? build.select(bears).map(({ object }) => object)
        : asWritten(files.filter((file) => takesAny(holder, [file], tree)));
    }
    return (await allOrFail(near.filter((each) => takesAny(each, files, tree)).map(factsOf))).flat();
  });
}
