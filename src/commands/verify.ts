import { error, isError } from '../diagnostics/diagnostic.js';
import { count } from '../diagnostics/format.js';
import type { Layout } from '../forms/layout.js';
import { showPath } from '../io/paths.js';
import { formatPath } from '../kube/path.js';
import type { Planned } from '../place/delivery.js';
import { renderAll } from '../place/pipeline.js';
import { type Comparison, findingsOf } from '../prove/compare.js';
import { byWorkload, detailOf, REGENERATE } from '../prove/rendering.js';
import type { Job } from '../repo/job.js';
import type { VerifiedWorkload, VerifyReport } from '../reports/model.js';
import { runJobs } from './jobs.js';
import { loadLayouts } from './layouts.js';
import { missingOutput, staleFiles } from './on-disk.js';
import { reported } from './reported.js';
import { type SpecOptions, withRun } from './run.js';

function judge({ target, findings }: Job, comparison: Comparison): VerifiedWorkload {
  const {
    plan: { workload, skipped, slots },
    differences,
    excuse,
    unread = [],
  } = comparison;
  const unmet = slots.flatMap(({ fields }) => Object.values(fields).flatMap((field) => field.unmet ?? []));
  const doubts = [...unread, ...new Set(unmet)];
  const details = differences.map(({ text }) => text);
  findings.push(...findingsOf(comparison, target));
  return {
    ...reported(target, workload),
    status: details.length > 0 ? (excuse ?? 'failed') : doubts.length > 0 ? 'not checked' : 'ok',
    details: details.length > 0 ? details : doubts,
    ...(skipped && { skipped }),
  };
}

async function verifyJob(planned: Planned, job: Job, layout: Layout): Promise<VerifiedWorkload[]> {
  const { target, findings } = job;
  const unchecked = (status: VerifiedWorkload['status'], ...details: string[]): VerifiedWorkload[] =>
    planned.plans.map(({ workload }) => ({ ...reported(target, workload), status, details }));
  const missing = missingOutput(job);
  if (missing) {
    findings.push(missing);
    return unchecked('failed', missing.code === 'not-found' ? missing.message : 'its output is missing');
  }
  const renderings = await renderAll(job, planned);
  const comparisons = renderings && byWorkload(renderings);
  for (const file of renderings ? [] : await staleFiles(planned, job, layout))
    findings.push(
      error('stale', `${showPath(file)} differs from what the spec generates now`, REGENERATE, target.at),
    );
  // With no pod to pin it on, what was not read gets a row of its own.
  const doubts =
    comparisons?.length === 0 ? (renderings ?? []).flatMap(({ unread = [] }) => unread.map(detailOf)) : [];
  const unknown: VerifiedWorkload[] =
    doubts.length > 0 ? [{ ...reported(target), status: 'not checked', details: [...new Set(doubts)] }] : [];
  const unseen = (planned.blind ?? []).map(({ path }): VerifiedWorkload => ({
    ...reported(target),
    status: 'not checked',
    details: [`the chart is not rendered, so the pods that use the value ${formatPath(path)} are unknown`],
  }));
  const seen = comparisons?.map((comparison) => judge(job, comparison));
  const reasons = planned.standIns?.unchecked ?? ['its manifest is not available'];
  return [...(seen ?? unchecked('not checked', ...reasons)), ...unseen, ...unknown];
}

export interface VerifyOptions extends SpecOptions {
  /** Also fail on a workload that is not checked. */
  strict?: boolean;
}

/** Renders the written files with the real helm and kustomize, and names each pod that differs from the plan. */
export const verify = (options: VerifyOptions = {}): Promise<VerifyReport> =>
  withRun(options, async (run) => {
    const layoutOf = await loadLayouts(run);
    const { finished, findings } = await runJobs(run, (planned, job) =>
      verifyJob(planned, job, layoutOf(job.target)),
    );
    const workloads = finished.flatMap(({ result }) => result);
    const unchecked = workloads.filter(({ status }) => status === 'not checked').length;
    if (options.strict && unchecked > 0) {
      const message = `${count(unchecked, 'workload')} could not be checked, which --strict counts as a failure`;
      findings.push(error('not-checked', message, 'see the details of each, or leave --strict out'));
    }
    return { ok: !findings.some(isError), workloads, findings };
  });
