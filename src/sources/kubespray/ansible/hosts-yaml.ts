import { warning, type Diagnostic } from '../../../diagnostics/diagnostic.js';
import { chooseFrom } from '../../../diagnostics/suggest.js';
import { formatPath, isData } from '../../../kube/path.js';
import type { Statement } from './groups.js';
import { badHosts } from './host-pattern.js';
import { entriesAt, type Document, type Value } from './scope.js';

const SECTIONS = ['hosts', 'children', 'vars'];

/** Whether YAML is laid out as groups. */
export function hasGroups(value: unknown): boolean {
  const groups = Object.values(isData(value) ? value : {}).filter((group) => group !== null);
  return groups.every(isData) && groups.some((group) => SECTIONS.some((section) => section in group));
}

function mappingOf({ data, document, path }: Value): Map<string, Value> {
  if (data === null || isData(data)) return entriesAt(document, path);
  const fix = 'write each entry as "name:", with no dash before it';
  throw badHosts(`${formatPath(path) || 'a hosts file'} must be a mapping`, fix, document.at(path));
}

/** A lone name may stand in place of a mapping. */
const membersOf = (section: Value): Map<string, Value> =>
  typeof section.data === 'string'
    ? new Map([[section.data, { ...section, data: null }]])
    : mappingOf(section);

export function readYamlHosts(document: Document, diagnostics: Diagnostic[]): Statement[] {
  function readGroup([group, value]: [string, Value]): Statement[] {
    const statements = [...mappingOf(value)].flatMap(([key, section]): Statement[] => {
      const at = document.keyAt(section.path);
      if (key === 'vars') return [{ group, at, variables: mappingOf(section) }];
      if (!SECTIONS.includes(key)) {
        const message = `Ansible ignores "${key}" in the group "${group}"`;
        diagnostics.push(warning('unknown-key', message, chooseFrom(key, SECTIONS), at));
        return [];
      }
      return [...membersOf(section)].flatMap(([name, member]) => {
        const at = document.keyAt(member.path);
        return key === 'hosts'
          ? { group, at, hosts: name, variables: mappingOf(member) }
          : [...readGroup([name, member]), { group, at, child: name }];
      });
    });
    return [{ group, at: document.keyAt(value.path) }, ...statements];
  }
  return [...mappingOf({ data: document.value, document, path: [] })].flatMap(readGroup);
}
