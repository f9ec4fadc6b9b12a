import { warning, type Diagnostic, type Position } from '../diagnostics/diagnostic.js';
import { listed } from '../diagnostics/format.js';
import { describe } from '../kube/workload.js';
import { changesSlot } from './changes.js';
import type { WorkloadPlan } from './model.js';
import type { Intent } from './plan.js';

export const defaultWarning = (who: string, at?: Position): Diagnostic =>
  warning(
    'default-tolerates-everything',
    `the default, "operator: Exists", lets ${who} land on nodes that are being drained and stay on dead ones`,
    'name the taints to tolerate, or write "operator: Exists" yourself to accept this',
    at,
  );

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

  return findings;
}
