import { asDoubt, type Diagnostic, metIn, warning } from '../diagnostics/diagnostic.js';
import { allOrFail, type TolerateError } from '../diagnostics/failure.js';
import type { Layout } from '../forms/layout.js';
import { showPath } from '../io/paths.js';
import { lazy } from '../kube/memo.js';
import { identityText, isTestHook, SETTING } from '../kube/workload.js';
import { builtDeliveries } from '../place/built.js';
import { asWrittenIn, type Delivery, type Emitted, oneOutput, type Planned } from '../place/delivery.js';
import type { WorkloadPlan } from '../plan/model.js';
import { wiringNotChecked } from '../repo/arrangement.js';
import { isAnswer, isOrphan } from '../repo/deployer.js';
import { mustWireOrphans } from '../repo/deployers.js';
import { unread } from '../repo/field-table.js';
import { type Job, valuesFileOf } from '../repo/job.js';
import { linesOf } from '../repo/wiring.js';
import { writeRoute } from '../routes/index.js';
import { checkAlone, checkRelease, checkUnseen } from './check.js';
import { planUnseen } from './declared.js';
import type { PlannedView } from './planning.js';
import { harmWarnings, hiddenIn, isPatchedOver, overrideWarnings, reconcile } from './reconcile.js';
import type { Instance, Outcome, ReleaseSource } from './source.js';
import { loadValues } from './values.js';
import { openView, placeOfView, repeatedWith, takesOutput, type View, wiringOf, writable } from './view.js';

type Failure = [Instance, TolerateError];

/** Takes a step with each instance. One that fails is left unread, unless the spec names it or none is left. */
async function tryEach<In extends Instance, Out>(
  instances: readonly In[],
  step: (instance: In) => Promise<Out>,
  failures: Failure[],
): Promise<Out[]> {
  const attempt = async (instance: In): Promise<Out[]> => {
    try {
      return [await step(instance)];
    } catch (failure) {
      if (!isAnswer(failure)) throw failure;
      failures.push([instance, failure]);
      return [];
    }
  };
  return (await allOrFail(instances.map(attempt))).flat();
}

async function planView(view: View): Promise<PlannedView> {
  const planning = await view.job.run.once(['planning'], () => import('./planning.js'));
  return planning.planView(view);
}

function unreadView([instance, { diagnostics }]: Failure): Diagnostic {
  const { deployer, description } = instance;
  const cause = `the release${placeOfView(instance)}, which cannot be rendered here:\n${diagnostics[0]?.message}`;
  return metIn(deployer, unread(cause, diagnostics[0]?.fix ?? '', deployer?.at ?? description.at));
}

/** Says that nothing in the repository is known to deploy the output. */
function assumedWiring(view: View): Diagnostic[] {
  const { job, isByHand, isFinal } = view;
  const line = !isByHand && linesOf(wiringOf(view));
  if (!line) return [];
  if (!job.route.isValuesFile) return [wiringNotChecked(job)];
  if (isFinal) return [];
  const cause = `whether ${showPath(valuesFileOf(job.folder))} is deployed. The release does not list it`;
  return [asDoubt(warning('wiring-not-checked', `not checked: ${cause}`, line, job.target.at), cause)];
}

/** Sets the declared paths without rendering. */
function unrendered(job: Job, view: View, deployed: readonly View[]): Planned {
  const values = loadValues(view.stacked.values);
  job.findings.push(...view.job.findings.splice(0));
  const { blind, assignments } = planUnseen({ ...view.job, findings: job.findings }, values);
  const judged = deployed.filter(({ isJudged }) => isJudged);
  const views = judged.length > 0 ? judged : [view];
  const delivery: Delivery = {
    ...asWrittenIn(job, async () => views.flatMap((each) => wiringOf(each))),
    async check() {
      if (judged.length === 0) job.findings.push(...assumedWiring(view));
      for (const each of view.isFinal ? views : judged)
        await checkUnseen({ ...each, job: { ...each.job, findings: job.findings } }, assignments);
      return undefined;
    },
  };
  function write(layout: Layout): Emitted {
    const typed = writable(view, assignments, values);
    const changes = view.description.home.changes({ assignments: typed, patches: [] });
    return { ...writeRoute(job, changes, layout), repeats: repeatedWith(view, typed) };
  }
  return { plans: [], blind, ...oneOutput(delivery, write) };
}

/** The major version of helm, if a pod needs a patch that a post-renderer could apply. A test is not worth one. */
async function postRendererFor({ output, postRendering, probe }: PlannedView): Promise<number | undefined> {
  const { remainders } = await output();
  const isNeeded = remainders.some(
    ({ plan }) => postRendering.sees(plan.workload) && !isTestHook(plan.workload),
  );
  return isNeeded ? probe.helm.major : undefined;
}

const deliveryOf = (view: PlannedView): Delivery & { view: PlannedView } => ({
  view,
  job: view.job,
  deployer: view.deployer,
  name: placeOfView(view).replace(/^ in /, '') || view.description.name,
  takesOutput: takesOutput(view),
  wiring: async () => (view.isJudged ? wiringOf(view, await postRendererFor(view)) : []),
  wiringApart: view.wiringApart,
  check: () => checkRelease(view),
  checkAlone: () => checkAlone(view),
  topUps: async () => view.description.home.lastPatches?.(await hiddenIn(view)) ?? [],
});

