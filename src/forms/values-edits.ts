import { listItems } from '../kube/list-items.js';
import { getAt, isData, type Data, type Path } from '../kube/path.js';
import { isTolerationList, TOLERATION_FIELDS, type Toleration } from '../kube/toleration.js';
import type { Assignment } from '../kube/values.js';
import type { FieldChange } from '../plan/model.js';
import { sameData } from '../yaml/edit/change.js';
import type { Edit } from '../yaml/edit/index.js';

const FIELDS: readonly string[] = TOLERATION_FIELDS;

/** Only tolerations can be told apart by their meaning. The editor compares the items of other lists as data. */
const holdsTolerations = (value: unknown): value is Toleration[] =>
  isTolerationList(value) && value.every((item) => Object.keys(item).every((key) => FIELDS.includes(key)));

/** The edits that set values in a document whose values, `present`, lie at `within`. What is there stays as typed. */
export function valuesEdits(assignments: readonly Assignment[], present: Data, within: Path = []): Edit[] {
  return assignments.flatMap(({ path, value }): Edit[] => {
    const before = getAt(present, path);
    const whole = [...within, ...path];
    if (isData(value) && isData(before)) {
      return valuesEdits(
        Object.entries(value).map(([key, each]) => ({ path: [...path, key], value: each })),
        present,
        within,
      );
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
  return {
    path,
    value: { ...Object.fromEntries(Object.keys(value).map((key) => [key, undefined])), ...wanted },
  };
}
