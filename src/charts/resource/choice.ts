import { error } from '../../diagnostics/diagnostic.js';
import { InputError } from '../../diagnostics/failure.js';
import { listed } from '../../diagnostics/format.js';
import { chooseFrom } from '../../diagnostics/suggest.js';
import { showPath } from '../../io/paths.js';
import { kindOf } from '../../io/read.js';
import type { Identity } from '../../kube/workload.js';
import type { DescribedRelease } from '../../spec/model.js';
import type { SourceContext } from '../../repo/workspace.js';
import { objectsOfFile, type Catalog, type Found, type Written } from '../../repo/objects.js';

type Named = Pick<Identity, 'name' | 'namespace'>;

export const fullName = ({ namespace, name }: Named): string =>
  `${namespace === null ? '' : `${namespace}/`}${name ?? ''}`;

/** The one release that a source's `name`, NAME or NAMESPACE/NAME, stands for. */
export function chooseRelease<T extends Named>(
  releases: readonly T[],
  { type, file, name }: DescribedRelease,
  noun: string,
): T {
  const chosen = releases.filter((each) => name === undefined || [each.name, fullName(each)].includes(name));

  const fail = (code: string, problem: string, fix: string): InputError =>
    new InputError(error(code, `${showPath(file.path)} has ${problem}`, fix, file.at));
  const [only, second] = chosen;
  if (only?.name === null && !second) throw fail('nameless-release', `a nameless ${noun}`, 'give it a name');
  if (only && !second) return only;
  if (releases.length === 0) throw fail('no-release', `no ${noun}`, `point "${type}" at what holds one`);
  if (chosen.length === 0)
    throw fail(
      'unknown-release',
      `no ${noun} named "${name}"`,
      chooseFrom(name ?? '', releases.map(fullName)),
    );
  const names = [...new Set(chosen.map(fullName))];
  throw fail(
    'many-releases',
    `more than one ${noun}${name === undefined ? '' : ` named "${name}"`}: ${listed(names, 100)}`,
    names.length > 1
      ? `choose one, as in ${type}: {path: ..., name: ${names[0]}}`
      : 'point "path" at one of them',
  );
}

/** The first of these tests that any object passes picks the objects. */
export function narrowed<T>(objects: readonly T[], ...tests: ((each: T) => boolean)[]): T[] {
  return tests.map((test) => objects.filter(test)).find((some) => some.length > 0) ?? [];
}

/** The same object before or after kustomize, which may give it a namespace, a prefix and a suffix. */
export function counterpart(found: Found, objects: readonly Found[]): Found | undefined {
  const name = found.name ?? '';
  const alike = narrowed(
    objects.filter(({ group, kind }) => group === found.group && kind === found.kind),
    (each) => each.name === name && each.namespace === found.namespace,
    (each) => each.name === name && each.namespace === null,
    (each) => each.name === name,
    (each) => each.name !== null && (each.name.includes(name) || name.includes(each.name)),
  );
  return alike.length === 1 ? alike[0] : undefined;
}

/** An object as it is written, in the file that a kustomization lists under `resources`. */
export function asWritten(found: Found, { graphs }: Catalog, context: SourceContext): Written | undefined {
  if (found.origin) return found as Written;
  const files = new Set(graphs.flatMap(({ resources }) => [...resources]));
  const objects = [...files]
    .filter((path) => kindOf(path) === 'file')
    .flatMap((path) =>
      context.once(['objects', path], () => objectsOfFile(path, context.inputs.read({ path }))),
    );
  return counterpart(found, objects) as Written | undefined;
}
