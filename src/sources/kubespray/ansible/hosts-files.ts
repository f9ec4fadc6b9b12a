import { basename, extname, join } from 'node:path';
import { asDoubt, type Diagnostic, error, startOf, warning } from '../../../diagnostics/diagnostic.js';
import { collecting, InputError } from '../../../diagnostics/failure.js';
import { shellLine } from '../../../diagnostics/format.js';
import type { Files } from '../../../io/files.js';
import { showPath } from '../../../io/paths.js';
import { MAX_SPEC_BYTES, readText } from '../../../io/read.js';
import { isHidden, walk } from '../../../io/walk.js';
import type { Statement } from './groups.js';
import { readIniHosts } from './hosts-ini.js';
import { hasGroups, readYamlHosts } from './hosts-yaml.js';
import { parseDocument } from './scope.js';
import { inAnsibleOrder, isYamlName } from './vars-folder.js';

/** The formats that only Ansible can read, as a message names them. */
const FOR_ANSIBLE = {
  script: 'a script',
  plugin: "an inventory plugin's configuration",
  toml: 'TOML',
  vault: 'encrypted',
};
type HostsFormat = 'ini' | 'yaml' | keyof typeof FOR_ANSIBLE;

/** What Ansible, set up as kubespray sets it up, passes over in an inventory's folder; and our own output. */
const IGNORED =
  /(?:^|\/)(?:group_vars|host_vars|vars_plugins|artifacts|credentials|generated)$|(?:~|\.(?:orig|bak|cfg|retry|py[co]|creds|gpg|swp|rpm|md|txt|rst))$/;
const HOSTS_NAME = /^(?:hosts|inventory)(?:\.(?:ini|ya?ml|json|toml|py|sh))?$/;
const KUBESPRAY_GROUP = /\b(?:kube_control_plane|kube[_-]node|kube-master|k8s[_-]cluster)\b/;

/** Undefined if this is no hosts file. */
export function hostsFormatOf(text: string, file: string): HostsFormat | undefined {
  const extension = extname(file);
  if (text.startsWith('#!') && !/^\.(?:ini|ya?ml)$/.test(extension)) return 'script';
  if (text.startsWith('$ANSIBLE_VAULT')) return HOSTS_NAME.test(basename(file)) ? 'vault' : undefined;
  if (extension === '.toml') return 'toml';
  if (extension === '.ini' || /^\uFEFF?\[[\w.-]+(?::\w+)?\][ \t]*(?:#.*)?$/m.test(text)) return 'ini';
  if (extension === '' && /^\w[\w.[\]:-]*(?<!:)[ \t]+ansible_\w+=/m.test(text)) return 'ini';
  if (!isYamlName(file)) return undefined;
  if (/^["']?plugin["']?: *\S/m.test(text) && !/^(?:\w+_tolerations|kube_network_plugin):/m.test(text))
    return 'plugin';
  if (!/\b(?:hosts|children|vars)["']?:/.test(text)) return undefined;
  if (HOSTS_NAME.test(basename(file))) return 'yaml';
  const document = collecting([], () => parseDocument(text, file));
  return (document ? hasGroups(document.value) : KUBESPRAY_GROUP.test(text)) ? 'yaml' : undefined;
}

function dynamicInventory(make: typeof error, format: keyof typeof FOR_ANSIBLE, file: string): Diagnostic {
  const ansible = shellLine(['ansible-inventory', '-i', file]);
  const message = `this is ${FOR_ANSIBLE[format]}, so only Ansible can tell its hosts; tolerate runs nothing`;
  const fix = `pipe in the variables of the first control-plane host: ${ansible} --host HOST | tolerate generate -
or save a hosts file beside group_vars, and name that: ${ansible} --list --yaml`;
  return asDoubt(make('dynamic-inventory', message, fix, startOf(file)));
}

export function readHosts(
  text: string,
  file: string,
  format: HostsFormat,
  diagnostics: Diagnostic[],
): Statement[] {
  if (format === 'ini') return readIniHosts(text, file);
  if (format === 'yaml') return readYamlHosts(parseDocument(text, file), diagnostics);
  throw new InputError(dynamicInventory(error, format, file));
}

/**
 * What the hosts files in a folder say, in Ansible's order; undefined if it has none. Like Ansible, this passes
 * over a file that it cannot read as one, unless that is plainly meant as one. `isNamed` is false where the user
 * named only the group_vars in the folder: then what lies deeper is left alone, and a script is no error.
 */
export function readHostsIn(
  folder: string,
  isNamed: boolean,
  files: Files,
  diagnostics: Diagnostic[],
): Statement[] | undefined {
  const isDeeper = (path: string): boolean => !isNamed && files.kindOf(join(folder, path)) === 'folder';
  const tree = walk(folder, (path) => isHidden(path) || IGNORED.test(path) || isDeeper(path));
  for (const each of tree.folders) files.dependOn(each);
  const found = inAnsibleOrder(tree.files).flatMap((relative) => {
    const path = join(folder, relative);
    const [file, hasHostsName] = [showPath(path), HOSTS_NAME.test(basename(path))];
    const mustRead = hasHostsName || file.endsWith('.ini');
    const text = collecting(mustRead ? diagnostics : [], () => readText({ path }, MAX_SPEC_BYTES)) ?? '';
    const format = hostsFormatOf(text, file);
    if (format || hasHostsName) files.dependOn(path);
    if (!format) return [];
    const isMeant = hasHostsName || format === 'plugin' || KUBESPRAY_GROUP.test(text);
    if (format === 'ini' || format === 'yaml') {
      const sink = isMeant && (isYamlName(file) || file.endsWith('.ini')) ? diagnostics : [];
      const statements = collecting(sink, () => readHosts(text, file, format, sink));
      return statements ? [statements] : [];
    }
    const isInventory = isMeant || (format === 'script' && text.includes('--list'));
    if (isInventory || (isNamed && format === 'script'))
      diagnostics.push(dynamicInventory(isInventory && isNamed ? error : warning, format, file));
    return [];
  });
  return found.length > 0 ? found.flat() : undefined;
}
