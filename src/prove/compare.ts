import { valueIn, type Difference, type Field } from '../fields/field.js';
import { FIELDS } from '../fields/index.js';
import { formatPath } from '../kube/path.js';
import type { Slot, Workload } from '../kube/workload.js';
import { planOf } from '../plan/changes.js';
import type { SlotPlan, WorkloadPlan } from '../plan/model.js';
import { pairUp } from './pairing.js';

export interface Comparison {
  plan: WorkloadPlan;
  rendered: Workload | undefined;
  differences: Difference[];
  /** Why the differences are only a warning. */
  excuse?: 'unreached test';
  /** What to do about them, where generating again will not help. */
  fix?: string;
}

export function compareField(plan: SlotPlan, field: Field, actual: Slot): Difference[] {
  const { name } = field;
  if (actual.fields[name]?.malformed && !plan.slot.fields[name]?.malformed)
    return [{ code: 'malformed', text: `has ${name} of the wrong type` }];
  return field.compare(planOf(plan, field), valueIn(plan.slot, field), valueIn(actual, field));
}

function compareSlot(plan: SlotPlan, actual: Slot | undefined): Difference[] {
  if (!actual)
    return [{ code: 'not-rendered', text: `no longer has ${formatPath(plan.slot.tolerations.path)}` }];
  return FIELDS.flatMap((field) => compareField(plan, field, actual));
}

/** The slot of a rendered workload that stands where a planned one stood. */
export const sameSlot = (rendered: Workload | undefined, slot: Slot): Slot | undefined =>
  rendered?.slots.find(
    ({ tolerations }) => formatPath(tolerations.path) === formatPath(slot.tolerations.path),
  );

/** Wanted against rendered. */
export function compare(plans: readonly WorkloadPlan[], rendered: readonly Workload[]): Comparison[] {
  const pairs = pairUp(
    plans.map(({ workload }) => workload),
    rendered,
  );
  return plans.map((plan, index) => {
    const twin = pairs[index];
    if (!twin)
      return { plan, rendered: twin, differences: [{ code: 'not-rendered', text: 'is not in the render' }] };
    const differences = plan.slots.flatMap((slotPlan) => {
      const place = plan.slots.length > 1 ? ` at ${formatPath(slotPlan.slot.tolerations.path)}` : '';
      return compareSlot(slotPlan, sameSlot(twin, slotPlan.slot)).map(({ code, text }) => ({
        code,
        text: text + place,
      }));
    });
    return { plan, rendered: twin, differences };
  });
}
