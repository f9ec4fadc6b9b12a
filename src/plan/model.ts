import type { FieldPlan } from '../fields/field.js';
import type { TolerationsPlan } from '../fields/tolerations/index.js';
import type { MergedList } from '../fields/tolerations/merge.js';
import type { Path } from '../kube/path.js';
import type { Held, Slot, Workload } from '../kube/workload.js';

/** The wanted placement of one pod spec. */
export interface SlotPlan {
  slot: Slot;
  /** By the name of each field. */
  fields: Record<string, FieldPlan> & { tolerations: TolerationsPlan };
}

export interface WorkloadPlan {
  workload: Workload;
  skipped: boolean;
  /** It is a plain Job or a bare Pod, and may get only a change that the API server takes. */
  isFixed?: boolean;
  /** It is skipped only for that. */
  isLeftAlone?: boolean;
  /** Its plans as each deployer has it, where those could tell more. */
  deployed?: WorkloadPlan[];
  slots: SlotPlan[];
}

/** One field that must change, with what stands there now. */
export type FieldChange = Held & {
  wanted: unknown;
  /** The patch must also work where the field is absent, so it can neither append nor test. */
  isSetOutright?: boolean;
};

export interface WorkloadChange {
  workload: Workload;
  fields: FieldChange[];
}

/** A list in Helm values whose pods cannot be seen. */
export interface BlindPlan {
  path: Path;
  list: MergedList;
}
