import { join } from 'node:path';
import type { Diagnostic, Position } from '../../diagnostics/diagnostic.js';
import { asDoubt, error, isError, startOf, warning } from '../../diagnostics/diagnostic.js';
import { collecting } from '../../diagnostics/failure.js';
import { closest } from '../../diagnostics/suggest.js';
import { showPath } from '../../io/paths.js';
import { STDIN } from '../../io/read.js';
import type { Path } from '../../kube/path.js';
import { DEFAULT_LAYER } from '../../spec/layer.js';
import type { Layer, Spec, Target } from '../../spec/model.js';
import { SPEC_KEYS } from '../../spec/spec.js';
import { type Evaluated, type HostVariables, isOn } from './ansible/host-variables.js';
import type { Inventory } from './ansible/inventory.js';
import { RenderingHost } from './cluster.js';
import { misspelt, misspeltWarning, namesOf, pathOf, readList } from './lists.js';
import { type Addon, ADDONS, shippedWorkloads, VARIABLE_NAMES, VARIABLES } from './variables.js';

const PLUGIN = 'kube_network_plugin';
const LIST_NAME = /^([A-Za-z0-9]\w*?)(_extra)?_tolerations$/;
const KNOWN = VARIABLES.flatMap(namesOf);

/** A variable that only switches things on. The rest can be read without it. */
function setting(variables: HostVariables, name: string): Evaluated | undefined {
  const problems: Diagnostic[] = [];
  const found = collecting(problems, () => variables.evaluate([name], (_, typed) => typed));
  variables.diagnostics.push(...problems.map((problem): Diagnostic => ({ ...problem, severity: 'warning' })));
  return found;
}

/** The place of the variable that shows cilium to be in use. */
function ciliumInUse(variables: HostVariables): Position | undefined {
  const [plugin, beside] = [setting(variables, PLUGIN), setting(variables, 'cilium_deploy_additionally')];
  if (plugin?.data === 'cilium') return plugin.cursor.keyAt;
  if (beside && isOn(beside.data)) return beside.cursor.keyAt;
  if (variables.written([PLUGIN])) return undefined;
  return variables.find((name) => name.startsWith('cilium_'))[0]?.[1];
}

function targetOf(variables: HostVariables, addon: Addon, layers: Layer[], at: Position): Target {
  const { component, valuesPath } = addon;
  const common = { component, environment: null, runTimePods: 'name' as const, layers, rules: [], at };
  if (valuesPath) {
    const paths = [{ path: pathOf(valuesPath) }];
    return { ...common, source: { type: 'helm', paths: [] }, helm: { values: [], paths }, emit: 'values' };
  }
  const workloads = shippedWorkloads(addon, setting(variables, 'dns_mode')?.data === 'coredns_dual');
  const source = { type: 'kubespray', paths: [], workloads };
  return { ...common, source, helm: { values: [] }, emit: 'component' };
}

function targetsOf(variables: HostVariables, addon: Addon): Target[] {
  const implied = addon.component === 'cilium' ? ciliumInUse(variables) : undefined;
  const lists = addon.variables
    .filter(({ name }) => implied || variables.written(pathOf(name).slice(0, 1)))
    .flatMap((variable) => {
      const list = readList(variables, variable);
      return list ? { ...list, replace: !variable.adds } : [];
    });
  if (!lists[0]) return implied ? [targetOf(variables, addon, [DEFAULT_LAYER], implied)] : [];
  const shipped = addon.workloads[0]?.tolerations;
  const changesList = lists.some(
    ({ tolerations, replace }) => tolerations.length > 0 || (replace && shipped),
  );
  const layers = lists.map(({ name, replace, ...addition }) => ({ name, replace, additions: [addition] }));
  return addon.valuesPath || changesList ? [targetOf(variables, addon, layers, lists[0].at)] : [];
}

