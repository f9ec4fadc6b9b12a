import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { throwAll } from '../diagnostics/failure.js';
import type { FieldPlan } from '../fields/field.js';
import { FIELDS } from '../fields/index.js';
import { planOfList } from '../fields/tolerations/index.js';
import { formatPath } from '../kube/path.js';
import type { ExplainedWorkload, ExplainReport, ReportedWorkload } from '../reports/model.js';
import { type Done, fatalAmong, runJobs } from './jobs.js';
import { withRun } from './open.js';
import { reported } from './reported.js';
import type { SpecOptions } from './run.js';

/** What each field says of itself. One that has no plan is empty. */
const explainFields = (
  plans: Record<string, FieldPlan>,
): Omit<ExplainedWorkload, keyof ReportedWorkload | 'clusters' | 'path' | 'checked' | 'skipped'> =>
  Object.assign(
    {},
    ...FIELDS.map((field) =>
      field.explain(plans[field.name] ?? { wanted: field.valueOf(null), changed: false }),
    ),
  );

function explainJob({ job: { target }, planned }: Done<unknown>): ExplainedWorkload[] {
  const { clusters = [], why } = target.selected ?? {};
  const selection = { clusters, ...(why && { selectedBy: why }) };
  const seen = planned.plans.flatMap(({ workload, skipped, slots }) =>
    slots.map((plan) => ({
      ...reported(target, workload),
      ...selection,
      path: formatPath(plan.slot.tolerations.path),
      checked: !planned.assumed,
      skipped,
      ...explainFields(plan.fields),
    })),
  );
  const unseen = (planned.blind ?? []).map(({ path, list }) => ({
    ...reported(target),
    ...selection,
    path: formatPath(path),
    checked: false,
    skipped: false,
    ...explainFields({ tolerations: planOfList(list) }),
  }));
  return [...seen, ...unseen];
}

/** Each workload's final tolerations, and where each came from. One with several pod specs has a row for each. */
export const explain = (options: SpecOptions = {}): Promise<ExplainReport> =>
  withRun(options, async (run) => {
    const { finished, failed, findings } = await runJobs(run, async () => undefined, { keepsGoing: true });
    throwAll(fatalAmong(failed));
    const doubts = failed
      .flatMap(({ failure }) => failure.diagnostics)
      .map((each): Diagnostic => ({ ...each, severity: 'warning' }));
    return { workloads: finished.flatMap(explainJob), findings: [...findings, ...doubts] };
  });
