import { distinct, isError, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { listed } from '../../diagnostics/format.js';
import type { NodeGroup } from '../../kube/pool.js';
import { formatTaint } from '../../kube/toleration.js';
import { describe } from '../../kube/workload.js';
import { CHECKS } from './checks.js';
import type { Outcome, Subject } from './matrix.js';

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

/** What the checks find, the worst first. An error is about one workload; other findings name all that share them. */
export function scheduleFindings(
  outcomes: ReadonlyMap<Subject, Outcome>,
  groups: readonly NodeGroup[],
): Diagnostic[] {
  const everyTaint = groups.flatMap(({ taints, startupTaints }) => [...taints, ...startupTaints]);
  const taints = [...new Map(everyTaint.map((taint) => [formatTaint(taint), taint])).values()];
  const check = ({ pods }: Outcome): { finding: Diagnostic; path?: string }[] =>
    pods.flatMap((pod) =>
      CHECKS.flatMap((each) => each(pod, taints)).map((finding) => ({ finding, path: pod.path })),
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
      const entry = shared.get(key) ?? { finding, first: subject, names: new Set() };
      entry.names.add(describe(workload) + (path ? ` (${path})` : ''));
      shared.set(key, entry);
    }
  }
  return distinct([...shared.values()].map(named)).sort(
    (one, other) => SEVERITIES.indexOf(one.severity) - SEVERITIES.indexOf(other.severity),
  );
}
