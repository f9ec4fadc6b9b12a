import { printFlow } from '../yaml/print.js';
import { Cursor, labelsOf, type OneOrMany } from './cursor.js';
import type { Conditions } from './model.js';
import type { Conditions as TypedConditions } from './schema-type.js';
import { GLOB_KEYS } from './typed.js';

/** The source key that stands for many others. */
export const SELECT = 'select';

export function readConditions(typed: unknown, cursor: Cursor): Conditions[] {
  if (typeof typed === 'string') {
    if (typed !== 'all') {
      const fix = `write "all", or conditions such as ${printFlow({ path: typed })}`;
      cursor.fail('invalid-value', `select cannot be "${typed}"`, fix);
    }
    return [{ at: cursor.at }];
  }
  return cursor.items(typed as OneOrMany<TypedConditions>, (own, item) => ({
    ...Object.fromEntries(
      GLOB_KEYS.flatMap((key) => (own[key] ? [[key, item.items(own[key], (glob) => glob)]] : [])),
    ),
    ...(own.labels && { labels: labelsOf(own.labels) }),
    at: Array.isArray(typed) ? item.at : cursor.at,
  }));
}

/** The name of the component in the spec, and that of the unit where it has selected one. */
export function splitName(component: string): { component: string; unit?: string } {
  const [own = '', unit] = component.split('/');
  return { component: own, ...(unit && { unit }) };
}
