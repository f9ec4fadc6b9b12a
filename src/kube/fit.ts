import { admittedTolerations, CORDON, type Eviction, firstEviction } from './admission.js';
import { matchLabels } from './label-match.js';
import { remembered } from './memo.js';
import {
  affinityTerms,
  bothRequired,
  formatAlternatives,
  formatRequirement,
  REQUIRED_NODES,
  type Requirement,
  selectorRequirements,
} from './node-selection.js';
import { type Data, getAt } from './path.js';
import { type NodeGroup, nodeGroup } from './pool.js';
import { formatTaint, type Labels, type Taint, tolerates, type Toleration } from './toleration.js';
import type { Slot } from './workload.js';

/** All that decides where one pod may run. */
export interface Placement extends Pick<Slot, 'requiredAffinity' | 'nodeName' | 'hostNetwork' | 'daemon'> {
  tolerations: readonly Toleration[];
  nodeSelector: Labels;
  /** Why admission refuses the pod, if it does. */
  refusal?: string;
  /** What of its cluster has narrowed its nodes. */
  narrowedBy?: string[];
  /** The admission plugins that have added to it, and that a cluster may have off. */
  plugins?: string[];
  /** Only where environments describe different pools. */
  environment?: string | null;
}

export interface Obstacle {
  cause: 'taint' | 'cordon' | 'selection' | 'admission';
  reason: string;
  taint?: Taint;
}

export interface Fit {
  /** The pod fits where there are none. */
  obstacles: Obstacle[];
  /** What it needs of the nodes that their description does not say. */
  assumptions: string[];
  /** PreferNoSchedule taints that it does not tolerate. */
  avoided: Taint[];
  /** What would happen to it if it were running there. */
  eviction?: Eviction;
}

/** `values` has the pod's fields by name. */
export const placementOf = (slot: Slot, values: Data): Placement => ({
  tolerations: values.tolerations as Toleration[],
  nodeSelector: values.nodeSelector as Labels,
  requiredAffinity: bothRequired(
    getAt(values.affinity, REQUIRED_NODES) ?? slot.requiredAffinity,
    slot.selection,
  ),
  nodeName: slot.nodeName,
  hostNetwork: slot.hostNetwork,
  daemon: slot.daemon,
});

function ownRequirements({ nodeName, nodeSelector }: Placement): Requirement[] {
  const ofLabels = selectorRequirements(nodeSelector);
  if (nodeName === undefined) return ofLabels;
  return [{ key: 'metadata.name', operator: 'In', values: [nodeName], field: true }, ...ofLabels];
}

/** Every condition that a pod puts on a node's labels or name. */
export const requirementsOf = (placement: Placement): Requirement[] =>
  ownRequirements(placement).concat(...affinityTerms(placement.requiredAffinity));

/** What a pod asks of a node's labels and name. */
interface Demands extends Pick<Placement, 'narrowedBy'> {
  /** Those of its nodeName and nodeSelector. */
  own: Requirement[];
  /** Those of its required node affinity, if it has one. */
  terms?: Requirement[][];
}

type Selection = Pick<Fit, 'obstacles' | 'assumptions'>;

function judgeSelection({ own, terms, narrowedBy }: Demands, group: NodeGroup): Selection {
  const ofOwn = matchLabels(own, group);
  const reasons = ofOwn.unmet.map((each) =>
    each.field
      ? `nodeName ${each.values[0]} is another node`
      : `nodeSelector ${formatRequirement(each)} does not match`,
  );
  // Where a label may have several values, one of them must do for both the selector and a term.
  const met = own.filter((each) => !ofOwn.unmet.includes(each));
  const matches = terms?.map((term) => matchLabels([...met, ...term], group)) ?? [];
  const [best] = matches
    .filter(({ unmet }) => unmet.length === 0)
    .sort((one, other) => one.assumed.length - other.assumed.length);
  if (terms?.length === 0) reasons.push('required node affinity has only empty terms, which match no node');
  else if (terms && !best)
    reasons.push(`required node affinity needs ${formatAlternatives(matches.map(({ unmet }) => unmet))}`);
  const origins = narrowedBy ? `, with ${narrowedBy.join(' and ')}` : '';
  return {
    obstacles: reasons.map((reason) => ({ cause: 'selection', reason: reason + origins })),
    assumptions: (terms ? best : ofOwn)?.assumed.map(formatRequirement) ?? [],
  };
}

