import { listItems } from '../kube/list-items.js';
import { type Data, getAt, isData, type Path } from '../kube/path.js';
import { type Toleration, TOLERATION_FIELDS } from '../kube/toleration.js';
import type { Assignment } from '../kube/values.js';
import type { FieldChange } from '../plan/model.js';
import { sameData } from '../yaml/edit/change.js';
import type { Edit } from '../yaml/edit/index.js';

export const isToleration = (value: unknown): value is Toleration =>
  isData(value) && Object.keys(value).every((key) => (TOLERATION_FIELDS as readonly string[]).includes(key));

/** Only tolerations can be told apart by their meaning. The editor compares the items of other lists as data. */
const holdsTolerations = (value: unknown): value is Toleration[] =>
  Array.isArray(value) && value.every(isToleration);

/** The edits that set values in a document whose values, `present`, lie at `within`. What is there stays as typed. */
export function valuesEdits(assignments: readonly Assignment[], present: Data, within: Path = []): Edit[] {
  return assignments.flatMap(({ path, value }): Edit[] => {
    const before = getAt(present, path);
    const whole = [...within, ...path];
    if (isData(value) && isData(before)) {
      const inner = Object.entries(value).map(([key, each]) => ({ path: [...path, key], value: each }));
      return valuesEdits(inner, present, within);
    }
    if (sameData(before, value)) return [];
    const kept = before ?? [];
    if (!holdsTolerations(value) || !holdsTolerations(kept)) return [{ path: whole, value }];
    return [{ path: whole, items: listItems(kept, value) }];
  });
}

/** What a field must become, with `undefined` for each key of a map that has to go. */
export function assignmentOf({ path, value, wanted }: FieldChange): Assignment {
  if (!isData(value) || !isData(wanted)) return { path, value: wanted };
  const gone = Object.fromEntries(Object.keys(value).map((key) => [key, undefined]));
  return { path, value: { ...gone, ...wanted } };
}
