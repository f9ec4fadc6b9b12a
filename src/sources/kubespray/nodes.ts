import { distinct, error, startOf, warning } from '../../diagnostics/diagnostic.js';
import { collecting, throwOnErrors } from '../../diagnostics/failure.js';
import { isAutomaticLabel } from '../../kube/node-selection.js';
import { isData } from '../../kube/path.js';
import type { ClusterNode } from '../../kube/pool.js';
import { splitTaint } from '../../kube/shorthand.js';
import type { Labels, Taint } from '../../kube/toleration.js';
import { readTaint } from '../../fields/tolerations/typed.js';
import type { Cluster } from '../../spec/nodes/nodes.js';
import type { Host } from './ansible/groups.js';
import { pythonText, type Evaluated, type HostVariables, isOn } from './ansible/host-variables.js';
import { type Inventory, variablesOf } from './ansible/inventory.js';
import { addDynamicGroups } from './cluster.js';

const CONTROL_PLANE = 'node-role.kubernetes.io/control-plane';
const GPU = 'nvidia.com/gpu';

/** kubeadm taints the hosts of these groups, unless they are in kube_node too. */
const ROLE_TAINTS = { kube_control_plane: CONTROL_PLANE, calico_rr: 'node-role.kubernetes.io/calico-rr' };
const CONTROL_PLANE_LABELS = {
  [CONTROL_PLANE]: '',
  'node.kubernetes.io/exclude-from-external-load-balancers': '',
};

/** A variable as kubespray puts it on a kubectl command line. It ignores one of another shape. */
function shaped(variables: HostVariables, name: string, shape: 'mapping' | 'list'): Evaluated | undefined {
  const found = variables.evaluate([name], (_, typed) => pythonText(typed));
  if (!found || found.data === null) return undefined;
  if (shape === 'list' ? Array.isArray(found.data) : isData(found.data)) return found;
  const message = `kubespray ignores ${name}, since it is not a ${shape}`;
  found.cursor.diagnostics.push(warning('wrong-type', message, `write it as a ${shape}`, found.cursor.at));
  return undefined;
}

function labelsOf(variables: HostVariables): Labels {
  const found = shaped(variables, 'node_labels', 'mapping');
  const entries = Object.entries(found?.data ?? {}).map(([key, value]) => {
    if (typeof value === 'object' && value !== null)
      found?.cursor.in(key).fail('wrong-type', `the label ${key} must be one value`, 'write it as a string');
    return [key, pythonText(value)];
  });
  return Object.fromEntries(entries);
}

/** As `kubectl taint --overwrite` applies `node_taints`: one that ends in "-" is taken off. */
function withNodeTaints(own: Taint[], variables: HostVariables): Taint[] {
  const found = shaped(variables, 'node_taints', 'list');
  let taints = own;
  found?.cursor.items(found.data, (typed, cursor) => {
    if (typeof typed !== 'string')
      return cursor.fail('wrong-type', 'kubespray takes a taint only as a string', 'write key=value:Effect');
    const added = typed.endsWith('-') ? undefined : readTaint(typed, cursor);
    const { key, effect } = added ?? splitTaint(typed.slice(0, -1));
    taints = taints
      .filter((taint) => taint.key !== key || (effect && taint.effect !== effect))
      .concat(added ?? []);
  });
  return taints;
}

function hasGpu({ name }: Host, variables: HostVariables): boolean {
  const hasGpus = isOn(variables.evaluate(['nvidia_accelerator_enabled'])?.data);
  return hasGpus && [variables.evaluate(['nvidia_gpu_nodes'])?.data].flat().includes(name);
}

function nodeOf(inventory: Inventory, host: Host): ClusterNode {
  const groups = inventory.groups.groupsOf(host).map(({ name }) => name);
  const variables = variablesOf(inventory, host);
  const name = String(variables.evaluate(['kube_override_hostname'])?.data || host.name).toLowerCase();
  const isGpu = hasGpu(host, variables);
  const roleTaints = Object.entries(ROLE_TAINTS).flatMap(([group, key]) =>
    groups.includes(group) && !groups.includes('kube_node') ? key : [],
  );
  const taints = [...roleTaints, ...(isGpu ? [GPU] : [])].map((key) => ({ key, effect: 'NoSchedule' }));
  return {
    name,
    labels: {
      'kubernetes.io/hostname': name,
      'kubernetes.io/os': 'linux',
      ...(groups.includes('kube_control_plane') && CONTROL_PLANE_LABELS),
      ...(isGpu && { [GPU]: 'true' }),
      ...labelsOf(variables),
    },
    taints: withNodeTaints(taints, variables),
    cordoned: false,
    isUnlisted: isAutomaticLabel,
  };
}

/** The hosts of `k8s_cluster`, as the nodes that kubespray makes of them. */
export function nodesOfInventory(inventory: Inventory, file: string): Omit<Cluster, 'described'> {
  const { groups, diagnostics } = inventory;
  addDynamicGroups(groups);
  const hosts = groups.hostsOf('k8s_cluster');
  const nodes = hosts.flatMap((host) => collecting(diagnostics, () => nodeOf(inventory, host)) ?? []);
  if (hosts.length === 0) {
    const message = 'this inventory has no host in kube_control_plane or kube_node';
    diagnostics.push(error('usage', message, 'name its hosts file, and list the hosts there', startOf(file)));
  }
  throwOnErrors(diagnostics);
  return { nodes, findings: distinct(diagnostics) };
}
