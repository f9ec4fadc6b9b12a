import { writeForm } from '../forms/index.js';
import type { Layout } from '../forms/layout.js';
import { isTestHook } from '../kube/workload.js';
import type { Emitted, Job } from '../repo/job.js';
import { filesIn, outcomesByFolder, wiringApart } from '../repo/sharing.js';
import type { Wiring } from '../repo/wiring.js';
import type { PlannedView } from './check.js';
import type { RenderedWorkload } from './probe/questions.js';
import { harmWarnings, overrideWarnings, reconcile } from './reconcile.js';
import type { Outcome } from './source.js';
import { placeOfView, repeatedWith, takesOutput, wiringOf } from './view.js';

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
  const outcomes = await outcomesByFolder<PlannedView, Outcome>(job, views, {
    takesOutput,
    nameOf: (view) => placeOfView(view).replace(/^ in /, '') || view.description.name,
    reconcile: (members, isShared) => reconcile(members, isShared ? own : undefined),
  });
  for (const [folder, [members, outcome]] of outcomes) {
    const [lead] = members as [PlannedView];
    for (const view of members)
      job.findings.push(
        ...(await view.planned.output()).findings,
        ...(view.deployer ? await overrideWarnings(view) : []),
      );
    for (const view of orphans) job.findings.push(...(await harmWarnings(view, outcome)));
    const { files, edits } = writeForm(job.target, lead.description.home.changes(outcome), layout);
    repeats.push(...repeatedWith(lead, outcome.assignments));
    if (files) emitted.files = new Map([...(emitted.files ?? []), ...filesIn(job, folder, files)]);
    emitted.edits = edits;
    for (const view of members) {
      const { deployer, isJudged } = view;
      if (view.job.folder === folder) {
        if (isJudged) wirings.push(...wiringOf(view, await postRendererFor(view)));
      } else if (deployer) wirings.push(wiringApart(job, folder, deployer));
    }
  }
  return emitted;
}
