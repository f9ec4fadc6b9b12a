import { error, notice, warning } from '../../diagnostics/diagnostic.js';
import { badInput } from '../../diagnostics/failure.js';
import { formatPosition } from '../../diagnostics/format.js';
import { labelOf, labelsWhere } from '../../kube/node-selection.js';
import { dataAt, formatPath, getAt, isData } from '../../kube/path.js';
import type { Labels } from '../../kube/toleration.js';
import { describe } from '../../kube/workload.js';
import { printYaml } from '../../yaml/print.js';
import {
  difference,
  type Difference,
  type Field,
  type FieldPlan,
  type Item,
  namesOfPlaces,
  type Request,
} from '../field.js';
import type { PoolChoice } from '../pools/choice.js';
import { cannotPin, canPin, mayBeDaemon, nullsFor, obstacle } from '../pools/pin.js';
import { labelsIn, read, runOnIn, type TypedLabel, withLabels } from './settings.js';

interface SelectorPlan extends FieldPlan<Labels> {
  /** The one pool that `runOn` pins the pod to. */
  pool?: string;
  typed?: TypedLabel[];
  removed?: Labels;
}

/** The keys under `nodeSelector` that apply to a pod. Why others do not goes to the findings. */
function typedFor(request: Request, had: Labels): TypedLabel[] {
  const { workload, slot, layers, pinning, findings } = request;
  const typed = labelsIn(pinning);
  const spared = labelsIn(layers).find(
    ({ key, value }) => !typed.some((each) => each.key === key) && (labelOf(had, key) ?? null) !== value,
  );
  if (spared) {
    const message = `${describe(workload)} runs on every node, so the spec's nodeSelector leaves it as it is`;
    const fix =
      'to change its selector, put nodeSelector in a rule that says "kind: DaemonSet" or its exact name';
    findings.push(notice('cannot-pin', message, fix, spared.at));
  }
  const set = typed.filter(({ value }) => value !== null);
  if (!set[0]) return typed;
  if (slot.mayBeDaemon) {
    findings.push(mayBeDaemon(request, "does not get the spec's nodeSelector", set[0].at));
    return [];
  }
  if (!slot.fields.nodeSelector) {
    findings.push(cannotPin(request, 'nodeSelector', "does not get the spec's nodeSelector", set[0].at));
    return [];
  }
  const labels = withLabels({}, set);
  const clash = obstacle(slot, {}, labels, ({ key, field }) => !field && Object.hasOwn(labels, key));
  if (clash) {
    const message = `${describe(workload)} could run nowhere: ${clash.text} rules out this nodeSelector`;
    const fix = 'change that in the source, or give this workload a rule with "skip: true"';
    findings.push(error('pool-clash', message, fix, set[0].at));
  }
  return typed;
}

/** The pool's labels come last, so that a `null` in any layer makes way for them. */
function plan(request: Request, had: Labels): SelectorPlan {
  const [typed, runOn] = [typedFor(request, had), runOnIn(request.pinning)];
  if (!runOn && typed.length === 0) return { wanted: had, changed: false };

  const own = withLabels(had, typed);
  const isOnePool = runOn?.pools.length === 1;
  const pool = isOnePool && canPin(request, 'nodeSelector', own, runOn) ? runOn.pools[0] : undefined;
  const wanted = { ...own, ...labelsWhere(pool?.labels ?? {}, (key) => !Object.hasOwn(own, key)) };
  const removed = labelsWhere(had, (key) => labelOf(wanted, key) !== had[key]);
  const changed = Object.keys(removed).length > 0 || Object.keys(wanted).length > Object.keys(had).length;
  return { wanted, changed, pool: pool?.name, typed, removed };
}

function refuseClash(selector: Labels, place: string, { pools, at }: PoolChoice): void {
  const clashes = pools.map(({ name, labels }) =>
    Object.keys(labels)
      .filter((key) => (getAt(selector, [key]) ?? labels[key]) !== labels[key])
      .map((key) => ({ key, has: `pool "${name}" has ${key}=${labels[key]}` })),
  );
  const [first] = clashes.flat();
  if (!first || clashes.some((each) => each.length === 0)) return;
  const message = `the values select ${first.key}=${selector[first.key]} at ${place}, and ${first.has}`;
  const nulls = nullsFor([...new Set(clashes.flat().map(({ key }) => key))]);
  const fix = `to move the pods, add "${nulls}" beside runOn. Or change the values, or use allowOn`;
  throw badInput('pool-clash', message, fix, at);
}

