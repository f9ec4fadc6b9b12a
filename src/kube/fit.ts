import { admittedTolerations, CORDON, firstEviction, type Eviction } from './admission.js';
import { matchLabels } from './label-match.js';
import {
  affinityTerms,
  formatRequirement,
  selectorRequirements,
  type Requirement,
} from './node-selection.js';
import type { NodeGroup } from './pool.js';
import { formatTaint, tolerates, type Labels, type Taint, type Toleration } from './toleration.js';
import { effectiveTolerations, type Slot } from './workload.js';

/** All that decides where one pod may run. */
export interface Placement extends Pick<Slot, 'requiredAffinity' | 'nodeName' | 'hostNetwork' | 'daemon'> {
  tolerations: readonly Toleration[];
  nodeSelector: Labels;
}

export interface Obstacle {
  cause: 'taint' | 'cordon' | 'selection';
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
  eviction: Eviction | undefined;
}

export const placementOf = (
  slot: Slot,
  tolerations: readonly Toleration[] = effectiveTolerations(slot),
  addedSelector?: Labels,
): Placement => ({
  tolerations,
  nodeSelector: { ...slot.nodeSelector?.value, ...addedSelector },
  requiredAffinity: slot.requiredAffinity,
  nodeName: slot.nodeName,
  hostNetwork: slot.hostNetwork,
  daemon: slot.daemon,
});

const nameRequirements = ({ nodeName }: Placement): Requirement[] =>
  nodeName === undefined ? [] : [{ key: 'metadata.name', operator: 'In', values: [nodeName], field: true }];

/** Every condition that a pod puts on a node's labels or name. */
export const requirementsOf = (placement: Placement): Requirement[] => [
  ...nameRequirements(placement),
  ...selectorRequirements(placement.nodeSelector),
  ...affinityTerms(placement.requiredAffinity).flat(),
];

const all = (requirements: readonly Requirement[]): string =>
  requirements.map(formatRequirement).join(' and ');

/** Judges a pod's nodeName, nodeSelector and required node affinity. */
function selectionJudge(
  placement: Placement,
): (group: NodeGroup) => { reasons: string[]; assumed: Requirement[] } {
  const own = [...nameRequirements(placement), ...selectorRequirements(placement.nodeSelector)];
  const terms = affinityTerms(placement.requiredAffinity);
  return (group) => {
    const { unmet, assumed } = matchLabels(own, group);
    const reasons = unmet.map((each) =>
      each.field
        ? `nodeName ${placement.nodeName} is another node`
        : `nodeSelector ${formatRequirement(each)} does not match`,
    );
    if (placement.requiredAffinity === undefined) return { reasons, assumed };
    // Where a label may have several values, one of them must do for both the selector and a term.
    const met = own.filter((each) => !unmet.includes(each));
    const matches = terms.map((term) => matchLabels([...met, ...term], group));
    const [best] = matches
      .filter((match) => match.unmet.length === 0)
      .sort((one, other) => one.assumed.length - other.assumed.length);
    if (terms.length === 0) reasons.push('required node affinity has only empty terms, which match no node');
    else if (!best)
      reasons.push(`required node affinity needs ${matches.map((match) => all(match.unmet)).join(', or ')}`);
    return { reasons, assumed: best?.assumed ?? [] };
  };
}

/** Returns a function that judges this pod against a group of nodes, as the scheduler's filters do. */
export function fitter(placement: Placement): (group: NodeGroup) => Fit {
  const tolerations = admittedTolerations(placement.tolerations, placement);
  const isTolerated = (taint: Taint): boolean => tolerations.some((each) => tolerates(each, taint));
  const judgeSelection = selectionJudge(placement);
  // A pod that names its node skips the scheduler, and the kubelet minds only NoExecute. A DaemonSet's
  // controller minds the rest itself.
  const isScheduled = placement.nodeName === undefined || placement.daemon === true;

  return (group) => {
    const untolerated = group.taints.filter(
      (taint) => (isScheduled || taint.effect === 'NoExecute') && !isTolerated(taint),
    );
    const isShut = isScheduled && group.cordoned && !isTolerated(CORDON);
    const { reasons, assumed } = judgeSelection(group);
    const obstacles: Obstacle[] = isShut ? [{ cause: 'cordon', reason: 'cordoned (unschedulable)' }] : [];
    for (const taint of untolerated) {
      const text = formatTaint(taint);
      if (taint.effect === 'PreferNoSchedule' || (isShut && text === formatTaint(CORDON))) continue;
      obstacles.push({ cause: 'taint', reason: `untolerated taint ${text}`, taint });
    }
    for (const reason of reasons) obstacles.push({ cause: 'selection', reason });
    return {
      obstacles,
      assumptions: assumed.map(formatRequirement),
      avoided: untolerated.filter(({ effect }) => effect === 'PreferNoSchedule'),
      eviction: firstEviction(tolerations, group.taints),
    };
  };
}
