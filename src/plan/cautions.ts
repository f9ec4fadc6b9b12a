import { notice, warning, type Diagnostic, type Position } from '../diagnostics/diagnostic.js';
import { listed } from '../diagnostics/format.js';
import { formatToleration, isTimed, matchesAllOf } from '../kube/toleration.js';
import { describe } from '../kube/workload.js';
import { changesSlot } from './changes.js';
import type { SlotPlan, WorkloadPlan } from './model.js';
import type { Intent } from './plan.js';

export const defaultWarning = (who: string, at?: Position): Diagnostic =>
  warning(
    'default-tolerates-everything',
    `the default, "operator: Exists", lets ${who} land on nodes that are being drained and stay on dead ones`,
    'name the taints to tolerate, or write "operator: Exists" yourself to accept this',
    at,
  );

/** An entry of ours without a time limit, behind one that has a limit and so decides eviction. */
function outranked({ fields }: SlotPlan): string | undefined {
  const { entries, changed } = fields.tolerations;
  if (!changed || !entries.some(({ toleration }) => isTimed(toleration))) return undefined;
  for (const { toleration, ours } of entries) {
    const first = entries.find((each) => matchesAllOf(each.toleration, toleration));
    if (ours && !isTimed(toleration) && first && isTimed(first.toleration))
      return formatToleration(first.toleration);
  }
  return undefined;
}

/** Warnings about a plan that is valid, but may not do what its author expects. */
export function cautions(plans: readonly WorkloadPlan[], { layers, at }: Intent): Diagnostic[] {
  const namesWhere = (test: (plan: WorkloadPlan) => boolean): string =>
    listed(
      plans.filter(test).map(({ workload }) => describe(workload)),
      8,
    );
  const findings: Diagnostic[] = [];

  const roaming =
    layers.some(({ isDefault }) => isDefault) &&
    namesWhere(({ slots }) => slots.some(({ slot }) => !slot.daemon));
  if (roaming) findings.push(defaultWarning(roaming, at));

  const jobs = namesWhere(({ workload, slots }) => workload.immutable === true && slots.some(changesSlot));
  if (jobs) {
    const message = `a Job's pod template cannot change, so the next apply or upgrade fails where these exist: ${jobs}`;
    findings.push(
      warning('immutable-job', message, 'delete the Job first, or give it a rule with "skip: true"', at),
    );
  }

  for (const { workload, slots } of plans) {
    const hiding = slots.find(
      ({ slot, fields }) => slot.hides && !slot.tolerations.value && fields.tolerations.changed,
    );
    if (!hiding) continue;
    const message = `${describe(workload)} gets a list of its own, so its pods no longer get the tolerations of ${hiding.slot.hides}`;
    findings.push(
      notice('hides-outer-list', message, 'if there are any, repeat them in the spec', workload.at ?? at),
    );
  }

  const evicted = namesWhere(({ slots }) => slots.some(outranked));
  if (evicted) {
    const entry = plans.flatMap(({ slots }) => slots.map(outranked)).find(Boolean);
    const message = `eviction obeys the first matching toleration, and ${entry} comes before one without a limit in ${evicted}`;
    findings.push(
      warning(
        'timed-entry-first',
        message,
        'to keep the pod from being evicted, list the key of that entry under "remove"',
        at,
      ),
    );
  }
  return findings;
}
