import { notice, warning, startOf, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { collecting } from '../../diagnostics/failure.js';
import { isData } from '../../kube/path.js';
import { parseLocated, type LocatedYaml } from '../../yaml/located.js';

export interface VarsFile {
  file: string;
  /** Its path below the group_vars folder, with `/` between the parts. */
  relative: string;
  text: string;
}

/** Each top-level variable, with the file that has the last word on it. */
export type Inventory = Map<string, { value: unknown; yaml: LocatedYaml }>;

const EXTENSIONS = ['', '.yml', '.yaml', '.json'];
/** Children of k8s_cluster. Ansible lets a child group override its parent. */
const CHILD_GROUPS = ['calico_rr', 'kube_control_plane', 'kube_node'];
const RELEVANT = /tolerations|cilium_|kube_network_plugin|metallb_config|dns_mode/;

const extensionOf = (name: string): string => /\.[^./]*$/.exec(name)?.[0] ?? '';

/** Whether Ansible would read a file at this path below group_vars. */
export const isVarsFile = (relative: string): boolean =>
  !/(?:^|\/)\.|~$/.test(relative) && EXTENSIONS.includes(extensionOf(relative));

function groupOf({ relative }: VarsFile): { group: string; spelling: number } {
  const [first = '', ...rest] = relative.split('/');
  const extension = rest.length > 0 ? '' : extensionOf(first);
  return { group: first.slice(0, first.length - extension.length), spelling: EXTENSIONS.indexOf(extension) };
}

/** By depth of group, then by name. Of `all/`, `all.yml` and `all.yaml`, Ansible reads only the first. */
function inAnsibleOrder(files: VarsFile[], diagnostics: Diagnostic[]): VarsFile[] {
  const keyed = files.map((file) => {
    const { group, spelling } = groupOf(file);
    const depth = group === 'all' ? 0 : CHILD_GROUPS.includes(group) ? 2 : 1;
    return { file, group, spelling, order: [depth, group, spelling, ...file.relative.split('/')].join('\0') };
  });
  const chosen = new Map<string, number>();
  return keyed
    .sort((a, b) => (a.order < b.order ? -1 : 1))
    .flatMap(({ file, group, spelling }) => {
      if (!chosen.has(group)) chosen.set(group, spelling);
      if (chosen.get(group) === spelling) return [file];
      const message = `Ansible ignores this file, since group "${group}" has another file or folder`;
      diagnostics.push(warning('vars-file-ignored', message, 'move its variables there', startOf(file.file)));
      return [];
    });
}

export function mergeInventory(files: VarsFile[], diagnostics: Diagnostic[]): Inventory {
  const inventory: Inventory = new Map();
  for (const { file, text } of inAnsibleOrder(files, diagnostics)) {
    if (text.startsWith('$ANSIBLE_VAULT')) {
      const fix = 'keep toleration variables in a file that is not encrypted';
      diagnostics.push(notice('vault-file', 'this encrypted file was passed over', fix, startOf(file)));
    }
    // Most of an inventory is comments, and parsing them would be most of the run.
    const settings = text.replace(/^[ \t]*#.*/gm, '');
    if (!RELEVANT.test(settings)) continue;
    const yaml = collecting(diagnostics, () =>
      parseLocated(text, file, (path) => path.at(-1) === 'tolerationSeconds'),
    );
    if (!yaml || !isData(yaml.value)) continue;
    const duplicates = yaml.duplicates.filter(({ path }) =>
      /tolerations|^kube_network_plugin$/.test(path.join('.')),
    );
    diagnostics.push(...duplicates.map(({ diagnostic }) => diagnostic));
    for (const [name, value] of Object.entries(yaml.value)) inventory.set(name, { value, yaml });
  }
  return inventory;
}
