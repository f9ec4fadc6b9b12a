import { groupsOf } from '../kube/memo.js';
import { escapeRegExp, toPointer } from '../kube/path.js';
import { isLabelValue } from '../kube/validation.js';
import type { Identity } from '../kube/workload.js';
import type { WorkloadChange } from '../plan/model.js';
import { memoized } from '../yaml/edit/memo.js';
import { printYaml } from '../yaml/print.js';
import { type Operation, operationsFor } from './json-patch.js';

/** An item of a kustomization's `patches`. */
export interface Patch {
  target: { group?: string; kind: string; name: string; namespace?: string; annotationSelector?: string };
  patch: string;
}

export interface PatchOptions {
  /** Every workload that the patches will meet, changed or not. */
  among: readonly Identity[];
  /** Guard against targets that match a workload by the name that it had before a prefix or namespace. */
  byAnnotation?: boolean;
  /** Nothing but `among` can meet the patches, as in an overlay, so that one may span namespaces. */
  isClosed?: boolean;
}

const STAMPS = { name: 'tolerate.local/name', namespace: 'tolerate.local/namespace' };

/** Kustomize reads a target's name and namespace as regexes, anchored at both ends. */
function anyOf(texts: readonly (string | null)[]): string {
  const choices = [...new Set(texts.map((text) => escapeRegExp(text ?? '')))].sort();
  // Older versions anchor without grouping.
  return choices.length > 1 ? `(${choices.join('|')})` : (choices[0] ?? '');
}

const printed = memoized<string>();

/** One patch for workloads of one kind, of which all or none have a namespace. */
export function patchFor(members: readonly Identity[], operations: readonly Operation[]): Patch {
  const { group, kind, namespace } = members[0] as Identity;
  return {
    target: {
      ...(group && { group }),
      kind,
      name: anyOf(members.map(({ name }) => name)),
      ...(namespace !== null && { namespace: anyOf(members.map((member) => member.namespace)) }),
    },
    patch: printed(JSON.stringify(operations), () => printYaml(operations)),
  };
}

const groupBy = <T>(items: readonly T[], keyOf: (item: T) => string): T[][] =>
  [...groupsOf(items, keyOf)].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, group]) => group);

const nameKey = ({ group, kind, name }: Identity): string => `${group}/${kind}/${name}`;

interface Group {
  members: Identity[];
  operations: Operation[];
}

/** Of groups that have the same operations. */
const joined = (alike: readonly Group[]): Group => ({
  members: alike.flatMap(({ members }) => members),
  operations: alike[0]?.operations ?? [],
});

/**
 * A target also matches the name and namespace that an object first had. So the present ones are copied into
 * annotations, the patches select by those, and the annotations are removed again.
 */
function selectingByAnnotation(groups: readonly Group[], among: readonly Identity[]): Patch[] {
  const all = groups.flatMap(({ members }) => members);
  const target = { kind: anyOf(all.map(({ kind }) => kind)), name: anyOf(all.map(({ name }) => name)) };
  // In "default", an object may have no namespace to copy.
  const elsewhere = [...new Set(among.map(({ namespace }) => namespace ?? 'default'))]
    .filter((namespace) => namespace !== 'default')
    .sort();
  const fields = elsewhere.length > 0 ? (['name', 'namespace'] as const) : (['name'] as const);
  const pointer = (field: keyof typeof STAMPS): string =>
    toPointer(['metadata', 'annotations', STAMPS[field]]);

  const selectorOf = (members: Identity[]): string => {
    const names = members.map(({ name }) => name ?? '').sort();
    const namespace = members[0]?.namespace ?? 'default';
    const place = namespace === 'default' ? ` notin (${elsewhere.join(',')})` : `=${namespace}`;
    return [
      // A selector cannot spell a name of more than 63 characters.
      ...(names.every(isLabelValue) ? [`${STAMPS.name} in (${names.join(',')})`] : []),
      ...(elsewhere.length > 0 ? [STAMPS.namespace + place] : []),
    ].join(',');
  };
  return [
    ...fields.map((field) => ({
      target: { ...target, ...(field === 'namespace' && { namespace: anyOf(elsewhere) }) },
      patch: printYaml([{ op: 'copy', from: `/metadata/${field}`, path: pointer(field) }]),
    })),
    ...groups.map(({ members, operations }) => {
      const plain = patchFor(members, operations);
      return { ...plain, target: { ...plain.target, annotationSelector: selectorOf(members) } };
    }),
    ...fields.map((field) => ({
      target: { ...target, annotationSelector: STAMPS[field] },
      patch: printYaml([{ op: 'remove', path: pointer(field) }]),
    })),
  ];
}

/** Joins groups that differ only in namespace, unless the joint target would match another workload too. */
function acrossNamespaces(groups: readonly Group[], among: readonly Identity[]): Group[] {
  const keyOf = ({ members: [first], operations }: Group): string =>
    JSON.stringify([first?.kind, first?.group, first?.namespace === null, operations]);
  const namesakes = groupsOf(among, nameKey);
  return groupBy(groups, keyOf).flatMap((alike) => {
    const { members, operations } = joined(alike);
    const namespaces = new Set(members.map(({ namespace }) => namespace));
    const matched = [...new Set(members.map(nameKey))]
      .flatMap((key) => namesakes.get(key) ?? [])
      .filter(({ namespace }) => namespaces.has(namespace));
    return matched.length === members.length ? { members, operations } : alike;
  });
}

/** One patch for each set of workloads that need the same change: Kustomize takes its time by the patch. */
export function patchesFor(
  changes: readonly WorkloadChange[],
  { among, byAnnotation, isClosed }: PatchOptions,
): Patch[] {
  const namespaced = new Set(among.filter(({ namespace }) => namespace !== null).map(nameKey));
  // A target without a namespace matches every one. To Kustomize, an object without one is in "default".
  const pinned = (each: Identity): Identity =>
    each.namespace === null && namespaced.has(nameKey(each)) ? { ...each, namespace: 'default' } : each;
  const singles = changes.map(({ workload, fields }) => ({
    members: [pinned(workload)],
    operations: operationsFor(fields),
  }));
  const keyOf = ({ members: [first], operations }: Group): string =>
    JSON.stringify([first?.kind, first?.group, first?.namespace, operations]);
  const groups = groupBy(singles, keyOf).map(joined);
  if (byAnnotation && groups.length > 0) return selectingByAnnotation(groups, among);
  const fewest = isClosed ? acrossNamespaces(groups, among.map(pinned)) : groups;
  return fewest.map(({ members, operations }) => patchFor(members, operations));
}
