import type { NodeGroup } from '../../kube/pool.js';
import type { Labels, Taint } from '../../kube/toleration.js';
import type { Outcome, Verdict } from '../../plan/schedule/matrix.js';
import type { Format, Report, ReportedWorkload } from '../model.js';

export type ScheduleFormat = Format | 'html';

export interface ScheduledPool {
  name: string;
  source: NodeGroup['source'];
  /** Those that all its nodes have. */
  labels: Labels;
  /** Bounds on labels that may have one of several values. */
  requirements: string[];
  taints: Taint[];
  /** Those of `taints` that `--taint` added. */
  addedTaints: Taint[];
  startupTaints: Taint[];
  cordoned: boolean;
}

export interface ScheduledWorkload extends ReportedWorkload {
  status: Outcome['status'];
  /** Empty where it was not checked. Workloads that are placed alike share this object. */
  pools: Record<string, Verdict>;
}

export interface ScheduleReport extends Report<ScheduledWorkload> {
  /** Every workload that was checked has somewhere to run. */
  ok: boolean;
  pools: ScheduledPool[];
  /** Which of `--nodes` were grouped as alike. */
  nodes: Record<string, string[]>;
  notModelled: string[];
}
