import type { Position } from '../diagnostics/diagnostic.js';
import type { ListItem } from '../kube/list-items.js';
import type { Labels, Toleration } from '../kube/toleration.js';
import type { Slot, Workload } from '../kube/workload.js';
import type { Removal } from '../spec/model.js';

export interface Entry {
  toleration: Toleration;
  /** Such as "the workload" or "set infra in environment prod". */
  origin: string;
  /** A layer added it. */
  ours: boolean;
  /** The least that a workload must have for this entry to be left out. Default: the entry itself. */
  needed?: Toleration;
  at?: Position;
}

/** What the layers make of one list. */
export interface MergedList {
  entries: Entry[];
  /** Entries of the workload that `mode: replace`, `remove` or a timed twin took out. */
  removed: Toleration[];
  /** Entries of ours that were left out because the workload has a wider one. A pod may have them. */
  covered: Toleration[];
  /** Each entry of a `remove`, with the list that it met. */
  removals: { removal: Removal; among: Toleration[] }[];
  changed: boolean;
}

/** The wanted placement of one pod spec. */
export interface SlotPlan extends MergedList {
  slot: Slot;
  /** Labels to add to its nodeSelector. */
  addedSelector: Labels;
  /** The pool that `runOn` pins it to. */
  pool?: string;
}

export interface WorkloadPlan {
  workload: Workload;
  skipped: boolean;
  slots: SlotPlan[];
}

/** One change to an object, with what stood there before. */
export type FieldChange = { path: readonly (string | number)[]; depth: number } & (
  { before: Toleration[] | null; items: ListItem[] } | { labels: Labels }
);

export interface WorkloadChange {
  workload: Workload;
  fields: FieldChange[];
}
