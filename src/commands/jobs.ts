import pLimit from 'p-limit';
import type { Code } from '../diagnostics/codes.js';
import { type Diagnostic, distinct, error, isError, warning } from '../diagnostics/diagnostic.js';
import {
  allOrFail,
  InputError,
  isToolMissing,
  throwOnErrors,
  TolerateError,
  ToolError,
} from '../diagnostics/failure.js';
import { listed } from '../diagnostics/format.js';
import { idleRemovals, idleRemovalWarning, placeOfRemoval } from '../fields/tolerations/removal.js';
import { workloadsIn } from '../fields/workloads.js';
import type { Layout } from '../forms/layout.js';
import { globMatches } from '../kube/glob.js';
import { groupsOf } from '../kube/memo.js';
import { type Data, listAt } from '../kube/path.js';
import { describe, type Workload } from '../kube/workload.js';
import type { Planned } from '../place/delivery.js';
import type { Placed } from '../place/pipeline.js';
import { changesSlot } from '../plan/changes.js';
import { matches } from '../plan/match.js';
import { planner } from '../plan/plan.js';
import { isAnswer } from '../repo/deployer.js';
import type { Job } from '../repo/job.js';
import { withoutKinds } from '../repo/run-time-pods.js';
import { routeOf } from '../routes/index.js';
import { readSource } from '../sources/index.js';
import type { Rule, Target } from '../spec/model.js';
import { SELECT, splitName } from '../spec/select.js';
import { printFlow } from '../yaml/print.js';
import { withFromFiles } from './intent.js';
import type { Run } from './run.js';

/** Enough to keep every processor's helm busy, without holding every render in memory. */
const JOBS_AT_ONCE = 16;

/** What some work yields for all items, a few at a time. Throws all their errors at once. */
export async function inTurns<Item, T>(items: Item[], work: (item: Item) => Promise<T[]>): Promise<T[]> {
  const turn = pLimit(JOBS_AT_ONCE);
  return (await allOrFail(items.map((item) => turn(work, item)))).flat();
}

export interface Done<T> {
  job: Job;
  planned: Planned;
  result: T;
}

export interface JobOutput extends Placed {
  layout: Layout;
}

export const nameOfTarget = ({ component, environment }: Target): string =>
  environment ? `${environment}/${component}` : component;

export const about = (
  { component, environment }: Pick<Target, 'component' | 'environment'>,
  diagnostics: readonly Diagnostic[],
): Diagnostic[] => diagnostics.map((diagnostic) => ({ ...diagnostic, component, environment }));

/** An error about a target, at its place in the spec. */
export const errorIn = (target: Target, code: Code, message: string, fix: string): Diagnostic[] =>
  about(target, [error(code, message, fix, target.at)]);

export const plannedWorkloads = ({ plans }: Planned): Workload[] => plans.map(({ workload }) => workload);

export interface Failed {
  target: Target;
  failure: TolerateError;
}

/** Whether a target's failure is only a doubt. Nobody has named a selected unit, so one that cannot be placed stops no other. */
export const isDoubtful = ({ target, failure }: Failed): boolean =>
  target.selected !== undefined && isAnswer(failure) && !isToolMissing(failure);

export const fatalAmong = (failed: readonly Failed[]): TolerateError[] =>
  failed.flatMap((each) => (isDoubtful(each) ? [] : each.failure));

/** The targets that have `failed`, or that errors are about. An error that names no environment is about them all. */
export const failedWith = (errors: Diagnostic[], targets: Target[], failed: Failed[]): Failed[] =>
  targets.flatMap((target) => {
    const known = failed.find((each) => each.target === target);
    const own = errors.filter(
      ({ component, environment }) =>
        component === target.component && [undefined, null, target.environment].includes(environment),
    );
    return known ?? (own.length > 0 ? { target, failure: new InputError(own) } : []);
  });

