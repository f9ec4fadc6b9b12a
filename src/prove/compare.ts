import { type Diagnostic, error } from '../diagnostics/diagnostic.js';
import { type Difference, type Field, valueIn } from '../fields/field.js';
import { FIELDS } from '../fields/index.js';
import { groupsOf } from '../kube/memo.js';
import { formatPath } from '../kube/path.js';
import { describe, type Held, identityText, type Slot, type Workload } from '../kube/workload.js';
import { changesSlot, planOf } from '../plan/changes.js';
import type { SlotPlan, WorkloadPlan } from '../plan/model.js';
import type { Target } from '../spec/model.js';

export interface Comparison {
  plan: WorkloadPlan;
  rendered: Workload | undefined;
  differences: Difference[];
  /** Why the differences are only a warning. */
  excuse?: 'unreached test';
  /** Why no form would reach the pod. */
  unreached?: Diagnostic;
  /** It lacks something that it has in the same deployer without our output. */
  losesEntry?: boolean;
  /** It differs in a deployer that may or may not be deployed. */
  isSuspect?: boolean;
  /** What to do about them, where generating again will not help. */
  fix?: string;
  /** Those in which it was built. */
  clusters?: string[];
  /** What bears on the pod, and was not read. */
  unread?: Diagnostic[];
}

/** For a pod that was not seen. */
export const notCompared = (plan: WorkloadPlan): Comparison => ({
  plan,
  rendered: undefined,
  differences: [],
});

export function compareField(plan: SlotPlan, field: Field, actual: Slot): Difference[] {
  const { name } = field;
  if (actual.fields[name]?.malformed && !plan.slot.fields[name]?.malformed)
    return [{ code: 'malformed', text: `has ${name} of the wrong type` }];
  return field.compare(planOf(plan, field), valueIn(plan.slot, field), valueIn(actual, field));
}

/** What the CRD requires and a pod spec lacks, now that something of ours has brought it into being. */
export const lackingIn = (plan: SlotPlan, { lacks = [], fields }: Slot): Held[] =>
  changesSlot(plan) && Object.values(fields).some((held) => held?.value) ? lacks : [];

function compareSlot(plan: SlotPlan, actual: Slot | undefined): Difference[] {
  if (!actual)
    return [{ code: 'not-rendered', text: `no longer has ${formatPath(plan.slot.tolerations.path)}` }];
  const lacking = lackingIn(plan, actual).map(({ path }): Difference => ({
    code: 'malformed',
    text: `lacks ${formatPath(path)}, which its CRD requires`,
  }));
  return [...FIELDS.flatMap((field) => compareField(plan, field, actual)), ...lacking];
}

/** The slot of a rendered workload that stands where a planned one stood. */
export const sameSlot = (rendered: Workload | undefined, slot: Slot): Slot | undefined =>
  rendered?.slots.find(
    ({ tolerations }) => formatPath(tolerations.path) === formatPath(slot.tolerations.path),
  );

/** A planned workload against the one that it became. `place` is added to each difference. */
export function compareWorkload(plan: WorkloadPlan, rendered: Workload | undefined, place = ''): Comparison {
  if (!rendered)
    return { plan, rendered, differences: [{ code: 'not-rendered', text: `is not rendered${place}` }] };
  const differences = plan.slots.flatMap((slotPlan) => {
    const at = plan.slots.length > 1 ? ` at ${formatPath(slotPlan.slot.tolerations.path)}` : '';
    const found = compareSlot(slotPlan, sameSlot(rendered, slotPlan.slot));
    return found.map(({ code, text }) => ({ code, text: text + at + place }));
  });
  return { plan, rendered, differences };
}

/** Wanted against rendered, where nothing on the way has changed a name. */
export function compare(plans: readonly WorkloadPlan[], rendered: readonly Workload[]): Comparison[] {
  const byIdentity = groupsOf(rendered, identityText);
  return plans.map((plan) => compareWorkload(plan, byIdentity.get(identityText(plan.workload))?.shift()));
}

/** One finding for each way in which a workload differs. */
export function findingsOf({ plan, differences, fix, unreached }: Comparison, { at }: Target): Diagnostic[] {
  const advice =
    fix ??
    'run "tolerate generate", and check that a kustomization or release lists its output, and that no later patch or values file overrides it';
  const findings = [...groupsOf(differences, ({ code }) => code)].map(([code, some]) =>
    error(code, `${describe(plan.workload)} ${some.map(({ text }) => text).join('; ')}`, advice, at),
  );
  if (!unreached || findings.length === 0) return findings;
  return [...findings.filter(({ code }) => code === 'lost'), { ...unreached, at }];
}
