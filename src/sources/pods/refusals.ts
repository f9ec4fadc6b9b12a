import { type Diagnostic, error, type Position } from '../../diagnostics/diagnostic.js';
import { FIELDS } from '../../fields/index.js';
import { labelsIn } from '../../fields/node-selector/settings.js';
import type { Entry } from '../../fields/tolerations/merge.js';
import { admittedTolerations } from '../../kube/admission.js';
import { formatToleration, isTimed, matchesAllOf, outlasts, type Toleration } from '../../kube/toleration.js';
import { tolerationProblems } from '../../kube/validation.js';
import { planOf } from '../../plan/changes.js';
import type { SlotPlan } from '../../plan/model.js';
import type { Layer } from '../../spec/model.js';

/** The API server compiles no expression that joins some 250 lists. */
const MAX_TOLERATIONS = 100;

/** Any other field is an error wherever the spec speaks of it. */
const SET_BY_POLICY = ['tolerations', 'nodeSelector', 'affinity'];

function refusal(cause: string, what: string, at?: Position): Diagnostic {
  const fix = 'move that setting to the components that need it. Their source must not be "pods"';
  return error('policy-cannot-honour', `${cause}, so it cannot honour ${what}`, fix, at);
}

function removals(layers: readonly Layer[]): Diagnostic[] {
  const cause = 'a policy can only add';
  const nulls = labelsIn(layers).filter(({ value }) => value === null);
  return [
    ...layers.flatMap(({ name, replace, remove: [first] = [] }) => [
      ...(replace ? [refusal(cause, `"mode: replace" in ${name}`)] : []),
      ...(first ? [refusal(cause, `"remove" in ${name}`, first.at)] : []),
    ]),
    ...nulls.map(({ key, at }) => refusal(cause, `"${key}: null" under "nodeSelector"`, at)),
  ];
}

function otherFields(plan: SlotPlan, layers: readonly Layer[]): Diagnostic[] {
  return FIELDS.filter(({ name }) => !SET_BY_POLICY.includes(name)).flatMap((field) => {
    const layer = layers.find(({ settings }) => settings?.[field.name] !== undefined);
    if (!layer && !planOf(plan, field).changed) return [];
    const keys = field.keys.map((key) => `"${key}"`).join(' or ');
    return refusal(`a policy cannot set a pod's ${field.name}`, `${keys} in ${layer?.name ?? 'the spec'}`);
  });
}

function excess(entries: readonly Entry[]): Diagnostic[] {
  const first = entries[MAX_TOLERATIONS];
  const message = `a policy adds at most ${MAX_TOLERATIONS} tolerations, and this one would add ${entries.length}`;
  const fix = 'tolerate a key with any value, or share the list among several components';
  return first ? [error('policy-cannot-honour', message, fix, first.at)] : [];
}

/** No failure policy saves a pod that is invalid once it has been patched. */
const denials = ({ toleration, at }: Entry): Diagnostic[] =>
  tolerationProblems(toleration).map(({ message: cause }) => {
    const message = `${formatToleration(toleration)} could make the API server deny every pod: ${cause}`;
    const fix = 'write a plain key and value with Equal or Exists, or move the entry to the other components';
    return error('policy-cannot-honour', message, fix, at);
  });

function behindDefaults({ toleration, at }: Entry, _: number, all: readonly Entry[]): Diagnostic[] {
  const isBehind = (entry: Toleration): boolean =>
    matchesAllOf(toleration, entry) && !all.some((each) => outlasts(each.toleration, entry));
  if (toleration.effect !== 'NoExecute' || isTimed(toleration) || !admittedTolerations([], {}).some(isBehind))
    return [];
  const message = `the API server's own entries for a node that is not ready or unreachable come before ${formatToleration(toleration)}, and evict the pod after 300s`;
  const fix =
    'also tolerate node.kubernetes.io/not-ready:NoExecute and node.kubernetes.io/unreachable:NoExecute, which replaces that limit';
  return [error('timed-entry-first', message, fix, at)];
}

/** What a policy cannot do as the layers ask. */
export function refusalsOf(plan: SlotPlan, layers: readonly Layer[]): Diagnostic[] {
  const { entries } = plan.fields.tolerations;
  return [
    ...removals(layers),
    ...otherFields(plan, layers),
    ...excess(entries),
    ...entries.flatMap(denials),
    ...entries.flatMap(behindDefaults),
  ];
}
