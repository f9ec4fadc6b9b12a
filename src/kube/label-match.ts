import { holds, isAutomaticLabel, labelOf, type Requirement } from './node-selection.js';
import { nodeGroup, type NodeGroup, type Pool } from './pool.js';

/** How a group of nodes stands to requirements that must all hold. */
export interface LabelMatch {
  unmet: Requirement[];
  /** They hold only if a label that the description leaves out has the right value. */
  assumed: Requirement[];
}

const USUAL_PLATFORM = { 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'amd64' };

/** A spec's pools. An unusual platform that one of them lists sets it apart, so the others are not on it. */
export function groupsOfSpec(pools: readonly Pool[]): NodeGroup[] {
  const requirements = Object.entries(USUAL_PLATFORM).flatMap(([key, usual]): Requirement[] => {
    const values = pools.flatMap(({ labels }) => labelOf(labels, key) ?? []).filter((each) => each !== usual);
    return values.length > 0 ? [{ key, operator: 'NotIn', values }] : [];
  });
  return pools.map((pool) =>
    nodeGroup({ ...pool, source: 'spec', requirements, isUnlisted: isAutomaticLabel }),
  );
}

/** Enough values to try: if any value meets all of these requirements, one of these does. */
function witnesses(requirements: readonly Requirement[]): (string | undefined)[] {
  const named = requirements.flatMap(({ values }) => values);
  const nearBounds = requirements
    .filter(({ operator, values }) => /^[GL]t$/.test(operator) && /^\d+$/.test(values[0] ?? ''))
    .flatMap(({ operator, values: [bound = ''] }) =>
      named.map((_, index) => String(BigInt(bound) + BigInt(operator === 'Gt' ? index + 1 : -index - 1))),
    );
  return [undefined, ...named, ...nearBounds, `${named.join('')}-other`];
}

const sameSubject = (one: Requirement, other: Requirement): boolean =>
  one.key === other.key && one.field === other.field;

/** Whether one node of the group can meet all of `requirements` at once. */
export function matchLabels(requirements: readonly Requirement[], group: NodeGroup): LabelMatch {
  const match: LabelMatch = { unmet: [], assumed: [] };
  for (const requirement of requirements) {
    const { key, field } = requirement;
    const actual = field ? group.nodes[0] : labelOf(group.labels, key);
    const bounds = group.requirements.filter((each) => sameSubject(each, requirement));
    const isOpen = actual === undefined && (field || bounds.length > 0 || group.isUnlisted(key));
    if (!isOpen) {
      if (!holds(requirement, actual)) match.unmet.push(requirement);
      continue;
    }
    const together = [...bounds, ...requirements.filter((each) => sameSubject(each, requirement))];
    if (!witnesses(together).some((value) => together.every((each) => holds(each, value))))
      match.unmet.push(requirement);
    else if (bounds.length === 0 || group.source === 'spec') match.assumed.push(requirement);
  }
  return match;
}