/** An add-on for each `x_tolerations` and `x_extra_tolerations` that kubespray does not have and no variable uses. */
function unknownAddons(variables: HostVariables): Addon[] {
  const found = variables.find((name) => LIST_NAME.test(name) && !KNOWN.includes(name));
  // This finds out which of them are only parts of another.
  for (const [name] of found) collecting([], () => variables.evaluate([name]));
  const addons = new Map<string, Addon>();
  for (const [name, at] of found.filter(([name]) => !variables.referenced.has(name))) {
    const [, stem = '', extra] = LIST_NAME.exec(name) ?? [];
    const plain = stem.replaceAll('_', '-').toLowerCase();
    const component = ADDONS.some((addon) => addon.component === plain) ? name.replaceAll('_', '-') : plain;
    const others = addons.get(component)?.variables ?? [];
    const own = extra ? [...others, { name, adds: true as const }] : [{ name }, ...others];
    addons.set(component, { component, variables: own, workloads: [], valuesPath: 'tolerations' });
    const near = closest(name, VARIABLE_NAMES);
    const message = `kubespray has no variable ${name}, so ${component}/values.yaml gets a top-level "tolerations"`;
    const fix = near
      ? `did you mean "${near}"?`
      : 'check that the chart reads that key, or name the chart in a tolerate.yaml';
    const finding = warning('unknown-variable', message, fix, at);
    variables.diagnostics.push(near ? asDoubt(finding) : finding);
  }
  return [...addons.values()];
}

function nothingFound(home: string, variables: HostVariables): Diagnostic {
  const plugin = setting(variables, PLUGIN);
  const why = plugin
    ? `${PLUGIN} is ${JSON.stringify(plugin.data)}, not cilium`
    : 'nothing says that cilium is in use';
  const message = `nothing to generate: this was read as kubespray group_vars, but no *_tolerations variable has an entry, and ${why}`;
  const [slip] = plugin ? [] : misspelt(variables, SPEC_KEYS);
  const hint = slip ? `did you mean "${slip.meant}" for "${slip.typed}"? Otherwise ` : '';
  const fix = `${hint}set cilium_operator_tolerations or "${PLUGIN}: cilium", or write a spec with "components"`;
  const at = plugin?.cursor.at ?? startOf(home === STDIN ? home : showPath(home));
  return error('nothing-to-generate', message, fix, at);
}

/** The default tolerates every taint, so it is not written where the list may be in something that was passed over. */
const besideDefault = (finding: Diagnostic): Diagnostic => ({
  ...finding,
  severity: 'error',
  fix: `${finding.fix}\nThe default, "operator: Exists", would be written. If you mean that, set cilium_operator_tolerations: [{operator: Exists}]`,
});

/** The variables that a target may come from. */
function pathsIn(variables: HostVariables): Path[] {
  const lists = variables.find((name) => LIST_NAME.test(name)).map(([name]) => name);
  return [...new Set([...KNOWN, PLUGIN, ...lists])].map(pathOf);
}

/** An inventory as a spec. Output goes below `folder`: Ansible would read it in the inventory. */
export function specOfInventory(inventory: Inventory, folder: string): Spec {
  const { diagnostics, home } = inventory;
  const host = new RenderingHost(inventory);
  const { variables } = host;
  const targets = ADDONS.flatMap((addon) => targetsOf(variables, addon));
  targets.push(...unknownAddons(variables).flatMap((addon) => targetsOf(variables, addon)));
  const slips = misspelt(variables, [...VARIABLE_NAMES, PLUGIN, 'cilium_extra_values', 'metallb_config']);
  diagnostics.push(
    ...slips.filter(({ typed }) => !LIST_NAME.test(typed)).map((slip) => asDoubt(misspeltWarning(slip))),
    ...host.passedOver(pathsIn),
  );
  if (targets.length === 0 && !diagnostics.some(isError)) diagnostics.push(nothingFound(home, variables));
  const usesDefault = targets.some(({ layers }) => layers.includes(DEFAULT_LAYER));
  return {
    file: home,
    isGroupVars: true,
    folder,
    output: join(folder, 'generated'),
    kinds: [],
    pools: [],
    vars: {},
    environments: [],
    targets,
    diagnostics: diagnostics.map((each) => (usesDefault && each.doubt ? besideDefault(each) : each)),
  };
}
