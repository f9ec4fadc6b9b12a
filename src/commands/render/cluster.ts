import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { allOrFail, badInput, ToolError } from '../../diagnostics/failure.js';
import { chooseFrom } from '../../diagnostics/suggest.js';
import { groupsOf } from '../../kube/memo.js';
import { manifestsOf } from '../../prove/objects.js';
import { deployedIn } from '../../repo/deployed.js';
import { buildDeployer, type Deployer, keyOfDeployer, unreadDeployer } from '../../repo/deployer.js';
import { treeOf } from '../../repo/tree.js';
import { SELECT } from '../../spec/select.js';
import { inTurns } from '../jobs.js';
import type { Run } from '../run.js';
import { type Seen, survey } from '../survey/survey.js';
import type { Part } from './bundles.js';

/** All that the deployers of a cluster build, and all that its releases render. The run selects everything. */
export async function partsOfCluster(run: Run, cluster: string, findings: Diagnostic[]): Promise<Part[]> {
  const seen = await survey(run);
  const { deployers: inUse } = await deployedIn(run.repository, run);
  const ofUnits = seen.flatMap(({ deployer, manifests }) => (deployer && !manifests ? deployer : []));
  const all = [...inUse, ...ofUnits];
  const ofDeployers = all.flatMap(({ clusterName }) => clusterName ?? []);
  const names = [...new Set([...ofDeployers, ...seen.flatMap(({ clusters }) => clusters)])].sort();
  if (!names.includes(cluster)) {
    const fix =
      names.length > 0
        ? chooseFrom(cluster, names)
        : 'under "deploy", list the kustomizations or charts that you apply to each cluster';
    throw badInput('usage', `there is no cluster named "${cluster}"`, fix);
  }
  const part = { component: cluster, environment: null };
  async function built(deployer: Deployer): Promise<Part[]> {
    const build = await buildDeployer(deployer, treeOf(run, 'nothing'));
    if (build.failure !== undefined)
      throw new ToolError({ ...unreadDeployer(deployer, build.failure), severity: 'error' });
    const text = await manifestsOf(build, deployer, (each) => each);
    return [{ ...part, deployer, namespace: deployer.namespace, text }];
  }
  async function rendered({ deployer, namespace, manifests, workloads, target }: Seen): Promise<Part[]> {
    if (manifests) return [{ ...part, deployer, namespace, text: await manifests() }];
    if (target.source.type === SELECT) findings.push(...(target.selected?.doubts ?? []));
    else await workloads();
    return [];
  }
  const own = all.filter(({ clusterName, isOpaque }) => clusterName === cluster && !isOpaque);
  const deployers = [...groupsOf(own, keyOfDeployer).values()].map(([first]) => first as Deployer);
  const units = seen.filter(({ clusters }) => clusters.includes(cluster));
  return (await allOrFail([inTurns(deployers, built), inTurns(units, rendered)])).flat();
}
