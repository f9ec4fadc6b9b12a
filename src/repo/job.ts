import type { Run } from '../commands/run.js';
import { warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import { throwOnErrors } from '../diagnostics/failure.js';
import type { MergedList } from '../fields/tolerations/merge.js';
import type { Files, Layout } from '../forms/layout.js';
import type { Path } from '../kube/path.js';
import type { Workload } from '../kube/workload.js';
import { cautions } from '../plan/cautions.js';
import type { WorkloadPlan } from '../plan/model.js';
import { planner } from '../plan/plan.js';
import type { Comparison } from '../prove/compare.js';
import type { Target } from '../spec/model.js';

/** The work on one target. */
export interface Job {
  run: Run;
  target: Target;
  /** Its output folder. */
  folder: string;
  findings: Diagnostic[];
}

/** The new text of one document in a file of the user's. */
export interface DocumentEdit {
  path: string;
  /** Which of the file's documents, as `splitStream` counts them. */
  index: number;
  text: string;
}

export interface Emitted {
  files?: Files;
  /** For `emit: in-place`. A document that is right already is listed too, as it stands. */
  edits?: DocumentEdit[];
  /** The one line that wires the files in. */
  wiring?: string;
  /** Whether the values were found by rendering the chart. */
  probed?: true;
}

/** A list in Helm values whose pods cannot be seen. */
export interface BlindPlan {
  path: Path;
  list: MergedList;
}

/** A source that has been read and planned. Each kind of source has a pipeline that makes one. */
export interface Planned {
  plans: WorkloadPlan[];
  blind?: BlindPlan[];
  /** The workloads were not read from anywhere, so nothing can be proved of them. */
  assumed?: true;
  /** Makes the output in memory, and proves it where the source's tool is at hand. */
  emit(layout: Layout): Promise<Emitted>;
  /**
   * Renders what is on disk with the real tools, and compares that with `plans`. Where there is nothing to
   * render it returns undefined, and the files are only checked to be up to date. An error among the job's
   * findings fails the check.
   */
  verify(): Promise<Comparison[] | undefined>;
}

export type Pipeline = (job: Job) => Promise<Planned>;

export function planWorkloads(
  { run, target, findings }: Job,
  workloads: readonly Workload[],
): WorkloadPlan[] {
  const problems: Diagnostic[] = [];
  const plans = workloads.map(planner(target, run.spec.pools, problems));
  throwOnErrors(problems);
  findings.push(...problems, ...cautions(plans, target));
  if (workloads.length === 0) {
    const fix = 'check the source. If it has a custom resource that makes pods, add that to "kinds"';
    findings.push(warning('no-workloads', 'the source has no workloads', fix, target.at));
  }
  return plans;
}
