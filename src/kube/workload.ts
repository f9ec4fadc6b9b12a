import { getAt, isData, type Data, type Path } from './path.js';
import type { Labels, Toleration } from './toleration.js';

export interface Identity {
  group: string;
  kind: string;
  namespace: string | null;
  name: string | null;
}

/** A field of an object, which may not be there yet. */
export interface Held<T = unknown> {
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
  /** Its path is the name of the slot. */
  tolerations: Held<Toleration[]>;
  /** By name, each field that its kind has. */
  fields: Record<string, Held | undefined>;
  /** `nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution`, as written. */
  requiredAffinity?: unknown;
  /** What its kind's own selectors ask of a node, as a required node affinity. */
  selection?: unknown;
  nodeName?: string;
  hostNetwork?: true;
  daemon?: true;
  mayBeDaemon?: true;
  /** What the operator uses while the list is empty. */
  defaults?: Toleration[];
  /** A place outside the object whose list the pod gets until it has its own, where that list is not known. */
  hides?: { place: string; isAmbiguous: boolean };
  /** Absent fields that the CRD requires once one of ours is set, each with the least value that will do. */
  lacks?: (Held & { wanted: unknown })[];
}

/** What else of a pod spec ties it to the objects and the nodes of its cluster. */
export interface PodNeeds {
  labels?: Labels;
  runtimeClassName?: string;
  /** The extended resources that it asks for. */
  resources?: string[];
  /** It asks for CPU or memory. */
  isBurstable?: true;
  claims?: string[];
  /** Its hard topology spread constraints, as they are written. */
  spreads?: Data[];
  replicas?: number;
}

export interface Workload extends Identity {
  labels: Labels;
  /** The events of its `helm.sh/hook` annotation; empty unless it is a hook. */
  hooks: string[];
  slots: Slot[];
  /** Only of the kinds that Kubernetes itself has. */
  needs?: PodNeeds;
  /** The way from the top of its document to the object: empty, or to an item of a List. */
  within: Path;
  /** Its pod template cannot change once it exists, but for a Pod's gaining tolerations, and nothing recreates it. */
  immutable?: true;
  /** What a change to its pod template does, if not restart its pods. */
  onChange?: 'next run' | 'not replaced';
  /** Its name differs in each render. `name` is then the stable part and a `*`. */
  unstableName?: true;
  /** What a kustomization, a deployer or a release makes of these, in each place that it goes to. */
  deployedAs?: Partial<Pick<Workload, 'name' | 'namespace' | 'labels'>>[];
  /** Where it was read, if from a file of the user's. */
  at?: { file: string; line: number; column: number };
}

export const nonEmptyText = (value: unknown): string | null =>
  value === undefined || value === null || value === '' ? null : String(value);

export function groupOf(apiVersion: unknown): string {
  const version = nonEmptyText(apiVersion) ?? '';
  return version.slice(0, Math.max(0, version.indexOf('/')));
}

export const identityOf = (object: Data): Identity => ({
  group: groupOf(object.apiVersion),
  kind: nonEmptyText(object.kind) ?? '',
  namespace: nonEmptyText(getAt(object, ['metadata', 'namespace'])),
  name: nonEmptyText(getAt(object, ['metadata', 'name'])),
});

export const identityText = ({ group, kind, namespace, name }: Identity): string =>
  JSON.stringify([group, kind, namespace, name]);

export const describe = ({ kind, namespace, name }: Identity): string =>
  `${kind} ${namespace === null ? '' : `${namespace}/`}${name ?? '(no name)'}`;

export const isTestHook = ({ hooks }: Workload): boolean =>
  hooks.length > 0 && hooks.every((event) => event.startsWith('test'));

export const isListKind = (kind: unknown): boolean => typeof kind === 'string' && kind.endsWith('List');

/** The objects of a document: itself, or the items of a List or of a bare array. */
export function objectsIn(document: unknown, within: Path = []): { object: Data; within: Path }[] {
  if (Array.isArray(document)) return document.flatMap((item, index) => objectsIn(item, [...within, index]));
  if (!isData(document)) return [];
  const isList = isListKind(document.kind) && (Array.isArray(document.items) || document.kind === 'List');
  return isList ? objectsIn(document.items, [...within, 'items']) : [{ object: document, within }];
}

/** By this kind and its path, a workload rule matches a setting. */
export const SETTING = 'Setting';

/** Stands for something that makes pods, of which nothing but its name is known. */
export const namedOnly = (identity: Identity): Workload => ({
  ...identity,
  labels: {},
  hooks: [],
  slots: [],
  within: [],
});
