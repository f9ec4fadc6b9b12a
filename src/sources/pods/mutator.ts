import type { Program } from '../../forms/admission.js';
import type { SlotPlan } from '../../plan/model.js';
import type { Layer } from '../../spec/model.js';

export interface Wish {
  layers: readonly Layer[];
  /** What they make of a pod that has no placement of its own. */
  plan: SlotPlan;
}

/** How a policy sets some fields of a pod. */
export interface Mutator {
  fields: readonly string[];
  /** Undefined where nothing is asked of them. */
  program(wish: Wish): Program | undefined;
}
