import { identityKey, type Toleration } from '../kube/toleration.js';
import { tolerationsOf } from './merge.js';
import type { FieldChange, ListItem, SlotPlan, WorkloadChange, WorkloadPlan } from './model.js';

/** How to turn one list into another while keeping the items that they share, as they were written. */
export function listItems(before: readonly Toleration[], wanted: readonly Toleration[]): ListItem[] {
  const keys = before.map(identityKey);
  let next = 0;
  return wanted.map((toleration) => {
    const keep = next < keys.length ? keys.indexOf(identityKey(toleration), next) : -1;
    if (keep === -1) return { add: toleration };
    next = keep + 1;
    return { keep };
  });
}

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
