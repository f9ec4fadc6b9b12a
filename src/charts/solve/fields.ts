import type { PlacementField } from '../probe/questions.js';
import type { Labels, Toleration } from '../../kube/toleration.js';
import type { Spelling } from '../../kube/values.js';
import { effectiveTolerations, type Slot } from '../../kube/workload.js';
import { printYaml } from '../../yaml/print.js';
import { tolerationsOf } from '../../plan/merge.js';
import type { SlotPlan } from '../../plan/model.js';
import { spell } from '../../plan/spelling.js';

/** A toleration, or a nodeSelector's label as `{key, value}`: values are chosen alike for both. */
export type Item = Toleration;

export interface FieldAccess {
  name: PlacementField;
  read(slot: Slot): Item[];
  wanted(plan: SlotPlan): Item[];
  /** What the pod asked for but does not need. */
  optional(plan: SlotPlan): Item[];
  changes(plan: SlotPlan): boolean;
  marker(key: string): Item;
  spell(items: readonly Item[], as: Spelling): unknown;
}

export const TOLERATIONS: FieldAccess = {
  name: 'tolerations',
  read: effectiveTolerations,
  wanted: tolerationsOf,
  optional: ({ covered }) => covered,
  changes: ({ changed }) => changed,
  marker: (key) => ({ key, operator: 'Equal', value: 'probe', effect: 'NoSchedule' }),
  spell,
};

const itemsOf = (labels: Labels | null | undefined): Item[] =>
  Object.entries(labels ?? {}).map(([key, value]) => ({ key, value }));

export const NODE_SELECTOR: FieldAccess = {
  name: 'nodeSelector',
  read: (slot) => itemsOf(slot.nodeSelector?.value),
  wanted: ({ slot, addedSelector }) => itemsOf({ ...slot.nodeSelector?.value, ...addedSelector }),
  optional: () => [],
  changes: ({ addedSelector }) => Object.keys(addedSelector).length > 0,
  marker: (key) => ({ key, value: 'probe' }),
  spell(items, as) {
    const labels = Object.fromEntries(items.map(({ key, value }) => [key, value]));
    return as === 'list' ? labels : printYaml(labels);
  },
};
