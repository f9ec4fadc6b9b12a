import { depthPresent, getAt, toPointer, withAt, type Data } from '../kube/path.js';
import type { Edit } from '../yaml/edit/index.js';
import { createOperations, type Operation } from './json-patch.js';

function valueAfter(edit: Edit, before: unknown): unknown {
  if ('value' in edit) return edit.value;
  return edit.items.map((item) => ('add' in item ? item.add : getAt(before, [item.keep])));
}

export const withEdits = (object: Data, edits: readonly Edit[]): Data =>
  edits.reduce(
    (draft, edit) => withAt(draft, edit.path, valueAfter(edit, getAt(draft, edit.path))) as Data,
    object,
  );

function operationsOfEdit(object: Data, edit: Edit): Operation[] {
  const before = getAt(object, edit.path);
  const after = valueAfter(edit, before);
  const depth = depthPresent(object, edit.path);
  if (depth < edit.path.length) return createOperations(edit.path, depth, after);
  const path = toPointer(edit.path);
  if (Array.isArray(before) && Array.isArray(after) && before.every((item, index) => item === after[index]))
    return after.slice(before.length).map((value) => ({ op: 'add', path: `${path}/-`, value }));
  return [
    { op: 'test', path, value: before },
    { op: 'replace', path, value: after },
  ];
}

/** Kustomize trims a patch, which would take the last line break from a block scalar at its end. */
const trimProof = ({ op, path, value }: Operation): Operation =>
  /\\n"[\]}]*$/.test(JSON.stringify(value)) ? { op, value, path } : { op, path, value };

/** Edits as a JSON patch. It appends where it can, and otherwise first tests what it overwrites. */
export const operationsOfEdits = (object: Data, edits: readonly Edit[]): Operation[] =>
  edits
    .flatMap((edit, index) => operationsOfEdit(withEdits(object, edits.slice(0, index)), edit))
    .map(trimProof);
