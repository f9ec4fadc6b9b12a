import { join } from 'node:path';
import { warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import { throwOnErrors } from '../diagnostics/failure.js';
import type { MergedList } from '../fields/tolerations/merge.js';
import type { Output } from '../forms/form.js';
import type { Layout } from '../forms/layout.js';
import { physicalPath } from '../io/paths.js';
import type { Path } from '../kube/path.js';
import type { Workload } from '../kube/workload.js';
import { cautions } from '../plan/cautions.js';
import type { WorkloadPlan } from '../plan/model.js';
import { planner } from '../plan/plan.js';
import type { Rendering } from '../prove/rendering.js';
import type { FileReference, Spec, Target } from '../spec/model.js';
import type { Wiring } from './wiring.js';
import type { Context } from './workspace.js';

/** The work on one target. */
export interface Job {
  run: Context & { spec: Spec; folderOf(target: Target): string };
  target: Target;
  /** Its output folder. */
  folder: string;
  findings: Diagnostic[];
}

export interface Emitted extends Output {
  /** What is left to do for the files to be deployed. */
  wiring?(): Promise<Wiring[]>;
  /** Values of the user's that the output may repeat, beside placement. */
  repeats?: string[];
  /** Whether the values were found by rendering the chart. */
  probed?: true;
}

/** A list in Helm values whose pods cannot be seen. */
export interface BlindPlan {
  path: Path;
  list: MergedList;
}

/** A source that has been read and planned.  */
export interface Planned {
  plans: WorkloadPlan[];
  blind?: BlindPlan[];
  /** Workloads of the source that are deployed under other names. Rules may name them. */
  asWritten?: Workload[];
  /** The workloads were not read from anywhere, so nothing can be proved of them. */
  assumed?: true;
  /** They stand in for pods that are yet to be made, and can be scheduled. `unchecked` is what `verify` cannot see. */
  standIns?: { unchecked: string[] };
  /** Findings that later steps may add to or take back, so they are asked for last. */
  findings?(): Diagnostic[];
  /** Whether a deployer is known to take the output. */
  isDeployed?(): Promise<boolean>;
  /** With an edit in place made, the patches by which each deployer puts back what its own patches take out. */
  topUps?(): Promise<Wiring[]>;
  /** Makes the output in memory, and proves it where the source's tool is at hand. */
  emit(layout: Layout): Promise<Emitted>;
  /**
   * Renders what is on disk with the real tools, once for each way in which it is deployed. Where there is nothing
   * to render it returns undefined, and the files are only checked to be up to date.
   */
  render(): Promise<Rendering[] | undefined>;
}

/** The file or folder that the source key names. */
export const sourcePathOf = ({ target }: Job): FileReference => target.source.paths[0] as FileReference;

/** The physical path of our values file in an output folder. */
export const valuesFileOf = (folder: string): string => physicalPath(join(folder, 'values.yaml'));

export function planWorkloads({ target, findings }: Job, workloads: readonly Workload[]): WorkloadPlan[] {
  const problems: Diagnostic[] = [];
  const plans = workloads.map(planner(target, problems));
  throwOnErrors(problems);
  findings.push(...problems, ...cautions(plans, target));
  if (workloads.length === 0) {
    const fix = 'check the source. If it has a custom resource that makes pods, add that to "kinds"';
    findings.push(warning('nothing-selected', 'the source has no workloads', fix, target.at));
  }
  return plans;
}

/** The files, folders and globs that a spec gives a target as its source and its values. */
export const namedPaths = ({ source, helm }: Target): string[] =>
  [...source.paths, ...helm.values].map(({ path }) => path);
