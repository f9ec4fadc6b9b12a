import type { Field, FieldPlan } from '../fields/field.js';
import { FIELDS } from '../fields/index.js';
import type { Held } from '../kube/workload.js';
import type { FieldChange, SlotPlan, WorkloadChange, WorkloadPlan } from './model.js';

export const planOf = ({ fields }: SlotPlan, { name }: Field): FieldPlan => fields[name] as FieldPlan;

export const changesSlot = ({ fields }: SlotPlan): boolean =>
  Object.values(fields).some(({ changed }) => changed);

function fieldChanges(plan: SlotPlan): FieldChange[] {
  const own = FIELDS.flatMap((field) => {
    const { changed, wanted } = planOf(plan, field);
    if (!changed) return [];
    const held = plan.slot.fields[field.name] as Held;
    return { ...held, value: held.value === null ? null : field.valueOf(held.value), wanted };
  });
  return own.length > 0 ? [...(plan.slot.lacks ?? []), ...own] : [];
}

/** What must change in each workload; those that are right already are left out. */
export const changesOf = (plans: readonly WorkloadPlan[]): WorkloadChange[] =>
  plans
    .map(({ workload, slots }) => ({ workload, fields: slots.flatMap(fieldChanges) }))
    .filter(({ fields }) => fields.length > 0);
