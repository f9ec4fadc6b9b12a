import { error, notice, warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { listed } from '../../diagnostics/format.js';
import { isConditionKey } from '../../kube/admission.js';
import { groupsOf } from '../../kube/memo.js';
import { labelOf } from '../../kube/node-selection.js';
import type { NodeGroup } from '../../kube/pool.js';
import { formatTaint, formatToleration, type Labels, type Taint, tolerates } from '../../kube/toleration.js';
import { refusalOf } from '../../kube/validation.js';
import { fits, type JudgedPod, type PodCell } from './matrix.js';
import { nearMiss } from './near-miss.js';

/** By the name of each real node. */
type NodeLabels = ReadonlyMap<string, Labels>;

/** Looks at one pod, given all the taints and labels there are. Its messages go on from the workload's name. */
type Check = (pod: JudgedPod, cluster: { taints: readonly Taint[]; labelsOf: NodeLabels }) => Diagnostic[];

const MOST_POOLS = 6;

function poolNames(cells: readonly PodCell[]): string {
  const names = cells.map(({ pool }) => `"${pool.name}"`);
  return `pool${cells.length === 1 ? '' : 's'} ${listed(names, MOST_POOLS)}`;
}

function barringTaints(cells: readonly PodCell[]): string {
  const taints = cells.flatMap(({ obstacles }) => obstacles.flatMap(({ taint }) => taint ?? []));
  return listed([...new Set(taints.map(formatTaint))], MOST_POOLS);
}

const isBarredByTaintsAlone = (cell: PodCell): boolean =>
  !fits(cell) && cell.obstacles.every(({ cause }) => cause === 'taint');

/** A pool that the pod does not select is further off than one that it selects and is kept from. */
const distance = ({ obstacles }: PodCell): number =>
  obstacles.reduce((sum, { cause }) => sum + (cause === 'selection' ? 10 : 1), 0);

function wayOut(cells: readonly PodCell[]): string {
  const nearest = cells.find(isBarredByTaintsAlone);
  const isCordoned = cells.some(({ obstacles }) => obstacles.every(({ cause }) => cause !== 'selection'));
  const fix = nearest
    ? `to run on ${poolNames([nearest])}, tolerate ${barringTaints([nearest])}`
    : isCordoned
      ? 'uncordon a node'
      : 'change what it selects, or label a pool to match';
  return cells[0]?.pool.source === 'spec' ? `${fix}. If there are other nodes, add them to "pools"` : fix;
}

const nowhereToRun: Check = ({ cells, placement: { refusal } }) => {
  if (cells.some(fits)) return [];
  if (refusal)
    return [
      error(
        'nowhere-to-run',
        `the API server refuses its pods: ${refusal}`,
        'change the pod, or the Namespace or RuntimeClass that is named here',
      ),
    ];
  const nearestFirst = cells.toSorted((one, other) => distance(one) - distance(other));
  const lines = nearestFirst
    .slice(0, MOST_POOLS)
    .map(({ pool, obstacles }) => `${pool.name}: ${obstacles.map(({ reason }) => reason).join('; ')}`);
  if (cells.length > MOST_POOLS) lines.push(`and ${cells.length - MOST_POOLS} more`);
  return [error('nowhere-to-run', `nowhere to run\n${lines.join('\n')}`, wayOut(nearestFirst))];
};

/** A pool is not missed if the DaemonSet's own selector leaves it out, or if its nodes are only unwell. */
const daemonMissesPool: Check = ({ placement, cells }) => {
  if (!placement.daemon || !cells.some(fits)) return [];
  const missed = cells
    .filter(isBarredByTaintsAlone)
    .filter(({ obstacles }) => obstacles.some(({ taint }) => taint && !isConditionKey(taint.key)));
  if (missed.length === 0) return [];
  const fix = `if those nodes need it, tolerate ${barringTaints(missed)}`;
  return [warning('daemonset-misses-pool', `misses ${poolNames(missed)}`, fix)];
};

const idleTolerations: Check = ({ placement: { tolerations } }, { taints }) =>
  tolerations.flatMap((toleration) => {
    const refusal = refusalOf(toleration);
    if (refusal) {
      const message = `the API server refuses the toleration ${formatToleration(toleration)}: ${refusal.message}`;
      const fix = typeof refusal.fix === 'string' ? refusal.fix : `use one of ${refusal.fix.join(', ')}`;
      return warning('invalid-toleration', message, fix);
    }
    const { key } = toleration;
    if (!key || isConditionKey(key) || taints.some((taint) => tolerates(toleration, taint))) return [];
    const message = `the toleration ${formatToleration(toleration)} matches no taint`;
    const untolerated = taints.filter((taint) => !tolerations.some((each) => tolerates(each, taint)));
    const near = nearMiss(toleration, untolerated);
    if (!near)
      return notice('matches-nothing', message, 'remove it, unless it is for other nodes than these');
    const taint = formatTaint(near.taint);
    const fix = `if you meant that taint, tolerate ${taint}`;
    return warning('near-miss', `${message}. In ${taint} ${near.difference}`, fix);
  });

const toleratesEverything: Check = ({ placement: { tolerations, daemon, nodeName } }) => {
  const toleratesAll = (wanted: string): boolean =>
    tolerations.some(
      ({ key, operator, effect }) => !key && operator === 'Exists' && (effect || wanted) === wanted,
    );
  if (daemon || nodeName !== undefined || !toleratesAll('NoSchedule') || !toleratesAll('NoExecute'))
    return [];
  const message =
    'tolerates everything, so it can land on nodes that are being drained and stay on dead ones';
  return [warning('tolerates-everything', message, 'name the taints to tolerate')];
};

function evictionOf({ eviction, change, obstacles }: PodCell): string | undefined {
  if (!eviction || (obstacles.length > 0 && change !== 'evicted')) return undefined;
  const when = eviction.seconds === 0 ? 'at once' : `after ${eviction.seconds}s`;
  return `${when} by ${change === 'evicted' ? 'the new taint ' : ''}${formatTaint(eviction.taint)}`;
}

const evictions: Check = ({ cells }) =>
  [...groupsOf(cells, evictionOf)].flatMap(([text, from]) => {
    if (text === undefined) return [];
    const code = from[0]?.change === 'evicted' ? 'taint-blocks' : 'evicted';
    const fix =
      'to keep the pod there, tolerate that taint without tolerationSeconds, ahead of any entry that has them';
    return warning(code, `evicted from ${poolNames(from)} ${text}`, fix);
  });

const newlyBlocked: Check = ({ cells }) => {
  const blocked = cells.filter(({ change }) => change === 'blocked');
  if (blocked.length === 0) return [];
  const message = `can no longer be scheduled on ${poolNames(blocked)}, though running pods stay`;
  return [warning('taint-blocks', message, `before adding the taint, tolerate ${barringTaints(blocked)}`)];
};

const assumedLabels: Check = ({ cells }) => {
  const all = cells.filter(fits).flatMap(({ assumptions }) => assumptions);
  const assumed = [...new Set(all)].filter((each) => !each.endsWith(' is on'));
  const message = `needs ${listed(assumed)}, which is assumed to match where a pool does not list that label`;
  const fix = 'list the label in the pool, or give real nodes with --nodes';
  return assumed[0] ? [notice('label-assumed', message, fix)] : [];
};

/** The domains that the nodes of a pool lie in. Where those are only described, a host or an unknown value is a domain of its own. */
function domainsOf({ name, nodes, labels, source }: NodeGroup, key: string, labelsOf: NodeLabels): string[] {
  if (source === 'nodes') return nodes.flatMap((node) => labelOf(labelsOf.get(node) ?? {}, key) ?? []);
  return key === 'kubernetes.io/hostname' ? [name] : [labelOf(labels, key) ?? []].flat();
}

/** A domain that counts and takes no pod stays at zero, which leaves each other one room for only `maxSkew` pods. */
const brokenSpreads: Check = ({ spreads = [], replicas = Infinity, cells }, { labelsOf }) =>
  spreads.flatMap(({ topologyKey, maxSkew, minDomains = 1, nodeAffinityPolicy, nodeTaintsPolicy }) => {
    const key = String(topologyKey);
    const counts = ({ obstacles }: PodCell): boolean =>
      obstacles.every(({ cause }) =>
        cause === 'selection' ? nodeAffinityPolicy === 'Ignore' : nodeTaintsPolicy !== 'Honor',
      );
    const open = new Set(cells.filter(fits).flatMap(({ pool }) => domainsOf(pool, key, labelsOf)));
    const shut = cells.filter(
      (cell) => counts(cell) && domainsOf(cell.pool, key, labelsOf).some((each) => !open.has(each)),
    );
    const isReal = cells.every(({ pool }) => pool.source === 'nodes');
    const room = Number(maxSkew) * open.size;
    const lacksDomains = isReal && open.size < Number(minDomains);
    if (open.size === 0 || (shut.length === 0 && !lacksDomains) || replicas <= room) return [];
    const names = shut.map(({ pool }) => pool.name);
    const cause = lacksDomains
      ? `needs ${minDomains} domains`
      : `also counts the nodes of ${listed(names, MOST_POOLS)}, where it cannot run`;
    const message = `its hard topology spread over ${key} ${cause}, so ${isReal ? `pods beyond the first ${room} stay` : 'pods may stay'} Pending`;
    const fix =
      'give the constraint "nodeTaintsPolicy: Honor" and "nodeAffinityPolicy: Honor", or tolerate those taints';
    return warning('taint-blocks', message, fix);
  });

export const CHECKS: readonly Check[] = [
  nowhereToRun,
  newlyBlocked,
  evictions,
  daemonMissesPool,
  idleTolerations,
  toleratesEverything,
  assumedLabels,
  brokenSpreads,
];
