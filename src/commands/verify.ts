import { join } from 'node:path';
import { error, isError, warning } from '../diagnostics/diagnostic.js';
import { formOf } from '../forms/index.js';
import type { Layout } from '../forms/layout.js';
import { showPath } from '../io/paths.js';
import { kindOf, readTextIfPresent } from '../io/read.js';
import { formatPath } from '../kube/path.js';
import { describe } from '../kube/workload.js';
import type { Comparison } from '../prove/compare.js';
import { byWorkload, REGENERATE } from '../prove/rendering.js';
import type { Job, Planned } from '../repo/job.js';
import type { VerifiedWorkload, VerifyReport } from '../reports/model.js';
import { splitStream } from '../yaml/stream.js';
import { runJobs } from './jobs.js';
import { loadLayouts } from './layouts.js';
import { reported } from './reported.js';
import { withRun, type SpecOptions } from './run.js';

function judge(
  { target, findings }: Job,
  { plan: { workload }, differences, excuse, fix }: Comparison,
): VerifiedWorkload {
  const details = differences.map(({ text }) => text);
  const advice = fix ?? `${REGENERATE}, and check that its output is wired in and nothing overrides it`;
  for (const code of new Set(differences.map((difference) => difference.code))) {
    const texts = differences.filter((difference) => difference.code === code).map(({ text }) => text);
    findings.push(
      (excuse ? warning : error)(code, `${describe(workload)} ${texts.join('; ')}`, advice, target.at),
    );
  }
  return {
    ...reported(target, workload),
    status: details.length === 0 ? 'ok' : (excuse ?? 'failed'),
    details,
  };
}

/** Where no pod can be seen, all that can be checked is that the files are what the spec gives. */
async function checkUpToDate(
  planned: Planned,
  { folder, findings, target }: Job,
  layout: Layout,
): Promise<void> {
  const { files = [], edits = [] } = await planned.emit(layout);
  const documentOnDisk = (path: string, index: number): string =>
    [...splitStream(readTextIfPresent(path) ?? '', path)][index]?.text ?? '';
  const stale = [
    ...[...files]
      .filter(([name, text]) => readTextIfPresent(join(folder, name)) !== text)
      .map(([name]) => join(folder, name)),
    ...edits.filter(({ path, index, text }) => documentOnDisk(path, index) !== text).map(({ path }) => path),
  ];
  for (const file of stale)
    findings.push(error('stale', `${showPath(file)} is not what the spec gives`, REGENERATE, target.at));
}

async function verifyJob(planned: Planned, job: Job, layout: Layout): Promise<VerifiedWorkload[]> {
  const { target, folder, findings } = job;
  const unchecked = (status: VerifiedWorkload['status'], ...details: string[]): VerifiedWorkload[] =>
    planned.plans.map(({ workload }) => ({ ...reported(target, workload), status, details }));
  const { mainFile } = formOf(target);
  if (mainFile && kindOf(join(folder, mainFile)) === undefined) {
    findings.push(
      error('not-generated', `${showPath(join(folder, mainFile))} does not exist`, REGENERATE, target.at),
    );
    return unchecked('failed', 'its output is missing');
  }
  const renderings = await planned.render();
  const comparisons = renderings && byWorkload(renderings);
  if (!comparisons) await checkUpToDate(planned, job, layout);
  const unseen = (planned.blind ?? []).map(({ path }): VerifiedWorkload => ({
    ...reported(target),
    status: 'not checked',
    details: [`no pod can be seen behind the value ${formatPath(path)}`],
  }));
  const seen = comparisons?.map((comparison) => judge(job, comparison));
  const reasons = planned.standIns?.unchecked ?? ['its manifest is not at hand'];
  return [...(seen ?? unchecked('not checked', ...reasons)), ...unseen];
}

/** Renders the written files with the real helm and kustomize, and names each pod that differs from the plan. */
export const verify = (options: SpecOptions = {}): Promise<VerifyReport> =>
  withRun(options, async (run) => {
    const layoutOf = await loadLayouts(run);
    const { finished, findings } = await runJobs(run, (planned, job) =>
      verifyJob(planned, job, layoutOf(job.target)),
    );
    return { ok: !findings.some(isError), workloads: finished.flatMap(({ result }) => result), findings };
  });
