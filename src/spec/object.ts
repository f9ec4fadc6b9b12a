import type { Position } from '../diagnostics/diagnostic.js';
import { badInput } from '../diagnostics/failure.js';
import { formatPath, getAt, type Path } from '../kube/path.js';
import { MAX_DEPTH } from '../yaml/limits.js';
import type { LocatedYaml } from '../yaml/located.js';

const positionOf = (path: Path): Position => ({
  file: '<object>',
  line: 1,
  column: 1,
  path: formatPath(['spec', ...path]),
});

/** The schema lets a toleration's value or a node label be a number or a boolean, and they are read as text. */
const isText = (path: Path): boolean =>
  !path.includes('stubs') && (path.at(-1) === 'value' || path.at(-2) === 'nodeSelector');

/** Of whatever realm: test runners make objects in their own. */
const isPlain = (value: object): boolean => !Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value);

function nameOf(value: unknown): string {
  if (typeof value === 'object') return `an instance of ${value?.constructor?.name}`;
  return typeof value === 'number' || value === undefined ? String(value) : `a ${typeof value}`;
}

/** Refuses what JSON would drop or change without a word, such as a Map or NaN. */
function copyOf(value: unknown, path: Path, parents: readonly unknown[]): unknown {
  if (value === null || typeof value === 'string') return value;
  if (typeof value === 'boolean' || Number.isFinite(value)) return isText(path) ? String(value) : value;
  const fix = 'give only plain objects, arrays, strings, numbers, booleans and null';
  const refusal = (cause: string): Error =>
    badInput('wrong-type', `a spec cannot hold this value: ${cause}`, fix, positionOf(path));
  if (parents.includes(value)) throw refusal('it contains itself');
  if (path.length > MAX_DEPTH) throw refusal(`it is nested more than ${MAX_DEPTH} levels deep`);
  const child = (each: unknown, step: string | number): unknown =>
    copyOf(each, [...path, step], [...parents, value]);
  if (Array.isArray(value)) return Array.from(value, child);
  if (typeof value !== 'object' || !isPlain(value)) throw refusal(`it is ${nameOf(value)}`);
  const entries = Object.entries(value).filter(([, each]) => each !== undefined);
  return Object.fromEntries(entries.map(([key, each]) => [key, child(each, key)]));
}

/** A spec that a program gives as an object, as if parsed. Its places are paths into that object. */
export function locateObject(spec: unknown): LocatedYaml {
  const value = copyOf(spec, [], []);
  const at = (path: Path): Position =>
    path.length === 0 || getAt(value, path) !== undefined ? positionOf(path) : at(path.slice(0, -1));
  return { value, at, keyAt: at, duplicates: [], tagged: [] };
}
