import { patternOf, type KindTable, type PodRow } from '../kube/kinds.js';
import { depthPresent, EVERY, expand, getAt, isData, type Data, type Path } from '../kube/path.js';
import type { Labels } from '../kube/toleration.js';
import {
  identityOf,
  nonEmptyText,
  objectsIn,
  type Held,
  type Slot,
  type Workload,
} from '../kube/workload.js';
import type { Field } from './field.js';
import { FIELDS } from './index.js';

function readField(object: Data, path: Path, field: Field): Held {
  const depth = depthPresent(object, path);
  const found = getAt(object, path, depth);
  if (depth < path.length && isData(found)) return { path, depth, value: null };
  return depth === path.length && field.isValue(found)
    ? { path, depth, value: found }
    : { path, depth, value: null, malformed: true };
}

function readSlot(object: Data, row: PodRow, path: Path): Slot | undefined {
  const beside = (other: string): Path => {
    const pattern = patternOf(other);
    if (!pattern.includes(EVERY)) return pattern as Path;
    return pattern.map((step, index) => (step === EVERY ? (path[index] ?? 0) : step));
  };
  const valueOf = (other: string | undefined, ...below: string[]): unknown =>
    (other === undefined ? undefined : getAt(getAt(object, beside(other)), below)) ?? undefined;
  if (row.when !== undefined && valueOf(row.when) === undefined) return undefined;

  const parent = path.slice(0, -1);
  const around = getAt(object, parent);
  const fields: Slot['fields'] = {};
  for (const field of FIELDS) {
    const { name } = field;
    const listed = (row as unknown as Record<string, string | undefined>)[name];
    const isBeside =
      !field.needsPath && (row.isPodSpec || (isData(around) && ('containers' in around || name in around)));
    const place = name === 'tolerations' ? path : listed ? beside(listed) : isBeside && [...parent, name];
    if (place) fields[name] = readField(object, place, field);
  }
  const slot: Slot = { tolerations: fields.tolerations as Slot['tolerations'], fields };
  const required = valueOf(row.affinity, 'nodeAffinity', 'requiredDuringSchedulingIgnoredDuringExecution');
  if (required !== undefined) slot.requiredAffinity = required;
  const nodeName = nonEmptyText(valueOf(row.nodeName));
  if (nodeName !== null) slot.nodeName = nodeName;
  if (valueOf(row.hostNetwork) === true) slot.hostNetwork = true;
  if (row.daemon) slot.daemon = true;
  if (row.defaults) slot.defaults = row.defaults;
  return slot;
}

export function readWorkload(object: Data, within: Path, kinds: KindTable): Workload | undefined {
  const { group, kind, namespace, name } = identityOf(object);
  const row = kinds.get(kind)?.get(group);
  const slots: Slot[] = [];
  for (const pod of row?.pods ?? []) {
    for (const path of expand(object, patternOf(pod.tolerations))) {
      const slot = readSlot(object, pod, path);
      if (slot) slots.push(slot);
    }
  }
  if (slots.length === 0) return undefined;

  const labels = getAt(object, ['metadata', 'labels']);
  const annotation = (key: string): string | null =>
    nonEmptyText(getAt(object, ['metadata', 'annotations', key]));
  const hooks = annotation('helm.sh/hook')?.match(/[\w-]+/g) ?? [];
  const recreated = hooks.length > 0 || name === null || annotation('argocd.argoproj.io/hook') !== null;
  // Without spreads, which would take longer than all the rest of this function.
  const workload: Workload = {
    group,
    kind,
    namespace,
    name,
    labels: isData(labels) ? (labels as Labels) : {},
    hooks,
    slots,
    within,
  };
  if (row?.immutable && !recreated) workload.immutable = true;
  return workload;
}

export const workloadsIn = (document: unknown, kinds: KindTable): Workload[] =>
  objectsIn(document).flatMap(({ object, within }) => readWorkload(object, within, kinds) ?? []);
