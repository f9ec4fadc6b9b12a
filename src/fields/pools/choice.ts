import type { Position } from '../../diagnostics/diagnostic.js';
import type { Pool } from '../../kube/pool.js';
import { CONTROL_PLANE_POOL } from '../../kube/sets.js';
import type { Cursor, OneOrMany } from '../../spec/cursor.js';
import type { Definitions } from '../../spec/definitions.js';
import type { TypedLayer } from '../../spec/typed.js';

/** What `runOn`, `prefer` or `avoid` says. With no pools, it undoes an earlier one. */
export interface PoolChoice {
  pools: Pool[];
  /** All that the spec describes, by which to tell which labels a pool lacks. */
  described: Pool[];
  at?: Position;
}

type Names = OneOrMany<string> | undefined;

/** The pools that one key of a layer names, each with the place that names it. */
export const poolsAt = (names: Names, list: Cursor, { pools, environment }: Definitions): [Pool, Cursor][] =>
  list.items(names, (name, cursor) => {
    const all = new Map([[CONTROL_PLANE_POOL.name, CONTROL_PLANE_POOL], ...pools]);
    // Where the spec has no pools, the fix is to define one, and not to choose the built-in one.
    const pool = cursor.lookUp('pool', pools.size > 0 || all.has(name) ? all : pools, name, environment);
    return pool && [pool, cursor];
  });

export function readChoice(
  key: 'runOn' | 'prefer' | 'avoid',
  typed: TypedLayer,
  layer: Cursor,
  definitions: Definitions,
): PoolChoice | undefined {
  if (typed[key] === undefined) return undefined;
  const named = poolsAt(typed[key], layer.in(key), definitions);
  for (const [pool, cursor] of named.filter(([pool]) => Object.keys(pool.labels).length === 0)) {
    const fix = `give the pool the labels of its nodes${key === 'avoid' ? '' : ', or use allowOn'}`;
    cursor.fail('missing-key', `pool "${pool.name}" has no labels to select its nodes by`, fix);
  }
  const pools = [...new Set(named.map(([pool]) => pool))];
  return { pools, described: [...definitions.pools.values(), ...pools], at: layer.in(key).at };
}

export const namesOfPools = (pools: readonly Pool[]): string =>
  `pool${pools.length > 1 ? 's' : ''} ${pools.map(({ name }) => `"${name}"`).join(', ')}`;