// Pods that differ in their tolerations mostly select alike, and all meet the same few taints.
const selections = new WeakMap<NodeGroup, Map<string, Selection>>();
const taintObstacles = new WeakMap<Taint, Obstacle>();

function selector(placement: Placement): (group: NodeGroup) => Selection {
  const { requiredAffinity, narrowedBy } = placement;
  const terms = requiredAffinity === undefined ? undefined : affinityTerms(requiredAffinity);
  const demands = { own: ownRequirements(placement), terms, narrowedBy };
  const key = JSON.stringify(demands);
  return (group) => {
    const known = remembered(selections, group, () => new Map<string, Selection>());
    return remembered(known, key, () => judgeSelection(demands, group));
  };
}

const barredBy = (obstacle: Obstacle): Fit => ({ obstacles: [obstacle], assumptions: [], avoided: [] });

const obstacleOf = (taint: Taint): Obstacle =>
  remembered(taintObstacles, taint, (): Obstacle => ({
    cause: 'taint',
    reason: `untolerated taint ${formatTaint(taint)}`,
    taint,
  }));

/** Returns a function that judges this pod against a group of nodes, as the scheduler's filters do. */
export function fitter(placement: Placement): (group: NodeGroup) => Fit {
  const tolerations = admittedTolerations(placement.tolerations, placement);
  const isTolerated = (taint: Taint): boolean => tolerations.some((each) => tolerates(each, taint));
  const selectionOn = selector(placement);
  // A pod that names its node skips the scheduler, and the kubelet minds only NoExecute. A DaemonSet's
  // controller minds the rest itself.
  const isScheduled = placement.nodeName === undefined || placement.daemon === true;

  return (group) => {
    if (placement.environment && group.environments?.includes(placement.environment) === false)
      return barredBy({ cause: 'selection', reason: 'a pool of another environment' });
    if (placement.refusal) return barredBy({ cause: 'admission', reason: placement.refusal });
    const isShut = isScheduled && group.cordoned && !isTolerated(CORDON);
    const obstacles: Obstacle[] = isShut ? [{ cause: 'cordon', reason: 'cordoned (unschedulable)' }] : [];
    const avoided: Taint[] = [];
    for (const taint of group.taints) {
      if ((!isScheduled && taint.effect !== 'NoExecute') || isTolerated(taint)) continue;
      if (taint.effect === 'PreferNoSchedule') avoided.push(taint);
      else if (!isShut || formatTaint(taint) !== formatTaint(CORDON)) obstacles.push(obstacleOf(taint));
    }
    const selection = selectionOn(group);
    return {
      obstacles: obstacles.concat(selection.obstacles),
      assumptions: placement.plugins
        ? [...selection.assumptions, ...placement.plugins.map((name) => `that ${name} is on`)]
        : selection.assumptions,
      avoided,
      eviction: firstEviction(tolerations, group.taints),
    };
  };
}

export const fitsSome = (placement: Placement, groups: readonly NodeGroup[]): boolean =>
  groups.map(fitter(placement)).some(({ obstacles }) => obstacles.length === 0);

/** Whether any node could take a pod, whatever labels that needs. */
export const hasAnyNode = (placement: Placement): boolean =>
  fitsSome(placement, [
    nodeGroup({ source: 'spec', name: '', labels: {}, taints: [], isUnlisted: () => true }),
  ]);
