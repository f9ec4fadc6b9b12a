import { wishesOf } from '../../fields/affinity/index.js';
import { LISTS } from '../../fields/affinity/rules.js';
import { runOnIn } from '../../fields/node-selector/settings.js';
import type { PoolChoice } from '../../fields/pools/choice.js';
import type { Program } from '../../forms/admission.js';
import { isAutomaticLabel } from '../../kube/node-selection.js';
import { listAt } from '../../kube/path.js';
import type { Labels } from '../../kube/toleration.js';
import type { SlotPlan } from '../../plan/model.js';
import type { Layer } from '../../spec/model.js';
import { keepingOn, preferring } from './affinity.js';
import { add, allOf, creating, IS_DAEMON, joined, literal, pointer, specAt } from './cel.js';

/** A matching field is how a controller such as a DaemonSet's names the one node that a pod is for. */
const HAS_NODE = [
  `${specAt(['nodeName'], '""')} != ""`,
  IS_DAEMON,
  'variables.terms.exists(term, size(term.?matchFields.orValue([])) > 0)',
].join(' ||\n');

/** Whether a node with the labels `node` meets the requirement `r`. */
const HOLDS = `r.operator == "Exists" ? r.key in node :
      r.operator == "DoesNotExist" ? !(r.key in node) :
      r.operator == "NotIn" ? !(r.key in node && node[r.key] in r.values) :
      r.operator == "In" ? r.key in node && node[r.key] in r.values :
      r.key in node && [node[r.key], string(r.values[0])].all(n, n.matches("^[-+]?[0-9]{1,18}$")) &&
        (r.operator == "Gt" ? int(node[r.key]) > int(r.values[0]) : int(node[r.key]) < int(r.values[0]))`;

/** Whether the pod's own selector and affinity leave it a node with these labels, in one of the pools if any. */
function fits(labels: Labels, runOn: PoolChoice | undefined): string {
  const { pools, described } = runOn?.pools.length ? runOn : { pools: [{ labels }], described: [] };
  // A label that sets another pool apart is taken to be absent. Of any other, nothing is known.
  const telling = described
    .flatMap((pool) => Object.keys(pool.labels))
    .filter((key) => !isAutomaticLabel(key));
  const isOpen = (key: string): string => `!(${key} in node || ${key} in ${literal([...new Set(telling)])})`;
  const nodes = pools
    .map((pool) => ({ ...labels, ...pool.labels }))
    .filter((node) => Object.entries(labels).every(([key, value]) => node[key] === value));
  return `${literal(nodes)}.exists(node,
  variables.selector.all(key, ${isOpen('key')} ||
    key in node && node[key] == variables.selector[key]) &&
  (size(variables.terms) == 0 || variables.terms.exists(term,
    term.?matchExpressions.orValue([]).all(r, ${isOpen('r.key')} || (
      ${HOLDS})))))`;
}

/** Whether the pod's own selector names none of these pools. */
const selectsNone = (avoid: PoolChoice): string =>
  `!${literal(avoid.pools.map(({ labels }) => labels))}.exists(pool,\n  pool.all(key, key in variables.selector && variables.selector[key] == pool[key]))`;

const selecting = (labels: Labels): string =>
  joined(
    ...creating(['nodeSelector'], '{}'),
    ...Object.entries(labels).map(([key, value]) => `[${add(pointer('nodeSelector', key), literal(value))}]`),
  );

/** Keeps a pod on the nodes that the spec selects, unless that would leave it none. */
export function pinning({ fields }: SlotPlan, layers: readonly Layer[]): Program | undefined {
  const labels = fields.nodeSelector?.wanted as Labels;
  const required = listAt(fields.affinity?.wanted, ...LISTS.required);
  const preferred = listAt(fields.affinity?.wanted, ...LISTS.preferred);
  const isSelecting = Object.keys(labels).length > 0;
  const patches = [
    ...(isSelecting ? [selecting(labels)] : []),
    ...(required.length > 0 ? [keepingOn(required)] : []),
    ...(preferred.length > 0 ? [preferring(preferred)] : []),
  ];
  if (patches.length === 0) return undefined;
  const [runOn, { avoid }] = [runOnIn(layers), wishesOf(layers)];
  const conditions = [
    ...(isSelecting || runOn?.pools.length ? [fits(labels, runOn)] : []),
    ...(avoid?.pools.length ? [selectsNone(avoid)] : []),
  ];
  return {
    variables: {
      selector: specAt(['nodeSelector'], '{}'),
      terms: specAt(['affinity', ...LISTS.required], '[]'),
      hasNode: HAS_NODE,
      fits: allOf(...conditions) || 'true',
    },
    mutations: patches.map((each) => `variables.hasNode || !variables.fits ? [] :\n${each}`),
  };
}
