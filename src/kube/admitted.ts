import { admittedTolerations } from './admission.js';
import type { Placement } from './fit.js';
import { affinityTerms, bothRequired, formatAlternatives, labelOf } from './node-selection.js';
import { type Data, dataAt, getAt, isData, listAt, sortedJson, textAt } from './path.js';
import { formatToleration, type Labels, matchesAllOf, type Toleration, tolerationFor } from './toleration.js';
import { type Identity, identityOf, type PodNeeds } from './workload.js';

// From a pod template to the pod that is admitted, in the order of the API server's plugins.

export const COMPUTE_CLASS = 'cloud.google.com/compute-class';
const PREFIX = 'scheduler.alpha.kubernetes.io/';
const MEMORY_PRESSURE = tolerationFor({ key: 'node.kubernetes.io/memory-pressure', effect: 'NoSchedule' });

/** The text of a document that may bear on where other objects' pods run. */
export const BEARS_ON_PODS =
  /scheduler\.alpha\.kubernetes\.io\/(?:node-selector|defaultTol|tolerationsW)|openshift\.io\/node-selector|kind"?: *["']?(?:RuntimeClass|PersistentVolume)\b|\bvolumeName\b|\b(?:mutate|mutations|assign)"?:/;

/** Such objects of one cluster. */
export type ClusterFacts = readonly Data[];

/** Undefined where there is none, or several that differ. */
function theOne(
  facts: ClusterFacts,
  kind: string,
  test: (object: Data, identity: Identity) => boolean,
): Data | undefined {
  const found = facts.filter((each) => each.kind === kind && test(each, identityOf(each)));
  return new Set(found.map(sortedJson)).size === 1 ? found[0] : undefined;
}

function tolerationsIn(annotation: unknown): Toleration[] {
  try {
    return listAt(JSON.parse(String(annotation))).filter(isData);
  } catch {
    return [];
  }
}

function addSelector(pod: Placement, selector: Labels, origin: string, plugin?: string): void {
  const entries = Object.entries(selector);
  if (entries.length === 0) return;
  const [key] = entries.find(([each, value]) => (labelOf(pod.nodeSelector, each) ?? value) !== value) ?? [];
  if (key)
    pod.refusal ??= `its nodeSelector has ${key}=${pod.nodeSelector[key]}, and ${origin} has ${key}=${selector[key]}${plugin ? `, where ${plugin} is on` : ''}`;
  pod.nodeSelector = { ...pod.nodeSelector, ...selector };
  const shown = entries.map((each) => each.join('=')).join(',');
  pod.narrowedBy = [...(pod.narrowedBy ?? []), `the selector ${shown} of ${origin}`];
  if (plugin) pod.plugins = [...(pod.plugins ?? []), plugin];
}

function addTolerations(pod: Placement, more: readonly Toleration[], plugin?: string): void {
  pod.tolerations = [...pod.tolerations, ...more];
  if (plugin && more.length > 0) pod.plugins = [...(pod.plugins ?? []), plugin];
}

/** As the API server tells it, to which an entry with no operator is not one with Equal. */
const isAllowedBy = (allowed: Toleration, entry: Toleration): boolean =>
  sortedJson(allowed) === sortedJson(entry) ||
  (matchesAllOf(allowed, entry) &&
    (allowed.operator === 'Exists' || entry.operator === 'Equal') &&
    (allowed.effect !== 'NoExecute' ||
      (entry.tolerationSeconds ?? Infinity) <= (allowed.tolerationSeconds ?? Infinity)));

/** Keeps a pod to the nodes that have the volume of one of its claims. */
function addVolume(pod: Placement, claim: string, namespace: string, facts: ClusterFacts): void {
  const isClaim = (name: unknown, space: unknown): boolean =>
    name === claim && (space ?? namespace) === namespace;
  const claimed = theOne(facts, 'PersistentVolumeClaim', (_, each) => isClaim(each.name, each.namespace));
  const bound = textAt(claimed, 'spec', 'volumeName');
  const volume = theOne(facts, 'PersistentVolume', ({ spec }, { name }) =>
    bound ? name === bound : isClaim(textAt(spec, 'claimRef', 'name'), textAt(spec, 'claimRef', 'namespace')),
  );
  const required = getAt(volume, ['spec', 'nodeAffinity', 'required']);
  if (!volume || !required) return;
  pod.requiredAffinity = bothRequired(pod.requiredAffinity, required);
  const shown = formatAlternatives(affinityTerms(required));
  const cause = `the affinity ${shown} of the volume ${identityOf(volume).name}`;
  pod.narrowedBy = [...(pod.narrowedBy ?? []), cause];
}

/** All plugins are taken to be on. */
export function admitted(
  own: Placement,
  { runtimeClassName, resources = [], claims = [], isBurstable }: PodNeeds = {},
  namespace = 'default',
  facts: ClusterFacts = [],
): Placement {
  const computeClass = labelOf(own.nodeSelector, COMPUTE_CLASS);
  if (facts.length + resources.length === 0 && !computeClass) return own;
  const named = (kind: string, wanted?: string): Data | undefined =>
    theOne(facts, kind, (_, { name }) => name === wanted);
  const origin = `the Namespace ${namespace}`;
  const notes = dataAt(named('Namespace', namespace), 'metadata', 'annotations');
  const selector = String(notes[`${PREFIX}node-selector`] ?? notes['openshift.io/node-selector'] ?? '');
  const pairs = [...selector.matchAll(/([^\s,=]+)\s*=\s*([^\s,]*)/g)].map((pair) => pair.slice(1));
  const forResources = resources.map((key) => tolerationFor({ key, effect: 'NoSchedule' }));
  const scheduling = dataAt(named('RuntimeClass', runtimeClassName), 'scheduling');

  const pod = { ...own };
  addSelector(pod, Object.fromEntries(pairs), origin, 'PodNodeSelector');
  addTolerations(pod, tolerationsIn(notes[`${PREFIX}defaultTolerations`]), 'PodTolerationRestriction');
  addTolerations(pod, forResources, 'ExtendedResourceToleration');
  addSelector(pod, dataAt(scheduling, 'nodeSelector') as Labels, `the RuntimeClass ${runtimeClassName}`);
  addTolerations(pod, listAt(scheduling, 'tolerations').filter(isData));
  // GKE adds this one.
  if (computeClass)
    addTolerations(pod, [tolerationFor({ key: COMPUTE_CLASS, value: computeClass, effect: 'NoSchedule' })]);

  const allowed = tolerationsIn(notes[`${PREFIX}tolerationsWhitelist`]);
  const all = [...admittedTolerations(own.tolerations, own), ...pod.tolerations];
  if (isBurstable) all.push(MEMORY_PRESSURE);
  const barred = allowed[0] && all.find((entry) => !allowed.some((each) => isAllowedBy(each, entry)));
  if (barred)
    pod.refusal ??= `it tolerates ${formatToleration(barred)}, and ${origin} allows only ${allowed.map(formatToleration).join(', ')}, where PodTolerationRestriction is on`;
  for (const claim of claims) addVolume(pod, claim, namespace, facts);
  return pod;
}
