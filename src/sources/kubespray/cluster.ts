import { startOf, warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { collecting } from '../../diagnostics/failure.js';
import { formatPath, type Path } from '../../kube/path.js';
import type { Groups, Host } from './ansible/groups.js';
import type { HostVariables } from './ansible/host-variables.js';
import { type Inventory, variablesBeyond, variablesOf } from './ansible/inventory.js';

/** Each of kubespray's playbooks first adds the hosts of the groups on the right to the one on the left. */
const DYNAMIC_GROUPS = {
  kube_control_plane: ['kube-master'],
  kube_node: ['kube-node'],
  calico_rr: ['calico-rr'],
  k8s_cluster: ['kube_node', 'kube_control_plane', 'calico_rr'],
};

/** No real host has this name. */
const ASSUMED = '';

export function addDynamicGroups(groups: Groups): void {
  for (const [name, sources] of Object.entries(DYNAMIC_GROUPS)) {
    for (const host of sources.flatMap((source) => groups.hostsOf(source)))
      groups.addHost(host.name, groups.group(name));
  }
}

/** A host as kubespray's sample inventory would have it. */
function assumeHost({ groups, statements, diagnostics }: Inventory): Host {
  const listed = statements?.find(({ hosts }) => hosts !== undefined);
  if (listed) {
    const message = "no host is in kube_control_plane, so kubespray's sample layout is assumed";
    const fix = 'check the spelling of that group';
    diagnostics.push(warning('unused-variable', message, fix, startOf(listed.at.file)));
  }
  const controlPlane = groups.group('kube_control_plane');
  if (!groups.groups.has('etcd')) controlPlane.parents.add(groups.group('etcd'));
  groups.addHost(ASSUMED, groups.group('k8s_cluster'));
  return groups.addHost(ASSUMED, controlPlane);
}

/** The host on which kubespray renders its add-ons: the first of `kube_control_plane`. */
export class RenderingHost {
  readonly variables: HostVariables;
  private readonly host: Host;

  constructor(private readonly inventory: Inventory) {
    const { groups } = inventory;
    addDynamicGroups(groups);
    this.host = groups.hostsOf('kube_control_plane')[0] ?? assumeHost(inventory);
    this.variables = variablesOf(inventory, this.host);
  }

  /**
   * Warns of values that other groups and hosts give these variables, where the user may expect them to count:
   * if the host is only assumed, or has no value of its own.
   */
  passedOver(pathsIn: (variables: HostVariables) => readonly Path[]): Diagnostic[] {
    const isAssumed = this.host.name === ASSUMED;
    const why = isAssumed
      ? "no hosts file names a control-plane host, so kubespray's sample layout is assumed"
      : `kubespray renders its add-ons on ${this.host.name}, the first host of kube_control_plane`;
    const fix = isAssumed
      ? 'add the hosts file, or move the variable to the group k8s_cluster'
      : 'to make it count, move the variable to the group k8s_cluster';
    const textOf = (variables: HostVariables, path: Path): string | undefined =>
      JSON.stringify(collecting([], () => variables.evaluate(path))?.data ?? variables.written(path)?.data);
    return variablesBeyond(this.inventory, this.host).flatMap(([owner, variables]) =>
      pathsIn(variables).flatMap((path) => {
        const theirs = variables.written(path);
        const ours = theirs && textOf(this.variables, path);
        if (!theirs || (isAssumed ? ours === textOf(variables, path) : ours !== undefined)) return [];
        const message = `${formatPath(path)} of ${owner} was passed over: ${why}`;
        return warning('unused-variable', message, fix, theirs.document.keyAt(theirs.path));
      }),
    );
  }
}