/** Equal for one rule of the spec, whichever environment has it. */
const placeOfRule = ({ match, at }: Rule, { component }: Target): string =>
  JSON.stringify([splitName(component).component, match, at]);

/** A rule is a mistake only if it matches nothing in any environment. */
function checkRules(run: Run, finished: readonly Done<unknown>[]): Diagnostic[] {
  const uses = finished.flatMap(({ job: { target }, planned }) =>
    target.rules.map((rule) => ({ rule, target, planned })),
  );
  const done = new Set(
    finished.flatMap(({ job: { target } }) => (target.source.type === SELECT ? [] : nameOfTarget(target))),
  );
  const inputOf = ({ source, helm }: Target): string => JSON.stringify([source, helm]);
  return [...groupsOf(uses, ({ rule, target }) => placeOfRule(rule, target))].flatMap(([place, some]) => {
    const { rule, target } = some[0] as (typeof uses)[number];
    const workloads = some.flatMap(({ planned }) => [
      ...plannedWorkloads(planned),
      ...(planned.asWritten ?? []),
    ]);
    if (workloads.some((workload) => matches(rule.match, workload))) return [];
    const mayMatchElsewhere = run.spec.targets.some(
      (other) =>
        other.rules.some((each) => placeOfRule(each, other) === place) &&
        (other.selected ? !done.has(nameOfTarget(other)) : !run.selects(other)) &&
        inputOf(other) !== inputOf(target),
    );
    const scope = target.selected ? ' among those that were read' : ' in the selected environments';
    const message = `the rule ${printFlow(rule.match)} matches no workload${mayMatchElsewhere ? scope : ''}`;
    const fix = `match one of: ${listed([...new Set(workloads.map(describe))], 30) || '(the source has none)'}`;
    const finding = (mayMatchElsewhere ? warning : error)('matches-nothing', message, fix, rule.at);
    return { ...finding, component: splitName(target.component).component };
  });
}

/** Like a rule, an entry of `remove` need match in only one of the targets that have it. */
function checkRemovals(run: Run, finished: readonly Done<unknown>[]): Diagnostic[] {
  const lists = finished.flatMap(({ planned: { plans, blind = [] } }) => [
    ...plans
      .flatMap((plan) => [plan, ...(plan.deployed ?? [])])
      .flatMap(({ slots }) => slots.map(({ fields }) => fields.tolerations)),
    ...blind.map(({ list }) => list),
  ]);
  return idleRemovals(lists).flatMap((idle) => {
    const hasIt = ({ layers, rules }: Target): boolean =>
      [...layers, ...rules.map(({ layer }) => layer)].some(({ remove = [] }) =>
        remove.map(placeOfRemoval).includes(placeOfRemoval(idle.removal)),
      );
    const unseen = run.spec.targets.filter((target) => !run.selects(target) && hasIt(target));
    if (unseen.some(({ component }) => !run.targets.some((each) => each.component === component))) return [];
    return idleRemovalWarning(idle, unseen.length > 0 ? ' in the selected environments' : '');
  });
}

/** Does some work on one target, and says of each failure which target it was. */
export async function asJob<T>(run: Run, target: Target, work: (job: Job) => Promise<T>): Promise<T> {
  try {
    const findings = [...(target.selected?.doubts ?? [])];
    const seen = { run: run.seenBy(target), target: withFromFiles(target, run, findings) };
    return await work({ ...seen, route: routeOf(target), folder: run.folderOf(target), findings });
  } catch (failure) {
    // A missing tool is one mistake, however many components need it.
    if (!(failure instanceof TolerateError) || isToolMissing(failure)) throw failure;
    const placed = failure.diagnostics.map((diagnostic) => ({ at: target.at, ...diagnostic }));
    throw new (failure instanceof InputError ? InputError : ToolError)(about(target, placed));
  }
}

type Step<T> = (planned: Planned, job: Job) => Promise<T>;

