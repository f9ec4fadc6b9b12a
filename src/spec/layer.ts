import { chooseFrom } from '../diagnostics/suggest.js';
import { FIELDS } from '../fields/index.js';
import type { Pool } from '../kube/pool.js';
import { BUILT_IN_SETS } from '../kube/sets.js';
import { TOLERATE_EVERYTHING, tolerationFor } from '../kube/toleration.js';
import { labelsOf, type Cursor } from './cursor.js';
import type { Definitions } from './definitions.js';
import type { Addition, Layer, Rule } from './model.js';
import { readToleration } from './tolerations.js';
import type { TypedFrom, TypedLayer, TypedRule } from './typed.js';

export const LAYER_KEYS = [...new Set(FIELDS.flatMap(({ keys }) => keys)), 'skip'];

export const DEFAULT_LAYER: Layer = {
  name: 'the default',
  additions: [{ tolerations: [TOLERATE_EVERYTHING] }],
  isDefault: true,
};

export const hasLayerKey = (typed: TypedLayer): boolean => LAYER_KEYS.some((key) => key in typed);

export function lookUp<T>(
  noun: 'set' | 'pool' | 'component' | 'environment',
  defined: ReadonlyMap<string, T>,
  name: string,
  cursor: Cursor,
): T | undefined {
  if (defined.has(name)) return defined.get(name);
  const fix = defined.size > 0 ? chooseFrom(name, [...defined.keys()]) : `define it under "${noun}s"`;
  return cursor.fail(`unknown-${noun}`, `there is no ${noun} named "${name}"`, fix);
}

function readFrom(typed: TypedFrom, item: Cursor): Addition | undefined {
  const unread = { tolerations: [], at: item.at };
  if (typeof typed === 'string') return { origin: `from ${typed}`, from: item.file(typed), ...unread };
  const { kubespray, variable } = typed;
  // The schema check has reported a key that is missing or wrong.
  if (!kubespray || !variable) return undefined;
  return { origin: `${variable} of ${kubespray}`, from: item.file(kubespray), variable, ...unread };
}

export function readLayer(name: string, typed: TypedLayer, cursor: Cursor, definitions: Definitions): Layer {
  const { sets, pools } = definitions;
  const poolAddition = (pool: Pool | undefined, { at }: Cursor): Addition | undefined =>
    pool && {
      origin: `pool ${pool.name}`,
      tolerations: pool.taints.map(tolerationFor),
      forKnownTaints: true,
      at,
    };
  const runOn = cursor.in('runOn');
  const pool = typed.runOn === undefined ? undefined : lookUp('pool', pools, typed.runOn, runOn);

  const additions: (Addition | undefined)[] = [
    ...cursor.in('use').items(typed.use, (set, item) => {
      const tolerations = lookUp('set', sets, set, item);
      // kubeadm's control-plane taints have no value.
      const forKnownTaints = tolerations === BUILT_IN_SETS.get('control-plane');
      return tolerations && { origin: `set ${set}`, tolerations, forKnownTaints, at: item.at };
    }),
    ...cursor.in('from').items(typed.from, readFrom),
    ...cursor
      .in('allowOn')
      .items(typed.allowOn, (each, item) => poolAddition(lookUp('pool', pools, each, item), item)),
    poolAddition(pool, runOn),
    ...cursor.in('tolerations').items(typed.tolerations, (entry, item) => {
      const toleration = readToleration(entry, item);
      return toleration && { tolerations: [toleration], at: item.at };
    }),
  ];
  return {
    name,
    replace: typed.mode === 'replace',
    remove: cursor.in('remove').items(typed.remove, (entry, { at }) => ({ name: entry, at })),
    additions: additions.filter((addition) => addition !== undefined),
    settings: Object.fromEntries(
      FIELDS.map((field) => [field.name, field.read?.({ ...typed }, cursor, definitions)]),
    ),
    ...(typed.skip !== undefined && { skip: typed.skip }),
  };
}

export function readRule(typed: TypedRule, cursor: Cursor, definitions: Definitions): Rule {
  const { labels, ...globs } = typed.match ?? {};
  return {
    match: { ...globs, ...(labels && { labels: labelsOf(labels) }) },
    layer: readLayer('a workload rule', typed, cursor, definitions),
    at: cursor.in('match').at,
  };
}
