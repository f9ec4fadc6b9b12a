import type { Code } from '../../diagnostics/codes.js';
import { badInput, type InputError } from '../../diagnostics/failure.js';
import { listed } from '../../diagnostics/format.js';
import { chooseFrom } from '../../diagnostics/suggest.js';
import { showPath } from '../../io/paths.js';
import type { Identity } from '../../kube/workload.js';
import { fullName } from '../../repo/objects.js';
import type { FileReference, SourceKey } from '../../spec/model.js';

export type Named = Pick<Identity, 'name' | 'namespace'>;

/** The one release that a source's `name`, NAME or NAMESPACE/NAME, stands for. */
export function chooseRelease<T extends Named>(
  releases: readonly T[],
  { type, file, name }: SourceKey & { file: FileReference },
  noun: string,
): T {
  const chosen = releases.filter((each) => name === undefined || [each.name, fullName(each)].includes(name));

  const fail = (code: Code, problem: string, fix: string): InputError =>
    badInput(code, `${showPath(file.path)} has ${problem}`, fix, file.at);
  const [only, second] = chosen;
  if (only?.name === null && !second) throw fail('missing-key', `a nameless ${noun}`, 'give it a name');
  if (only && !second) return only;
  if (releases.length === 0)
    throw fail('wrong-source', `no ${noun}`, `point "${type}" at a file or folder that holds one`);
  if (chosen.length === 0)
    throw fail('wrong-source', `no ${noun} named "${name}"`, chooseFrom(name ?? '', releases.map(fullName)));
  const names = [...new Set(chosen.map(fullName))];
  const problem = `more than one ${noun}${name === undefined ? '' : ` named "${name}"`}: ${listed(names, 100)}`;
  const byName = `choose one, as in ${type}: {path: ..., name: ${names[0]}}`;
  throw fail('wrong-source', problem, names.length > 1 ? byName : 'point "path" at one of them');
}

/** The first of these tests that any object passes picks the objects. */
export function narrowed<T>(objects: readonly T[], ...tests: ((each: T) => boolean)[]): T[] {
  return tests.map((test) => objects.filter(test)).find((some) => some.length > 0) ?? [];
}
