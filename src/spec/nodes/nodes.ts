import { error, startOf, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { collecting, throwOnErrors } from '../../diagnostics/failure.js';
import { formatPosition, listed } from '../../diagnostics/format.js';
import type { ClusterNode, NodeGroup } from '../../kube/pool.js';
import { groupOf, isListKind } from '../../kube/workload.js';
import { splitStream } from '../../yaml/stream.js';
import { readClusterConfig } from './eksctl.js';
import { readNodePool, readProvisioner } from './karpenter.js';
import { Part } from './part.js';

/** Objects that describe pools whose nodes may not exist yet. */
const DESCRIPTIONS = [
  { group: 'karpenter.sh', kind: 'NodePool', read: readNodePool },
  { group: 'karpenter.sh', kind: 'Provisioner', read: readProvisioner },
  { group: 'eksctl.io', kind: 'ClusterConfig', read: readClusterConfig },
];

export interface Cluster {
  nodes: ClusterNode[];
  described: NodeGroup[];
}

interface Found {
  group: string;
  kind: string;
  part: Part;
}

/** The API server leaves the kind out of the items of a typed list, such as a NodeList. */
function objectsOf(part: Part, outer = { group: '', kind: '' }): Found[] {
  if (part.value === null || part.value === undefined) return [];
  if (Array.isArray(part.value)) return part.items().flatMap((item) => objectsOf(item, outer));
  const apiVersion = part.in('apiVersion').value;
  const group = apiVersion === undefined ? outer.group : groupOf(apiVersion);
  const kind = part.in('kind').text() ?? outer.kind;
  if (!isListKind(kind)) return [{ group, kind, part }];
  return objectsOf(part.in('items'), { group, kind: kind.slice(0, -'List'.length) });
}

const readNode = (node: Part): ClusterNode => ({
  name: node.in('metadata', 'name').name('node'),
  labels: node.in('metadata', 'labels').labels(),
  taints: node.in('spec', 'taints').taints(),
  cordoned: /^(?:true|yes|on|y)$/i.test(node.in('spec', 'unschedulable').text() ?? ''),
});

function noNodes(file: string, objects: readonly Found[]): Diagnostic {
  const kinds = [...new Set(objects.map(({ kind }) => kind).filter((kind) => kind !== ''))];
  return error(
    'no-nodes',
    `there are no nodes or node pools here${kinds.length > 0 ? `, only: ${listed(kinds, 5)}` : ''}`,
    'give the output of "kubectl get nodes -o yaml", Karpenter NodePools, or an eksctl ClusterConfig with node groups',
    startOf(file),
  );
}

/** Reads what `--nodes` names. Other objects, such as an EC2NodeClass, are passed over. */
export function readCluster(files: readonly { file: string; text: string }[]): Cluster {
  const problems: Diagnostic[] = [];
  const nodes = new Map<string, { node: ClusterNode; part: Part }>();
  const described: NodeGroup[] = [];

  function addNode(part: Part): void {
    const node = readNode(part);
    const twin = node.name === '' ? undefined : nodes.get(node.name);
    if (!twin) nodes.set(node.name, { node, part });
    else if (JSON.stringify(twin.node) !== JSON.stringify(node)) {
      const message = `node "${node.name}" is also at ${formatPosition(twin.part.cursor.at)}, and differs there`;
      part.cursor.fail('duplicate-node', message, 'keep one of them, and check one cluster at a time');
    }
  }

  function readFile(file: string, text: string): void {
    const objects = [...splitStream(text, file)].flatMap((document) =>
      objectsOf(Part.of(document, problems)),
    );
    const real = objects.filter(({ group, kind }) => group === '' && kind === 'Node');
    const pools = objects.flatMap(
      ({ group, kind, part }) =>
        DESCRIPTIONS.find((row) => row.kind === kind && row.group === group)?.read(part) ?? [],
    );
    for (const { part } of real) addNode(part);
    described.push(...pools);
    if (real.length + pools.length === 0) problems.push(noNodes(file, objects));
  }

  for (const { file, text } of files) collecting(problems, () => readFile(file, text));
  throwOnErrors(problems);
  return { nodes: [...nodes.values()].map(({ node }) => node), described };
}
