import { isData } from './path.js';

export const EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'] as const;

/** As in Kubernetes, an empty field is an absent one. */
export interface Toleration {
  key?: string;
  operator?: string;
  value?: string;
  effect?: string;
  tolerationSeconds?: number;
}

export interface Taint {
  key: string;
  value?: string;
  effect: string;
}

export type Labels = Record<string, string>;

export const TOLERATION_FIELDS = ['key', 'operator', 'value', 'effect', 'tolerationSeconds'] as const;

export const isTolerationField = (key: string): boolean => TOLERATION_FIELDS.some((each) => each === key);

export const TOLERATE_EVERYTHING: Toleration = { operator: 'Exists' };

export const isTolerationList = (value: unknown): value is Toleration[] =>
  Array.isArray(value) && value.every(isData);

export const isLabels = (value: unknown): value is Labels =>
  isData(value) && Object.values(value).every((each) => typeof each === 'string');

const operatorOf = (toleration: Toleration): string => toleration.operator || 'Equal';

export const isTimed = (toleration: Toleration): boolean => (toleration.tolerationSeconds ?? null) !== null;

/** Equal for two entries that match the same taints, however long they tolerate them. */
export const matchKey = ({ key, operator, value, effect }: Toleration): string =>
  JSON.stringify([key ?? '', operator || 'Equal', value ?? '', effect ?? '']);

/** Equal for two entries that mean the same. */
export const identityKey = (toleration: Toleration): string =>
  matchKey(toleration) + JSON.stringify(toleration.tolerationSeconds ?? null);

/** Whether `wide` matches every taint that `narrow` does. */
export function matchesAllOf(wide: Toleration, narrow: Toleration): boolean {
  if (wide.effect && wide.effect !== narrow.effect) return false;
  if (wide.key && wide.key !== narrow.key) return false;
  if (wide.operator === 'Exists') return true;
  if (!wide.key) return false;
  return operatorOf(wide) === operatorOf(narrow) && (wide.value ?? '') === (narrow.value ?? '');
}

/** Whether `entry` adds nothing to a pod that has `kept`. A time limit is covered only by the same limit. */
export const covers = (kept: Toleration, entry: Toleration): boolean =>
  matchesAllOf(kept, entry) && (kept.tolerationSeconds ?? null) === (entry.tolerationSeconds ?? null);

/** Whether an entry lets its pod stay on a node for good. */
export const isLasting = (toleration: Toleration): boolean =>
  !isTimed(toleration) && (toleration.effect || 'NoExecute') === 'NoExecute';

/** The part of an entry that bears on eviction. */
export const evictingPart = (toleration: Toleration): Toleration => ({
  ...toleration,
  effect: toleration.effect || 'NoExecute',
});

/** Whether `timed` puts a limit on taints of one key, all of which `lasting` tolerates for good. */
export const outlasts = (lasting: Toleration, timed: Toleration): boolean =>
  isTimed(timed) && (lasting.key ?? '') === (timed.key ?? '') && matchesAllOf(lasting, timed);

/** The narrowest toleration for a taint. One without a value is tolerated by `Exists`, as in the shorthand. */
export const tolerationFor = ({ key, value, effect }: Taint): Toleration =>
  value ? { key, operator: 'Equal', value, effect } : { key, operator: 'Exists', effect };

/** One line, in the grammar of `kubectl taint` as far as that goes. */
export function formatToleration(toleration: Toleration): string {
  const { key, value, effect, tolerationSeconds } = toleration;
  const sign =
    { Exists: '', Equal: '=', Lt: '<', Gt: '>' }[operatorOf(toleration)] ?? ` ${toleration.operator} `;
  const shownValue =
    typeof value === 'string' || !sign ? (value ?? '') : value == null ? '' : `${value} (unquoted)`;
  const limit = isTimed(toleration) ? ` for ${tolerationSeconds}s` : '';
  return `${key || '*'}${sign}${shownValue}:${effect || '*'}${limit}`;
}

export const formatTaint = ({ key, value, effect }: Taint): string =>
  `${key}${value ? `=${value}` : ''}:${effect}`;

/** Undefined where the number does not fit in 64 bits. */
export const int64 = (digits: string): bigint | undefined =>
  BigInt.asIntN(64, BigInt(digits)) === BigInt(digits) ? BigInt(digits) : undefined;

/** What `Lt` and `Gt` take for a number: 64 bits, with no leading zero or plus sign. Node affinity is less strict. */
export const comparable = (text: unknown): bigint | undefined =>
  typeof text === 'string' && /^(?:0|-?[1-9]\d{0,18})$/.test(text) ? int64(text) : undefined;

/** Only `Exists` may leave out the key. The API server refuses any other such entry, so it tolerates nothing. */
export const tolerates = (toleration: Toleration, taint: Taint): boolean => {
  const { key, operator, value } = toleration;
  if (operator !== 'Lt' && operator !== 'Gt') return matchesAllOf(toleration, taint);
  if (!key || !matchesAllOf({ ...toleration, operator: 'Exists' }, taint)) return false;
  const [actual, bound] = [comparable(taint.value), comparable(value)];
  if (actual === undefined || bound === undefined) return false;
  return operator === 'Gt' ? actual > bound : actual < bound;
};
