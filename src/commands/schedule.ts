import { resolve } from 'node:path';
import { isError, notice } from '../diagnostics/diagnostic.js';
import { allOrFail, badInput, InputError } from '../diagnostics/failure.js';
import { kindOf } from '../io/read.js';
import { requirementsOf } from '../kube/fit.js';
import { formatRequirement } from '../kube/node-selection.js';
import type { Pool } from '../kube/pool.js';
import { scheduleFindings } from '../plan/schedule/findings.js';
import { alikeSubjects, type Column, judge, type Outcome, type Subject } from '../plan/schedule/matrix.js';
import type { ScheduledPool, ScheduleReport } from '../reports/schedule/model.js';
import type { Cluster } from '../spec/nodes/nodes.js';
import { DEFAULT_SPEC } from './load-spec.js';
import { withRun } from './open.js';
import { reported } from './reported.js';
import type { SpecOptions } from './run.js';
import { columnsOf, loadCluster, type NewTaint, readNewTaint, selectedPools } from './schedule/columns.js';
import { manifestSubjects, plannedSubjects, type Subjects } from './schedule/subjects.js';

export interface ScheduleOptions extends SpecOptions {
  /** Files of Nodes, Karpenter NodePools or an eksctl ClusterConfig; `-` is standard input. Default: the spec's pools. */
  nodes?: string | readonly string[];
  /** Files, folders, globs or `-`, whose workloads are taken as they stand. Default: the spec's, as planned. */
  manifests?: string | readonly string[];
  /** Taints to try out, each as `POOL=key=value:Effect`. */
  taint?: string | readonly string[];
}

/** Past this, a report outgrows Node's memory and its longest string. */
const MAX_CELLS = 2_000_000;

const NOT_MODELLED = [
  'resources',
  'pod affinity and anti-affinity',
  'host ports',
  'volumes that are yet to be bound',
  'what an admission webhook adds',
];

const EMPTY_SPEC: SpecOptions = { spec: '-', text: 'components: {}' };

const listOf = (option: string | readonly string[] | undefined): string[] => [option ?? []].flat();

function poolRow({ group, before = group }: Column): ScheduledPool {
  const { name, source, labels, sharedLabels, requirements, taints, startupTaints, cordoned } = group;
  return {
    name,
    source,
    labels: sharedLabels ?? labels,
    requirements: source === 'spec' ? [] : requirements.map(formatRequirement),
    taints,
    addedTaints: taints.filter((taint) => !before.taints.includes(taint)),
    startupTaints,
    cordoned,
  };
}

function checkSize(workloads: number, pools: number): void {
  if (workloads * pools <= MAX_CELLS) return;
  const message = `${workloads} workloads on ${pools} pools is more than the limit of ${MAX_CELLS} verdicts`;
  const fix =
    'check fewer at a time. Give Deployments and other controllers in place of running Pods, since each node that a Pod names counts as a pool';
  throw badInput('too-large', message, fix);
}

function report(workloads: Subjects, cluster: Cluster, pools: Pool[], newTaints: NewTaint[]): ScheduleReport {
  const alike = alikeSubjects(workloads.subjects);
  const requirements = [...alike.keys()].flat().flatMap(({ placement }) => requirementsOf(placement));
  const columns = columnsOf(cluster, pools, requirements, newTaints);
  checkSize(workloads.subjects.length, columns.length);
  const groups = columns.map(({ group }) => group);
  const outcomes = new Map<Subject, Outcome>();
  for (const [pods, subjects] of alike) {
    const outcome = judge(pods, columns);
    for (const subject of subjects) outcomes.set(subject, outcome);
  }
  const findings = [
    ...scheduleFindings(outcomes, groups, cluster.nodes),
    ...cluster.findings,
    ...workloads.findings,
  ];
  return {
    ok: !findings.some(isError),
    pools: columns.map(poolRow),
    nodes: Object.fromEntries(
      groups.filter(({ source }) => source !== 'spec').map(({ name, nodes }) => [name, nodes]),
    ),
    workloads: workloads.subjects.map((subject) => {
      const { status, pools } = outcomes.get(subject) as Outcome;
      return Object.assign(reported(subject, subject.workload), { status, pools });
    }),
    findings,
    notModelled: [...NOT_MODELLED],
  };
}

/** A shell turns `--manifests *.yaml` into one manifest and then a "spec", whose errors alone would mislead. */
function withGlobHint(failure: unknown, spec: SpecOptions['spec']): unknown {
  if (!(failure instanceof InputError) || typeof spec !== 'string') return failure;
  if (!failure.diagnostics.some(({ at }) => at && resolve(at.file) === resolve(spec))) return failure;
  const fix = 'if it holds manifests, repeat --manifests for each file, or quote the glob';
  return new InputError([...failure.diagnostics, notice('usage', `${spec} was read as the spec`, fix)]);
}

/** Which workload can run on which pool, and why not. */
export async function schedule(options: ScheduleOptions = {}): Promise<ScheduleReport> {
  const [nodes, manifests] = [listOf(options.nodes), listOf(options.manifests)];
  const pipesSpec = options.spec === '-' && options.text === undefined;
  if ([pipesSpec, nodes.includes('-'), manifests.includes('-')].filter(Boolean).length > 1)
    throw badInput('usage', 'standard input can be read only once', 'give the others as files');
  const needsSpec =
    manifests.length === 0 ||
    (options.spec ?? options.text) !== undefined ||
    (nodes.length === 0 && kindOf(DEFAULT_SPEC) !== undefined);

  return withRun(needsSpec ? options : { ...options, ...EMPTY_SPEC }, async (run) => {
    const newTaints = allOrFail(listOf(options.taint).map(readNewTaint));
    const pools = selectedPools(run);
    const cluster = loadCluster(nodes, pools);
    const workloads = manifests.length > 0 ? manifestSubjects(manifests, run) : plannedSubjects(run);
    await allOrFail<unknown>([newTaints, cluster, workloads]);
    return report(await workloads, await cluster, pools, await newTaints);
  }).catch((failure: unknown) => {
    throw manifests.length > 0 ? withGlobHint(failure, options.spec) : failure;
  });
}
