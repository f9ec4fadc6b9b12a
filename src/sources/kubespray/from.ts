import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { badInput } from '../../diagnostics/failure.js';
import { chooseFrom } from '../../diagnostics/suggest.js';
import type { Files } from '../../io/files.js';
import { showPath } from '../../io/paths.js';
import type { Located } from '../../io/read.js';
import type { Toleration } from '../../kube/toleration.js';
import { readInventory } from './ansible/inventory.js';
import { RenderingHost } from './cluster.js';
import { misspelt, misspeltWarning, namesOf, pathOf, readList } from './lists.js';
import { VARIABLE_NAMES, VARIABLES } from './variables.js';

/** The list that an inventory gives a variable, or else kubespray's default. */
export function readFromInventory(
  source: Located,
  name: string,
  files: Files,
  diagnostics: Diagnostic[],
): Toleration[] {
  const inventory = readInventory(source, files);
  const host = new RenderingHost(inventory);
  const known = VARIABLES.find((each) => namesOf(each).includes(name));
  const variable = known?.name === name ? known : { name };
  const list = readList(host.variables, variable);
  const slips = list ? [] : misspelt(host.variables, [name]);
  diagnostics.push(...host.passedOver(() => namesOf(variable).map(pathOf)), ...inventory.diagnostics);
  if (list) return list.tolerations;
  if (!known && !host.variables.written(pathOf(name))) {
    const message = `the inventory does not set ${name}, and kubespray has no such variable`;
    const names = [...slips.map(({ typed }) => typed), ...VARIABLE_NAMES];
    throw badInput('bad-inventory', message, chooseFrom(name, names), source.at);
  }
  if (!inventory.groupVars && files.kindOf(source.path) === 'folder') {
    const fix = "name an inventory's folder, its hosts file or its group_vars";
    const message = `${showPath(source.path)} has no hosts file and no group_vars`;
    throw badInput('wrong-source', message, fix, source.at);
  }
  diagnostics.push(...slips.map(misspeltWarning));
  return variable.default ?? [];
}

/** The entries that kubespray's variable does not replace, by key. */
export const keysBeyond = (name: string | undefined): string[] =>
  VARIABLES.find((each) => name && namesOf(each).includes(name))?.fixedKeys ?? [];
