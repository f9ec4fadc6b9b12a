import { formatPosition } from '../diagnostics/format.js';
import { formatPath } from '../kube/path.js';
import { tolerationsOf } from '../plan/merge.js';
import type { MergedList } from '../plan/model.js';
import type { ExplainedWorkload, ExplainReport } from '../reports/model.js';
import { runJobs, type Finished } from './jobs.js';
import { reported } from './reported.js';
import { withRun, type SpecOptions } from './run.js';

const explainList = (list: MergedList): Pick<ExplainedWorkload, 'tolerations' | 'origins' | 'removed'> => ({
  tolerations: tolerationsOf(list),
  origins: list.entries.map(({ origin, at }) => (at ? `${origin} (${formatPosition(at)})` : origin)),
  removed: list.removed,
});

function explainJob({ job: { target }, planned }: Finished<unknown>): ExplainedWorkload[] {
  const seen = planned.plans.flatMap(({ workload, skipped, slots }) =>
    slots.map((plan) => ({
      ...reported(target, workload),
      path: formatPath(plan.slot.tolerations.path),
      checked: !planned.assumed,
      skipped,
      ...explainList(plan),
      nodeSelector: { ...plan.slot.nodeSelector?.value, ...plan.addedSelector },
      pool: plan.pool ?? null,
    })),
  );
  const unseen = (planned.blind ?? []).map(({ path, list }) => ({
    ...reported(target),
    path: formatPath(path),
    checked: false,
    skipped: false,
    ...explainList(list),
    nodeSelector: {},
    pool: null,
  }));
  return [...seen, ...unseen];
}

/** Each workload's final tolerations, and where each came from. One with several pod specs has a row for each. */
export const explain = (options: SpecOptions = {}): Promise<ExplainReport> =>
  withRun(options, async (run) => {
    const { finished, findings } = await runJobs(run, async () => undefined);
    return { workloads: finished.flatMap(explainJob), findings };
  });
