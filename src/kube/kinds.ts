import customKinds from './custom-kinds.json' with { type: 'json' };
import { parsePattern, type Data, type Pattern } from './path.js';
import type { Toleration } from './toleration.js';

/** A path at which the object has something other than `false`, or has one given value. */
export type Condition = string | { path: string; is: string };

/** Where an object describes one of its pods. Each string is a path. */
export interface PodRow {
  tolerations: string;
  /** Only where it is a plain map of labels. */
  nodeSelector?: string;
  /** The mapping that holds its `nodeAffinity`. */
  affinity?: string;
  priorityClassName?: string;
  /** Other selectors that the pod must meet, in any shape. They are read and never written. */
  selects?: string[];
  nodeName?: string;
  hostNetwork?: string;
  /** Whether every field of a pod lies beside the tolerations. Default: where `containers` does. */
  isPodSpec?: boolean;
  /** The pod exists only where this is present; making it would switch a component on. */
  when?: string;
  unless?: Condition;
  /** The one version of the API that has it. */
  version?: string;
  /** One pod on each node, as of a DaemonSet. */
  daemon?: boolean | Condition;
  /** Its kind was learned, so nothing shows whether the operator makes a DaemonSet of it. */
  mayBeDaemon?: true;
  /** What the CRD requires once the way to the list exists, by path, with the least value that will do. */
  requires?: Data;
  /** The operator's built-in list, which it drops once it is given one. */
  defaults?: Toleration[];
  /** While the pod has no list, it gets the first of these that has entries, after its `defaults`. */
  inherits?: string[];
  /** A place outside the object whose list the pod gets until it has its own. */
  hides?: string;
  /** The lists that were found in that place, by the name of the object that they are for. */
  outerLists?: Record<string, Toleration[][]>;
}

export interface KindRow {
  group: string;
  kind: string;
  pods: PodRow[];
  /** An object that has none of these pods is usual, and makes no others. */
  mayHaveNone?: boolean;
  /** A pod that its operator makes from a template of its own where a path is absent, unless another has one of some values. */
  makesOwn?: { pod: string; lacking: string; unless?: Record<string, string[]> };
  /** The pod template cannot change once the object exists. */
  immutable?: boolean;
  /** For an object that stands for a release, whose pods are in no manifest: the source that reads it. */
  source?: string;
}

/** A pod as custom-kinds.json has it. A path that starts with a dot goes on from `at`, and a lone dot is `at`. */
interface ListedPod extends Partial<PodRow> {
  at: string;
  /** The fields that lie beside the tolerations, under their usual names. */
  has?: string[];
}

function wholePath(value: unknown, at: string): unknown {
  if (Array.isArray(value)) return value.map((each) => wholePath(each, at));
  if (typeof value !== 'string' || !value.startsWith('.')) return value;
  return value === '.' ? at : at + value;
}

/** In plain loops, since every start runs it for each pod of the table. */
function podOf({ at, has = [], ...listed }: ListedPod): PodRow {
  const pod: PodRow & Data = { tolerations: `${at}.tolerations` };
  for (const name of has) pod[name] = `${at}.${name}`;
  for (const key in listed) pod[key] = wholePath((listed as Data)[key], at);
  return pod;
}

const podSpec = (at: string, more?: Partial<PodRow>): PodRow[] => [
  podOf({ at, has: ['nodeSelector', 'affinity', 'nodeName', 'hostNetwork'], isPodSpec: true, ...more }),
];

const TEMPLATE = 'spec.template.spec';

export const KINDS: readonly KindRow[] = [
  { group: '', kind: 'Pod', pods: podSpec('spec'), immutable: true },
  { group: '', kind: 'PodTemplate', pods: podSpec('template.spec') },
  { group: '', kind: 'ReplicationController', pods: podSpec(TEMPLATE) },
  { group: 'apps', kind: 'Deployment', pods: podSpec(TEMPLATE) },
  { group: 'apps', kind: 'StatefulSet', pods: podSpec(TEMPLATE) },
  { group: 'apps', kind: 'DaemonSet', pods: podSpec(TEMPLATE, { daemon: true }) },
  { group: 'apps', kind: 'ReplicaSet', pods: podSpec(TEMPLATE) },
  { group: 'extensions', kind: 'Deployment', pods: podSpec(TEMPLATE) },
  { group: 'extensions', kind: 'DaemonSet', pods: podSpec(TEMPLATE, { daemon: true }) },
  { group: 'extensions', kind: 'ReplicaSet', pods: podSpec(TEMPLATE) },
  { group: 'batch', kind: 'Job', pods: podSpec(TEMPLATE), immutable: true },
  { group: 'batch', kind: 'CronJob', pods: podSpec(`spec.jobTemplate.${TEMPLATE}`) },
  ...customKinds.map((row) => ({ ...row, pods: (row.pods as ListedPod[]).map(podOf) })),
];

/** Rows by kind, then by group. */
export type KindTable = ReadonlyMap<string, ReadonlyMap<string, KindRow>>;

export const rowsOf = (kinds: KindTable): KindRow[] =>
  [...kinds.values()].flatMap((groups) => [...groups.values()]);

export const isSamePod = (one: PodRow, other: PodRow): boolean =>
  one.tolerations === other.tolerations && (!one.version || !other.version || one.version === other.version);

function tableOf(rows: readonly KindRow[]): KindTable {
  const table = new Map<string, Map<string, KindRow>>();
  for (const row of rows) {
    const groups = table.get(row.kind) ?? new Map<string, KindRow>();
    const known = groups.get(row.group);
    const kept = known?.pods.filter((pod) => !row.pods.some((own) => isSamePod(own, pod)));
    table.set(row.kind, groups.set(row.group, { ...known, ...row, pods: [...(kept ?? []), ...row.pods] }));
  }
  return table;
}

/** The built-in table. A row of `extra` adds its paths to those that its kind has. */
export const kindTable = (extra: readonly KindRow[] = []): KindTable => tableOf([...KINDS, ...extra]);

export const withRows = (kinds: KindTable, rows: readonly KindRow[]): KindTable =>
  rows.length > 0 ? tableOf([...rowsOf(kinds), ...rows]) : kinds;

const parsed = new Map<string, Pattern>();

/** A path of the table, parsed once. A spec's own paths were checked when it was read. */
export function patternOf(text: string): Pattern {
  const pattern = parsed.get(text) ?? parsePattern(text);
  if (!pattern) throw new Error(`not a path: ${text}`);
  parsed.set(text, pattern);
  return pattern;
}

/** Groups that Kubernetes itself serves. Their kinds that are not in the table make no pods. */
export const isBuiltInGroup = (group: string): boolean =>
  !group.includes('.') || /^(?:rbac\.authorization|\w+)\.k8s\.io$/.test(group);
