import type { Field } from '../../fields/field.js';
import { FIELDS } from '../../fields/index.js';
import type { Slot } from '../../kube/workload.js';
import { changesSlot, planOf } from '../../plan/changes.js';
import type { SlotPlan, WorkloadPlan } from '../../plan/model.js';
import { compareField, lackingIn, sameSlot } from '../../prove/compare.js';
import type { Became, RenderedPlan, RenderedWorkload } from '../probe/questions.js';

/** A workload that the values leave short. */
export interface Remainder {
  original: WorkloadPlan;
  /** The plan that takes it from what the values render to what is wanted. */
  plan: RenderedPlan;
}

function remainingIn(plan: SlotPlan, rendered: RenderedWorkload): SlotPlan {
  const slot = sameSlot(rendered, plan.slot) ?? plan.slot;
  const fields = FIELDS.map((field) => {
    const changed = Boolean(slot.fields[field.name]) && compareField(plan, field, slot).length > 0;
    return [field.name, { ...planOf(plan, field), changed }];
  });
  return { slot, fields: Object.fromEntries(fields) };
}

/** A pod spec that lacks what its CRD requires needs a patch even where its fields are right. */
function toPatch(plan: SlotPlan, rendered: RenderedWorkload): SlotPlan {
  const remaining = remainingIn(plan, rendered);
  const isEnough = changesSlot(remaining) || lackingIn(plan, remaining.slot).length === 0;
  return isEnough ? remaining : { ...plan, slot: remaining.slot };
}

/** `rendered` has what each planned workload became, in the same order. */
export const remaindersOf = (plans: readonly WorkloadPlan[], rendered: Became): Remainder[] =>
  plans.flatMap((original, index) => {
    const workload = rendered[index];
    const slots = workload ? original.slots.map((plan) => toPatch(plan, workload)) : [];
    return workload && slots.some(changesSlot) ? [{ original, plan: { ...original, workload, slots } }] : [];
  });

/** The pod specs whose field is not yet as it is wanted, each with the template that renders it. */
export const shortSlots = (
  { plans, field }: { plans: readonly WorkloadPlan[]; field: Field },
  rendered: Became,
): { slot: Slot; template: string }[] =>
  plans.flatMap(({ slots }, index) => {
    const workload = rendered[index];
    if (!workload) return [];
    const short = slots.filter((plan) => planOf(remainingIn(plan, workload), field).changed);
    return short.map(({ slot }) => ({ slot, template: workload.template }));
  });
