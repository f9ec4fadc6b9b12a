import type { ClusterFacts } from './admitted.js';
import { globMatches } from './glob.js';
import { affinityTerms, allOfSelectors, holds, labelOf } from './node-selection.js';
import { type Data, dataAt, getAt, listAt, stringsIn } from './path.js';
import type { Labels } from './toleration.js';
import { type Identity, identityOf, type Workload } from './workload.js';

// Which policies of a cluster may write a pod's placement. What they write is not worked out.

const WRITES_PLACEMENT = /tolerations|nodeSelector|affinity|priorityClassName/;

interface Pod extends Identity {
  namespace: string;
  labels: Labels;
}

const hasLabels = (selector: unknown, { labels }: Pod): boolean =>
  Object.entries(dataAt(selector, 'matchLabels')).every(
    ([key, value]) => /[*?]/.test(key + value) || labelOf(labels, key) === value,
  );

const isAmong = (globs: unknown[], text: string): boolean =>
  globs.some((glob) => globMatches(String(glob), text));

/** A filter of Kyverno's, or the `match` of Gatekeeper's. */
function passes(filter: unknown, pod: Pod): boolean {
  const typed = listAt(filter, 'kinds').flatMap((each) => stringsIn(getAt(each, ['kinds']) ?? each));
  const kinds = typed.map((kind) => kind.split('/').at(-1));
  const namespaces = listAt(filter, 'namespaces');
  return (
    (kinds.length === 0 || isAmong(kinds, 'Pod') || isAmong(kinds, pod.kind)) &&
    (namespaces.length === 0 || isAmong(namespaces, pod.namespace)) &&
    !isAmong(listAt(filter, 'excludedNamespaces'), pod.namespace) &&
    hasLabels(getAt(filter, ['selector']) ?? getAt(filter, ['labelSelector']), pod)
  );
}

const filtersIn = (part: unknown): unknown[] =>
  [part, ...listAt(part, 'any'), ...listAt(part, 'all')].flatMap((each) => getAt(each, ['resources']) ?? []);

function isMetByRule(rule: unknown, pod: Pod): boolean {
  const byNamespace = listAt(rule, 'exclude', 'all')[0]
    ? []
    : filtersIn(getAt(rule, ['exclude'])).filter((each) => Object.keys(dataAt(each)).join() === 'namespaces');
  return (
    WRITES_PLACEMENT.test(JSON.stringify(dataAt(rule, 'mutate'))) &&
    filtersIn(getAt(rule, ['match'])).some((each) => passes(each, pod)) &&
    !byNamespace.some((each) => passes(each, pod))
  );
}

/** A MutatingAdmissionPolicy, or Kyverno's MutatingPolicy. */
function isMetByConstraints({ matchConstraints, mutations }: Data, pod: Pod): boolean {
  const resources = listAt(matchConstraints, 'resourceRules').flatMap((each) => listAt(each, 'resources'));
  const spaces = allOfSelectors([getAt(matchConstraints, ['namespaceSelector'])]);
  return (
    WRITES_PLACEMENT.test(JSON.stringify(mutations ?? '')) &&
    (isAmong(resources, 'pods') || isAmong(resources, `${pod.kind.toLowerCase()}s`)) &&
    hasLabels(getAt(matchConstraints, ['objectSelector']), pod) &&
    affinityTerms(spaces)
      .flat()
      .every((each) => each.key !== 'kubernetes.io/metadata.name' || holds(each, pod.namespace))
  );
}

/** Those that tolerate has written only add, and are left out. */
export function policiesFor(workload: Workload, namespace: string, facts: ClusterFacts): Identity[] {
  const pod = { ...workload, namespace, labels: { ...workload.labels, ...workload.needs?.labels } };
  return facts.flatMap((object) => {
    const [identity, spec] = [identityOf(object), dataAt(object, 'spec')];
    const isElsewhere =
      /^(?:Policy|Namespaced)/.test(identity.kind) && (identity.namespace ?? namespace) !== namespace;
    const isMet =
      listAt(spec, 'rules').some((rule) => isMetByRule(rule, pod)) ||
      isMetByConstraints(spec, pod) ||
      (identity.kind === 'Assign' && WRITES_PLACEMENT.test(String(spec.location)) && passes(spec.match, pod));
    return isMet && !isElsewhere && !/\btolerate-/.test(identity.name ?? '') ? identity : [];
  });
}
