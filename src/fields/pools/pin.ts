import { type Diagnostic, error, holding, type Position, warning } from '../../diagnostics/diagnostic.js';
import {
  affinityTerms,
  bothRequired,
  formatRequirement,
  holds,
  isAutomaticLabel,
  labelOf,
  type Requirement,
  selectorRequirements,
} from '../../kube/node-selection.js';
import { EVERY, formatPath, getAt } from '../../kube/path.js';
import type { Pool } from '../../kube/pool.js';
import { formatTaint, type Labels, tolerates, type Toleration } from '../../kube/toleration.js';
import { describe, type Slot } from '../../kube/workload.js';
import { printFlow } from '../../yaml/print.js';
import { doubtAbout, lacksPlaceFor, type Request } from '../field.js';
import { namesOfPools, type PoolChoice } from './choice.js';

type Counts = (requirement: Requirement) => boolean;

interface Obstacle {
  text: string;
  /** The keys of the nodeSelector, where that is what stands in the way. */
  keys: string[];
}

/** A pool's labels are seldom all that its nodes have. One that sets another pool apart is taken to be absent. */
function isKnown({ key, field }: Requirement, pool: Pool, pools: readonly Pool[]): boolean {
  if (field) return false;
  if (Object.hasOwn(pool.labels, key)) return true;
  return !isAutomaticLabel(key) && pools.some(({ labels }) => Object.hasOwn(labels, key));
}

/** What of a selector or of the pod's own affinity fails on these labels. `counts` says which requirements to judge. */
export function obstacle(slot: Slot, selector: Labels, labels: Labels, counts: Counts): Obstacle | undefined {
  const fails: Counts = (each) => counts(each) && !holds(each, labelOf(labels, each.key));
  const failing = selectorRequirements(selector).filter(fails);
  if (failing.length > 0) {
    const isOwn = failing.every(({ key }) => getAt(slot.fields.nodeSelector?.value, [key]) === selector[key]);
    const text = `${isOwn ? 'its own' : "the spec's"} nodeSelector (${failing.map(formatRequirement).join(', ')})`;
    return { text, keys: failing.map(({ key }) => key) };
  }
  const required = bothRequired(slot.requiredAffinity, slot.selection);
  const terms = affinityTerms(required).map((term) => term.find(fails));
  if (terms.length === 0 || !terms.every((term) => term !== undefined)) return undefined;
  return { text: `its own required node affinity (${terms.map(formatRequirement).join(', or ')})`, keys: [] };
}

export const nullsFor = (keys: readonly string[]): string =>
  `nodeSelector: ${printFlow(Object.fromEntries(keys.map((key) => [key, null])))}`;

function clashFix(keys: readonly string[]): string {
  const first =
    keys.length > 0 ? `to move it, add "${nullsFor(keys)}" beside runOn. Or` : 'change that in the source,';
  return `${first} use allowOn, or give this workload a rule with another runOn or "skip: true". If the nodes do match, add the label to the pool`;
}

type PinningField = 'nodeSelector' | 'affinity';

/** Warns that a kind has no place for a field. `outcome` completes "so it ...". */
export function cannotPin(request: Request, field: PinningField, outcome: string, at?: Position): Diagnostic {
  const { workload } = request;
  const message = `${describe(workload)} has no ${field} that tolerate knows of, so it ${outcome}`;
  const key = field === 'affinity' ? 'affinities' : 'nodeSelectors';
  const fix = `select the nodes in the resource itself, or add "${key}" to its "kinds" entry`;
  return doubtAbout(workload, warning('cannot-pin', message, fix, at), lacksPlaceFor(field));
}

const MAY_BE_DAEMON =
  'it is not pinned, since its kind is unknown and its operator may make a DaemonSet of it';

