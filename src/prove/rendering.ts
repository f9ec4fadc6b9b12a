import { error } from '../diagnostics/diagnostic.js';
import { remembered } from '../kube/memo.js';
import { identityText } from '../kube/workload.js';
import type { WorkloadPlan } from '../plan/model.js';
import type { Deployer } from '../repo/deployers.js';
import type { Job } from '../repo/job.js';
import type { Comparison } from './compare.js';

/** One way in which a component reaches a cluster, with our output as it is on disk. */
export interface Rendering {
  comparisons: Comparison[];
}

export const REGENERATE = 'run "tolerate generate"';

/** A build that is to be checked and does not come about is a finding, since our patches test the base. */
export function noteFailure({ findings, target }: Job, failure: string | undefined, what: string): void {
  if (failure === undefined) return;
  const fix = `if the source has changed, ${REGENERATE}`;
  findings.push(error('build-failed', `kustomize cannot build ${what}:\n${failure}`, fix, target.at));
}

/** What a deployer adds of its own is its business, and so is a workload that we leave alone. */
export const asDeployed = (comparison: Comparison): Comparison => ({
  ...comparison,
  differences: comparison.differences.filter(({ code }) => code !== 'unwanted' && !comparison.plan.skipped),
});

export const placeOf = (deployer: Deployer | undefined): string => (deployer ? ` in ${deployer.name}` : '');

/** One comparison for each workload, with what any rendering finds wrong with it. */
export function byWorkload(renderings: readonly Rendering[]): Comparison[] {
  const rows = new Map<string, Comparison>();
  for (const { comparisons } of renderings) {
    const twins = new Map<string, WorkloadPlan[]>();
    for (const comparison of comparisons) {
      const { plan, differences } = comparison;
      const identity = JSON.stringify([identityText(plan.workload), plan.workload.at]);
      // Workloads without a name differ only in their order.
      const alike = remembered(twins, identity, () => []);
      const key = identity + (alike.includes(plan) ? alike.indexOf(plan) : alike.push(plan) - 1);
      const known = rows.get(key);
      const worse =
        known?.differences.length && !known.excuse
          ? known
          : differences.length > 0
            ? comparison
            : (known ?? comparison);
      rows.set(key, { ...worse, differences: [...(known?.differences ?? []), ...differences] });
    }
  }
  return [...rows.values()];
}
