import { isConditionKey } from './admission.js';
import { labelOf } from './node-selection.js';
import type { ClusterNode, NodeGroup, Pool } from './pool.js';
import { formatTaint, type Taint } from './toleration.js';

/** Labels in which providers and installers keep the name of a node's pool, the most telling first. */
const POOL_LABELS = [
  'karpenter.sh/nodepool',
  'karpenter.sh/provisioner-name',
  'eks.amazonaws.com/nodegroup',
  'alpha.eksctl.io/nodegroup-name',
  'cloud.google.com/gke-nodepool',
  'kubernetes.azure.com/agentpool',
  'agentpool',
  'doks.digitalocean.com/node-pool',
  'k8s.scaleway.com/pool-name',
  'kops.k8s.io/instancegroup',
  'worker.gardener.cloud/pool',
  'hypershift.openshift.io/nodePool',
  'nodepool',
  'node-pool',
  'pool',
];

const ROLE = 'node-role.kubernetes.io/';

/** A label or taint in one word: its value, unless that says nothing by itself. */
export const wordFor = (key: string, value = ''): string =>
  /^(?:|true|present)$/.test(value) ? key.slice(key.indexOf('/') + 1) : value;

const lasting = (taints: readonly Taint[]): Taint[] => taints.filter(({ key }) => !isConditionKey(key));

const taintsText = ({ taints }: Pool): string => lasting(taints).map(formatTaint).sort().join();

/** A pool without labels is known by its taints alone. */
const belongsTo = (node: ClusterNode, pool: Pool): boolean =>
  Object.keys(pool.labels).length === 0
    ? taintsText(pool) === taintsText(node)
    : Object.entries(pool.labels).every(([key, value]) => labelOf(node.labels, key) === value);

/** Most nodes with another role are workers too, so that one comes last. */
const rolesOf = ({ labels }: ClusterNode): string[] =>
  Object.keys(labels)
    .filter((key) => key.startsWith(ROLE))
    .map((key) => key.slice(ROLE.length))
    .sort((one, other) => Number(one === 'worker') - Number(other === 'worker') || (one < other ? -1 : 1));

/** Returns a function that gives the names of the pools that a node is in, the best first. */
export function poolNamer(described: readonly Pool[]): (node: ClusterNode) => [string, ...string[]] {
  const narrowestFirst = described.toSorted(
    (one, other) => Object.keys(other.labels).length - Object.keys(one.labels).length,
  );
  return (node) => {
    const [best = 'default', ...others] = [
      ...narrowestFirst.filter((pool) => belongsTo(node, pool)).map(({ name }) => name),
      ...POOL_LABELS.map((key) => labelOf(node.labels, key) ?? ''),
      ...rolesOf(node),
      ...lasting(node.taints)
        .map(({ key, value }) => wordFor(key, value))
        .sort(),
    ].filter((name) => name !== '');
    return [best, ...others];
  };
}

/** Numbers the later ones of groups that share a name. They still answer to it. */
export function withDistinctNames(groups: readonly NodeGroup[]): NodeGroup[] {
  const wanted = new Set(groups.map(({ name }) => name));
  const taken = new Set<string>();
  return groups.map((group) => {
    let name = group.name;
    for (let number = 2; taken.has(name) || (name !== group.name && wanted.has(name)); number++)
      name = `${group.name}/${number}`;
    taken.add(name);
    return { ...group, name, aliases: [...group.aliases, group.name] };
  });
}
