import { toPointer, withAt, type Path } from '../kube/path.js';
import type { FieldChange } from '../plan/model.js';

export interface Operation {
  op: 'test' | 'add' | 'replace' | 'remove';
  path: string;
  value?: unknown;
}

/** Creates a field and its missing parents. A test for null holds where the field is absent or null. */
export function createOperations(path: Path, depth: number, value: unknown): Operation[] {
  const pointer = toPointer(path.slice(0, depth + 1));
  return [
    { op: 'test', path: pointer, value: null },
    { op: 'add', path: pointer, value: withAt(undefined, path.slice(depth + 1), value) },
  ];
}

/** The JSON patch for one object. It appends where it can, and otherwise first tests what it overwrites. */
export function operationsFor(fields: readonly FieldChange[]): Operation[] {
  const made = new Set<string>();
  const create = (path: Path, present: number, value: unknown): Operation[] => {
    let depth = present;
    while (made.has(toPointer(path.slice(0, depth + 1))) && depth < path.length - 1) depth++;
    for (let length = depth + 1; length <= path.length; length++) made.add(toPointer(path.slice(0, length)));
    return createOperations(path, depth, value);
  };
  return fields.flatMap((field): Operation[] => {
    const { path, depth } = field;
    if ('labels' in field) {
      if (depth < path.length) return create(path, depth, field.labels);
      return Object.entries(field.labels).flatMap(([key, value]) => create([...path, key], depth, value));
    }
    const { before, items } = field;
    const after = items.map((item) => ('add' in item ? item.add : before?.[item.keep]));
    if (before === null) return create(path, depth, after);
    const pointer = toPointer(path);
    if (before.every((entry, index) => entry === after[index])) {
      return after.slice(before.length).map((value) => ({ op: 'add', path: `${pointer}/-`, value }));
    }
    return [
      { op: 'test', path: pointer, value: before },
      { op: 'replace', path: pointer, value: after },
    ];
  });
}
