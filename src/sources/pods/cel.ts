import { isData, toPointer } from '../../kube/path.js';
import { escapeUnprintable } from '../../yaml/print.js';

// Each function here returns an expression in CEL. Text of the user's gets into one through `literal` alone.

/** Data in CEL. Every escape of JSON is one of CEL too. */
export function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(', ')}]`;
  if (!isData(value)) return escapeUnprintable(JSON.stringify(value));
  // The values of a map must have one type.
  const isMixed = new Set(Object.values(value).map((each) => typeof each)).size > 1;
  const entries = Object.entries(value).map(
    ([key, each]) => `${literal(key)}: ${isMixed ? `dyn(${literal(each)})` : literal(each)}`,
  );
  return `{${entries.join(', ')}}`;
}

export const indented = (expression: string): string => expression.replaceAll('\n', '\n  ');

export const allOf = (...conditions: string[]): string => conditions.join(' &&\n');

export const anyOf = (...conditions: string[]): string =>
  conditions.length === 1 ? String(conditions[0]) : `(${conditions.map(indented).join(' ||\n ')})`;

export const exists = (list: string, item: string, condition: string): string =>
  `${list}.exists(${item},\n  ${indented(condition)})`;

export const isAmong = (expression: string, values: readonly string[]): string =>
  new Set(values).size === 1
    ? `${expression} == ${literal(values[0])}`
    : `${expression} in ${literal(values)}`;

/** A field of the pod's spec, or `empty` where it is absent. */
export const specAt = (path: readonly string[], empty: string): string =>
  `object.spec.?${path.join('.?')}.orValue(${empty})`;

export const pointer = (...path: string[]): string => literal(toPointer(['spec', ...path]));

export const add = (path: string, value: string): string =>
  `JSONPatch{op: "add", path: ${path}, value: ${value}}`;

/** A list of patches, which is empty where the condition holds. */
export const unless = (condition: string, ...patches: string[]): string =>
  `(${condition}\n  ? [] : [${indented(patches.join(',\n'))}])`;

/** Lists of patches that make a field of the pod's spec, and the maps above it, where they are absent. */
export const creating = (path: readonly string[], empty: string): string[] =>
  path.map((_, index) => {
    const way = path.slice(0, index + 1);
    const value = way.length < path.length ? '{}' : empty;
    return unless(`${specAt(way, 'null')} != null`, add(pointer(...way), value));
  });

export const joined = (...lists: string[]): string => lists.join(' +\n');

export const IS_DAEMON = 'object.metadata.?ownerReferences.orValue([]).exists(o, o.kind == "DaemonSet")';
