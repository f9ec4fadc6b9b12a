import { resolve } from 'node:path';
import { type Diagnostic, error, type Position, warning } from '../../diagnostics/diagnostic.js';
import { allOrFail, throwOnErrors } from '../../diagnostics/failure.js';
import { FIELDS } from '../../fields/index.js';
import type { Layout } from '../../forms/layout.js';
import { readStdin, STDIN } from '../../io/read.js';
import { admitted, BEARS_ON_PODS, type ClusterFacts } from '../../kube/admitted.js';
import type { Placement } from '../../kube/fit.js';
import { type Data, formatPath, getAt } from '../../kube/path.js';
import { identityText, type Slot, type Workload } from '../../kube/workload.js';
import type { Planned } from '../../place/delivery.js';
import { renderAll } from '../../place/pipeline.js';
import { malformedWorkload } from '../../plan/plan.js';
import type { Pod, Subject } from '../../plan/schedule/matrix.js';
import { placementAsItIs, placementAsPlanned } from '../../prove/landing.js';
import { unreadAmong } from '../../prove/rendering.js';
import { factsIn, factsOfCluster } from '../../repo/cluster-facts.js';
import { isAnswer } from '../../repo/deployer.js';
import { mayMakePods, workloadsOf } from '../../repo/documents.js';
import type { Job } from '../../repo/job.js';
import { loadManifests, type Manifests } from '../../repo/manifests.js';
import { findRunTimePods } from '../../repo/run-time-pods.js';
import { loadDocument } from '../../yaml/load.js';
import { splitStream, startOfContent } from '../../yaml/stream.js';
import { plannedWorkloads, runJobs } from '../jobs.js';
import { loadLayouts } from '../layouts.js';
import { missingOutput, staleFiles } from '../on-disk.js';
import type { Run } from '../run.js';

export interface Subjects {
  subjects: Subject[];
  findings: Diagnostic[];
}

/** A workload where it lands. */
interface Landed {
  workload: Workload;
  namespace?: string;
  facts: ClusterFacts;
}

function podsOf(
  { workload, namespace, facts }: Landed,
  placements = workload.slots.map(placementAsItIs),
  environment?: string | null,
): Pod[] {
  const { slots, needs } = workload;
  return placements.map((own, index) => {
    const asked = environment ? { ...own, environment } : own;
    const placement = admitted(asked, needs, workload.namespace ?? namespace, facts);
    if (needs?.spreads) return { placement, spreads: needs.spreads, replicas: needs.replicas };
    return slots.length === 1
      ? { placement }
      : { path: formatPath((slots[index] as Slot).tolerations.path), placement };
  });
}

/** A verdict that passed over a list or selector of the wrong type would be a guess. */
function rejectMalformed(workloads: readonly Workload[], otherwiseAt?: Position): void {
  const problemsOf = (workload: Workload, { fields }: Slot): Diagnostic[] =>
    FIELDS.flatMap((field) => {
      const held = fields[field.name];
      return held?.malformed ? malformedWorkload(workload, held, field, otherwiseAt) : [];
    });
  throwOnErrors(
    workloads.flatMap((workload) => workload.slots.flatMap((slot) => problemsOf(workload, slot))),
  );
}

/** The workloads that a cluster is given, where the output on disk is that of today's spec and can be rendered. */
async function asDeployed(planned: Planned, job: Job, layout: Layout): Promise<Landed[] | undefined> {
  const known = job.findings.length;
  try {
    if (missingOutput(job) || (await staleFiles(planned, job, layout)).length > 0) return undefined;
    const final = (await renderAll(job, planned))?.filter(({ manifests }) => manifests) ?? [];
    const landed: Landed[] = [];
    for (const { comparisons, deployer, namespace = deployer?.namespace } of final) {
      const facts = await factsOfCluster(job, deployer);
      for (const { plan, rendered } of comparisons)
        if (rendered) landed.push({ workload: { ...rendered, at: plan.workload.at }, namespace, facts });
    }
    const keyOf = (each: Landed): string =>
      JSON.stringify([identityText(each.workload), each.workload.at, each.workload.slots, podsOf(each)]);
    return landed.length > 0 ? [...new Map(landed.map((each) => [keyOf(each), each])).values()] : undefined;
  } catch (failure) {
    if (isAnswer(failure)) return undefined;
    throw failure;
  } finally {
    // What is wrong with the output is for verify to say.
    job.findings.push(...unreadAmong(job.findings.splice(known)));
  }
}

