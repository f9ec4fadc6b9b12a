import { formatPath } from '../kube/path.js';
import { formatToleration, identityKey, type Toleration } from '../kube/toleration.js';
import { effectiveTolerations, type Slot, type Workload } from '../kube/workload.js';
import { evictsAlike, tolerationsOf } from '../plan/merge.js';
import type { SlotPlan, WorkloadPlan } from '../plan/model.js';
import { without } from '../plan/multiset.js';
import { pairUp } from './pairing.js';

/** One way in which a rendered pod is not what the plan wants. */
export interface Difference {
  code:
    'missing' | 'lost' | 'not-removed' | 'doubled' | 'unwanted' | 'misordered' | 'malformed' | 'not-rendered';
  /** Reads on from the workload's name. */
  text: string;
}

export interface Comparison {
  plan: WorkloadPlan;
  rendered: Workload | undefined;
  differences: Difference[];
  /** Why the differences are only a warning. */
  excuse?: 'unreached test';
  /** What to do about them, where generating again will not help. */
  fix?: string;
}

const among = (list: readonly Toleration[]): ((entry: Toleration) => boolean) => {
  const keys = new Set(list.map(identityKey));
  return (entry) => keys.has(identityKey(entry));
};

function compareTolerations(plan: SlotPlan, actual: readonly Toleration[]): Difference[] {
  const wanted = tolerationsOf(plan);
  const [wasThere, isWanted] = [among(effectiveTolerations(plan.slot)), among(wanted)];
  const absent = without(wanted, actual).map((entry): Difference => {
    const shown = formatToleration(entry);
    return wasThere(entry)
      ? { code: 'lost', text: `lost ${shown}` }
      : { code: 'missing', text: `lacks ${shown}` };
  });
  const surplus = without(actual, [...wanted, ...plan.covered]).map((entry): Difference => {
    const shown = formatToleration(entry);
    if (isWanted(entry)) return { code: 'doubled', text: `has ${shown} twice` };
    if (wasThere(entry)) return { code: 'not-removed', text: `kept ${shown}, which should be gone` };
    return { code: 'unwanted', text: `has ${shown}, which the spec does not ask for` };
  });
  if (absent.length + surplus.length > 0 || evictsAlike(wanted, actual)) return [...absent, ...surplus];
  return [{ code: 'misordered', text: 'has a timed toleration behind a wider one, so the limit is ignored' }];
}

function compareSelector({ slot, addedSelector }: SlotPlan, actual: Slot): Difference[] {
  const wanted = { ...slot.nodeSelector?.value, ...addedSelector };
  const labels = actual.nodeSelector?.value ?? {};
  const absent = Object.entries(wanted)
    .filter(([key, value]) => !Object.hasOwn(labels, key) || (labels[key] ?? '') !== (value ?? ''))
    .map(([key, value]): Difference => {
      const label = `the nodeSelector ${key}=${value}`;
      return key in addedSelector
        ? { code: 'missing', text: `lacks ${label}` }
        : { code: 'lost', text: `lost ${label}` };
    });
  const surplus = Object.entries(labels)
    .filter(([key]) => !Object.hasOwn(wanted, key))
    .map(([key, value]): Difference => ({
      code: 'unwanted',
      text: `has the nodeSelector ${key}=${value}, which the spec does not ask for`,
    }));
  return [...absent, ...surplus];
}

export function compareSlot(plan: SlotPlan, actual: Slot | undefined): Difference[] {
  if (!actual)
    return [{ code: 'not-rendered', text: `no longer has ${formatPath(plan.slot.tolerations.path)}` }];
  const broken = (['tolerations', 'nodeSelector'] as const).find(
    (field) => actual[field]?.malformed && !plan.slot[field]?.malformed,
  );
  if (broken) return [{ code: 'malformed', text: `has ${broken} of the wrong type` }];
  return [...compareTolerations(plan, effectiveTolerations(actual)), ...compareSelector(plan, actual)];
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
