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
export class Inventory {
  readonly groups: Groups;

  constructor(
    readonly contents: Contents,
    readonly diagnostics: Diagnostic[],
  ) {
    this.groups = new Groups(contents.statements ?? []);
  }

  /** In the order of Ansible's variable precedence. */
  variablesOf(host: Host): HostVariables {
    const { groupVars, hostVars, home } = this.contents;
    const groups = this.groups.groupsOf(host);
    const magic = { inventory_hostname: host.name, inventory_hostname_short: host.name.split('.')[0] };
    const scopes = [
      ...groups.flatMap((group) => group.scopes),
      ...groups.flatMap(({ name }) => groupVars?.scopesOf(name, this.diagnostics) ?? []),
      ...host.scopes,
      ...(hostVars?.scopesOf(host.name, this.diagnostics) ?? []),
      new Map(
        host.name ? Object.entries(magic).map(([name, data]) => [name, valueAt(data, startOf(home))]) : [],
      ),
    ];
    return new HostVariables(scopes, this.diagnostics);
  }

  /** The variables of the groups that a host is not in, and of other hosts. Faults in their files are passed over. */
  variablesBeyond(host: Host): { owner: string; variables: HostVariables }[] {
    const { groupVars, hostVars } = this.contents;
    const own = this.groups.groupsOf(host).map(({ name }) => name);
    const others = (
      noun: string,
      inline: Map<string, { scopes: Scope[] }>,
      folder: VarsFolder | undefined,
      except: string[],
    ): { owner: string; variables: HostVariables }[] =>
      [...new Set([...inline.keys(), ...(folder?.owners() ?? [])])]
        .filter((name) => !except.includes(name))
        .map((name) => ({
          owner: `${noun} "${name}"`,
          variables: new HostVariables(
            [...(inline.get(name)?.scopes ?? []), ...(folder?.scopesOf(name, []) ?? [])],
            [],
          ),
        }));
    return [
      ...others('group', this.groups.groups, groupVars, own),
      ...others('host', this.groups.hosts, hostVars, [host.name]),
    ];
  }
}

const isInVarsFolder = (path: string): boolean => /(?:^|[\\/])(?:group|host)_vars[\\/]/.test(path);

function withVarsIn(
  folder: string,
  named: string,
  statements: Statement[] | undefined,
  files: Files,
): Contents {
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
  return path === STDIN ? { home: path, statements } : withVarsIn(dirname(path), path, statements, files);
}

function folderContents(path: string, files: Files, diagnostics: Diagnostic[]): Contents {
  if (/^(?:group|host)_vars$/.test(basename(path)))
    return withVarsIn(dirname(path), path, readHostsIn(dirname(path), false, files, diagnostics), files);
  if (!isInVarsFolder(path)) {
    const statements = readHostsIn(path, true, files, diagnostics);
    if (
      statements ||
      files.kindOf(join(path, 'group_vars')) === 'folder' ||
      files.kindOf(join(path, 'host_vars')) === 'folder'
    )
      return withVarsIn(path, path, statements, files);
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
  return new Inventory(contents, diagnostics);
}

export const readInventory = (source: Located, files: Files): Inventory =>
  openInventory(
    source.path,
    files.kindOf(source.path) === 'folder' ? undefined : files.read(source, MAX_SPEC_BYTES),
    files,
  );