const planUnseen: Field['planUnseen'] = (layers, places, findings) => {
  const [labels, runOn] = [labelsIn(layers), runOnIn(layers)];
  const pool = runOn?.pools.length === 1 ? runOn.pools[0] : undefined;
  const value = { ...Object.fromEntries(labels.map(({ key, value }) => [key, value])), ...pool?.labels };
  for (const place of places) {
    const [present, name] = [dataAt(place, 'value') as Labels, formatPath(place.path)];
    if (runOn) refuseClash(withLabels(present, labels), name, runOn);
    const stuck = labels.find(({ key }) => value[key] === null && getAt(present, [key]) !== undefined);
    if (!stuck) continue;
    const message = `the values select ${stuck.key}=${present[stuck.key]} at ${name}, and Helm drops a key for a null only if the chart itself has that key`;
    throw badInput('cannot-pin', message, 'delete the key from your values, or add "chart"', stuck.at);
  }
  if (!pool && labels.length === 0) return [];
  const paths = namesOfPlaces(places) || 'nothing';
  const nulls = Object.values(value).includes(null)
    ? '. A null stays in the pod unless the chart has that key'
    : '';
  const message = `without a chart, ${pool ? 'runOn' : 'nodeSelector'} can only set ${paths}, unchecked, and would pin a DaemonSet too${nulls}`;
  const at = pool ? runOn?.at : labels[0]?.at;
  findings.push(warning('not-checked', message, 'add "chart", or use allowOn', at));
  return places.map(({ path }) => ({ path, value }));
};

function compare({ wanted }: SelectorPlan, had: Labels, actual: Labels): Difference[] {
  const absent = Object.entries(wanted)
    .filter(([key, value]) => !Object.hasOwn(actual, key) || (actual[key] ?? '') !== (value ?? ''))
    .map(([key, value]) =>
      difference(labelOf(had, key) === value ? 'lost' : 'missing', `the nodeSelector ${key}=${value}`),
    );
  const surplus = Object.entries(actual)
    .filter(([key]) => !Object.hasOwn(wanted, key))
    .map(([key, value]) =>
      difference(Object.hasOwn(had, key) ? 'not-removed' : 'unwanted', `the nodeSelector ${key}=${value}`),
    );
  return [...absent, ...surplus];
}

const labelsOfItems = (items: readonly Item[]): Labels =>
  Object.fromEntries(items.map(({ key, value }) => [key, value]));

const shown = (labels: Labels): string[] => Object.entries(labels).map(([key, value]) => `${key}=${value}`);

type Explained = {
  nodeSelector: Labels;
  pool: string | null;
  nodeSelectorOrigins?: Labels;
  removedNodeSelector?: Labels;
};

export const NODE_SELECTOR: Field<Labels, SelectorPlan> = {
  name: 'nodeSelector',
  needsPath: true,
  shape: 'a mapping',
  isValue: isData,
  valueOf: (held) => held ?? {},
  keys: ['runOn', 'nodeSelector'],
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
    isMerged: true,
    marker: (key) => ({ key, value: 'probe' }),
    spell(items, as, { gone = [], staying = [] } = {}) {
      if (as !== 'list') return printYaml(labelsOfItems(items));
      // Helm leaves the null of one key in the pod unless the chart has that key. That of a whole map is safe.
      if (gone.length > 0 && items.length + staying.length === 0) return null;
      return { ...Object.fromEntries(gone.map(({ key }) => [key, null])), ...labelsOfItems(items) };
    },
  },
  explain: ({ wanted, pool, typed = [], removed = {} }): Explained => ({
    nodeSelector: wanted,
    pool: pool ?? null,
    nodeSelectorOrigins: Object.fromEntries(
      typed.flatMap(({ key, value, at }) => (value === null ? [] : [[key, formatPosition(at)]])),
    ),
    removedNodeSelector: removed,
  }),
  lines({ nodeSelector, pool, nodeSelectorOrigins = {}, removedNodeSelector = {} }: Explained) {
    const lines: [string, string][] = [];
    if (pool !== null) lines.push([`nodeSelector ${shown(nodeSelector).join(', ')}`, `runOn ${pool}`]);
    for (const [key, at] of Object.entries(nodeSelectorOrigins))
      lines.push([`nodeSelector ${key}=${nodeSelector[key]}`, at]);
    for (const label of shown(removedNodeSelector)) lines.push([`(nodeSelector ${label})`, 'removed']);
    return lines;
  },
};
