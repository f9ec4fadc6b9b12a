import { join } from 'node:path';
import {
  error,
  isError,
  startOf,
  warning,
  type Diagnostic,
  type Position,
} from '../../diagnostics/diagnostic.js';
import { closest } from '../../diagnostics/suggest.js';
import { kindTable, patternOf } from '../../kube/kinds.js';
import { getAt, startsWith, type Path } from '../../kube/path.js';
import { BUILT_IN_SETS } from '../../kube/sets.js';
import { workloadsIn, type Workload } from '../../kube/workload.js';
import { Cursor } from '../../spec/cursor.js';
import { DEFAULT_LAYER } from '../../spec/layer.js';
import type { Layer, Spec, Target } from '../../spec/model.js';
import { SPEC_KEYS } from '../../spec/spec.js';
import { readToleration } from '../../spec/tolerations.js';
import { mergeInventory, type Inventory, type VarsFile } from './inventory.js';
import { ADDONS, type Addon, type Variable } from './variables.js';

const KNOWN = ADDONS.flatMap(({ variables }) => variables.map(({ name }) => name));

/** The path of the first Jinja expression in a value. */
function findJinja(value: unknown, path: Path): Path | undefined {
  if (typeof value === 'string') return /\{[{%]/.test(value) ? path : undefined;
  if (typeof value !== 'object' || value === null) return undefined;
  // Unquoted, `{{ x }}` parses as a map whose key is a map.
  return Object.entries(value)
    .map(([key, child]) => (key.startsWith('{') ? path : findJinja(child, [...path, key])))
    .find((found) => found !== undefined);
}

function readVariable(
  { name, adds, unused }: Variable,
  inventory: Inventory,
  diagnostics: Diagnostic[],
): (Layer & { at: Position })[] {
  const path = patternOf(name) as Path;
  const { value: top, yaml } = inventory.get(String(path[0])) ?? {};
  const value = getAt(top, path.slice(1));
  if (!yaml || value === undefined) return [];
  const cursor = new Cursor(yaml, diagnostics, '', path);
  const vault = yaml.tagged.find((each) => each.tag !== '!unsafe' && startsWith(each.path, path));
  const opaque = vault?.path ?? findJinja(value, path);
  if (opaque) {
    const message = `${name} holds ${vault ? `a ${vault.tag} value` : 'Jinja'}, which only Ansible can evaluate`;
    diagnostics.push(error('needs-ansible', message, 'write the tolerations out', yaml.at(opaque)));
  }
  const tolerations = opaque ? [] : cursor.items(value, readToleration);
  if (unused && tolerations.length > 0) {
    const fix = 'to have kubespray apply it too, move it to metallb_config.controller.tolerations';
    diagnostics.push(warning('unused-variable', `no kubespray template reads ${name}`, fix, cursor.keyAt));
  }
  return [{ name, replace: !adds, additions: [{ tolerations, at: cursor.keyAt }], at: cursor.keyAt }];
}

/** An add-on for each `x_tolerations` and `x_extra_tolerations` that kubespray does not have. */
function unknownAddons(inventory: Inventory, diagnostics: Diagnostic[]): Addon[] {
  const addons = new Map<string, Addon>();
  for (const [name, { yaml }] of inventory) {
    const [, stem, extra] = /^([A-Za-z0-9]\w*?)(_extra)?_tolerations$/.exec(name) ?? [];
    if (!stem || KNOWN.includes(name)) continue;
    const plain = stem.replaceAll('_', '-').toLowerCase();
    const component = ADDONS.some((addon) => addon.component === plain) ? name.replaceAll('_', '-') : plain;
    const addon = addons.get(component) ?? { component, variables: [], valuesPath: 'tolerations' };
    addon.variables.splice(extra ? addon.variables.length : 0, 0, { name, ...(extra && { adds: true }) });
    addons.set(component, addon);
    const near = closest(name, KNOWN);
    const message = `kubespray has no variable ${name}, so ${component}/values.yaml gets a top-level "tolerations"`;
    const fix = near
      ? `did you mean "${near}"?`
      : 'check that the chart reads that key, or name the chart in a tolerate.yaml';
    diagnostics.push(warning('unknown-variable', message, fix, yaml.keyAt([name])));
  }
  return [...addons.values()];
}

function shippedWorkloads(addon: Extract<Addon, { workloads: unknown }>, inventory: Inventory): Workload[] {
  const isDual = inventory.get('dns_mode')?.value === 'coredns_dual';
  const objects = addon.workloads.flatMap(({ kind, name, tolerations, dualSuffix }) =>
    [name, ...(isDual && dualSuffix ? [name + dualSuffix] : [])].map((each) => ({
      apiVersion: 'apps/v1',
      kind,
      metadata: { name: each, namespace: addon.namespace },
      spec: { template: { spec: { tolerations } } },
    })),
  );
  return workloadsIn(objects, kindTable());
}

function toTarget(addon: Addon, layers: Layer[], at: Position, inventory: Inventory): Target {
  const common = { component: addon.component, environment: null, layers, rules: [], at };
  if ('valuesPath' in addon) {
    const paths = [{ path: patternOf(addon.valuesPath) as Path }];
    return { ...common, source: { type: 'helm' }, helm: { values: [], paths }, emit: 'values' };
  }
  const source = { type: 'kubespray', workloads: shippedWorkloads(addon, inventory) } as const;
  return { ...common, source, helm: { values: [] }, emit: 'component' };
}

/** The place of the variable that shows cilium to be in use. */
function ciliumInUse(inventory: Inventory): Position | undefined {
  const plugin = inventory.get('kube_network_plugin');
  if (plugin) return plugin.value === 'cilium' ? plugin.yaml.keyAt(['kube_network_plugin']) : undefined;
  const [name, variable] = [...inventory].find(([each]) => each.startsWith('cilium_')) ?? [];
  return variable?.yaml.keyAt([name ?? '']);
}

function nothingFound(source: string, files: VarsFile[], inventory: Inventory): Diagnostic {
  const plugin = inventory.get('kube_network_plugin');
  const why = plugin
    ? `kube_network_plugin is ${JSON.stringify(plugin.value)}, not cilium`
    : 'nothing says that cilium is in use';
  const message = `nothing to generate: read as kubespray group_vars, this gives no *_tolerations variable an entry, and ${why}`;
  const keys = files.length === 1 ? (files[0]?.text.match(/^\w+(?=:)/gm) ?? []) : [];
  const slip = keys.find((key) => closest(key, [...SPEC_KEYS, ...KNOWN]) && !KNOWN.includes(key));
  const hint = slip
    ? `did you mean "${closest(slip, [...SPEC_KEYS, ...KNOWN])}" for "${slip}"? Otherwise `
    : '';
  const fix = `${hint}set cilium_operator_tolerations or "kube_network_plugin: cilium", or write a spec with "components"`;
  return error(
    'nothing-to-generate',
    message,
    fix,
    plugin?.yaml.at(['kube_network_plugin']) ?? startOf(source),
  );
}

/** Reads kubespray's group_vars as a spec. Output goes below `folder`: Ansible would read it in the inventory. */
export function readGroupVars(source: string, files: VarsFile[], folder: string): Spec {
  const diagnostics: Diagnostic[] = [];
  const inventory = mergeInventory(files, diagnostics);
  const targets = [...ADDONS, ...unknownAddons(inventory, diagnostics)].flatMap((addon) => {
    const layers = addon.variables.flatMap((variable) => readVariable(variable, inventory, diagnostics));
    const implied = addon.component === 'cilium' && layers.length === 0 && ciliumInUse(inventory);
    if (implied) return toTarget(addon, [DEFAULT_LAYER], implied, inventory);
    const changesNothing =
      'workloads' in addon &&
      layers.every(
        ({ replace, additions }) =>
          !additions[0]?.tolerations.length && !(replace && addon.workloads[0]?.tolerations),
      );
    return !layers[0] || changesNothing ? [] : toTarget(addon, layers, layers[0].at, inventory);
  });
  if (targets.length === 0 && !diagnostics.some(isError))
    diagnostics.push(nothingFound(source, files, inventory));
  const output = join(folder, 'generated');
  return {
    file: source,
    isGroupVars: true,
    folder,
    output,
    kinds: [],
    sets: BUILT_IN_SETS,
    pools: [],
    vars: {},
    environments: [],
    targets,
    diagnostics,
  };
}
