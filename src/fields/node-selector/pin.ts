import { error, warning } from '../../diagnostics/diagnostic.js';
import {
  affinityTerms,
  formatRequirement,
  holds,
  isAutomaticLabel,
  labelOf,
  selectorRequirements,
  type Requirement,
} from '../../kube/node-selection.js';
import type { Pool } from '../../kube/pool.js';
import { formatTaint, tolerates, type Labels, type Toleration } from '../../kube/toleration.js';
import { describe, type Slot } from '../../kube/workload.js';
import type { Request } from '../field.js';
import type { RunOn } from './index.js';

/** A pool's labels are seldom all that its nodes have. One that sets another pool apart is taken to be absent. */
function isKnown({ key, field }: Requirement, pool: Pool, pools: readonly Pool[]): boolean {
  if (field) return false;
  if (Object.hasOwn(pool.labels, key)) return true;
  return !isAutomaticLabel(key) && pools.some(({ labels }) => Object.hasOwn(labels, key));
}

/** What of the pod's own selector or affinity fails, when `counts` says which requirements to judge. */
function obstacle(
  slot: Slot,
  own: Labels,
  pool: Pool,
  counts: (requirement: Requirement) => boolean,
): string | undefined {
  const failing = (term: Requirement[]): Requirement | undefined =>
    term.find((each) => counts(each) && !holds(each, labelOf(pool.labels, each.key)));
  const selector = failing(selectorRequirements(own));
  if (selector) return `nodeSelector (${formatRequirement(selector)})`;
  const terms = affinityTerms(slot.requiredAffinity).map(failing);
  if (terms.length === 0 || !terms.every((term) => term !== undefined)) return undefined;
  return `required node affinity (${terms.map(formatRequirement).join(', or ')})`;
}

/** Whether a pod has a selector that `runOn` can set. What stands in the way of the pool goes to the findings. */
export function canPin(
  { workload, slot, earlier, pools, findings }: Request,
  own: Labels,
  { pool, at }: RunOn,
): boolean {
  const tolerations = earlier.tolerations?.wanted as Toleration[];
  const who = describe(workload);
  if (!slot.fields.nodeSelector) {
    const message = `${who} has no nodeSelector that tolerate knows of, so it is allowed on pool "${pool.name}" but not kept there`;
    const fix = 'select the nodes in the resource itself, or add "nodeSelectors" to its "kinds" entry';
    findings.push(warning('cannot-pin', message, fix, at));
    return false;
  }
  const poolLabels = selectorRequirements(pool.labels).map(formatRequirement).join(', ');
  const clash = obstacle(slot, own, pool, (each) => isKnown(each, pool, pools));
  const doubt = obstacle(slot, own, pool, (each) => !each.field && !isAutomaticLabel(each.key));
  if (clash) {
    const message = `${who} cannot run on pool "${pool.name}" (${poolLabels}): its own ${clash} rules that out`;
    const fix =
      'change that in the source, use allowOn, or give this workload a rule with another runOn or "skip: true". If the nodes do match, add the label to the pool';
    findings.push(error('pool-clash', message, fix, at));
  } else if (doubt) {
    const message = `${who} also needs its own ${doubt}, and pool "${pool.name}" does not list that label`;
    findings.push(
      warning('pool-label-unknown', message, 'if the nodes have the label, add it to the pool', at),
    );
  }
  const barring = pool.taints.find(
    (taint) => taint.effect !== 'PreferNoSchedule' && !tolerations.some((each) => tolerates(each, taint)),
  );
  if (barring) {
    const message = `${who} is kept on pool "${pool.name}", but a later layer took out its toleration for ${formatTaint(barring)}`;
    findings.push(
      warning('pinned-without-toleration', message, `repeat "runOn: ${pool.name}" in that layer`, at),
    );
  }
  return true;
}
