import { basename, dirname, join } from 'node:path';
import { startOf, type Diagnostic } from '../../../diagnostics/diagnostic.js';
import { throwOnErrors } from '../../../diagnostics/failure.js';
import type { Files } from '../../../io/files.js';
import { showPath } from '../../../io/paths.js';
import { MAX_SPEC_BYTES, STDIN, type Located } from '../../../io/read.js';
import { Groups, type Host, type Statement } from './groups.js';
import { HostVariables } from './host-variables.js';
import { hostsFormatOf, readHosts, readHostsIn } from './hosts-files.js';
import { valueAt, varsFileScope, type Scope } from './scope.js';
import { readVars, VarsFolder } from './vars-folder.js';

interface Contents {
  /** What stands for the inventory, however it was named: its group_vars, if it has those. */
  home: string;
  /** Undefined where there is no hosts file. */
  statements?: Statement[];
  groupVars?: VarsFolder;
  hostVars?: VarsFolder;
}

/** An Ansible inventory. What is wrong with its files is added to `diagnostics` as they are read. */
export interface Inventory extends Contents {
  groups: Groups;
  diagnostics: Diagnostic[];
}

/** In the order of Ansible's variable precedence. */
export function variablesOf(inventory: Inventory, host: Host): HostVariables {
  const { groupVars, hostVars, home, diagnostics } = inventory;
  const groups = inventory.groups.groupsOf(host);
  const magic = { inventory_hostname: host.name, inventory_hostname_short: host.name.split('.')[0] };
  const scopes = [
    ...groups.flatMap((group) => group.scopes),
    ...groups.flatMap(({ name }) => groupVars?.scopesOf(name, diagnostics) ?? []),
    ...host.scopes,
    ...(hostVars?.scopesOf(host.name, diagnostics) ?? []),
    new Map(
      host.name ? Object.entries(magic).map(([name, data]) => [name, valueAt(data, startOf(home))]) : [],
    ),
  ];
  return new HostVariables(scopes, diagnostics);
}

/** The variables of the groups that a host is not in, and of other hosts. Faults in their files are passed over. */
export function variablesBeyond(inventory: Inventory, host: Host): [owner: string, HostVariables][] {
  const { groups, groupVars, hostVars } = inventory;
  const kinds = [
    { noun: 'group', listed: groups.groups, folder: groupVars, own: groups.groupsOf(host) },
    { noun: 'host', listed: groups.hosts, folder: hostVars, own: [host] },
  ];
  return kinds.flatMap(({ noun, listed, folder, own }) =>
    [...new Set([...listed.keys(), ...(folder?.owners() ?? [])])]
      .filter((name) => !own.some((each) => each.name === name))
      .map((name): [string, HostVariables] => {
        const scopes = [...(listed.get(name)?.scopes ?? []), ...(folder?.scopesOf(name, []) ?? [])];
        return [`${noun} "${name}"`, new HostVariables(scopes, [])];
      }),
  );
}

const isInVarsFolder = (path: string): boolean => /(?:^|[\\/])(?:group|host)_vars[\\/]/.test(path);

function withVarsIn(folder: string, named: string, files: Files, statements?: Statement[]): Contents {
  const groupVars = join(folder, 'group_vars');
  files.dependOn(folder);
  return {
    home: files.kindOf(groupVars) === 'folder' ? groupVars : named,
    statements,
    groupVars: new VarsFolder(groupVars, files),
    hostVars: new VarsFolder(join(folder, 'host_vars'), files),
  };
}

/** Variables that were named apart from any inventory hold for every host. */
const forAll = (home: string, scopes: Scope[]): Contents => ({
  home,
  statements: scopes.map((variables) => ({ group: 'all', at: startOf(home), variables })),
});

function fileContents(path: string, text: string, files: Files, diagnostics: Diagnostic[]): Contents {
  const file = path === STDIN ? path : showPath(path);
  const format = isInVarsFolder(path) ? undefined : hostsFormatOf(text, file);
  if (!format) return forAll(path, [varsFileScope(text, file, diagnostics)]);
  const statements = readHosts(text, file, format, diagnostics);
  return path === STDIN ? { home: path, statements } : withVarsIn(dirname(path), path, files, statements);
}

function folderContents(path: string, files: Files, diagnostics: Diagnostic[]): Contents {
  if (/^(?:group|host)_vars$/.test(basename(path)))
    return withVarsIn(dirname(path), path, files, readHostsIn(dirname(path), false, files, diagnostics));
  if (!isInVarsFolder(path)) {
    const statements = readHostsIn(path, true, files, diagnostics);
    const hasVars = ['group_vars', 'host_vars'].some((name) => files.kindOf(join(path, name)) === 'folder');
    if (statements || hasVars) return withVarsIn(path, path, files, statements);
    const groupVars = new VarsFolder(path, files);
    if (groupVars.owners().some((name) => name === 'all' || name === 'k8s_cluster'))
      return { home: path, groupVars };
  }
  return forAll(path, readVars(path, files, diagnostics));
}

/**
 * Opens an inventory's folder, its group_vars or its hosts file, or else a file or folder of variables.
 * `text` is that of a file, and undefined for a folder.
 */
export function openInventory(path: string, text: string | undefined, files: Files): Inventory {
  const diagnostics: Diagnostic[] = [];
  const contents =
    text === undefined
      ? folderContents(path, files, diagnostics)
      : fileContents(path, text, files, diagnostics);
  throwOnErrors(diagnostics);
  return { ...contents, groups: new Groups(contents.statements ?? []), diagnostics };
}

export function readInventory(source: Located, files: Files): Inventory {
  const text = files.kindOf(source.path) === 'folder' ? undefined : files.read(source, MAX_SPEC_BYTES);
  return openInventory(source.path, text, files);
}