async function subjectsOfJob(planned: Planned, job: Job, layout: Layout): Promise<Subject[]> {
  const { run, target } = job;
  const { component, environment } = target;
  rejectMalformed(plannedWorkloads(planned), target.at);
  const poolsOf = run.spec.pools.some(({ environments }) => environments) ? environment : null;
  const subjectOf = (landed: Landed, placements?: Placement[]): Subject => ({
    component,
    environment,
    workload: landed.workload,
    at: landed.workload.at ?? target.at,
    pods: podsOf(landed, placements, poolsOf),
  });
  const deployed = await asDeployed(planned, job, layout);
  const facts = deployed ? [] : await factsOfCluster(job, undefined);
  const isUnseen = planned.assumed && !planned.standIns;
  const seen =
    deployed?.map((each) => subjectOf(each)) ??
    planned.plans.map(({ workload, slots }) =>
      subjectOf({ workload, facts }, isUnseen ? [] : slots.map(placementAsPlanned)),
    );
  return planned.blind?.length ? [...seen, { component, environment, pods: [] }] : seen;
}

/** The spec's workloads as they are deployed, or before `generate` has run, as it would place them. */
export async function plannedSubjects(run: Run): Promise<Subjects> {
  const layoutOf = await loadLayouts(run);
  const { finished, findings } = await runJobs(run, (planned, job) =>
    subjectsOfJob(planned, job, layoutOf(job.target)),
  );
  return { subjects: finished.flatMap(({ result }) => result), findings };
}

type Read = Pick<Manifests, 'workloads' | 'findings'> & { facts: Data[] };

async function pipedManifests({ kinds }: Run): Promise<Read> {
  const raws = [...splitStream(await readStdin(), STDIN)];
  const { findings } = findRunTimePods(raws, { kinds }, { isHurried: true });
  const documents = raws
    .filter((document) => mayMakePods(document, kinds))
    .map((document) => ({ value: loadDocument(document), at: startOfContent(document) }));
  const workloads = documents.flatMap(({ value, at }) => workloadsOf(value, kinds, findings, at));
  const stray = documents.find(
    ({ value }) => value !== null && !Array.isArray(value) && !getAt(value, ['kind']),
  );
  // Beside real objects it is most likely chatter, such as helm's "Pulled:" lines.
  const report = workloads.length > 0 ? warning : error;
  const message = 'this document is not a Kubernetes object';
  if (stray) findings.push(report('not-an-object', message, 'pipe in manifests only', stray.at));
  throwOnErrors(findings);
  return { workloads, findings, facts: factsIn(raws) };
}

/** The workloads of `--manifests`, as they stand. */
export async function manifestSubjects(patterns: readonly string[], run: Run): Promise<Subjects> {
  const files = patterns.filter((pattern) => pattern !== '-').map((pattern) => ({ path: resolve(pattern) }));
  async function fromFiles(): Promise<Read> {
    const loaded = loadManifests(files, run);
    const bearing = loaded.files.filter(({ text }) => BEARS_ON_PODS.test(text));
    return { ...loaded, facts: bearing.flatMap(({ text, path }) => factsIn(splitStream(text, path))) };
  }
  const read = await allOrFail([fromFiles(), ...(patterns.includes('-') ? [pipedManifests(run)] : [])]);
  const workloads = read.flatMap((each) => each.workloads);
  const facts = read.flatMap((each) => each.facts);
  rejectMalformed(workloads);
  const none = warning('nothing-selected', 'the manifests have no workloads', 'check what --manifests names');
  const subjects = workloads.map((workload): Subject => {
    const pods = podsOf({ workload, facts });
    return { component: null, environment: null, workload, at: workload.at, pods };
  });
  return { subjects, findings: [...read.flatMap((each) => each.findings), ...(workloads[0] ? [] : [none])] };
}
