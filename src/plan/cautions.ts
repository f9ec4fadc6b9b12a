import { type Diagnostic, notice, type Position, warning } from '../diagnostics/diagnostic.js';
import { listed } from '../diagnostics/format.js';
import { describe } from '../kube/workload.js';
import type { WorkloadPlan } from './model.js';
import { asksNothing, type Intent } from './plan.js';

export function defaultWarning(who: string, at?: Position): Diagnostic {
  const message = `the default, "operator: Exists", lets ${who} land on nodes that are being drained and stay on dead ones`;
  const fix = 'name the taints to tolerate, or write "operator: Exists" yourself to accept this';
  return warning('default-tolerates-everything', message, fix, at);
}

/** Warnings about a plan that is valid, but may not do what its author expects. */
export function cautions(plans: readonly WorkloadPlan[], intent: Intent): Diagnostic[] {
  const { layers, at } = intent;
  const namesWhere = (test: (plan: WorkloadPlan) => boolean): string => {
    const names = plans.filter(test).map(({ workload }) => describe(workload));
    return listed(names, 8);
  };
  const findings: Diagnostic[] = [];

  const roaming =
    layers.some(({ isDefault }) => isDefault) &&
    namesWhere(({ slots }) => slots.some(({ slot }) => !slot.daemon));
  if (roaming) findings.push(defaultWarning(roaming, at));

  const jobs = asksNothing(intent) ? '' : namesWhere(({ isLeftAlone }) => isLeftAlone === true);
  if (jobs) {
    const message = `the API server refuses such a change to a Job or a bare Pod, so these are left alone: ${jobs}`;
    const fix =
      'to change one, have Flux or Argo CD recreate it (force, or Replace=true), or name it in a workload rule and delete it before the next apply';
    findings.push(notice('immutable-job', message, fix, at));
  }

  return findings;
}
