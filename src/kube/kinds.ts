import customKinds from './custom-kinds.json' with { type: 'json' };
import { parsePattern, type Pattern } from './path.js';
import type { Toleration } from './toleration.js';

/** Where an object describes one of its pods. Each string is a path. */
export interface PodRow {
  tolerations: string;
  /** Only where it is a plain map of labels. */
  nodeSelector?: string;
  affinity?: string;
  nodeName?: string;
  hostNetwork?: string;
  /** It is a whole pod spec, so that every field lies beside the tolerations. */
  isPodSpec?: true;
  /** The pod exists only where this is present; making it would switch a component on. */
  when?: string;
  /** One pod on each node, as of a DaemonSet. */
  daemon?: boolean;
  /** The operator's built-in list, which it drops once it is given one. */
  defaults?: Toleration[];
}

export interface KindRow {
  group: string;
  kind: string;
  pods: PodRow[];
  /** The pod template cannot change once the object exists. */
  immutable?: boolean;
  /** For an object that stands for a release, whose pods are in no manifest: the source that reads it. */
  source?: string;
}

const podSpec = (at: string, more?: Partial<PodRow>): PodRow[] => [
  {
    tolerations: `${at}.tolerations`,
    nodeSelector: `${at}.nodeSelector`,
    affinity: `${at}.affinity`,
    nodeName: `${at}.nodeName`,
    hostNetwork: `${at}.hostNetwork`,
    isPodSpec: true,
    ...more,
  },
];

const TEMPLATE = 'spec.template.spec';

export const KINDS: readonly KindRow[] = [
  { group: '', kind: 'Pod', pods: podSpec('spec') },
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
  ...(customKinds as KindRow[]),
];

/** Rows by kind, then by group. */
export type KindTable = ReadonlyMap<string, ReadonlyMap<string, KindRow>>;

/** The built-in table. A row of `extra` adds its paths to those that its kind has. */
export function kindTable(extra: readonly KindRow[] = []): KindTable {
  const table = new Map<string, Map<string, KindRow>>();
  for (const row of [...KINDS, ...extra]) {
    const groups = table.get(row.kind) ?? new Map<string, KindRow>();
    const known = groups.get(row.group);
    const kept = known?.pods.filter((pod) => !row.pods.some((own) => own.tolerations === pod.tolerations));
    table.set(row.kind, groups.set(row.group, { ...known, ...row, pods: [...(kept ?? []), ...row.pods] }));
  }
  return table;
}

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
