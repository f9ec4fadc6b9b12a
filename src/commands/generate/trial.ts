// Why an attempt must not be written. Nothing is, before the judge of `verify` has seen the repository as it would be.

import { basename, dirname, join } from 'node:path';
import { type Diagnostic, distinct, error, holding, isError, warning } from '../../diagnostics/diagnostic.js';
import { allOrFail, isToolMissing, ToolError } from '../../diagnostics/failure.js';
import { physicalPath, showPath } from '../../io/paths.js';
import { describe } from '../../kube/workload.js';
import type { Emitted } from '../../place/delivery.js';
import { renderAll } from '../../place/pipeline.js';
import { asksNothing } from '../../plan/plan.js';
import { findingsOf } from '../../prove/compare.js';
import { byWorkload, detailOf } from '../../prove/rendering.js';
import { answeredWith, buildDeployer, type Deployer, isAnswer } from '../../repo/deployer.js';
import type { Bundle } from '../../repo/graph.js';
import { bareTreeOf, type Job } from '../../repo/job.js';
import { KUSTOMIZATION_NAMES } from '../../repo/kustomization.js';
import { type Tree, treeOf } from '../../repo/tree.js';
import type { Wiring } from '../../repo/wiring.js';
import { hasFolder } from '../../routes/index.js';
import { printFlow } from '../../yaml/print.js';
import { about, type Done, findingsOfJob, type JobOutput } from '../jobs.js';
import { causeOf, judge, type Judgement, type Row, rowsWithout } from '../judge/rows.js';
import { missingOutput } from '../on-disk.js';
import type { Run } from '../run.js';
import type { Attempts, Fault, Search } from './attempts.js';
import { type UserFiles, wiringsOf } from './user-files.js';

/** Output that may do harm which no build shows is written only once the spec accepts that. Taking out ours harms nothing. */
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

/** The kustomizations that get an edit. People also build those by themselves, as a check in CI does. */
function foldersOf(made: readonly Wiring[]): Bundle[] {
  const files = made.flatMap(({ wires }) => wires.map(({ file }) => file));
  const folders = files.filter((file) => KUSTOMIZATION_NAMES.includes(basename(file))).map(dirname);
  return [...new Set(folders)].map((path) => ({ path }));
}

/** What kustomize says of those that build without our output, and not in a tree. */
async function brokenIn(tree: Tree, bundles: readonly Bundle[]): Promise<[Bundle, string][]> {
  const bare = treeOf(tree.context, 'output');
  const ofOne = async (bundle: Bundle): Promise<[Bundle, string][]> => {
    const { failure } = await tree.build(bundle);
    if (failure === undefined || (await bare.build(bundle)).failure !== undefined) return [];
    return [[bundle, failure]];
  };
  return (await allOrFail(bundles.map(ofOne))).flat();
}

/** Whether the builds that fail would work with the output of this target alone. */
async function worksAlone({ job, result }: Done<Emitted>, bundles: readonly Bundle[]): Promise<boolean> {
  const { run } = job;
  const failing = (await brokenIn(treeOf(run, 'nothing'), bundles)).map(([bundle]) => bundle);
  const folder = physicalPath(job.folder);
  const own = [...(result.files ?? [])].map(([name, text]) => [join(folder, name), text] as const);
  return failing.length > 0 && (await brokenIn(treeOf(run, 'output').with(own), failing)).length === 0;
}

/** The errors of the builds that our output breaks. One that fails without it too, as for want of a plugin, is not our doing. */
async function brokenByUs(
  job: Job,
  failed: readonly Diagnostic[],
  deployers: readonly Deployer[],
  folders: readonly Bundle[],
): Promise<Diagnostic[]> {
  const { run, target } = job;
  const without = bareTreeOf(job);
  const excused = await allOrFail(
    (failed.length > 0 ? deployers : []).map(async (each) =>
      (await buildDeployer(each, without)).failure === undefined ? '' : each.name,
    ),
  );
  return [
    ...failed.filter((each) => !each.deployers?.some((name) => excused.includes(name))),
    ...(await brokenIn(treeOf(run, 'nothing'), folders)).map(([{ path }, failure]) =>
      error('build-failed', `kustomize cannot build ${showPath(path)}:\n${failure}`, '', target.at),
    ),
  ];
}

