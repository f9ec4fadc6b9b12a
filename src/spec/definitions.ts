import { collecting } from '../diagnostics/failure.js';
import { chooseFrom } from '../diagnostics/suggest.js';
import { readTaint, readToleration, reportProblems } from '../fields/tolerations/typed.js';
import type { KindRow } from '../kube/kinds.js';
import { EVERY, parsePattern, type Pattern } from '../kube/path.js';
import type { Pool } from '../kube/pool.js';
import type { Toleration } from '../kube/toleration.js';
import { labelProblems } from '../kube/validation.js';
import { type Cursor, labelsOf } from './cursor.js';
import type { FileReference } from './model.js';
import type { Kind as TypedKind, Pool as TypedPool } from './schema-type.js';
import type { TypedSpec } from './typed.js';

/** What a layer can refer to by name. */
export interface Definitions {
  sets: ReadonlyMap<string, readonly Toleration[]>;
  pools: ReadonlyMap<string, Pool>;
  poolsIn?: PoolReader;
  /** Whose they are, where the environments do not all have the same. */
  environment?: string;
}

/** The pools of a file. It throws where that cannot be read. */
export type PoolReader = (file: FileReference) => Pool[];

function poolOfFile(name: string, path: string, cursor: Cursor, poolsIn?: PoolReader): Pool | undefined {
  const all = collecting(cursor.diagnostics, () => poolsIn?.(cursor.file(path)) ?? []);
  const [pool, second] = all?.filter((each) => each.name === name) ?? [];
  if (second) {
    const message = `the nodes of "${name}" in ${path} are not alike`;
    return cursor.fail('invalid-value', message, 'write the labels and taints here');
  }
  if (pool || !all) return pool;
  const names = all.map((each) => each.name);
  return cursor.fail('invalid-value', `${path} has no pool named "${name}"`, chooseFrom(name, names));
}

function readPool(name: string, typed: NonNullable<TypedPool>, cursor: Cursor, known: Definitions): Pool {
  // A pool that could not be read has been reported, and needs no error for its lack of labels.
  const standIn: Pool = { name, labels: { pool: name }, taints: [] };
  const outer = typed.from
    ? (poolOfFile(name, typed.from, cursor.in('from'), known.poolsIn) ?? standIn)
    : known.pools.get(name);
  const labels = labelsOf(typed.labels);
  for (const [key, value] of Object.entries(labels)) {
    reportProblems(labelProblems(key, value), { key, value }, cursor.in('labels', key));
  }
  const taints = cursor.in('taints').items(typed.taints, readTaint);
  return {
    name,
    labels: outer && typed.labels === undefined ? outer.labels : labels,
    taints: outer && typed.taints === undefined ? outer.taints : taints,
    ...(outer?.startupTaints?.[0] && { startupTaints: outer.startupTaints }),
  };
}

/** An environment's come on top of the `outer` ones: a set is replaced, and so are a pool's labels or its taints. */
export function readDefinitions(
  typed: Pick<TypedSpec, 'sets' | 'pools'>,
  cursor: Cursor,
  outer: Definitions,
): Definitions {
  const [sets, pools] = [new Map(outer.sets), new Map(outer.pools)];
  for (const [name, list] of Object.entries(typed.sets ?? {}))
    sets.set(name, cursor.in('sets', name).items(list, readToleration));
  for (const [name, pool] of Object.entries(typed.pools ?? {}))
    pools.set(name, readPool(name, pool ?? {}, cursor.in('pools', name), outer));
  return { sets, pools, poolsIn: outer.poolsIn };
}

export const readPattern = (text: string, cursor: Cursor): Pattern | undefined =>
  parsePattern(text) ??
  cursor.fail('invalid-value', `${JSON.stringify(text)} is not a path`, 'write a.b, a[0], a[*] or a["x.y"]');

export function readKind(typed: TypedKind, cursor: Cursor): KindRow {
  const readPath = (text: string, at: Cursor): string | undefined => {
    const pattern = readPattern(text, at);
    if (pattern?.at(-1) !== EVERY) return pattern && text;
    return at.fail('invalid-value', `${JSON.stringify(text)} ends in [*]`, 'end the path at the list itself');
  };
  if (typed.group?.includes('/')) {
    const fix = `write "${typed.group.split('/')[0]}"`;
    cursor.in('group').fail('invalid-value', 'a group has no version', fix);
  }
  const selectors = cursor.in('nodeSelectors').items(typed.nodeSelectors, readPath);
  const affinities = cursor.in('affinities').items(typed.affinities, readPath);
  const defaults = cursor.in('defaults').items(typed.defaults, readToleration);
  const pods = cursor
    .in('paths')
    .items(typed.paths, readPath)
    .map((tolerations, index) => ({
      tolerations,
      ...(selectors[index] && { nodeSelector: selectors[index] }),
      ...(affinities[index] && { affinity: affinities[index] }),
      ...(defaults.length > 0 && { defaults }),
      ...(typed.daemon && { daemon: true }),
    }));
  return { group: typed.group, kind: typed.kind, pods };
}
