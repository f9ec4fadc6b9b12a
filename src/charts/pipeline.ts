import { asDoubt, metIn, warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import { allOrFail, InputError, type TolerateError } from '../diagnostics/failure.js';
import type { Changes } from '../forms/form.js';
import { writeForm } from '../forms/index.js';
import { showPath } from '../io/paths.js';
import { identityText } from '../kube/workload.js';
import type { WorkloadPlan } from '../plan/model.js';
import { withDeployers } from '../prove/objects.js';
import { unreadAmong, weighed, type Rendering } from '../prove/rendering.js';
import { wiringNotChecked } from '../repo/arrangement.js';
import { isAnswer, type Deployer } from '../repo/deployer.js';
import { unread } from '../repo/field-table.js';
import { valuesFileOf, type Job, type Planned } from '../repo/job.js';
import { patchesInto } from '../repo/wiring-places.js';
import { linesOf, type Wiring } from '../repo/wiring.js';
import { checkRelease, checkUnseen, type PlannedView } from './check.js';
import { planUnseen } from './declared.js';
import { hiddenIn } from './reconcile.js';
import type { Instance, ReleaseSource } from './source.js';
import { loadValues } from './values.js';
import { openView, placeOfView, repeatedWith, takesOutput, wiringOf, writable, type View } from './view.js';
import { emitViews } from './writing.js';

/** Takes a step with each instance. One that fails is left unread, unless the spec names it or none is left. */
async function tryEach<In extends Instance, Out>(
  instances: readonly In[],
  step: (instance: In) => Promise<Out>,
  failures: [Instance, TolerateError][],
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
  const { job, release, description } = view;
  if (!release) throw new InputError(description.noChart ?? job.findings);
  const { planRelease } = await job.run.once(['planning'], () => import('./planning.js'));
  return { ...view, release, planned: await planRelease(job, release, description) };
}

const unreadView = ([instance, failure]: [Instance, TolerateError]): Diagnostic =>
  metIn(
    instance.deployer,
    unread(
      `the release${placeOfView(instance)}, which cannot be rendered here:\n${failure.diagnostics[0]?.message}`,
      failure.diagnostics[0]?.fix ?? '',
      instance.deployer?.at ?? instance.description.at,
    ),
  );

/** A word on output of which nothing shows that it is deployed. */
function assumedWiring(view: View): Diagnostic[] {
  const { job, isByHand, isFinal } = view;
  const line = !isByHand && linesOf(wiringOf(view));
  if (!line) return [];
  if (job.target.emit !== 'values') return [wiringNotChecked(job)];
  const cause = `whether ${showPath(valuesFileOf(job.folder))} is deployed. The release does not list it`;
  return isFinal
    ? []
    : [asDoubt(warning('wiring-not-checked', `not checked: ${cause}`, line, job.target.at), cause)];
}

/** Sets the declared paths without rendering. */
function unrendered(job: Job, view: View, deployed: readonly View[]): Planned {
  const values = loadValues(view.stacked.values);
  job.findings.push(...view.job.findings.splice(0));
  const { blind, assignments } = planUnseen({ ...view.job, findings: job.findings }, values);
  const changes = (): Partial<Changes> =>
    view.description.home.changes({ assignments: writable(view, assignments, values), patches: [] });
  return {
    plans: [],
    blind,
    emit: async (layout) => ({
      ...writeForm(job.target, changes(), layout),
      repeats: repeatedWith(view, writable(view, assignments, values)),
      wiring: async () => {
        const judged = deployed.filter(({ isJudged }) => isJudged);
        return (judged.length > 0 ? judged : [view]).flatMap((each) => wiringOf(each));
      },
    }),
    async render() {
      const judged = deployed.filter(({ isJudged }) => isJudged);
      if (judged.length === 0) job.findings.push(...assumedWiring(view));
      for (const each of judged.length > 0 || !view.isFinal ? judged : [view])
        await checkUnseen({ ...each, job: { ...each.job, findings: job.findings } }, assignments);
      return undefined;
    },
  };
}

/** Workloads that are planned alike in several views are shown once. */
function distinctPlans(views: readonly PlannedView[]): WorkloadPlan[] {
  if (views.length === 1) return views[0]?.planned.plans ?? [];
  const keyOf = ({ workload, slots }: WorkloadPlan): string =>
    JSON.stringify([
      identityText(workload),
      slots.map(({ fields }) => Object.values(fields).map(({ wanted }) => wanted)),
    ]);
  return [
    ...new Map(views.flatMap(({ planned }) => planned.plans).map((plan) => [keyOf(plan), plan])).values(),
  ];
}

/** The one way from a chart release, whoever describes it, to a plan for every deployer of it. */
export async function planReleaseSource(job: Job, source: ReleaseSource): Promise<Planned> {
  const ownFailures: [Instance, TolerateError][] = [];
  const failures: [Instance, TolerateError][] = [];
  const open = (instance: Instance): Promise<View> => openView(instance, source);
  const isOrphan = ({ deployer }: Instance): boolean => deployer?.standing === 'orphan';
  const ownViews = await tryEach(source.own, open, ownFailures);
  const opened = await tryEach(
    source.deployed.filter((each) => !isOrphan(each)),
    open,
    failures,
  );
  if (ownViews[0] && !ownViews[0].release && !opened.some(({ release }) => release))
    return unrendered(job, ownViews[0], opened);

  const isShared = opened.some((view) => takesOutput(view) && view.job.folder === job.folder);
  const [deployed, own] = (await allOrFail([
    tryEach(opened, planView, failures),
    tryEach(opened.length > 0 ? ownViews.slice(0, 1) : ownViews, planView, ownFailures),
  ])) as [PlannedView[], PlannedView[]];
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

  const orphans = async (): Promise<PlannedView[]> => {
    const candidates = await tryEach(
      source.deployed.filter((each) => isOrphan(each) && each.isJudged),
      open,
      [],
    );
    return tryEach(candidates.filter(takesOutput), planView, []);
  };
  return {
    plans: distinctPlans(shown),
    asWritten: own.flatMap(({ planned }) => planned.probe.workloads),
    blind: shown[0]?.planned.blind,
    findings: () => [...unreadAll, ...shown.flatMap((view) => view.job.findings)],
    isDeployed: async () => deployed.some(takesOutput),
    async topUps() {
      const ofView = async (view: PlannedView): Promise<Wiring[]> =>
        patchesInto(
          job,
          view.deployer as Deployer,
          view.description.home.lastPatches?.(await hiddenIn(view)) ?? [],
        );
      return (await allOrFail(judged.map(ofView))).flat();
    },
    async emit(layout) {
      const emitted = await emitViews(
        job,
        views,
        deployed.length > 0 ? own[0] : undefined,
        job.target.emit === 'in-place' ? await orphans() : [],
        layout,
      );
      const passedOver = isShared ? opened.filter((view) => view.isJudged && !takesOutput(view)) : [];
      return {
        ...emitted,
        wiring: async () => [
          ...((await emitted.wiring?.()) ?? []),
          ...passedOver.flatMap((view) => wiringOf(view)),
        ],
      };
    },
    async render() {
      const checked = judged.length > 0 ? judged : own;
      const renderings = await allOrFail(
        [...checked, ...(await orphans())].map(async (view) => {
          const rendering = await checkRelease(view);
          if (!isOrphan(view) && !shown.includes(view)) job.findings.push(...view.job.findings);
          return weighed(job, { ...rendering, unread: [...(rendering.unread ?? []), ...unreadAll] });
        }),
      );
      const [first] = checked as [PlannedView];
      if (judged.length > 0) return renderings;
      const assumed = assumedWiring(first);
      job.findings.push(...assumed);
      const doubts = unreadAmong(assumed);
      const [direct, ...rest] = renderings.map((each) => ({
        ...each,
        unread: [...(each.unread ?? []), ...doubts],
      })) as [Rendering];
      const { inflated } = source;
      return inflated
        ? [
            ...(await withDeployers(
              job,
              direct,
              inflated.paths,
              inflated.follow(first.planned.probe.workloads),
            )),
            ...rest,
          ]
        : [direct, ...rest];
    },
  };
}
