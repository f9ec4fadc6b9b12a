import { releaseSource } from '../../charts/read-source.js';
import { readValuesFile } from '../../charts/release.js';
import type { Description, Instance } from '../../charts/source.js';
import { fileHome, ownPostRenderer } from '../../charts/values-file.js';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { physicalPath } from '../../io/paths.js';
import type { Workload } from '../../kube/workload.js';
import type { ReadSource } from '../../place/delivery.js';
import type { Follower } from '../../prove/as-deployed.js';
import type { Job } from '../../repo/job.js';
import { asWritten, type Resource } from '../../repo/objects.js';
import { asStamped, stampedIn } from '../../repo/trail.js';
import { type Tree, treeOf } from '../../repo/tree.js';
import { helmPostRendering, helmWiring, releaseNameOf } from './wiring.js';

/** A deployer that holds the pods themselves has inflated the chart, or lists a file with its render. */
const follow =
  (workloads: readonly Workload[]): Follower =>
  (resource) => {
    const inflated = stampedIn(resource).map((folder) => asStamped(resource, folder));
    const firsts = resource.origin ? [asWritten(resource.origin)] : inflated;
    const isNamed = ({ name, unstableName }: Workload, first: Resource): unknown =>
      unstableName ? first.name?.startsWith(name?.slice(0, -1) ?? '') : first.name === name;
    return workloads.find((each) =>
      firsts.some((first) => first?.kind === each.kind && isNamed(each, first)),
    );
  };

export async function read(job: Job): Promise<ReadSource> {
  const { run, target } = job;
  const { home, tree: bare } = fileHome(job, job.route.editsSource ? target.helm.values.at(-1) : undefined);
  const describe = (tree: Tree, postRenderers: string[]): Description => ({
    name: releaseNameOf(job),
    stack: async () => ({ listed: target.helm.values.map((file) => readValuesFile(file, tree)) }),
    postRenderers,
    postRendering: (major) => helmPostRendering(job, major),
    home,
    findings: [],
  });
  const own: Instance = {
    job,
    description: describe(bare, []),
    isJudged: true,
    after: async () => describe(treeOf(run, 'nothing'), ownPostRenderer(job)),
    wiring: (lacks) => helmWiring(job, lacks),
  };
  const unread: Diagnostic[] = [];
  const deployed = target.helm.chart
    ? await (await import('./deployed.js')).deployedReleases(own, bare, unread)
    : [];
  const paths = target.helm.values.map(({ path }) => physicalPath(path));
  return releaseSource(job, { own: [own], deployed, unread, isByHand: true, inflated: { paths, follow } });
}
