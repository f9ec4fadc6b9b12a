import { warning } from '../diagnostics/diagnostic.js';
import { badInput, type InputError } from '../diagnostics/failure.js';
import { listed } from '../diagnostics/format.js';
import { writeForm } from '../forms/index.js';
import type { Layout } from '../forms/layout.js';
import { posixRelative, showPath } from '../io/paths.js';
import { isTestHook } from '../kube/workload.js';
import type { Deployer } from '../repo/deployer.js';
import { ownFolderOf } from '../repo/deployers.js';
import type { Emitted, Job } from '../repo/job.js';
import { addTo } from '../repo/repo.js';
import { wiringInto } from '../repo/wiring-places.js';
import { lineOf, type Wiring } from '../repo/wiring.js';
import type { PlannedView } from './check.js';
import type { RenderedWorkload } from './probe/questions.js';
import { harmWarnings, overrideWarnings, reconcile } from './reconcile.js';
import type { Outcome } from './source.js';
import { placeOfView, repeatedWith, takesOutput, wiringOf } from './view.js';

function conflict(job: Job, views: readonly PlannedView[], cause: string): InputError {
  const { emit, at } = job.target;
  const deployers = [...new Set(views.flatMap(({ deployer }) => deployer ?? []))];
  const names = [
    ...new Set(views.map((view) => placeOfView(view).replace(/^ in /, '') || view.description.name)),
  ];
  const message = `these cannot share one output, since they ${cause}: ${listed(names, 10)}`;
  if (deployers.length < 2) {
    const fix =
      'give each its own values file: make an environment for each, with a "helm" source that lists its values, and list the generated file in its valueFiles';
    return badInput('deployers-differ', message, fix, at);
  }
  const as = { ...job, target: { ...job.target, emit: emit === 'in-place' ? ('component' as const) : emit } };
  const lines = deployers.map((deployer) =>
    lineOf(wiringInto({ ...as, folder: ownFolderOf(job, deployer) }, deployer)),
  );
  const first =
    emit === 'in-place'
      ? 'use "emit: component", which writes a separate output for each'
      : `remove ${showPath(job.folder)} from the kustomization that lists it. A separate output is then written for each`;
  return badInput('deployers-differ', message, [`${first}. Then:`, ...lines].join('\n'), at);
}

/** The views, by the folder that serves them. Those that list no output yet get their own once any must. */
async function outcomesByFolder(
  job: Job,
  views: readonly PlannedView[],
  own: PlannedView | undefined,
): Promise<Map<string, [PlannedView[], Outcome]>> {
  const shared = views.filter((view) => view.job.folder === job.folder);
  const wired = shared.filter(takesOutput);
  const groups = new Map<string, PlannedView[]>();
  for (const view of views) if (!shared.includes(view)) addTo(groups, view.job.folder, view);
  const together = wired.length > 0 ? wired : groups.size > 0 ? [] : shared;
  const joint = together.length > 0 ? await reconcile(together, own) : '';
  const maySplit = wired.length === 0 && shared.every(({ deployer }) => deployer);
  if (typeof joint === 'string' && !maySplit) throw conflict(job, together, joint);

  const outcomes = new Map<string, [PlannedView[], Outcome]>(
    typeof joint === 'string' ? [] : [[job.folder, [together, joint]]],
  );
  if (typeof joint === 'string')
    for (const view of shared) addTo(groups, ownFolderOf(job, view.deployer as Deployer), view);
  for (const [folder, members] of groups) {
    const outcome = await reconcile(members);
    if (typeof outcome === 'string') throw conflict(job, members, outcome);
    outcomes.set(folder, [members, outcome]);
  }
  return outcomes;
}

/** The major version of helm, if a pod needs a patch that a post-renderer could apply. A test is not worth one. */
async function postRendererFor({ planned }: PlannedView): Promise<number | undefined> {
  const { remainders } = await planned.output();
  const workloads = remainders.map(({ plan }) => plan.workload as RenderedWorkload);
  const isNeeded = workloads.some((each) => planned.postRendering.sees(each) && !isTestHook(each));
  return isNeeded ? planned.probe.helm.major : undefined;
}

/** The output for all views of a release: one, or where they cannot share it and the form allows, one for each deployer. */
export async function emitViews(
  job: Job,
  views: readonly PlannedView[],
  own: PlannedView | undefined,
  orphans: readonly PlannedView[],
  layout: Layout,
): Promise<Emitted> {
  const wirings: Wiring[] = [];
  const repeats: string[] = [];
  const emitted: Emitted = { probed: true, repeats, wiring: async () => wirings };
  for (const [folder, [members, outcome]] of await outcomesByFolder(job, views, own)) {
    const [lead] = members as [PlannedView];
    for (const view of members)
      job.findings.push(
        ...(await view.planned.output()).findings,
        ...(view.deployer ? await overrideWarnings(view) : []),
      );
    for (const view of orphans) job.findings.push(...(await harmWarnings(view, outcome)));
    const { files, edits } = writeForm(job.target, lead.description.home.changes(outcome), layout);
    repeats.push(...repeatedWith(lead, outcome.assignments));
    const isShared = folder === job.folder;
    const prefix = isShared ? '' : `${posixRelative(job.folder, folder)}/`;
    if (files)
      emitted.files = new Map([
        ...(emitted.files ?? []),
        ...[...files].map(([name, text]) => [prefix + name, text] as const),
      ]);
    emitted.edits = edits;
    for (const view of members) {
      const { deployer, isJudged } = view;
      if (view.job.folder === folder) {
        if (isJudged) wirings.push(...wiringOf(view, await postRendererFor(view)));
      } else if (deployer) {
        const wiring = wiringInto({ ...job, folder }, deployer);
        const message = `${deployer.name} cannot share one output with the other deployers, so it has its own in ${showPath(folder)}`;
        job.findings.push(warning('one-for-each', message, lineOf(wiring), job.target.at));
        wirings.push(wiring);
      }
    }
  }
  return emitted;
}
