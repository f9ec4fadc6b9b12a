import { patternOf, type KindTable, type PodRow } from './kinds.js';
import { depthPresent, EVERY, expand, getAt, isData, type Data, type Path } from './path.js';
import { isTolerationList, type Labels, type Toleration } from './toleration.js';

export interface Identity {
  group: string;
  kind: string;
  namespace: string | null;
  name: string | null;
}

/** A field of an object, which may not be there yet. */
export interface Field<T> {
  path: Path;
  /** Null when it is absent or null. */
  value: T | null;
  /** How many steps of `path` exist. Whoever sets the field must make the rest. */
  depth: number;
  /** Something of another type stands at `path` or on the way to it. */
  malformed?: true;
}

/** One pod spec of a workload, as far as it bears on where the pod runs. */
export interface Slot {
  tolerations: Field<Toleration[]>;
  /** Absent where the kind has no such field. */
  nodeSelector?: Field<Labels>;
  /** `nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution`, as written. */
  requiredAffinity?: unknown;
  nodeName?: string;
  hostNetwork?: true;
  daemon?: true;
  /** What the operator uses while the list is empty. */
  defaults?: Toleration[];
}

export interface Workload extends Identity {
  labels: Labels;
  /** The events of its `helm.sh/hook` annotation; empty unless it is a hook. */
  hooks: string[];
  slots: Slot[];
  /** The way from the top of its document to the object: empty, or to an item of a List. */
  within: Path;
  /** Its pod template cannot change once it exists, and nothing recreates it. */
  immutable?: true;
  /** Its name differs in each render. `name` is then the stable part and a `*`. */
  unstableName?: true;
  /** Where it was read, if from a file of the user's. */
  at?: { file: string; line: number; column: number };
}

const text = (value: unknown): string | null =>
  value === undefined || value === null || value === '' ? null : String(value);

export function groupOf(apiVersion: unknown): string {
  const version = text(apiVersion) ?? '';
  return version.slice(0, Math.max(0, version.indexOf('/')));
}

export const identityOf = (object: Data): Identity => ({
  group: groupOf(object.apiVersion),
  kind: text(object.kind) ?? '',
  namespace: text(getAt(object, ['metadata', 'namespace'])),
  name: text(getAt(object, ['metadata', 'name'])),
});

export const identityText = ({ group, kind, namespace, name }: Identity): string =>
  JSON.stringify([group, kind, namespace, name]);

export const describe = ({ kind, namespace, name }: Identity): string =>
  `${kind} ${namespace === null ? '' : `${namespace}/`}${name ?? '(no name)'}`;

export const isTestHook = ({ hooks }: Workload): boolean =>
  hooks.length > 0 && hooks.every((event) => event.startsWith('test'));

/** The list that a pod really gets. */
export const effectiveTolerations = ({ tolerations, defaults }: Slot): Toleration[] =>
  tolerations.value?.length ? tolerations.value : (defaults ?? []);

function readField<T>(object: Data, path: Path, isRightType: (value: unknown) => value is T): Field<T> {
  const depth = depthPresent(object, path);
  const found = getAt(object, path, depth);
  if (depth < path.length && isData(found)) return { path, depth, value: null };
  return depth === path.length && isRightType(found)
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

  const slot: Slot = { tolerations: readField(object, path, isTolerationList) };
  if (row.nodeSelector !== undefined) {
    slot.nodeSelector = readField(object, beside(row.nodeSelector), (value): value is Labels =>
      isData(value),
    );
  }
  const required = valueOf(row.affinity, 'nodeAffinity', 'requiredDuringSchedulingIgnoredDuringExecution');
  if (required !== undefined) slot.requiredAffinity = required;
  const nodeName = text(valueOf(row.nodeName));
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
  const annotation = (key: string): string | null => text(getAt(object, ['metadata', 'annotations', key]));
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

export const isListKind = (kind: unknown): boolean => typeof kind === 'string' && kind.endsWith('List');

/** The objects of a document: itself, or the items of a List or of a bare array. */
export function objectsIn(document: unknown, within: Path = []): { object: Data; within: Path }[] {
  if (Array.isArray(document)) return document.flatMap((item, index) => objectsIn(item, [...within, index]));
  if (!isData(document)) return [];
  const isList = isListKind(document.kind) && (Array.isArray(document.items) || document.kind === 'List');
  return isList ? objectsIn(document.items, [...within, 'items']) : [{ object: document, within }];
}

export const workloadsIn = (document: unknown, kinds: KindTable): Workload[] =>
  objectsIn(document).flatMap(({ object, within }) => readWorkload(object, within, kinds) ?? []);
