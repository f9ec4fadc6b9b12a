import { error, notice } from '../../diagnostics/diagnostic.js';
import { formatPosition } from '../../diagnostics/format.js';
import { labelOf } from '../../kube/node-selection.js';
import { isData } from '../../kube/path.js';
import type { Labels } from '../../kube/toleration.js';
import { describe } from '../../kube/workload.js';
import { printYaml } from '../../yaml/print.js';
import { type Difference, type Field, type FieldPlan, type Item, type Request, valueIn } from '../field.js';
import { cannotPin, canPin, mayBeDaemon, obstacle } from '../pools/pin.js';
import { labelsIn, read, runOnIn, type TypedLabel, withLabels } from './settings.js';
import { planUnseen } from './unseen.js';

interface SelectorPlan extends FieldPlan<Labels> {
  /** The one pool that `runOn` pins the pod to. */
  pool?: string;
  typed?: TypedLabel[];
  removed?: Labels;
}

const labelsWhere = (labels: Labels, test: (key: string) => boolean): Labels =>
  Object.fromEntries(Object.entries(labels).filter(([key]) => test(key)));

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
    findings.push(cannotPin(request, 'nodeSelector', "does not get the spec's", set[0].at));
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
function plan(request: Request): SelectorPlan {
  const had = valueIn(request.slot, NODE_SELECTOR);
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

function compare({ wanted }: SelectorPlan, had: Labels, actual: Labels): Difference[] {
  const absent = Object.entries(wanted)
    .filter(([key, value]) => !Object.hasOwn(actual, key) || (actual[key] ?? '') !== (value ?? ''))
    .map(([key, value]): Difference => {
      const label = `the nodeSelector ${key}=${value}`;
      return labelOf(had, key) === value
        ? { code: 'lost', text: `lost ${label}` }
        : { code: 'missing', text: `lacks ${label}` };
    });
  const surplus = Object.entries(actual)
    .filter(([key]) => !Object.hasOwn(wanted, key))
    .map(([key, value]): Difference =>
      Object.hasOwn(had, key)
        ? { code: 'not-removed', text: `kept the nodeSelector ${key}=${value}, which should be gone` }
        : { code: 'unwanted', text: `has the nodeSelector ${key}=${value}, which the spec does not ask for` },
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
  lines: ({ nodeSelector, pool, nodeSelectorOrigins = {}, removedNodeSelector = {} }: Explained) =>
    [
      ...(pool === null ? [] : [[`nodeSelector ${shown(nodeSelector).join(', ')}`, `runOn ${pool}`]]),
      ...Object.entries(nodeSelectorOrigins).map(([key, at]) => [
        `nodeSelector ${key}=${nodeSelector[key]}`,
        at,
      ]),
      ...shown(removedNodeSelector).map((label) => [`(nodeSelector ${label})`, 'removed']),
    ] as [string, string][],
};
