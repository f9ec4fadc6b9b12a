import { toPointer } from '../kube/path.js';
import { identityText, type Identity } from '../kube/workload.js';
import type { WorkloadChange } from '../plan/model.js';
import { printYaml } from '../yaml/print.js';
import { operationsFor, type Operation } from './json-patch.js';

/** An item of a kustomization's `patches`. */
export interface Patch {
  target: { group?: string; kind: string; name: string; namespace?: string; annotationSelector?: string };
  patch: string;
}

export interface PatchOptions {
  /** Every workload that the patches will meet, changed or not. */
  among: readonly Identity[];
  /** Guard against targets that match a workload by the name that it had before a prefix or namespace. */
  shield?: boolean;
}

const SHIELD = 'tolerate.local/not-this-one';
const SHIELD_POINTER = toPointer(['metadata', 'annotations', SHIELD]);

/** Kustomize reads a target's name and namespace as regexes, anchored at both ends. */
const literal = (text: string): string => text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');

/** One patch for workloads of one kind and namespace. */
export function patchFor(members: readonly Identity[], operations: readonly Operation[]): Patch {
  const { group, kind, namespace } = members[0] as Identity;
  const names = [...new Set(members.map(({ name }) => literal(name ?? '')))].sort();
  return {
    target: {
      ...(group && { group }),
      kind,
      // Older versions anchor without grouping.
      name: names.length > 1 ? `(${names.join('|')})` : (names[0] ?? ''),
      ...(namespace !== null && { namespace: literal(namespace) }),
    },
    patch: printYaml(operations),
  };
}

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group);
}

/** Marks the workloads that a target might match by a former name, patches around them, and unmarks them. */
function shielded(members: Identity[], operations: Operation[], among: readonly Identity[]): Patch[] {
  const patch = patchFor(members, operations);
  const memberKeys = new Set(members.map(identityText));
  const lookalikes = among.filter(
    (other) =>
      !memberKeys.has(identityText(other)) &&
      members.some(
        ({ group, kind, name }) =>
          other.group === group && other.kind === kind && other.name?.includes(name ?? ''),
      ),
  );
  if (lookalikes.length === 0) return [patch];
  const byNamespace = groupBy(lookalikes, ({ namespace }) => namespace ?? '');
  const marks = byNamespace.map((group) =>
    patchFor(group, [{ op: 'add', path: SHIELD_POINTER, value: 'true' }]),
  );
  const { group, kind } = patch.target;
  return [
    ...marks,
    { ...patch, target: { ...patch.target, annotationSelector: `!${SHIELD}` } },
    {
      target: { ...(group && { group }), kind, name: '.*', annotationSelector: SHIELD },
      patch: printYaml([{ op: 'remove', path: SHIELD_POINTER }]),
    },
  ];
}

/** One patch for each set of workloads that need the same change: Kustomize takes its time by the patch. */
export function patchesFor(changes: readonly WorkloadChange[], { among, shield }: PatchOptions): Patch[] {
  const nameKey = ({ group, kind, name }: Identity): string => `${group}/${kind}/${name}`;
  const namespaced = new Set(among.filter(({ namespace }) => namespace !== null).map(nameKey));
  // A target without a namespace matches every one. To Kustomize, an object without one is in "default".
  const pinned = ({ group, kind, name, namespace }: Identity): Identity => {
    const identity = { group, kind, name, namespace };
    return namespace === null && namespaced.has(nameKey(identity))
      ? { ...identity, namespace: 'default' }
      : identity;
  };
  const items = changes.map(({ workload, fields }) => ({
    identity: pinned(workload),
    operations: operationsFor(fields),
  }));
  const keyOf = ({ identity: { group, kind, namespace }, operations }: (typeof items)[number]): string =>
    JSON.stringify([kind, group, namespace, operations]);
  return groupBy(items, keyOf).flatMap((group) => {
    const members = group.map(({ identity }) => identity);
    const operations = group[0]?.operations ?? [];
    return shield ? shielded(members, operations, among.map(pinned)) : [patchFor(members, operations)];
  });
}
