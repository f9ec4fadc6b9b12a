import { type Diagnostic, distinct, error, isError } from '../../diagnostics/diagnostic.js';
import type { Layout } from '../../forms/layout.js';
import { showPath } from '../../io/paths.js';
import { formatPath, type Path } from '../../kube/path.js';
import { describe, namedOnly, type Workload } from '../../kube/workload.js';
import type { Planned } from '../../place/delivery.js';
import { needsNoFiles, renderAll, renderAlone } from '../../place/pipeline.js';
import type { WorkloadPlan } from '../../plan/model.js';
import { asksNothing } from '../../plan/plan.js';
import { type Comparison, findingsOf } from '../../prove/compare.js';
import { landingFindings } from '../../prove/landing.js';
import { byWorkload, detailOf, REGENERATE, type Rendering, unreadAmong } from '../../prove/rendering.js';
import type { Job } from '../../repo/job.js';
import type { Target } from '../../spec/model.js';
import { findingsOfJob } from '../jobs.js';
import { missingOutput, staleFiles } from '../on-disk.js';
import { misplacementOf } from './pushed.js';

// What the real tools make of one target's files, as a row for each pod.

/** Something that is wrong with a pod, or not known of it. */
export interface Cause {
  finding: Diagnostic;
  details: string[];
}

export interface Row {
  target: Target;
  /** Absent for pods that cannot be seen. */
  workload?: Workload;
  skipped?: boolean;
  clusters?: string[];
  faults: Cause[];
  doubts: Cause[];
  /** Its status where it has no cause. Default: ok. */
  standing?: 'written' | 'unreached test';
  notes?: string[];
}

export interface Judgement {
  rows: Row[];
  renderings: Rendering[];
  /** Why the output cannot lie in its folder. */
  misplacement?: Diagnostic;
}

export const causeOf = (finding: Diagnostic): Cause => ({ finding, details: [detailOf(finding)] });

const LEFT_ALONE = 'the API server refuses to change a Job or a bare Pod that exists, so it is left alone';

function rowOf(target: Target, comparison: Comparison, findings: readonly Diagnostic[]): Row {
  const { plan, excuse, clusters, unread = [] } = comparison;
  const { workload, skipped, isLeftAlone } = plan;
  const differences = isLeftAlone ? [] : comparison.differences;
  const details = differences.map(({ text }) => text);
  const own = findings.filter((each) => each.workload === describe(workload));
  const doubts = skipped ? [] : [...unread, ...own].map(causeOf);
  const row = { target, workload, skipped, clusters, faults: [], doubts };
  if (excuse && details.length > 0) return { ...row, doubts: [], standing: excuse, notes: details };
  const faults = findingsOf({ ...comparison, differences }, target).map((finding) => ({
    finding: { ...finding, workload: describe(workload) },
    details,
  }));
  return { ...row, faults, ...(isLeftAlone && { notes: [LEFT_ALONE] }) };
}

/** The rows of pods that there is nothing to check against: those that cannot be seen, and with `isUnbuilt` all. */
function writtenRows({ target }: Job, planned: Planned, doubts: Diagnostic[], isUnbuilt: boolean): Row[] {
  const { plans, standIns, blind = [] } = planned;
  const row = { target, faults: [], doubts: doubts.map(causeOf), standing: 'written' as const };
  const notes = standIns?.unchecked ?? ['its manifest is not available'];
  const unknown = (path: Path): string =>
    `the chart is not rendered, so the pods that use the value ${formatPath(path)} are unknown`;
  return [
    ...(isUnbuilt ? plans : []).map(({ workload }) => ({ ...row, workload, notes })),
    ...blind.map(({ path }) => ({ ...row, notes: [unknown(path)] })),
  ];
}

/** A row for each pod of a target that is not written, or whose output is not there. */
export function rowsWithout(target: Target, plans: readonly WorkloadPlan[], causes: Partial<Row>): Row[] {
  const row = { target, faults: [], doubts: [], ...causes };
  return plans.length > 0 ? plans.map(({ workload, skipped }) => ({ ...row, workload, skipped })) : [row];
}

/** Judges the files as the job's run has them. With `isAlone`, no deployer is asked. */
export async function judge(job: Job, planned: Planned, layout: Layout, isAlone = false): Promise<Judgement> {
  const { target } = job;
  const missing = missingOutput(job);
  if (missing) {
    const detail = missing.code === 'not-found' ? missing.message : 'its output is missing';
    const faults = needsNoFiles(job) ? [] : [{ finding: missing, details: [detail] }];
    return { rows: rowsWithout(target, planned.plans, { faults }), renderings: [] };
  }
  const renderings = await (isAlone ? renderAlone(planned) : renderAll(job, planned));
  for (const file of renderings || isAlone ? [] : await staleFiles(planned, job, layout))
    job.findings.push(
      error('stale', `${showPath(file)} differs from what the spec generates now`, REGENERATE, target.at),
    );
  // Where a deployer has the pods, the source by itself reaches no cluster.
  const deployed = renderings?.filter(({ deployer }) => deployer) ?? [];
  for (const each of deployed.length > 0 ? deployed : (renderings ?? []))
    job.findings.push(...(await landingFindings(job, each)));
  const misplacement = isAlone ? undefined : await misplacementOf(job, planned);
  if (misplacement) job.findings.push(misplacement);
  const findings = findingsOfJob({ job, planned });
  // No deployer is built for output that is judged alone, but one that could not be read stays a doubt.
  const all = isAlone
    ? renderings?.map((each) => ({ ...each, unread: unreadAmong([...(each.unread ?? []), ...findings]) }))
    : renderings;
  const rows = [
    ...byWorkload(all ?? []).map((each) => rowOf(target, each, findings)),
    ...writtenRows(job, planned, unreadAmong(findings), !all),
  ];
  // With no pod to pin it on, what was not read gets a row of its own.
  const unpinned = rows.length === 0 ? (renderings ?? []).flatMap(({ unread = [] }) => unread) : [];
  const gaps = asksNothing(target)
    ? []
    : [...unpinned, ...findings.filter(({ workload }) => workload === null)];
  for (const gap of distinct(gaps))
    rows.push({ target, workload: gap.object && namedOnly(gap.object), faults: [], doubts: [causeOf(gap)] });
  if (misplacement)
    for (const row of rows) {
      const side = isError(misplacement) ? 'faults' : 'doubts';
      row[side] = [...row[side], causeOf(misplacement)];
    }
  return { rows, renderings: renderings ?? [], misplacement };
}
