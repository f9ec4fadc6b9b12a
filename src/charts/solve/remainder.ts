import type { RenderedWorkload } from '../probe/questions.js';
import { compareSlot, sameSlot } from '../../prove/compare.js';
import type { SlotPlan, WorkloadPlan } from '../../plan/model.js';
import { changesSlot } from '../../plan/plan.js';

/** A workload that the values leave short. */
export interface Remainder {
  original: WorkloadPlan;
  /** The plan that takes it from what the values render to what is wanted. */
  plan: WorkloadPlan;
}

export function remainingIn(plan: SlotPlan, rendered: RenderedWorkload): SlotPlan {
  const slot = sameSlot(rendered, plan.slot) ?? plan.slot;
  const labels = slot.nodeSelector?.value ?? {};
  const changed =
    compareSlot({ ...plan, addedSelector: {} }, { ...slot, nodeSelector: plan.slot.nodeSelector }).length > 0;
  const addedSelector = Object.fromEntries(
    Object.entries(plan.addedSelector).filter(([key]) => !Object.hasOwn(labels, key)),
  );
  return { ...plan, slot, changed, addedSelector };
}

/** `rendered` has what each planned workload became, in the same order. */
export const remaindersOf = (
  plans: readonly WorkloadPlan[],
  rendered: readonly (RenderedWorkload | null)[],
): Remainder[] =>
  plans.flatMap((original, index) => {
    const workload = rendered[index];
    const slots = workload ? original.slots.map((plan) => remainingIn(plan, workload)) : [];
    return workload && slots.some(changesSlot) ? [{ original, plan: { ...original, workload, slots } }] : [];
  });
