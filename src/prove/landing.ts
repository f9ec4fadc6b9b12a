import { type Diagnostic, holding, warning } from '../diagnostics/diagnostic.js';
import { doubtAbout, type Field, valueIn } from '../fields/field.js';
import { FIELDS } from '../fields/index.js';
import { admitted } from '../kube/admitted.js';
import { fitsSome, hasAnyNode, type Placement, placementOf, requirementsOf } from '../kube/fit.js';
import { groupsOfSpec } from '../kube/label-match.js';
import { formatRequirement } from '../kube/node-selection.js';
import { policiesFor } from '../kube/policies.js';
import type { Pool } from '../kube/pool.js';
import { describe, type PodNeeds, type Slot } from '../kube/workload.js';
import { changesSlot, planOf } from '../plan/changes.js';
import type { SlotPlan } from '../plan/model.js';
import { factsOfCluster } from '../repo/cluster-facts.js';
import { unread } from '../repo/field-table.js';
import type { Job } from '../repo/job.js';
import type { Rendering } from './rendering.js';

// A pod can have just the fields that the spec asks for, and not start.

const placementFrom = (slot: Slot, valueOf: (field: Field) => unknown): Placement =>
  placementOf(slot, Object.fromEntries(FIELDS.map((field) => [field.name, valueOf(field)])));

export const placementAsItIs = (slot: Slot): Placement =>
  placementFrom(slot, (field) => valueIn(slot, field));

export const placementAsPlanned = (plan: SlotPlan): Placement =>
  placementFrom(plan.slot, (field) => planOf(plan, field).wanted);

const selectionOf = (placement: Placement): string =>
  requirementsOf(placement).map(formatRequirement).join(', ');

/** Why a change stops a pod that its cluster has taken so far. */
function stopOf(
  [before, after]: [Placement, Placement],
  admit: (own: Placement) => Placement,
  pools: readonly Pool[],
): string | undefined {
  const [was, is] = [admit(before), admit(after)];
  if (is.refusal) return was.refusal ? undefined : `the API server would refuse its pods: ${is.refusal}`;
  const groups = groupsOfSpec(pools);
  const tests = [hasAnyNode, (each: Placement) => fitsSome(each, groups)];
  const isStranded = is.narrowedBy && tests.some((hasNode) => hasNode(was) && hasNode(after) && !hasNode(is));
  return isStranded
    ? `its pods would stay Pending: no node has both ${selectionOf(after)} and ${is.narrowedBy?.join(' and ')}`
    : undefined;
}

/** What a move to other nodes may break, though only the cluster can tell. */
function riskOf(
  [before, after]: [Placement, Placement],
  admit: (own: Placement) => Placement,
  { spreads = [] }: PodNeeds,
): string | undefined {
  if (selectionOf(before) === selectionOf(after)) return undefined;
  const spread = spreads.find(
    ({ nodeAffinityPolicy, minDomains }) => nodeAffinityPolicy === 'Ignore' || Number(minDomains) > 1,
  );
  if (spread)
    return `its hard spread over ${spread.topologyKey} can be met on the nodes with ${selectionOf(after)}`;
  const volume = admit(after).narrowedBy?.find((text) => text.includes('kubernetes.io/hostname'));
  return volume && `the nodes with ${selectionOf(after)} include one with ${volume}`;
}

/** What the objects of a rendering's cluster say of the pods that the plan changes. */
export async function landingFindings(
  job: Job,
  { comparisons, deployer, namespace: own }: Rendering,
): Promise<Diagnostic[]> {
  const { run, target } = job;
  const changed = comparisons.filter(({ plan }) => plan.slots.some(changesSlot));
  const facts = changed.length > 0 ? await factsOfCluster(job, deployer) : [];
  const pools = run.spec.pools.filter(
    ({ environments }) => environments?.includes(target.environment ?? '') ?? true,
  );
  return changed.flatMap(({ plan, rendered = plan.workload }) => {
    const { needs } = rendered;
    if (facts.length === 0 && !needs?.spreads) return [];
    const name = describe(plan.workload);
    const namespace = rendered.namespace ?? own ?? deployer?.namespace ?? 'default';
    const admit = (placement: Placement): Placement => admitted(placement, needs, namespace, facts);
    const sides = plan.slots.map((each): [Placement, Placement] => [
      placementAsItIs(each.slot),
      placementAsPlanned(each),
    ]);
    const stops = sides.flatMap((pair) => stopOf(pair, admit, pools) ?? []);
    const fix =
      'change the spec or the object that is named here, or give this workload a rule with "skip: true"';
    const risks = sides.flatMap((pair) => riskOf(pair, admit, needs ?? {}) ?? []);
    const doubts = [
      ...risks.map((risk) => unread(`${name}: whether ${risk}`, 'check that in the cluster', target.at)),
      ...policiesFor(rendered, namespace, facts).map((policy) => {
        const cause = `${name}: the ${describe(policy)} writes the placement of pods as they are admitted`;
        return unread(
          cause,
          'check that it adds to the tolerations of a pod, since a merge patch replaces the whole list',
          target.at,
        );
      }),
    ];
    return [
      ...stops.map((stop) =>
        holding(doubtAbout(plan.workload, warning('pool-clash', `${name}: ${stop}`, fix, target.at))),
      ),
      ...doubts.map((each) => doubtAbout(plan.workload, each, each.doubt)),
    ];
  });
}