/** Warns that a resource of a learned kind is left free. `outcome` reads on from its name. */
export function mayBeDaemon({ workload, slot }: Request, outcome: string, at?: Position): Diagnostic {
  const pathsOf = (name: string): string[] | undefined => {
    const path = slot.fields[name]?.path;
    return path && [formatPath(path.map((step) => (typeof step === 'number' ? EVERY : step)))];
  };
  const entry = {
    group: workload.group,
    kind: workload.kind,
    paths: pathsOf('tolerations'),
    nodeSelectors: pathsOf('nodeSelector'),
    affinities: pathsOf('affinity'),
  };
  const fix = `to pin it, add to the spec:\nkinds:\n  - ${printFlow(entry)}\nIf it must run on every node, add "daemon: true" to that entry`;
  const message = `${describe(workload)} ${outcome}: ${MAY_BE_DAEMON}`;
  const finding = warning('cannot-pin', message, fix, at);
  // Only a node agent tolerates every taint, and a DaemonSet is left free without any doubt.
  const isAgent = slot.tolerations.value?.some(
    ({ key, effect, operator }) => !key && !effect && operator === 'Exists',
  );
  return isAgent ? finding : doubtAbout(workload, finding, MAY_BE_DAEMON);
}

/** What stands between a pod with this selector and the pools. It is an error only if it rules out them all. */
function obstacles({ workload, slot }: Request, selector: Labels, runOn: PoolChoice): Diagnostic[] {
  const { pools, described, at } = runOn;
  const who = describe(workload);
  const clashes = pools.map((pool) =>
    obstacle(slot, selector, pool.labels, (each) => isKnown(each, pool, described)),
  );
  const fix = clashFix([...new Set(clashes.flatMap((clash) => clash?.keys ?? []))]);
  return pools.flatMap(({ name, labels }, index) => {
    const clash = clashes[index];
    if (clash) {
      const shown = selectorRequirements(labels).map(formatRequirement).join(', ');
      const message = `${who} cannot run on pool "${name}" (${shown}): ${clash.text} rules that out`;
      return (clashes.every(Boolean) ? error : warning)('pool-clash', message, fix, at);
    }
    const doubt = obstacle(slot, selector, labels, (each) => !each.field && !isAutomaticLabel(each.key));
    if (!doubt) return [];
    const message = `${who} also needs ${doubt.text}, and pool "${name}" does not list that label`;
    const otherwise = doubt.keys.length > 0 ? `. If not, add "${nullsFor(doubt.keys)}" beside runOn` : '';
    const advice = `if the nodes have the label, add it to the pool${otherwise}`;
    return warning('label-assumed', message, advice, at);
  });
}

function barringTaints({ workload, earlier }: Request, { pools, at }: PoolChoice): Diagnostic[] {
  const tolerations = earlier.tolerations?.wanted as Toleration[];
  const names = pools.map(({ name }) => name);
  const fix = `repeat "runOn: ${names.length > 1 ? printFlow(names) : names}" where that toleration is removed or replaced`;
  return pools.flatMap(({ name, taints }) => {
    const barring = taints.find(
      (taint) => taint.effect !== 'PreferNoSchedule' && !tolerations.some((each) => tolerates(each, taint)),
    );
    if (!barring) return [];
    const message = `${describe(workload)} is kept on pool "${name}", but a later part of the spec took out its toleration for ${formatTaint(barring)}`;
    return holding(doubtAbout(workload, warning('pinned-without-toleration', message, fix, at)));
  });
}

/** Whether `runOn` can keep a pod on its pools by this field. Why not, and what stands in the way of the pools, goes to the findings. */
export function canPin(request: Request, field: PinningField, selector: Labels, runOn: PoolChoice): boolean {
  const { slot, findings } = request;
  const outcome = `is allowed on ${namesOfPools(runOn.pools)} but can also run elsewhere`;
  if (slot.mayBeDaemon) findings.push(mayBeDaemon(request, outcome, runOn.at));
  else if (!slot.fields[field]) findings.push(cannotPin(request, field, outcome, runOn.at));
  else findings.push(...obstacles(request, selector, runOn), ...barringTaints(request, runOn));
  return !slot.mayBeDaemon && slot.fields[field] !== undefined;
}
