import { type Diagnostic, error, notice, startOf } from '../../diagnostics/diagnostic.js';
import { collecting, throwOnErrors } from '../../diagnostics/failure.js';
import { formatPosition, listed } from '../../diagnostics/format.js';
import { closest } from '../../diagnostics/suggest.js';
import type { ClusterNode, NodeGroup } from '../../kube/pool.js';
import type { Taint } from '../../kube/toleration.js';
import { groupOf, isListKind } from '../../kube/workload.js';
import { type RawDocument, splitStream } from '../../yaml/stream.js';
import { DESCRIPTIONS } from './descriptions.js';
import { Part } from './part.js';

export interface Cluster {
  nodes: ClusterNode[];
  described: NodeGroup[];
  findings: Diagnostic[];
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

const isNode = ({ group, kind }: Found): boolean => group === '' && kind === 'Node';

const descriptionOf = ({ group, kind }: Found): (typeof DESCRIPTIONS)[number] | undefined =>
  DESCRIPTIONS.find((row) => row.kind === kind && (row.group === group || group === ''));

const poolsOf = (objects: readonly Found[]): NodeGroup[] =>
  objects.flatMap((object) => descriptionOf(object)?.read(object.part) ?? []);

const kindsOf = (objects: readonly Found[]): string =>
  listed([...new Set(objects.flatMap(({ group, kind }) => (group ? `${kind}.${group}` : kind || [])))], 5);

function noNodes(file: string, others: readonly Found[]): Diagnostic {
  const kinds = kindsOf(others);
  const message = `there are no nodes or node pools here${kinds && `, only: ${kinds}`}`;
  const fix =
    'give the output of "kubectl get nodes -o yaml", Karpenter NodePools, GKE ComputeClasses, or an eksctl ClusterConfig with node groups';
  return error('usage', message, fix, startOf(file));
}

/** A node that was dropped for a slip in its kind would change verdicts without a word. */
function passedOver(file: string, others: readonly Found[]): Diagnostic[] {
  const kinds = ['Node', ...DESCRIPTIONS.map(({ kind }) => kind)];
  const slips = others
    .filter(({ kind }) => kind === '' || (!kinds.includes(kind) && closest(kind, kinds)))
    .map(({ kind, part }) => {
      const message = kind === '' ? 'this object has no kind' : `"${kind}" is not a kind of node or pool`;
      return error('unknown-kind', message, `use one of ${kinds.join(', ')}`, part.in('kind').cursor.at);
    });
  if (slips.length > 0 || others.length === 0) return slips;
  const message = `ignored the objects that are neither nodes nor node pools: ${kindsOf(others)}`;
  const fix = 'if one of them is a node or a pool, check its apiVersion and kind';
  return [notice('not-an-object', message, fix, startOf(file))];
}

/** The taints of the pools that a document describes. */
export const taintsDescribedIn = (document: RawDocument, problems: Diagnostic[]): Taint[] =>
  poolsOf(objectsOf(Part.of(document, problems))).flatMap(({ taints }) => taints);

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
      part.cursor.fail('invalid-value', message, 'keep one of them, and check one cluster at a time');
    }
  }

  function readFile(file: string, text: string): void {
    const objects = [...splitStream(text, file)].flatMap((document) =>
      objectsOf(Part.of(document, problems)),
    );
    const real = objects.filter(isNode);
    const pools = poolsOf(objects);
    const others = objects.filter((object) => !isNode(object) && !descriptionOf(object));
    for (const { part } of real) addNode(part);
    described.push(...pools);
    problems.push(...(real.length + pools.length > 0 ? passedOver(file, others) : [noNodes(file, others)]));
  }

  for (const { file, text } of files) collecting(problems, () => readFile(file, text));
  throwOnErrors(problems);
  return { nodes: [...nodes.values()].map(({ node }) => node), described, findings: problems };
}
