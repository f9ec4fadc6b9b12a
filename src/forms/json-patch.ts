import { type Data, depthPresent, getAt, startsWith, toPointer, withAt } from '../kube/path.js';
import { isInList } from '../kube/values.js';
import type { FieldChange } from '../plan/model.js';
import type { Edit } from '../yaml/edit/index.js';
import { assignmentOf, valuesEdits } from './values-edits.js';

export interface Operation {
  op: 'test' | 'add' | 'replace' | 'remove';
  path: string;
  value?: unknown;
}

function valueAfter(edit: Edit, before: unknown): unknown {
  if ('value' in edit) return edit.value;
  return edit.items.map((item) => ('add' in item ? item.add : getAt(before, [item.keep])));
}

const withEdits = (object: Data, edits: readonly Edit[]): Data =>
  edits.reduce(
    (draft, edit) => withAt(draft, edit.path, valueAfter(edit, getAt(draft, edit.path))) as Data,
    object,
  );

function operationsOfEdit(object: Data, edit: Edit): Operation[] {
  const before = getAt(object, edit.path);
  const after = valueAfter(edit, before);
  const depth = depthPresent(object, edit.path);
  const path = toPointer(edit.path.slice(0, depth + 1));
  // A key that is there with a null has nothing to test.
  if (after === undefined && before === null) return [{ op: 'remove', path }];
  if (depth < edit.path.length) {
    // A test for null holds where the field is absent or null.
    return [
      { op: 'test', path, value: null },
      { op: 'add', path, value: withAt(undefined, edit.path.slice(depth + 1), after) },
    ];
  }
  if (Array.isArray(before) && Array.isArray(after) && before.every((item, index) => item === after[index]))
    return after.slice(before.length).map((value) => ({ op: 'add', path: `${path}/-`, value }));
  return [
    { op: 'test', path, value: before },
    after === undefined ? { op: 'remove', path } : { op: 'replace', path, value: after },
  ];
}

/** Kustomize trims a patch, which would take the last line break from a block scalar at its end. */
const trimProof = (operation: Operation): Operation =>
  /\\n"[\]}]*$/.test(JSON.stringify(operation.value) ?? '')
    ? { op: operation.op, value: operation.value, path: operation.path }
    : operation;

/** Edits as a JSON patch. It appends where it can, and otherwise first tests what it overwrites. */
export const operationsOfEdits = (object: Data, edits: readonly Edit[]): Operation[] =>
  edits
    .flatMap((edit, index) => operationsOfEdit(withEdits(object, edits.slice(0, index)), edit))
    .map(trimProof);

/** The JSON patch for one workload, of which only the fields that change need to be known. */
export function operationsFor(all: readonly FieldChange[]): Operation[] {
  const fields = all.filter(({ isSetOutright }) => !isSetOutright);
  const outright = all
    .filter(({ isSetOutright }) => isSetOutright)
    .map(({ path, wanted }): Operation => ({ op: 'add', path: toPointer(path), value: wanted }));
  // A custom resource may keep one field inside another, as tolerations in `affinity`. The outer one goes first.
  const outer = fields.filter((one) =>
    fields.some((other) => other !== one && startsWith(other.path, one.path)),
  );
  const outerFirst = [...new Set([...outer, ...fields])];
  const known = outerFirst.reduce((object: Data, { path, depth, value }) => {
    const present = path.slice(0, depth);
    return withAt(object, present, value ?? getAt(object, present) ?? {}) as Data;
  }, {});
  return [...operationsOfEdits(known, valuesEdits(outerFirst.map(assignmentOf), known)), ...outright];
}

/** Edits as a merge patch, which also works where the object lacks what they change. It cannot reach into a list. */
export function mergePatchOf(object: Data, edits: readonly Edit[]): Data | undefined {
  if (edits.some(({ path }) => isInList(path))) return undefined;
  const edited = withEdits(object, edits);
  const head: Data = { apiVersion: object.apiVersion, kind: object.kind, metadata: { name: 'any' } };
  return edits.reduce((patch, { path }) => withAt(patch, path, getAt(edited, path) ?? null) as Data, head);
}
