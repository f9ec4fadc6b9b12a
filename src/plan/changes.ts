import { listItems } from '../kube/list-items.js';
import { tolerationsOf } from './merge.js';
import type { FieldChange, SlotPlan, WorkloadChange, WorkloadPlan } from './model.js';

function fieldChanges(plan: SlotPlan): FieldChange[] {
  const { tolerations, nodeSelector } = plan.slot;
  const changes: FieldChange[] = [];
  if (plan.changed) {
    const { path, depth, value } = tolerations;
    changes.push({ path, depth, before: value, items: listItems(value ?? [], tolerationsOf(plan)) });
  }
  if (nodeSelector && Object.keys(plan.addedSelector).length > 0) {
    changes.push({ path: nodeSelector.path, depth: nodeSelector.depth, labels: plan.addedSelector });
  }
  return changes;
}

/** What must change in each workload; those that are right already are left out. */
export const changesOf = (plans: readonly WorkloadPlan[]): WorkloadChange[] =>
  plans
    .map(({ workload, slots }) => ({ workload, fields: slots.flatMap(fieldChanges) }))
    .filter(({ fields }) => fields.length > 0);
