import { resolve } from 'node:path';
import { type Diagnostic, error, type Position, warning } from '../../diagnostics/diagnostic.js';
import { allOrFail, throwOnErrors } from '../../diagnostics/failure.js';
import { type Field, valueIn } from '../../fields/field.js';
import { FIELDS } from '../../fields/index.js';
import type { Layout } from '../../forms/layout.js';
import { readStdin, STDIN } from '../../io/read.js';
import { placementOf } from '../../kube/fit.js';
import { formatPath, getAt } from '../../kube/path.js';
import { identityText, type Slot, type Workload } from '../../kube/workload.js';
import type { Planned } from '../../place/delivery.js';
import { renderAll } from '../../place/pipeline.js';
import { planOf } from '../../plan/changes.js';
import { malformedWorkload } from '../../plan/plan.js';
import type { Pod, Subject } from '../../plan/schedule/matrix.js';
import { unreadAmong } from '../../prove/rendering.js';
import { isAnswer } from '../../repo/deployer.js';
import { mayMakePods, workloadsOf } from '../../repo/documents.js';
import type { Job } from '../../repo/job.js';
import { loadManifests, type Manifests } from '../../repo/manifests.js';
import { findRunTimePods } from '../../repo/run-time-pods.js';
import { loadDocument } from '../../yaml/load.js';
import { splitStream, startOfContent } from '../../yaml/stream.js';
import { type Done, runJobs } from '../jobs.js';
import { loadLayouts } from '../layouts.js';
import { missingOutput, staleFiles } from '../on-disk.js';
import type { Run } from '../run.js';

export interface Subjects {
  subjects: Subject[];
  findings: Diagnostic[];
}

function podOf(
  { slots }: Workload,
  slot: Slot,
  valueOf: (field: Field) => unknown,
  environment?: string | null,
): Pod {
  const placement = placementOf(
    slot,
    Object.fromEntries(FIELDS.map((field) => [field.name, valueOf(field)])),
  );
  if (environment) placement.environment = environment;
  return slots.length === 1 ? { placement } : { path: formatPath(slot.tolerations.path), placement };
}

/** A verdict that passed over a list or selector of the wrong type would be a guess. */
function rejectMalformed(workloads: readonly Workload[], otherwiseAt?: Position): void {
  const problems: Diagnostic[] = [];
  for (const workload of workloads) {
    for (const { fields } of workload.slots) {
      for (const field of FIELDS) {
        const held = fields[field.name];
        if (held?.malformed) problems.push(malformedWorkload(workload, held, field, otherwiseAt));
      }
    }
  }
  throwOnErrors(problems);
}

/** The workloads that a cluster is given, where the output on disk is that of today's spec and can be rendered. */
async function asDeployed(planned: Planned, job: Job, layout: Layout): Promise<Workload[] | undefined> {
  const known = job.findings.length;
  try {
    if (missingOutput(job) || (await staleFiles(planned, job, layout)).length > 0) return undefined;
    const final = (await renderAll(job, planned))?.filter(({ manifests }) => manifests) ?? [];
    const workloads = final.flatMap(({ comparisons }) =>
      comparisons.flatMap(({ plan, rendered }) => (rendered ? { ...rendered, at: plan.workload.at } : [])),
    );
    const keyOf = (workload: Workload): string =>
      JSON.stringify([identityText(workload), workload.at, workload.slots]);
    return workloads.length > 0
      ? [...new Map(workloads.map((each) => [keyOf(each), each])).values()]
      : undefined;
  } catch (failure) {
    if (isAnswer(failure)) return undefined;
    throw failure;
  } finally {
    // What is wrong with the output is for verify to say.
    job.findings.push(...unreadAmong(job.findings.splice(known)));
  }
}

const asItStands = (workload: Workload, environment: string | null = null): Pod[] =>
  workload.slots.map((slot) => podOf(workload, slot, (field) => valueIn(slot, field), environment));

function subjectsOfJob({ job: { run, target }, planned, result }: Done<Workload[] | undefined>): Subject[] {
  const { component, environment } = target;
  const poolsOf = run.spec.pools.some(({ environments }) => environments) ? environment : null;
  const deployed = result?.map((workload) => ({
    component,
    environment,
    workload,
    at: workload.at ?? target.at,
    pods: asItStands(workload, poolsOf),
  }));
  const seen =
    deployed ??
    planned.plans.map(({ workload, slots }) => ({
      component,
      environment,
      workload,
      at: workload.at ?? target.at,
      pods: (planned.assumed && !planned.standIns ? [] : slots).map((plan) =>
        podOf(workload, plan.slot, (field) => planOf(plan, field).wanted, poolsOf),
      ),
    }));
  return planned.blind?.length ? [...seen, { component, environment, pods: [] }] : seen;
}

/** The spec's workloads as they are deployed, or before `generate` has run, as it would place them. */
export async function plannedSubjects(run: Run): Promise<Subjects> {
  const layoutOf = await loadLayouts(run);
  const { finished, findings } = await runJobs(run, (planned, job) => {
    rejectMalformed(
      planned.plans.map(({ workload }) => workload),
      job.target.at,
    );
    return asDeployed(planned, job, layoutOf(job.target));
  });
  return { subjects: finished.flatMap(subjectsOfJob), findings };
}

async function pipedManifests({ kinds }: Run): Promise<Omit<Manifests, 'files' | 'learned'>> {
  const raws = [...splitStream(await readStdin(), STDIN)];
  const { findings } = findRunTimePods(raws, { kinds }, { isHurried: true });
  const documents = raws
    .filter((document) => mayMakePods(document, kinds))
    .map((document) => ({ value: loadDocument(document), at: startOfContent(document) }));
  const workloads = documents.flatMap(({ value, at }) => workloadsOf(value, kinds, findings, at));
  const stray = documents.find(
    ({ value }) => value !== null && !Array.isArray(value) && !getAt(value, ['kind']),
  );
  if (stray) {
    // Beside real objects it is most likely chatter, such as helm's "Pulled:" lines.
    const report = workloads.length > 0 ? warning : error;
    findings.push(
      report('not-an-object', 'this document is not a Kubernetes object', 'pipe in manifests only', stray.at),
    );
  }
  throwOnErrors(findings);
  return { workloads, findings };
}

/** The workloads of `--manifests`, as they stand. */
export async function manifestSubjects(patterns: readonly string[], run: Run): Promise<Subjects> {
  const files = patterns.filter((pattern) => pattern !== '-').map((pattern) => ({ path: resolve(pattern) }));
  const fromFiles = async (): Promise<Omit<Manifests, 'files' | 'learned'>> => loadManifests(files, run);
  const read = await allOrFail([fromFiles(), ...(patterns.includes('-') ? [pipedManifests(run)] : [])]);
  const workloads = read.flatMap((each) => each.workloads);
  rejectMalformed(workloads);
  const none = warning('nothing-selected', 'the manifests have no workloads', 'check what --manifests names');
  return {
    subjects: workloads.map((workload) => ({
      component: null,
      environment: null,
      workload,
      at: workload.at,
      pods: asItStands(workload),
    })),
    findings: [...read.flatMap((each) => each.findings), ...(workloads.length === 0 ? [none] : [])],
  };
}
