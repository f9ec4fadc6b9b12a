import { distinct, holding, warning } from '../../diagnostics/diagnostic.js';
import { describe } from '../../kube/workload.js';
import { renderAll } from '../../place/pipeline.js';
import { asksNothing } from '../../plan/plan.js';
import { byWorkload, detailOf } from '../../prove/rendering.js';
import { answeredWith } from '../../repo/deployer.js';
import { printFlow } from '../../yaml/print.js';
import { about, type Done, findingsOfJob } from '../jobs.js';
import { rowsWithout } from '../judge/rows.js';
import { missingOutput } from '../on-disk.js';
import type { Run } from '../run.js';
import type { Fault } from './attempts.js';

// Some output may do harm that no build shows. It is written only once the spec accepts that.

/** The fault of a target for which a finding says so. Taking out what we wrote harms nothing. */
export function holdOf(run: Run, done: Done<unknown>): Fault | undefined {
  const { target } = done.job;
  const plans = done.planned.plans.filter(({ skipped }) => !skipped);
  const workloads = plans.map(({ workload }) => workload);
  const writes = !asksNothing(target) && (plans.length > 0 || done.planned.plans.length === 0);
  const open = findingsOfJob(done).filter(
    (each) => each.holds && writes && !run.accepted.fitAll(each, target, workloads),
  );
  if (open.length === 0) return undefined;
  const doubts = distinct(open).map((finding) => ({
    finding,
    details: [`nothing is written: ${detailOf(finding)}`],
  }));
  return { errors: about(target, open), held: rowsWithout(target, plans, { doubts }) };
}

/** Notes each plain Job and bare Pod that earlier output has changed, and that would now change back. The job's run has that output. */
export async function noteJobsChangedBefore({ job, planned }: Done<unknown>): Promise<void> {
  if (!planned.plans.some(({ isFixed }) => isFixed) || missingOutput(job)) return;
  const renderings = await renderAll(job, planned).catch(answeredWith(undefined));
  for (const { plan, differences } of byWorkload(renderings ?? [])) {
    if (!plan.isFixed || !differences.some(({ code }) => code === 'unwanted')) continue;
    const message = `${describe(plan.workload)} has entries from an earlier run, and the API server refuses to take them out of a ${plan.workload.kind} that exists`;
    const fix = `to go on placing it, add a workload rule with match: ${printFlow({ kind: plan.workload.kind, name: plan.workload.name })}`;
    job.findings.push(holding(warning('immutable-job', message, fix, job.target.at)));
  }
}
