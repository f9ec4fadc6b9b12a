import { type Diagnostic, error, isError } from '../diagnostics/diagnostic.js';
import { throwAll } from '../diagnostics/failure.js';
import { count } from '../diagnostics/format.js';
import { emitOutput } from '../place/pipeline.js';
import type { VerifyReport } from '../reports/model.js';
import { fatalAmong, findingsOfRun, runJobs } from './jobs.js';
import { specInTheWay } from './judge/pushed.js';
import { judge } from './judge/rows.js';
import { idleAcceptances, verdictOf } from './judge/verdict.js';
import { loadLayouts } from './layouts.js';
import { withRun } from './open.js';
import type { SpecOptions } from './run.js';

export interface VerifyOptions extends SpecOptions {
  /** Also fail on a workload that is accepted, or only written. */
  strict?: boolean;
}

function unproved({ workloads }: VerifyReport): Diagnostic[] {
  const { length } = workloads.filter(({ status }) => status === 'accepted' || status === 'written');
  const message = `${count(length, 'workload')} could not be checked, which --strict counts as a failure`;
  return length > 0 ? [error('not-checked', message, 'see the details of each, or leave --strict out')] : [];
}

/** Renders the written files with the real helm and kustomize, and names each pod that differs from the plan. */
export const verify = (options: VerifyOptions = {}): Promise<VerifyReport> =>
  withRun(options, async (run) => {
    run.rendersAfresh = true;
    const layoutOf = await loadLayouts(run);
    const jobs = await runJobs(run, (planned, job) => judge(job, planned, layoutOf(job.target)), {
      keepsGoing: true,
    });
    const { finished, failed } = jobs;
    if (finished.length === 0) throwAll(fatalAmong(failed));
    const rows = finished.flatMap(({ result }) => result.rows);
    const report = verdictOf(run, rows, [...jobs.findings, ...(await specInTheWay(run))], failed);
    if (idleAcceptances(run, report).length > 0) {
      // An entry may be for something that only making the output shows.
      await Promise.allSettled(
        finished.map(({ job, planned }) => emitOutput(job, planned, layoutOf(job.target))),
      );
      findingsOfRun(run, finished);
    }
    const findings = [
      ...report.findings,
      ...idleAcceptances(run, report),
      ...(options.strict ? unproved(report) : []),
    ];
    return { ...report, ok: !findings.some(isError), findings };
  });
