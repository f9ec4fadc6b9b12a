import { type Diagnostic, startOf } from '../diagnostics/diagnostic.js';
import { badInput } from '../diagnostics/failure.js';
import { type Data, isData, type Path } from '../kube/path.js';
import { type Assignment, valuesOf } from '../kube/values.js';
import { type LoadOptions, loadStream } from '../yaml/load.js';

/** One values file, as helm is to get it. */
export interface ValuesText {
  /** For messages. */
  name: string;
  text: string;
  /** The physical path of the file that holds it. */
  file?: string;
  /** The text before its placeholders were filled. */
  typed?: string;
  /** A template has printed it, and may have a key twice. Helm takes the last. */
  isLenient?: boolean;
}

export const asValuesText = (name: string, assignments: readonly Assignment[]): ValuesText => ({
  name,
  text: JSON.stringify(valuesOf(assignments)),
});

/** As Helm merges values: maps key by key, and anything else, lists included, replaced. */
export function mergeValues(under: Data, over: Data): Data {
  const merged = new Map(Object.entries(under));
  for (const [key, value] of Object.entries(over)) {
    const old = merged.get(key);
    merged.set(key, isData(old) && isData(value) ? mergeValues(old, value) : value);
  }
  return Object.fromEntries(merged);
}

export function loadValues(stack: readonly ValuesText[], options?: LoadOptions): Data {
  return stack
    .flatMap(({ name, text, isLenient }) =>
      loadStream(text, name, { readAs: 'helm', lastKeyWins: isLenient, ...options }).map((document) => {
        if (isData(document)) return document;
        const message = 'a values file must hold a mapping';
        throw badInput('wrong-type', message, 'write "key: value" lines', startOf(name));
      }),
    )
    .reduce(mergeValues, {});
}

/** One scalar in a release's values. */
export interface Unknown {
  path: Path;
  /** What stands there for a sample, where the unknown is only a part of a string. */
  around?(sample: string): string;
}

/** A doubt that is about nothing but these values. */
export interface Unknowns {
  finding: Diagnostic;
  values: Unknown[];
}

export const withoutNulls = (value: unknown): unknown =>
  isData(value)
    ? Object.fromEntries(
        Object.entries(value).flatMap(([key, each]) => (each === null ? [] : [[key, withoutNulls(each)]])),
      )
    : value;

/** The places of the scalars in some values. Undefined where they have a list, which could be one of tolerations. */
export function scalarPathsOf(values: Data | undefined): Path[] | undefined {
  const leaves = (value: unknown, path: Path): (Path | undefined)[] =>
    isData(value)
      ? Object.entries(value).flatMap(([key, each]) => leaves(each, [...path, key]))
      : [Array.isArray(value) ? undefined : path];
  const paths = leaves(values, []);
  return !values || paths.includes(undefined) ? undefined : (paths as Path[]);
}
