import type { Files } from '../io/files.js';
import { showPath } from '../io/paths.js';
import { MAX_SPEC_BYTES } from '../io/read.js';
import { isConditionKey } from '../kube/admission.js';
import { groupNodes } from '../kube/node-groups.js';
import { isAutomaticLabel } from '../kube/node-selection.js';
import type { NodeGroup, Pool } from '../kube/pool.js';
import { hostsFormatOf } from '../sources/kubespray/ansible/hosts-files.js';
import { openInventory } from '../sources/kubespray/ansible/inventory.js';
import { nodesOfInventory } from '../sources/kubespray/nodes.js';
import type { PoolReader } from '../spec/definitions.js';
import type { FileReference } from '../spec/model.js';
import { type Cluster, readCluster } from '../spec/nodes/nodes.js';

/** A file of nodes as text, or the nodes of a kubespray inventory. */
export type NodeFile = { file: string; text: string } | Omit<Cluster, 'described'>;

/** A folder has no text. */
export function nodeFile(path: string, text: string | undefined, files: Files): NodeFile {
  const file = showPath(path);
  const isInventory = text === undefined || (text.length <= MAX_SPEC_BYTES && hostsFormatOf(text, file));
  return isInventory ? nodesOfInventory(openInventory(path, text, files), file) : { file, text };
}

export const nodeFileAt = (file: FileReference, files: Files): NodeFile =>
  nodeFile(file.path, files.kindOf(file.path) === 'folder' ? undefined : files.read(file), files);

export function clusterIn(read: readonly NodeFile[]): Cluster {
  const { nodes, described, findings } = readCluster(read.filter((each) => 'text' in each));
  const inventories = read.filter((each) => 'nodes' in each);
  return {
    nodes: [...nodes, ...inventories.flatMap((each) => each.nodes)],
    described,
    findings: [...findings, ...inventories.flatMap((each) => each.findings)],
  };
}

/** A pool as the spec would have it. Real nodes have many labels that change, so only those that name the pool count. */
function asPool({ name, aliases, source, sharedLabels, labels, taints, startupTaints }: NodeGroup): Pool {
  const own = source === 'nodes' ? (aliases[0] ?? name) : name;
  const tells = ([key, value]: [string, string]): boolean =>
    !isAutomaticLabel(key) &&
    (source === 'nodes'
      ? value === own || key.endsWith(`/${own}`)
      : !/\/(?:cluster-name|capacityType|compute-type)$/.test(key));
  const telling = Object.entries(sharedLabels ?? labels).filter(tells);
  return { name: own, labels: Object.fromEntries(telling), taints, startupTaints };
}

export const poolReader =
  (files: Files): PoolReader =>
  (file) => {
    const { nodes, described } = clusterIn([nodeFileAt(file, files)]);
    const well = nodes.map((node) => ({
      ...node,
      cordoned: false,
      taints: node.taints.filter(({ key }) => !isConditionKey(key)),
    }));
    return [...groupNodes(well, { requirements: [], described: [], setApart: [] }), ...described].map(asPool);
  };
