import { badInput, collecting } from '../../diagnostics/failure.js';
import { workloadsIn } from '../../fields/workloads.js';
import { type Data, dataAt, formatPath, getAt, isData, type Path, textAt, withAt } from '../../kube/path.js';
import type { Workload } from '../../kube/workload.js';
import { asWrittenIn, oneOutput, type Planned } from '../../place/delivery.js';
import { planWorkloads } from '../../place/plans.js';
import type { WorkloadPlan } from '../../plan/model.js';
import { compare } from '../../prove/compare.js';
import type { Deployer } from '../../repo/deployer.js';
import { isSet, unread } from '../../repo/field-table.js';
import type { Job } from '../../repo/job.js';
import { loadStream } from '../../yaml/load.js';
import { asHcl, type PlannedResource } from './plan.js';

// The workloads of the Kubernetes provider. HCL is not edited, so what a pod lacks is printed as blocks.

const TEMPLATE = ['spec', 0, 'template', 0, 'spec', 0];

const KINDS: Record<string, [apiVersion: string, kind: string, pod: Path]> = {
  deployment: ['apps/v1', 'Deployment', TEMPLATE],
  daemonset: ['apps/v1', 'DaemonSet', TEMPLATE],
  daemon_set: ['apps/v1', 'DaemonSet', TEMPLATE],
  stateful_set: ['apps/v1', 'StatefulSet', TEMPLATE],
  job: ['batch/v1', 'Job', TEMPLATE],
  cron_job: ['batch/v1', 'CronJob', ['spec', 0, 'job_template', 0, ...TEMPLATE]],
  replication_controller: ['v1', 'ReplicationController', TEMPLATE],
  pod: ['v1', 'Pod', ['spec', 0]],
};

const PLACING = ['toleration', 'node_selector', 'affinity', 'priority_class_name'];
const PLURALS: Record<string, string> = {
  toleration: 'tolerations',
  node_selector_term: 'nodeSelectorTerms',
};
/** The blocks of which there is one. */
const SINGLE = /affinity$|^(?:preference|label_selector|pod_affinity_term)$/;

const camel = (key: string): string =>
  PLURALS[key] ?? key.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase());

const snake = (key: string): string =>
  Object.keys(PLURALS).find((each) => PLURALS[each] === key) ??
  key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** A block as Kubernetes has it. A list is one of blocks, and a mapping is the user's own. */
function fromBlock(block: unknown, name = ''): unknown {
  if (!isData(block)) return block;
  const entries = Object.entries(block).filter(([, value]) => isSet(value));
  return Object.fromEntries(
    entries.map(([key, value]) => {
      if (!Array.isArray(value)) return [camel(key), key === 'toleration_seconds' ? Number(value) : value];
      const all = value.map((each) => fromBlock(each, key));
      const isSingle = SINGLE.test(key) || (name === 'node_affinity' && key.startsWith('required'));
      return [camel(key), isSingle ? all[0] : all];
    }),
  );
}

function asBlocks([key, value]: [string, unknown]): string[] {
  const blocks = /^(?:nodeSelector|matchLabels)$/.test(key) ? [] : [value].flat().filter(isData);
  if (blocks.length === 0) return [`${snake(key)} = ${asHcl(value)}`];
  return blocks.flatMap((block) => {
    const lines = Object.entries(block).flatMap(asBlocks);
    return [`${snake(key)} {`, ...lines.map((line) => `  ${line}`), '}'];
  });
}

/** The object that a resource makes, as far as it places pods. Null where the plan does not show that. */
export function objectOf(resource: PlannedResource): Data | null | undefined {
  const { type, values, isHidden } = resource;
  if (type === 'kubernetes_manifest')
    return isData(values.manifest) && !isHidden('manifest', 'kind') ? values.manifest : null;
  if (type === 'kubectl_manifest') {
    // The provider has masked this copy, where yaml_body is sensitive as a whole.
    const [object] = collecting([], () => loadStream(textAt(values, 'yaml_body_parsed') ?? '', '')) ?? [];
    return isData(object) ? object : null;
  }
  const [apiVersion, kind, path] = KINDS[type.replace(/^kubernetes_|_v1$/g, '')] ?? [];
  if (!path) return undefined;
  if (PLACING.some((key) => isHidden(...path, key))) return null;
  const pod = fromBlock(Object.fromEntries(PLACING.map((key) => [key, getAt(values, [...path, key])])));
  const { name, namespace, labels } = dataAt(values, 'metadata', 0);
  const way = path.flatMap((step) => (step === 0 ? [] : camel(String(step))));
  return withAt({ apiVersion, kind, metadata: { name, namespace, labels } }, way, pod) as Data;
}

function fixFor({ type, address }: PlannedResource, { slots }: WorkloadPlan): string {
  const lines = slots.flatMap(({ fields, slot }) =>
    Object.entries(fields).flatMap(([name, { changed, wanted }]) => {
      if (!changed) return [];
      if (!type.endsWith('_manifest')) return asBlocks([name, wanted]);
      return `${formatPath(slot.fields[name]?.path ?? [name])} = ${asHcl(wanted)}`;
    }),
  );
  return `give the pod spec of ${address} these in place of its own, and make the plan again:\n${lines.join('\n')}`;
}

export function workloadsOfPlan(job: Job, resource: PlannedResource, deployer: Deployer): Planned {
  // The provider replaces a Job or a Pod that changes.
  job.target = { ...job.target, changesJobs: true };
  const object = objectOf(resource);
  const cause = `the placement of ${resource.address} is sensitive, or known only at the apply`;
  if (object === null)
    throw badInput('wrong-source', cause, 'check it by hand, and take this component out', resource.at);
  const workloads = workloadsIn(object, job.run.kinds);
  const plans = planWorkloads(job, workloads);
  const isUnknown = ({ slots }: Workload): boolean =>
    slots.some(({ fields }) =>
      Object.values(fields).some((held) => held && resource.isHidden('manifest', ...held.path)),
    );
  const comparisons = compare(plans, workloads).map((each) =>
    isUnknown(each.plan.workload)
      ? { ...each, differences: [], unread: [unread(cause, 'check it by hand', resource.at)] }
      : { ...each, fix: fixFor(resource, each.plan) },
  );
  const delivery = { ...asWrittenIn(job, async () => []), check: async () => ({ deployer, comparisons }) };
  return { plans, ...oneOutput(delivery, () => ({})) };
}