/** Workloads that are planned alike in several views are shown once. */
function distinctPlans(views: readonly PlannedView[]): WorkloadPlan[] {
  if (views.length === 1) return views[0]?.plans ?? [];
  const keyOf = ({ workload, slots }: WorkloadPlan): string =>
    JSON.stringify([
      identityText(workload),
      slots.map(({ fields }) => Object.values(fields).map(({ wanted }) => wanted)),
    ]);
  return [...new Map(views.flatMap(({ plans }) => plans).map((plan) => [keyOf(plan), plan])).values()];
}

/** Plans a chart release, whoever describes it, for every deployer of it. */
export async function planReleases(job: Job, source: ReleaseSource): Promise<Planned> {
  const ownFailures: Failure[] = [];
  const failures: Failure[] = [];
  const open = (instance: Instance): Promise<View> => openView(instance, source);
  const ownViews = await tryEach(source.own, open, ownFailures);
  const known = source.deployed.filter(({ deployer }) => !isOrphan(deployer));
  const opened = await tryEach(known, open, failures);
  if (ownViews[0] && !ownViews[0].release && !opened.some(({ release }) => release))
    return unrendered(job, ownViews[0], opened);

  const planOwn = lazy(() =>
    tryEach(opened.length > 0 ? ownViews.slice(0, 1) : ownViews, planView, ownFailures),
  );
  // The release as the source has it costs renders, and tells nothing beside its one deployer.
  const isAlone = opened.length === 1 && opened[0]?.isJudged && job.target.rules.length === 0;
  const [, deployed = []] = await allOrFail([
    isAlone ? Promise.resolve([]) : planOwn(),
    tryEach(opened, planView, failures),
  ]);
  const own = isAlone && deployed[0] ? [] : await planOwn();
  // Output that is planned without one cluster's chart would change with the state of the network.
  const unfetched = failures.find(
    ([{ deployer }, { diagnostics }]) => deployer && diagnostics[0]?.code === 'chart-unavailable',
  );
  if (unfetched) throw unfetched[1];
  const views = deployed.length > 0 ? deployed : own;
  const named = failures.find(([{ deployer }]) => deployer?.standing === 'named');
  if (views.length === 0 || (named && own.length === 0)) throw (ownFailures[0] ?? failures[0])?.[1];
  const unreadAll = [
    ...source.unread,
    ...[...failures, ...(deployed.length > 0 ? [] : ownFailures)].map(unreadView),
  ];
  const judged = deployed.filter(({ isJudged }) => isJudged);
  const shown = judged.length > 0 ? judged : views;

  const orphans = lazy(async () => {
    const candidates = source.deployed.filter((each) => isOrphan(each.deployer) && each.isJudged);
    const deployers = source.deployed.map(({ deployer }) => deployer);
    const wiresAll = mustWireOrphans(job, deployers);
    const views = (await tryEach(candidates, open, [])).filter((each) => wiresAll || takesOutput(each));
    return tryEach(views, planView, []);
  });
  const checked = new Set(shown);
  const namesSetting = job.target.rules.some(({ match }) => match.kind === SETTING);
  const settings = namesSetting ? await allOrFail(shown.map((view) => view.settings())) : [];
  const planned: Planned<ReturnType<typeof deliveryOf>, Outcome> = {
    plans: distinctPlans(shown),
    asWritten: [...own.flatMap(({ probe }) => probe.workloads), ...settings.flat()],
    blind: shown[0]?.blind,
    findings: () => [...unreadAll, ...[...checked].flatMap((view) => view.job.findings)],
    served: async () => views.map(deliveryOf),
    async reconcile(members, isShared) {
      const some = members.map(({ view }) => view);
      const needsOwn = isShared && deployed[0] && (!isAlone || (await isPatchedOver(deployed[0])));
      return reconcile(some, needsOwn ? (await planOwn())[0] : undefined);
    },
    async write(members, outcome, layout) {
      const [lead] = members.map(({ view }) => view) as [PlannedView];
      for (const { view } of members)
        job.findings.push(...(await view.output()).findings, ...(await overrideWarnings(view)));
      for (const view of job.route.editsSource ? await orphans() : [])
        job.findings.push(...(await harmWarnings(view, outcome)));
      const output = writeRoute(job, lead.description.home.changes(outcome), layout);
      return { ...output, probed: true, repeats: repeatedWith(lead, outcome.assignments) };
    },
    async judged() {
      const deliveries = [...judged, ...(await orphans())].map(deliveryOf);
      const [first] = judged.length > 0 ? [] : own;
      if (!first) return { own: [], deployed: deliveries, unread: unreadAll, assumed: [] };
      for (const view of own) checked.add(view);
      const { paths, follow } = source.inflated ?? {};
      const { plans, probe } = first;
      const built = paths && follow && (await builtDeliveries(job, plans, paths, follow(probe.workloads)));
      return {
        own: own.map(deliveryOf),
        deployed: [...(built?.deployed ?? []), ...deliveries],
        unread: [...unreadAll, ...(built?.unread ?? [])],
        assumed: assumedWiring(first),
      };
    },
  };
  return planned;
}
