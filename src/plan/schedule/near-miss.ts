import { closest } from '../../diagnostics/suggest.js';
import { comparable, tolerates, type Taint, type Toleration } from '../../kube/toleration.js';

export interface NearMiss {
  taint: Taint;
  /** What differs, in words. */
  difference: string;
}

const quote = (text: unknown): string => JSON.stringify(text ?? '');
const withoutPrefix = (key: string): string => key.slice(key.indexOf('/') + 1);
const prefixOf = (key: string): string => key.slice(0, key.indexOf('/') + 1);

/** A long shared prefix would make `…/gpu` look like a slip for `…/db`. */
function isSlipFor(typed: string, key: string): boolean {
  if (withoutPrefix(typed) === withoutPrefix(key)) return true;
  const shared = prefixOf(typed) === prefixOf(key) ? prefixOf(key).length : 0;
  return closest(typed.slice(shared), [key.slice(shared)]) !== undefined;
}

function valueDifference({ operator, value }: Toleration, taint: Taint): string {
  const is = `the value is ${quote(taint.value)}`;
  if (operator !== 'Lt' && operator !== 'Gt') return `${is}, not ${quote(value)}`;
  if (comparable(taint.value) !== undefined)
    return `${is}, not ${operator === 'Gt' ? 'above' : 'below'} ${value}`;
  const why = /^0\d+$/.test(taint.value ?? '') ? ' because of its leading zero' : '';
  return `${is}, which ${operator} does not take for a number${why}`;
}

/** What would have to change for the toleration to match; undefined if it is about another taint. */
function differences(toleration: Toleration, taint: Taint): string[] | undefined {
  const { key = '', effect } = toleration;
  if (key !== taint.key && !isSlipFor(key, taint.key)) return undefined;
  const found = [
    key !== taint.key && `the key is ${quote(taint.key)}, not ${quote(key)} (a typo?)`,
    !tolerates({ ...toleration, key: taint.key, effect: taint.effect }, taint) &&
      valueDifference(toleration, taint),
    Boolean(effect) && effect !== taint.effect && `the effect is ${taint.effect}, not ${effect}`,
  ].filter((each) => each !== false);
  return key !== taint.key && found.length > 2 ? undefined : found;
}

/** The taint that a toleration which matches none was most likely meant for. */
export function nearMiss(toleration: Toleration, taints: readonly Taint[]): NearMiss | undefined {
  const [best] = taints
    .flatMap((taint) => {
      const found = differences(toleration, taint);
      if (!found) return [];
      const isValueNear = closest(toleration.value ?? '', [taint.value ?? '']) !== undefined;
      return { taint, found, distance: found.length - (isValueNear ? 0.5 : 0) };
    })
    .sort((one, other) => one.distance - other.distance);
  return best && { taint: best.taint, difference: best.found.join(', and ') };
}
