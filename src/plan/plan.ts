import { error, warning, type Diagnostic, type Position } from '../diagnostics/diagnostic.js';
import { formatPath } from '../kube/path.js';
import type { Pool } from '../kube/pool.js';
import { describe, effectiveTolerations, type Slot, type Workload } from '../kube/workload.js';
import type { Layer, Rule } from '../spec/model.js';
import { matches, singlesOutDaemons } from './match.js';
import { mergeList, tolerationsOf } from './merge.js';
import type { MergedList, SlotPlan, WorkloadPlan } from './model.js';
import { pin } from './pin.js';

/** What is wanted of a component's workloads. A `Target` is one. */
export interface Intent {
  layers: readonly Layer[];
  rules: readonly Rule[];
  at?: Position;
}

export const isSkipped = (layers: readonly Layer[]): boolean =>
  layers.findLast(({ skip }) => skip !== undefined)?.skip ?? false;

/** Returns a function that plans one workload, and adds what it finds wrong to `findings`. */
export function planner(
  intent: Intent,
  pools: readonly Pool[],
  findings: Diagnostic[],
): (workload: Workload) => WorkloadPlan {
  // Most workloads of a large source start from the same list and meet the same rules.
  const merged = new Map<string, MergedList>();

  function planSlot(workload: Workload, slot: Slot, rules: Rule[], layers: readonly Layer[]): SlotPlan {
    const had = effectiveTolerations(slot);
    const origin = had === slot.defaults ? "the operator's default" : undefined;
    const key = JSON.stringify([had, origin, layers.length, rules.map((rule) => intent.rules.indexOf(rule))]);
    let list = merged.get(key) ?? mergeList(had, layers, origin);
    merged.set(key, list);
    if (list.entries.length === 0 && slot.defaults?.length) {
      const message = `${describe(workload)}: its operator reads an empty ${formatPath(slot.tolerations.path)} as its own default list`;
      findings.push(
        warning('defaults-return', message, 'leave one entry in the list', workload.at ?? intent.at),
      );
      if (had === slot.defaults) list = mergeList(had, [], origin);
    }

    const pinning = slot.daemon
      ? rules.filter(({ match }) => singlesOutDaemons(match)).map(({ layer }) => layer)
      : layers;
    const runOn = layers.length > 0 ? pinning.findLast((layer) => layer.runOn)?.runOn : undefined;
    const addedSelector = runOn
      ? pin({ workload, slot, tolerations: tolerationsOf(list), runOn, pools }, findings)
      : {};
    const broken = [list.changed && slot.tolerations, runOn && slot.nodeSelector].find(
      (field) => field && field.malformed,
    );
    if (broken) {
      const message = `${describe(workload)}: ${formatPath(broken.path)} or a parent of it has the wrong type`;
      const fix = 'make tolerations a list of mappings, and nodeSelector a mapping';
      findings.push(error('malformed-workload', message, fix, workload.at ?? intent.at));
    }
    return { slot, ...list, addedSelector, ...(runOn && slot.nodeSelector && { pool: runOn.pool.name }) };
  }

  return (workload) => {
    const rules = intent.rules.filter(({ match }) => matches(match, workload));
    const layers = [...intent.layers, ...rules.map(({ layer }) => layer)];
    const skipped = isSkipped(layers);
    return {
      workload,
      skipped,
      slots: workload.slots.map((slot) => planSlot(workload, slot, rules, skipped ? [] : layers)),
    };
  };
}

export const changesSlot = ({ changed, addedSelector }: SlotPlan): boolean =>
  changed || Object.keys(addedSelector).length > 0;
