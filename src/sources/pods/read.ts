import { createHash } from 'node:crypto';
import { asGap, type Diagnostic, notice, warning } from '../../diagnostics/diagnostic.js';
import { badInput, throwOnErrors } from '../../diagnostics/failure.js';
import { listed } from '../../diagnostics/format.js';
import { workloadsIn } from '../../fields/workloads.js';
import type { PodChoice, Program } from '../../forms/admission.js';
import { globMatches } from '../../kube/glob.js';
import { asWrittenIn, oneOutput, type Planned, type ReadSource } from '../../place/delivery.js';
import { planWorkloads } from '../../place/plans.js';
import type { SlotPlan, WorkloadPlan } from '../../plan/model.js';
import type { Job } from '../../repo/job.js';
import { writeRoute } from '../../routes/index.js';
import type { Layer, Target } from '../../spec/model.js';
import { pinning } from './pinning.js';
import { refusalsOf } from './refusals.js';
import { tolerating } from './tolerations.js';

/** Kyverno puts a policy's name in labels. */
const MAX_NAME = 63;

const UNCHECKED = [
  'whether the cluster has the policy and runs it',
  'pods that were created before the policy, which it does not change',
  "each pod's own placement, and what other admission steps do to it",
];

/** A policy is in no namespace, and environments may share a cluster, so no two targets may share a name. */
function policyName({ component, environment }: Target): string {
  const parts = [`tolerate-${component}`, ...(environment === null ? [] : [environment])];
  const name = parts.join('.');
  if (name.length <= MAX_NAME && parts.every((part) => /^[a-z0-9-]*[a-z0-9]$/.test(part))) return name;
  const digest = createHash('sha256').update(parts.join('/')).digest('hex').slice(0, 8);
  const stem = name.toLowerCase().replace(/[._]/g, '-');
  return `${stem.slice(0, MAX_NAME - digest.length - 1)}-${digest}`;
}

/** The CEL that does to any pod what the layers ask. `plan` is what they make of one with no placement of its own. */
function programFor(plan: SlotPlan, layers: readonly Layer[]): Program {
  throwOnErrors(refusalsOf(plan, layers));
  const parts = [tolerating(plan.fields.tolerations), pinning(plan, layers)];
  return {
    variables: Object.assign({}, ...parts.map((part) => part?.variables)),
    mutations: parts.flatMap((part) => part?.mutations ?? []),
  };
}

/** Where the spec names such a namespace, its pods are a doubt. A wildcard is taken to mean the others. */
const unseenNamespaces = ({ route, target }: Job, plans: readonly WorkloadPlan[]): Diagnostic[] =>
  plans.flatMap(({ workload }) => {
    const names = (route.neverSees ?? []).filter((name) => globMatches(workload.namespace ?? '', name));
    const message = `a default install of Kyverno leaves out the pods of ${listed(names)}`;
    const fix =
      'take that out of config.webhooks and config.resourceFilters in its chart, or use "emit: policy"';
    if (names[0] === workload.namespace)
      return asGap(warning('policy-cannot-honour', message, fix, target.at));
    return names[0] ? notice('policy-cannot-honour', message, fix, target.at) : [];
  });

/** Plans one pod for each namespace. It has no placement of its own, and stands in for all that are made there. */
async function plan(job: Job): Promise<Planned> {
  const { run, target } = job;
  const [rule] = target.rules;
  if (rule) {
    const fix = 'make a "pods" component for each rule, and choose its pods by "namespaces" and "labels"';
    throw badInput('policy-cannot-honour', 'a policy cannot honour workload rules', fix, rule.at);
  }
  const choice = target.source.settings as PodChoice;
  const pods = choice.namespaces.map((namespace) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: '*', namespace, labels: choice.labels },
    spec: {},
  }));
  // They are yet to be made.
  job.target = { ...target, changesJobs: true };
  const plans = planWorkloads(job, workloadsIn(pods, run.kinds));
  const { skipped, slots } = plans[0] as WorkloadPlan;
  const program = programFor(slots[0] as SlotPlan, skipped ? [] : target.layers);
  if (!skipped) job.findings.push(...unseenNamespaces(job, plans));
  const admission = { name: policyName(target), ...choice, ...program };
  const delivery = asWrittenIn(job, async () => job.route.wiring(job, { paths: [], deployers: [] }));
  const output = oneOutput(delivery, (layout) => writeRoute(job, { admission: () => admission }, layout));
  return { plans, assumed: true, standIns: { unchecked: UNCHECKED }, ...output };
}

export const read = async (job: Job): Promise<ReadSource> => ({ plan: () => plan(job) });
