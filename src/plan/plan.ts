import { type Diagnostic, error, type Position } from '../diagnostics/diagnostic.js';
import { type Field, type Request, valueIn } from '../fields/field.js';
import { FIELDS } from '../fields/index.js';
import { placementIn, takesChange, withoutEmpty } from '../kube/effect.js';
import { remembered } from '../kube/memo.js';
import { formatPath } from '../kube/path.js';
import { describe, type Held, type Workload } from '../kube/workload.js';
import type { Layer, Rule } from '../spec/model.js';
import { matches, singlesOut, singlesOutDaemons } from './match.js';
import type { SlotPlan, WorkloadPlan } from './model.js';

/** What is wanted of a component's workloads. A `Target` is one. */
export interface Intent {
  layers: readonly Layer[];
  rules: readonly Rule[];
  at?: Position;
  /** Whatever deploys a plain Job replaces it, or has yet to make it. */
  changesJobs?: boolean;
}

export const isSkipped = (layers: readonly Layer[]): boolean =>
  layers.findLast(({ skip }) => skip !== undefined)?.skip ?? false;

export function malformedWorkload(workload: Workload, held: Held, field: Field, at?: Position): Diagnostic {
  const message = `${describe(workload)}: ${formatPath(held.path)} or a parent of it has the wrong type`;
  return error('wrong-type', message, `make ${field.name} ${field.shape}`, workload.at ?? at);
}

function planSlot(request: Request): SlotPlan {
  const { workload, slot, earlier: fields, at, findings } = request;
  for (const field of FIELDS) {
    const { changed } = (fields[field.name] = field.plan(request, valueIn(slot, field)));
    const held = slot.fields[field.name];
    if (changed && held?.malformed) findings.push(malformedWorkload(workload, held, field, at));
  }
  return { slot, fields: fields as SlotPlan['fields'] };
}

/** Returns a function that plans one workload, and adds what it finds wrong to `sink`. */
export function planner(intent: Intent, sink: Diagnostic[]): (workload: Workload) => WorkloadPlan {
  // Workloads that meet the same rules share one array, by which a field can remember its work.
  const stacks = new Map<string, Layer[]>();

  return (workload) => {
    const at = workload.at ?? intent.at;
    const rules = intent.rules.filter(({ match }) => matches(match, workload));
    const key = rules.map((rule) => intent.rules.indexOf(rule)).join();
    const all = remembered(stacks, key, () => [...intent.layers, ...rules.map(({ layer }) => layer)]);
    const forDaemons = rules.filter(({ match }) => singlesOutDaemons(match)).map(({ layer }) => layer);
    const plan = (skipped: boolean, findings: Diagnostic[]): WorkloadPlan => {
      const layers = skipped ? [] : all;
      const slots = workload.slots.map((slot) => {
        const pinning = slot.daemon && !skipped ? forDaemons : layers;
        return planSlot({ workload, slot, layers, pinning, earlier: {}, at, findings });
      });
      return { workload, skipped, slots };
    };

    const isFixed =
      workload.immutable && !intent.changesJobs && !rules.some(({ match }) => singlesOut(match, workload));
    if (!isFixed || isSkipped(all)) return plan(isSkipped(all), sink);
    // What is found counts only if the plan stands.
    const findings: Diagnostic[] = [];
    const ofPod = workload.kind === 'Pod' && plan(false, findings);
    if (!ofPod || isRefusedChange(ofPod)) return { ...plan(true, sink), isFixed, isLeftAlone: true };
    sink.push(...findings);
    return { ...ofPod, isFixed };
  };
}

/** Whether the API server would refuse what is planned, where the object exists. */
export const isRefusedChange = ({ workload, slots }: WorkloadPlan): boolean =>
  workload.immutable === true &&
  slots.some(({ slot, fields }) => {
    const changed = Object.entries(fields).filter(([, each]) => each.changed);
    const wanted = Object.fromEntries(changed.map(([name, each]) => [name, each.wanted]));
    const before = placementIn(slot);
    return changed.length > 0 && !takesChange(workload, before, withoutEmpty({ ...before, ...wanted }));
  });

const isEmpty = ({ additions, replace, remove = [], settings = {} }: Layer): boolean =>
  additions.every(({ tolerations, from, pool }) => tolerations.length === 0 && !from && !pool) &&
  !replace &&
  remove.length === 0 &&
  Object.values(settings).every((each) => each === undefined);

/** Whether no pod could get or lose anything. */
export const asksNothing = ({ layers, rules }: Intent): boolean =>
  [layers, ...rules.map(({ layer }) => [...layers, layer])].every(
    (all) => isSkipped(all) || all.every(isEmpty),
  );
