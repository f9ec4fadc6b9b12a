import type { Position } from '../../../diagnostics/diagnostic.js';
import { chooseFrom } from '../../../diagnostics/suggest.js';
import { addTo, remembered } from '../../../kube/memo.js';
import { badHosts, checkCount, expandHosts } from './host-pattern.js';
import type { Scope } from './scope.js';

/** One thing that a hosts file says of a group. With no other field, that it exists. */
export interface Statement {
  group: string;
  at: Position;
  child?: string;
  /** A pattern. */
  hosts?: string;
  /** Those of `hosts`, or else of the group. */
  variables?: Scope;
}

export interface Group {
  name: string;
  priority: number;
  parents: Set<Group>;
  children: Set<Group>;
  hosts: Set<Host>;
  scopes: Scope[];
}

export interface Host {
  name: string;
  /** Those that list it. */
  groups: Set<Group>;
  scopes: Scope[];
}

/** Some groups and all that they lead to, nearest first. */
function closure(start: Iterable<Group>, way: 'parents' | 'children'): Set<Group> {
  const found = new Set(start);
  for (const group of found) for (const next of group[way]) found.add(next);
  return found;
}

/** The groups and hosts of an inventory. */
export class Groups {
  readonly groups = new Map<string, Group>();
  readonly hosts = new Map<string, Host>();
  /** Statements that name a group before it is declared, by that name. */
  private readonly waiting = new Map<string, Statement[]>();
  private hostCount = 0;

  constructor(statements: readonly Statement[]) {
    this.group('all');
    this.group('ungrouped');
    for (const statement of statements) this.apply(statement);
    for (const [name, [first]] of this.waiting) {
      const fix = `add a section [${name}], even an empty one. Or ${chooseFrom(name, [...this.groups.keys()])}`;
      if (first)
        throw badHosts(`the group "${name}" is not declared, so Ansible refuses this file`, fix, first.at);
    }
  }

  /** Makes the group if there is none. */
  group(name: string): Group {
    return remembered(this.groups, name, () => ({
      name,
      priority: 1,
      parents: new Set(),
      children: new Set(),
      hosts: new Set(),
      scopes: [],
    }));
  }

  /** Makes the host if there is none. */
  addHost(name: string, group: Group): Host {
    const host = remembered(this.hosts, name, (): Host => ({ name, groups: new Set(), scopes: [] }));
    host.groups.add(group);
    group.hosts.add(host);
    return host;
  }

  /** A group's own hosts come before those of its children. */
  hostsOf(name: string): Host[] {
    return [...new Set([...closure([this.group(name)], 'children')].flatMap(({ hosts }) => [...hosts]))];
  }

  /** All that a host is in, from the weakest: by depth, then by priority, then by name. */
  groupsOf(host: Host): Group[] {
    const all = this.group('all');
    const depths = new Map([[all, 0]]);
    const depthOf = (group: Group): number =>
      remembered(depths, group, () => 1 + Math.max(0, ...[...group.parents].map(depthOf)));
    return [...closure([all, ...host.groups], 'parents')]
      .filter(({ name }) => name !== 'ungrouped')
      .sort((a, b) => depthOf(a) - depthOf(b) || a.priority - b.priority || (a.name < b.name ? -1 : 1));
  }

  private apply(statement: Statement): void {
    const { group: name, child, hosts, variables, at } = statement;
    const needed = child ?? (variables && hosts === undefined ? name : undefined);
    if (needed !== undefined && !this.groups.has(needed)) return addTo(this.waiting, needed, statement);
    const group = this.group(name);
    checkCount('groups', this.groups.size, at);
    const waiting = this.waiting.get(name) ?? [];
    this.waiting.delete(name);
    for (const each of waiting) this.apply(each);
    if (child !== undefined) this.link(group, this.group(child), at);
    else if (hosts !== undefined) {
      const names = expandHosts(hosts, at);
      checkCount('hosts', (this.hostCount += names.length), at);
      for (const host of names) this.addHost(host, group).scopes.push(...(variables ? [variables] : []));
    } else if (variables) this.setVariables(group, variables);
  }

  private link(parent: Group, child: Group, at: Position): void {
    if (child.name === 'all' || closure([parent], 'parents').has(child))
      throw badHosts(`this makes the group "${child.name}" a child of itself`, 'remove one of the links', at);
    parent.children.add(child);
    child.parents.add(parent);
  }

  private setVariables(group: Group, variables: Scope): void {
    group.scopes.push(variables);
    // Ansible heeds this variable in a hosts file only, and not in group_vars.
    const priority = variables.get('ansible_group_priority');
    if (!priority) return;
    group.priority = Math.trunc(Number(String(priority.data)));
    if (!Number.isNaN(group.priority)) return;
    const at = priority.document.at(priority.path);
    throw badHosts('ansible_group_priority is not a number', 'write a whole number', at);
  }
}
