import { type Diagnostic, distinct, isError, warning } from '../../diagnostics/diagnostic.js';
import { listed } from '../../diagnostics/format.js';
import { isConditionKey } from '../../kube/admission.js';
import { remembered } from '../../kube/memo.js';
import type { ClusterNode, NodeGroup } from '../../kube/pool.js';
import { formatTaint, type Taint, tolerates } from '../../kube/toleration.js';
import { describe } from '../../kube/workload.js';
import { CHECKS } from './checks.js';
import { fits, type Outcome, type PodCell, type Subject } from './matrix.js';

const MOST_NAMES = 12;
const SEVERITIES = ['error', 'warning', 'notice'];

interface Shared {
  finding: Diagnostic;
  first: Subject;
  names: Set<string>;
}

function named({ finding, first: { at, component, environment }, names }: Shared): Diagnostic {
  return {
    ...finding,
    message: `${listed([...names], MOST_NAMES)}: ${finding.message}`,
    ...(at && { at }),
    ...(component !== null && { component, environment }),
  };
}

/** An agent must start on a new node to lift such a taint. */
function stuckStartups(outcomes: readonly Outcome[], groups: readonly NodeGroup[]): Diagnostic[] {
  const agents = outcomes.flatMap(({ pods }) => pods).filter(({ placement }) => placement.daemon);
  const needsAgent = ({ key, effect }: Taint): boolean =>
    effect !== 'PreferNoSchedule' && !isConditionKey(key) && !key.startsWith('karpenter.sh/');
  const fix = 'add a toleration to the DaemonSet that removes this taint, or new nodes will take no pod';
  return groups.flatMap(({ name, startupTaints }, column) =>
    startupTaints.filter(needsAgent).flatMap((taint) => {
      const present = agents.filter(({ cells }) => fits(cells[column] as PodCell));
      const tolerations = present.flatMap(({ placement }) => placement.tolerations);
      if (tolerations.some((each) => tolerates(each, taint))) return [];
      const message = `no DaemonSet here tolerates the startup taint ${formatTaint(taint)} of pool "${name}"`;
      return warning('daemonset-misses-pool', message, fix);
    }),
  );
}

/** What the checks find, the worst first. An error is about one workload; other findings name all that share them. */
export function scheduleFindings(
  outcomes: ReadonlyMap<Subject, Outcome>,
  groups: readonly NodeGroup[],
  nodes: readonly ClusterNode[],
): Diagnostic[] {
  const everyTaint = groups.flatMap(({ taints, startupTaints }) => [...taints, ...startupTaints]);
  const taints = [...new Map(everyTaint.map((taint) => [formatTaint(taint), taint])).values()];
  const cluster = { taints, labelsOf: new Map(nodes.map(({ name, labels }) => [name, labels])) };
  const check = ({ pods }: Outcome): { finding: Diagnostic; path?: string }[] =>
    pods.flatMap((pod) =>
      CHECKS.flatMap((each) => each(pod, cluster)).map((finding) => ({ finding, path: pod.path })),
    );
  const found = new Map([...new Set(outcomes.values())].map((outcome) => [outcome, check(outcome)]));

  const shared = new Map<string, Shared>();
  for (const [subject, outcome] of outcomes) {
    const { workload, component, environment } = subject;
    if (!workload) continue;
    for (const { finding, path } of found.get(outcome) ?? []) {
      const key = isError(finding)
        ? String(shared.size)
        : [environment, component, finding.message, finding.fix].join('\n');
      const entry = remembered(shared, key, (): Shared => ({ finding, first: subject, names: new Set() }));
      entry.names.add(describe(workload) + (path ? ` (${path})` : ''));
    }
  }
  return distinct([...[...shared.values()].map(named), ...stuckStartups([...found.keys()], groups)]).sort(
    (one, other) => SEVERITIES.indexOf(one.severity) - SEVERITIES.indexOf(other.severity),
  );
}
