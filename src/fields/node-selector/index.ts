import { warning, type Diagnostic, type Position } from '../../diagnostics/diagnostic.js';
import { badInput } from '../../diagnostics/failure.js';
import { formatPath, getAt, isData, type Data } from '../../kube/path.js';
import type { Pool } from '../../kube/pool.js';
import type { Labels } from '../../kube/toleration.js';
import type { Assignment } from '../../kube/values.js';
import type { Cursor } from '../../spec/cursor.js';
import type { Definitions } from '../../spec/definitions.js';
import type { Layer } from '../../spec/model.js';
import { printYaml } from '../../yaml/print.js';
import { settingsOf, valueIn, type Difference, type Field, type FieldPlan, type Request } from '../field.js';
import { canPin } from './pin.js';

export interface RunOn {
  pool: Pool;
  at?: Position;
}

interface SelectorPlan extends FieldPlan<Labels> {
  /** The pool that `runOn` pins the pod to. */
  pool?: string;
}

function read(typed: Data, cursor: Cursor, { pools }: Definitions): RunOn | undefined {
  const pool = typeof typed.runOn === 'string' ? pools.get(typed.runOn) : undefined;
  const runOn = cursor.in('runOn');
  if (pool && Object.keys(pool.labels).length === 0) {
    const fix = 'give the pool the labels of its nodes, or use allowOn';
    runOn.fail('pool-without-labels', `pool "${pool.name}" has no labels to select its nodes by`, fix);
  }
  return pool && { pool, at: runOn.at };
}

function plan(request: Request): SelectorPlan {
  const had = valueIn(request.slot, NODE_SELECTOR);
  const runOn = settingsOf<RunOn>(request.pinning, NODE_SELECTOR).at(-1);
  if (!runOn || !canPin(request, had, runOn)) return { wanted: had, changed: false };
  const added = Object.entries(runOn.pool.labels).filter(([key]) => !Object.hasOwn(had, key));
  return {
    wanted: { ...had, ...Object.fromEntries(added) },
    changed: added.length > 0,
    pool: runOn.pool.name,
  };
}

function planUnseen(
  layers: readonly Layer[],
  places: readonly Assignment[],
  findings: Diagnostic[],
): Labels | undefined {
  const runOn = settingsOf<RunOn>(layers, NODE_SELECTOR).at(-1);
  if (!runOn) return undefined;
  const { pool, at } = runOn;
  const message = `without a chart, runOn can only set ${places.map(({ path }) => formatPath(path)).join(', ') || 'nothing'}, unchecked, and would pin a DaemonSet too`;
  findings.push(warning('selector-not-checked', message, 'add "chart", or use allowOn', at));
  for (const { path, value: present } of places) {
    for (const [key, value] of Object.entries(pool.labels)) {
      const own = getAt(present, [key]) ?? value;
      const clash = `the values select ${key}=${own} at ${formatPath(path)}, and pool "${pool.name}" has ${key}=${value}`;
      if (own !== value) throw badInput('pool-clash', clash, 'change the values, or use allowOn', at);
    }
  }
  return pool.labels;
}

function compare({ wanted }: SelectorPlan, had: Labels, actual: Labels): Difference[] {
  const absent = Object.entries(wanted)
    .filter(([key, value]) => !Object.hasOwn(actual, key) || (actual[key] ?? '') !== (value ?? ''))
    .map(([key, value]): Difference => {
      const label = `the nodeSelector ${key}=${value}`;
      return Object.hasOwn(had, key)
        ? { code: 'lost', text: `lost ${label}` }
        : { code: 'missing', text: `lacks ${label}` };
    });
  const surplus = Object.entries(actual)
    .filter(([key]) => !Object.hasOwn(wanted, key))
    .map(([key, value]): Difference => ({
      code: 'unwanted',
      text: `has the nodeSelector ${key}=${value}, which the spec does not ask for`,
    }));
  return [...absent, ...surplus];
}

type Explained = { nodeSelector: Labels; pool: string | null };

export const NODE_SELECTOR: Field<Labels, SelectorPlan> = {
  name: 'nodeSelector',
  needsPath: true,
  shape: 'a mapping',
  isValue: isData,
  valueOf: (held) => held ?? {},
  keys: ['runOn'],
  read,
  plan,
  planUnseen,
  compare,
  probing: {
    names: /node.?selector(?!terms)/i,
    mayReplace: (present) =>
      JSON.stringify(present) === '[]' || (isData(present) && !Object.values(present).some(isData)),
    items: (labels) => Object.entries(labels).map(([key, value]) => ({ key, value })),
    replaced: () => [],
    marker: (key) => ({ key, value: 'probe' }),
    spell(items, as) {
      const labels = Object.fromEntries(items.map(({ key, value }) => [key, value]));
      return as === 'list' ? labels : printYaml(labels);
    },
  },
  explain: ({ wanted, pool }): Explained => ({ nodeSelector: wanted, pool: pool ?? null }),
  lines({ nodeSelector, pool }: Explained) {
    const labels = Object.entries(nodeSelector).map(([key, value]) => `${key}=${value}`);
    return pool === null ? [] : [[`nodeSelector ${labels.join(', ')}`, `runOn ${pool}`]];
  },
};
