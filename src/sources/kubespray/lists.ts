import { warning, type Diagnostic, type Position } from '../../diagnostics/diagnostic.js';
import { collecting } from '../../diagnostics/failure.js';
import { closest } from '../../diagnostics/suggest.js';
import { parsePattern, type Path } from '../../kube/path.js';
import { identityKey, type Toleration } from '../../kube/toleration.js';
import { readToleration } from '../../fields/tolerations/typed.js';
import type { HostVariables, ScalarReader } from './ansible/host-variables.js';
import { VARIABLE_NAMES, type Variable } from './variables.js';

/** The tolerations that an inventory gives a variable. */
interface List {
  /** The variable that has the last word on them. */
  name: string;
  tolerations: Toleration[];
  at: Position;
}

export const pathOf = (name: string): Path => (parsePattern(name) as Path | undefined) ?? [name];

/** Where a variable may be set, from the weakest. */
export const namesOf = ({ name, overriddenBy }: Variable): string[] =>
  overriddenBy ? [name, overriddenBy] : [name];

const readField: ScalarReader = (asWritten, typed, path) =>
  path.at(-1) === 'tolerationSeconds' ? typed : asWritten;

function readOne(variables: HostVariables, name: string): List | undefined {
  const found = collecting(variables.diagnostics, () => variables.evaluate(pathOf(name), readField));
  if (!found) return undefined;
  const { data, cursor } = found;
  if (typeof data !== 'string' || !data.startsWith('['))
    return { name, tolerations: cursor.items(data, readToleration), at: cursor.keyAt };
  const fix = "in YAML, remove the quotes around it. In INI, write it as Python does: [{'key': 'a'}]";
  return cursor.fail('wrong-type', `Ansible reads ${name} as text, and not as a list`, fix);
}

/** Undefined if the variable is unset. */
export function readList(variables: HostVariables, variable: Variable): List | undefined {
  const { diagnostics } = variables;
  const [first, override] = namesOf(variable).flatMap((name) => readOne(variables, name) ?? []);
  const keysOf = ({ tolerations }: List): string => tolerations.map(identityKey).join();
  if (first && override && keysOf(first) !== keysOf(override)) {
    const message = `${first.name} has no effect, since kubespray lets ${override.name} replace it`;
    diagnostics.push(warning('unused-variable', message, 'keep one of the two', first.at));
  }
  if (first?.tolerations.length && variable.unused) {
    const fix = 'to have kubespray apply it too, move it to metallb_config.controller.tolerations';
    diagnostics.push(warning('unused-variable', `no kubespray template reads ${first.name}`, fix, first.at));
  }
  const list = override ?? first;
  return variable.emptyIsUnset && list?.tolerations.length === 0 ? undefined : list;
}

interface Slip {
  typed: string;
  meant: string;
  at: Position;
}

/** Variables of the inventory that are nearly one of these, and that no other variable has referred to. */
export function misspelt(variables: HostVariables, names: readonly string[]): Slip[] {
  // An inventory has hundreds of names. Only those with one end intact are worth comparing.
  const endsOf = (name: string): string[] => [name.slice(0, 5), name.slice(-5)];
  const ends = new Set(names.flatMap(endsOf));
  const asLongAs = (typed: string): string[] =>
    names.filter(({ length }) => Math.abs(length - typed.length) <= 3);
  const isNear = (typed: string): unknown =>
    endsOf(typed).some((end) => ends.has(end.toLowerCase())) && closest(typed, asLongAs(typed));
  return variables
    .find((typed) => !names.includes(typed) && !VARIABLE_NAMES.includes(typed) && isNear(typed))
    .filter(([typed]) => !variables.referenced.has(typed))
    .map(([typed, at]) => ({ typed, meant: closest(typed, names) ?? '', at }));
}

export function misspeltWarning({ typed, meant, at }: Slip): Diagnostic {
  const message = `kubespray has no variable ${typed}, so it has no effect`;
  return warning('misspelt-variable', message, `did you mean "${meant}"?`, at);
}