export const runJob = <T>(run: Run, target: Target, step: Step<T>): Promise<Done<T>> =>
  asJob(run, target, async (job) => {
    const planned = await (await readSource(job)).plan();
    return { job, planned, result: await step(planned, job) };
  });

/**
 * Plans each selected target, side by side, and takes one more step with it. Throws all their errors at once, unless it
 * `keepsGoing`.
 */
export async function runJobs<T>(
  run: Run,
  step: Step<T>,
  { keepsGoing = false } = {},
): Promise<{ finished: Done<T>[]; failed: Failed[]; findings: Diagnostic[] }> {
  const active = new Set<Target>();
  const thrown: Failed[] = [];
  let done = 0;
  const tell = (): void =>
    run.advance({ done, total: run.targets.length, active: [...active].map(({ component }) => component) });
  const finished = await inTurns(run.targets, async (target) => {
    active.add(target);
    tell();
    try {
      return [await runJob(run, target, step)];
    } catch (failure) {
      if (!keepsGoing || !(failure instanceof TolerateError)) throw failure;
      thrown.push({ target, failure });
      return [];
    } finally {
      active.delete(target);
      done++;
      tell();
    }
  });
  const ruleErrors = checkRules(run, finished).filter(isError);
  const isOfSelector = ({ component }: Diagnostic): boolean =>
    run.spec.selectors?.some((each) => each.component === component) === true;
  throwOnErrors(keepsGoing ? ruleErrors.filter(isOfSelector) : ruleErrors);
  const failed = failedWith(ruleErrors, run.targets, thrown);
  return { finished, failed, findings: findingsOfRun(run, finished) };
}

/** All that a run has found so far, but for the warnings and notices that the spec accepts. */
export function findingsOfRun(run: Run, finished: readonly Done<unknown>[]): Diagnostic[] {
  const fix = 'add one under "components", or check --env and --component';
  const idle = warning('nothing-selected', 'there is no component to work on', fix);
  const placed = new Set(
    finished.flatMap(({ planned }) => plannedWorkloads(planned).map(({ kind }) => kind)),
  );
  const unaccepted = (some: readonly Diagnostic[], target?: Target, among: Workload[] = []): Diagnostic[] =>
    some.filter((each) => isError(each) || !run.accepted.fitAll(each, target, among));
  const ofJob = (done: Done<unknown>): Diagnostic[] => {
    const own = withoutKinds(findingsOfJob(done), (kind) => placed.has(kind));
    return about(done.job.target, unaccepted(own, done.job.target, plannedWorkloads(done.planned)));
  };
  return distinct([
    ...unaccepted(run.spec.diagnostics),
    ...(run.targets.length + run.leftOut.length === 0 ? [idle] : []),
    ...finished.flatMap(ofJob),
    ...unaccepted(checkRules(run, finished).filter((each) => !isError(each))),
    ...unaccepted(checkRemovals(run, finished)),
  ]);
}

/** All that a job has found so far, but for the pods that the user has placed by hand or by a policy. */
export function findingsOfJob({ job, planned }: { job: Job; planned: Planned }): Diagnostic[] {
  const { run, target } = job;
  const namespaces = run.once(['policies', target.environment], () =>
    run.spec.targets.flatMap(({ environment, source }) =>
      environment === target.environment ? listAt(source.settings, 'namespaces') : [],
    ),
  );
  const isPlaced = (spec: Data): boolean =>
    workloadsIn({ apiVersion: 'v1', kind: 'Pod', spec }, run.kinds).every(
      (pod) => !planner({ layers: target.layers, rules: [] }, [])(pod).slots.some(changesSlot),
    );
  const isSettled = ({ policyFor, placements }: Diagnostic): boolean =>
    placements?.every(isPlaced) === true ||
    namespaces.some(
      (each) => policyFor === '' || (policyFor !== undefined && globMatches(String(each), policyFor)),
    );
  return [...(planned.findings?.() ?? []), ...job.findings].filter((each) => !isSettled(each));
}
