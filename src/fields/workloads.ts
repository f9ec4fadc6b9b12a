import { isBuiltInGroup, type KindTable } from '../kube/kinds.js';
import { allOfSelectors, REQUIRED_NODES } from '../kube/node-selection.js';
import { type Data, dataAt, depthPresent, getAt, isData, listAt, type Path, textAt } from '../kube/path.js';
import { isSwitchedOff, placesIn, type PodPlace } from '../kube/pod-places.js';
import { isTolerationList, type Labels, type Toleration } from '../kube/toleration.js';
import {
  type Held,
  identityOf,
  nonEmptyText,
  objectsIn,
  type PodNeeds,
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

function readSlot(object: Data, { row, path, beside, valueOf, meets }: PodPlace): Slot {
  const parent = path.slice(0, -1);
  const around = getAt(object, parent);
  const isPodSpec = row.isPodSpec ?? (isData(around) && 'containers' in around);
  const fields: Slot['fields'] = {};
  for (const field of FIELDS) {
    const { name } = field;
    const listed = (row as unknown as Record<string, string | undefined>)[name];
    const isBeside = !field.needsPath && (isPodSpec || (isData(around) && name in around));
    const place = name === 'tolerations' ? path : listed ? beside(listed) : isBeside && [...parent, name];
    if (place) fields[name] = readField(object, place, field);
  }
  const slot: Slot = { tolerations: fields.tolerations as Slot['tolerations'], fields };
  const required = valueOf(row.affinity, ...REQUIRED_NODES);
  if (required !== undefined) slot.requiredAffinity = required;
  const nodeName = nonEmptyText(valueOf(row.nodeName));
  if (nodeName !== null) slot.nodeName = nodeName;
  if (valueOf(row.hostNetwork) === true) slot.hostNetwork = true;
  if (row.daemon && meets(row.daemon)) slot.daemon = true;
  else if (row.mayBeDaemon) slot.mayBeDaemon = true;
  const selection = row.selects && allOfSelectors(row.selects.map((each) => valueOf(each)));
  if (selection) slot.selection = selection;
  const inherited = row.inherits
    ?.map((each) => valueOf(each))
    .find((list): list is Toleration[] => isTolerationList(list) && list.length > 0);
  if (row.defaults ?? inherited) slot.defaults = [...(row.defaults ?? []), ...(inherited ?? [])];
  if (row.hides) {
    const [outer, other] = listAt(row.outerLists, identityOf(object).name ?? '') as Toleration[][];
    if (!outer || other) slot.hides = { place: row.hides, isAmbiguous: other !== undefined };
    else if (outer.length > 0) slot.defaults = outer;
  }
  if (row.requires) {
    slot.lacks = Object.entries(row.requires).flatMap(([text, wanted]) => {
      const depth = depthPresent(object, beside(text));
      return depth < beside(text).length ? { path: beside(text), depth, value: null, wanted } : [];
    });
  }
  return slot;
}

/** Of the pod spec at a path of an object. */
function needsOf(object: Data, path: Path): PodNeeds {
  const pod = dataAt(object, ...path);
  const needs: PodNeeds = { labels: getAt(object, [...path.slice(0, -1), 'metadata', 'labels']) as Labels };
  if (typeof pod.runtimeClassName === 'string') needs.runtimeClassName = pod.runtimeClassName;
  for (const container of listAt(pod, 'containers').concat(listAt(pod, 'initContainers'))) {
    const { requests, limits } = dataAt(container, 'resources');
    for (const name of Object.keys({ ...dataAt(requests), ...dataAt(limits) })) {
      if (name === 'cpu' || name === 'memory') needs.isBurstable = true;
      else if (name.includes('/') && !name.includes('kubernetes.io/')) (needs.resources ??= []).push(name);
    }
  }
  // Each replica of a StatefulSet has volumes of its own, and the first stands for them.
  const claims = [
    ...listAt(pod, 'volumes').flatMap((each) => textAt(each, 'persistentVolumeClaim', 'claimName') ?? []),
    ...listAt(object, 'spec', 'volumeClaimTemplates').map(
      (each) => `${textAt(each, 'metadata', 'name')}-${textAt(object, 'metadata', 'name')}-0`,
    ),
  ];
  if (claims.length > 0) needs.claims = claims;
  const spreads = listAt(pod, 'topologySpreadConstraints')
    .filter(isData)
    .filter((each) => each.whenUnsatisfiable === 'DoNotSchedule');
  if (spreads.length > 0) Object.assign(needs, { spreads, replicas: getAt(object, ['spec', 'replicas']) });
  return needs;
}

const annotationOf = (object: Data, key: string): string | undefined =>
  textAt(object, 'metadata', 'annotations', key);

/** Whether an object is made anew each time that it is deployed. */
const isMadeAnew = (object: Data, { name, hooks }: Workload): boolean =>
  name === null || hooks.length > 0 || annotationOf(object, 'argocd.argoproj.io/hook') !== undefined;

/** Whether an object asks its deployer to delete and make it anew, where a change would be refused. */
const isReplaced = (object: Data): boolean =>
  /\b(?:Replace|Force)=true/.test(annotationOf(object, 'argocd.argoproj.io/sync-options') ?? '') ||
  ['labels', 'annotations'].some(
    (key) =>
      textAt(object, 'metadata', key, 'kustomize.toolkit.fluxcd.io/force')?.toLowerCase() === 'enabled',
  );

function onChangeOf(object: Data, workload: Workload): Workload['onChange'] {
  const { kind } = workload;
  const { paused, suspend, updateStrategy } = dataAt(object, 'spec');
  if (isMadeAnew(object, workload) || suspend === true || /^Cron|^Scheduled|^ScaledJob$|Template$/.test(kind))
    return 'next run';
  const keepsPods =
    paused === true || textAt(updateStrategy, 'type') === 'OnDelete' || kind.startsWith('Replica');
  return keepsPods ? 'not replaced' : undefined;
}

export function readWorkload(object: Data, within: Path, kinds: KindTable): Workload | undefined {
  const { group, kind, namespace, name } = identityOf(object);
  const row = kinds.get(kind)?.get(group);
  const slots = placesIn(object, row?.pods ?? [])
    .filter((place) => !isSwitchedOff(object, place))
    .map((place) => readSlot(object, place));
  if (slots.length === 0) return undefined;

  const labels = dataAt(object, 'metadata', 'labels') as Labels;
  const events = nonEmptyText(getAt(object, ['metadata', 'annotations', 'helm.sh/hook']));
  const hooks = events?.match(/[\w-]+/g) ?? [];
  // Without spreads, which would take longer than all the rest of this function.
  const workload: Workload = { group, kind, namespace, name, labels, hooks, slots, within };
  if (row?.immutable && !isMadeAnew(object, workload) && !isReplaced(object)) workload.immutable = true;
  if (isBuiltInGroup(group))
    workload.needs = needsOf(object, (slots[0] as Slot).tolerations.path.slice(0, -1));
  const onChange = onChangeOf(object, workload);
  if (onChange) workload.onChange = onChange;
  return workload;
}

export const workloadsIn = (document: unknown, kinds: KindTable): Workload[] =>
  objectsIn(document).flatMap(({ object, within }) => readWorkload(object, within, kinds) ?? []);
