import { remembered } from '../kube/memo.js';
import type { Pool } from '../kube/pool.js';
import { BUILT_IN_SETS } from '../kube/sets.js';
import { type Mention, readMention, type SourceKinds } from './component.js';
import type { Cursor } from './cursor.js';
import { type Definitions, type PoolReader, readDefinitions } from './definitions.js';
import { asksAnything, DEFAULT_LAYER, readLayer } from './layer.js';
import type { Layer, RunTimePods, Target } from './model.js';
import type { TypedSpec } from './typed.js';

export interface Environment {
  /** Null for the only one of a spec that names none. */
  name: string | null;
  definitions: Definitions;
  layers: Layer[];
  /** What it says of each component. */
  changes?: ReadonlyMap<string, Mention>;
  runTimePods?: RunTimePods;
}

export function readMentions(
  typed: TypedSpec['components'],
  cursor: Cursor,
  suffix: string,
  sources: SourceKinds,
): Map<string, Mention> {
  const mentions = new Map<string, Mention>();
  for (const [name, each] of Object.entries(typed ?? {}))
    mentions.set(name, readMention(`component ${name}${suffix}`, each ?? {}, cursor.in(name), sources));
  return mentions;
}

/** `bare` gives the top of the spec alone, which is the only environment of one that names none. */
export function readEnvironments(
  typed: TypedSpec,
  cursor: Cursor,
  sources: SourceKinds,
  poolsIn?: PoolReader,
): { all: Environment[]; bare(): Environment } {
  const common = readDefinitions(typed, cursor, { sets: BUILT_IN_SETS, pools: new Map(), poolsIn });
  const getsDefault = !asksAnything(typed);
  const tops = new Map<Definitions, Layer>();
  const topOf = (definitions: Definitions): Environment => {
    const top = remembered(tops, definitions, () => readLayer('the spec', typed, cursor, definitions));
    const layers = [getsDefault ? DEFAULT_LAYER : top];
    return { name: null, definitions, layers, runTimePods: typed.runTimePods };
  };
  const named = Object.entries(typed.environments ?? {}).map(([name, each]) => [name, each ?? {}] as const);
  const isAlike = named.every(([, { sets, pools }]) => !sets && !pools);
  const all = named.map(([name, own]): Environment => {
    const at = cursor.in('environments', name);
    const definitions = isAlike ? common : { ...readDefinitions(own, at, common), environment: name };
    const top = topOf(definitions);
    if (!getsDefault) top.layers.push(readLayer(`environment ${name}`, own, at, definitions));
    const changes = readMentions(own.components, at.in('components'), ` in ${name}`, sources);
    return { ...top, name, changes };
  });
  return { all: all.length > 0 ? all : [topOf(common)], bare: () => topOf(common) };
}

/** Each version of each pool that the spec describes, and the built-in ones that it names. */
export function poolsOf(environments: readonly Environment[], targets: readonly Target[]): Pool[] {
  const named = new Map<string | null, Set<Pool>>();
  for (const { environment, layers, rules } of targets) {
    const pools = remembered(named, environment, () => new Set());
    for (const { additions } of [...layers, ...rules.map(({ layer }) => layer)])
      for (const { pool } of additions) if (pool) pools.add(pool);
  }
  const versions = new Map<string, Pool & { environments: string[] }>();
  for (const { name, definitions } of environments) {
    for (const pool of new Set([...definitions.pools.values(), ...(named.get(name) ?? [])])) {
      const version = remembered(versions, JSON.stringify(pool), () => ({ ...pool, environments: [] }));
      version.environments.push(name ?? '');
    }
  }
  return [...versions.values()].map(({ environments: users, ...pool }) =>
    users.length === environments.length ? pool : { ...pool, environments: users },
  );
}
