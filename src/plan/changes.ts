import type { Field, FieldPlan } from '../fields/field.js';
import type { Held } from '../kube/workload.js';
import type { FieldChange, SlotPlan, WorkloadChange, WorkloadPlan } from './model.js';

export const planOf = ({ fields }: SlotPlan, { name }: Field): FieldPlan => fields[name] as FieldPlan;

export const changesSlot = ({ fields }: SlotPlan): boolean =>
  Object.values(fields).some(({ changed }) => changed);

const fieldChanges = ({ slot, fields }: SlotPlan): FieldChange[] =>
  Object.entries(fields).flatMap(([name, { changed, wanted }]) =>
    changed ? { ...(slot.fields[name] as Held), wanted } : [],
  );

/** What must change in each workload; those that are right already are left out. */
export const changesOf = (plans: readonly WorkloadPlan[]): WorkloadChange[] =>
  plans
    .map(({ workload, slots }) => ({ workload, fields: slots.flatMap(fieldChanges) }))
    .filter(({ fields }) => fields.length > 0);
