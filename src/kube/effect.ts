import { isBuiltInGroup } from './kinds.js';
import { sortedJson, type Data } from './path.js';
import { type Labels, matchesAllOf, type Toleration } from './toleration.js';
import { refusalOf } from './validation.js';
import type { Slot, Workload } from './workload.js';

// What a change of placement does to the pods that run.

/** The fields of a pod spec that say where it runs. One that is empty is left out. */
export interface PodPlacement {
  tolerations?: Toleration[];
  nodeSelector?: Labels;
  affinity?: Data;
  priorityClassName?: string;
}

export type Effect =
  'restarts' | 'next run' | 'not replaced' | 'cannot be applied' | 'new' | 'gone' | 'not checked';

const isEmpty = (value: unknown): boolean => /^(?:null|""|\[\]|\{\})$/.test(JSON.stringify(value ?? null));

export const withoutEmpty = (fields: object): Data =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value)));

export const placementIn = ({ fields }: Slot): PodPlacement =>
  withoutEmpty(Object.fromEntries(Object.entries(fields).map(([name, held]) => [name, held?.value])));

/** Equal where the API server stores the same. */
export const keyOfPlacement = ({ tolerations = [], ...rest }: PodPlacement): string =>
  sortedJson([tolerations.map(withoutEmpty), rest]);

const makesUpFor = (entry: Toleration, had: Toleration): boolean =>
  matchesAllOf(entry, had) && (entry.tolerationSeconds ?? Infinity) >= (had.tolerationSeconds ?? Infinity);

/** The entries for which nothing as wide and as lasting is left. */
export const lostBetween = (before: PodPlacement, { tolerations = [] }: PodPlacement): Toleration[] =>
  (before.tolerations ?? []).filter((had) => !tolerations.some((each) => makesUpFor(each, had)));

/** Whether the API server takes a change to an immutable workload. A Pod may gain tolerations, and a Job that waits may move. */
export function takesChange(workload: Workload, before: PodPlacement, after: PodPlacement): boolean {
  if (workload.kind !== 'Pod')
    return workload.onChange === 'next run' && before.priorityClassName === after.priorityClassName;
  const untimed = ({ tolerations = [] }: PodPlacement): string[] =>
    tolerations.map((each) => sortedJson(withoutEmpty({ ...each, tolerationSeconds: undefined })));
  const rest = (placement: PodPlacement): string => keyOfPlacement({ ...placement, tolerations: [] });
  return rest(before) === rest(after) && untimed(before).every((each) => untimed(after).includes(each));
}

const isRefused = (toleration: Toleration): boolean =>
  !JSON.stringify(toleration).includes('${') && refusalOf(toleration) !== undefined;

/** `isReplaced` is whether its deployer makes an object anew that cannot take a change. */
export function effectOf(
  workload: Workload,
  before: PodPlacement,
  after: PodPlacement,
  isReplaced = false,
): Effect {
  if (isBuiltInGroup(workload.group) && after.tolerations?.some(isRefused)) return 'cannot be applied';
  if (!workload.immutable) return workload.onChange ?? 'restarts';
  if (takesChange(workload, before, after)) return workload.onChange ?? 'not replaced';
  return isReplaced ? 'restarts' : 'cannot be applied';
}