async function faultOf(
  finished: Done<Emitted>,
  { renderings, misplacement }: Judgement,
  made: readonly Wiring[],
  isWired: boolean,
): Promise<Fault | undefined> {
  const { job, planned } = finished;
  const { target } = job;
  if (misplacement && isError(misplacement))
    return { errors: about(target, [misplacement]), isMisplaced: misplacement.code === 'arrangement' };
  const failed = findingsOfJob(finished).filter(({ code }) => code === 'build-failed');
  const folders = foldersOf(made);
  const deployers = renderings.flatMap(({ deployer }) => (deployer && !deployer.isOpaque ? deployer : []));
  const broken = await brokenByUs(job, failed, deployers, folders);
  const wrong = renderings
    .flatMap(({ comparisons }) => comparisons)
    .filter((each) => each.isSuspect ?? (each.differences.length > 0 && !each.unreached));
  const errors = byWorkload(renderings).flatMap((each) => (each.unreached ? [] : findingsOf(each, target)));
  const losses = wrong.some(({ losesEntry }) => losesEntry)
    ? errors.filter(({ code }) => code === 'lost')
    : [];
  if (broken.length + losses.length > 0) {
    const fix = `${target.routes ? 'move' : 'use "emit: auto", which tries each kind of output, or move'} the patch that is in the way`;
    const mayBeOthers = broken.length > 0 && (await worksAlone(finished, [...deployers, ...folders]));
    return { errors: about(target, [...broken, ...losses]).map((each) => ({ ...each, fix })), mayBeOthers };
  }
  // A form that the spec names can only be topped up, in a deployer that has patches of its own.
  const mayImprove =
    target.routes ??
    renderings.some(
      ({ deployer, comparisons }) => deployer?.fields && comparisons.some((each) => wrong.includes(each)),
    );
  const short = wrong.length + (isWired || !target.routes ? 0 : planned.plans.length + 1);
  return mayImprove && short > 0 ? { errors: about(target, errors), short } : undefined;
}

/** The rows of a target as it would be written, and why it should not be. */
export async function tryOut(
  run: Run,
  finished: Done<JobOutput>,
  theirs: UserFiles,
  search: Search,
): Promise<{ attempts: Attempts; rows: Row[]; fault?: Fault }> {
  const { job, planned, result } = finished;
  const { target } = job;
  const attempts = search.at(target);
  const isAlone = search.isAlone && !attempts.current.wires;
  const left = hasFolder(target) && !isAlone ? await wiringsOf(finished) : [];
  // An overlay that nothing deploys is whole, and only has to be applied.
  const isWired = left.every(({ wires, obstacle }) => job.route.replacesSource && !wires[0] && !obstacle);
  let rows: Row[], fault: Fault | undefined;
  try {
    const judgement = await judge(job, planned, result.layout, isAlone);
    const hold = holdOf(run, finished);
    rows = judgement.rows;
    fault = hold
      ? { ...hold, isMisplaced: judgement.misplacement !== undefined }
      : await faultOf(finished, judgement, theirs.madeFor(target), isWired);
  } catch (failure) {
    // Plain manifests need no kustomize, so it may be missing. Our own choice must not depend on that.
    if (!isAnswer(failure) || (target.routes && failure instanceof ToolError)) throw failure;
    const causes = failure.diagnostics.map(causeOf);
    const side = isToolMissing(failure) ? { doubts: causes } : { faults: causes };
    rows = rowsWithout(target, planned.plans, side);
    fault = target.routes && { errors: failure.diagnostics };
  }
  // Output that nothing deploys must not take the place of some that is deployed.
  const isLoss = left.length > 0 && attempts.current.isFresh && theirs.replacesSome(job);
  return { attempts, rows, fault: isLoss ? { errors: fault?.errors ?? [] } : fault };
}
