import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { Output } from '../forms/form.js';
import { Layout } from '../forms/layout.js';
import type { Patch } from '../forms/patches.js';
import type { Workload } from '../kube/workload.js';
import type { BlindPlan, WorkloadPlan } from '../plan/model.js';
import type { Rendering } from '../prove/rendering.js';
import { type Deployer, graphOf, isOrphan, takesAny } from '../repo/deployer.js';
import { isGivenOutput } from '../repo/deployers.js';
import type { Job } from '../repo/job.js';
import { treeOf } from '../repo/tree.js';
import type { Unit } from '../repo/unit.js';
import type { Wiring } from '../repo/wiring.js';
import type { Snapshot } from './snapshot.js';

/** A source as one deployer has it, or as it is written. Plain objects and releases are alike from here on. */
export interface Delivery {
  /** Its folder is that of the output which this delivery takes. */
  job: Job;
  /** Absent for the source as it is written. */
  deployer?: Deployer;
  /** What tells it from the others, for messages. */
  name: string;
  takesOutput: boolean;
  /** What gives it the parts of our output that it lacks. */
  wiring(): Promise<Wiring[]>;
  /** What gives it, and no other, the output in a folder of its own. Default: as its route says. */
  wiringApart?(folder: string): Wiring;
  /** Builds it from the files as they stand, and compares each pod with its plan. Undefined where no pod can be seen. */
  check(): Promise<Rendering | undefined>;
  /** What the output does for the pods, with no regard to what deploys it. Default: `check`. */
  checkAlone?(): Promise<Rendering>;
  /** The patches by which its deployer puts back what its own patches take out of an edit in place. */
  topUps?(): Promise<Patch[]>;
}

/** The deliveries that the judge looks at. */
export interface Judged {
  /** The source as it is written, where that tells something. */
  own: Delivery[];
  deployed: Delivery[];
  /** What may deploy the source, and could not be read. */
  unread: Diagnostic[];
  /** What to say where no deployer turns out to have the source. */
  assumed: Diagnostic[];
}

export interface Emitted extends Output {
  /** Values of the user's that the output may repeat, beside placement. */
  repeats?: string[];
  /** Whether the values were found by rendering the chart. */
  probed?: true;
}

/** A source that has been read and planned. An `Outcome` is what one output folder has to do. */
export interface Planned<Each extends Delivery = Delivery, Outcome extends object = object> {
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
  /** The deliveries that the output is made for. */
  served(): Promise<Each[]>;
  /** The one outcome that serves them all, or else what they differ in. */
  reconcile(members: readonly Each[], isShared: boolean): Promise<Outcome | string>;
  write(members: readonly Each[], outcome: Outcome, layout: Layout): Promise<Emitted>;
  judged(): Promise<Judged>;
}

/** `unwired`: the component has a unit, and the unit's deployer does not take its output. */
export type UnitReach = 'covered' | 'unwired' | undefined;

/** A source that has been read. That takes no chart. */
export interface ReadSource {
  plan(): Promise<Planned>;
  /** Absent where its pods are in no file and no chart. */
  snapshots?(): Promise<Snapshot[]>;
  reach?(unit: Unit): UnitReach;
  /** The values file through which it reaches a chart that a kustomization inflates. */
  inflatesWith?: string;
}

/** The reach of a component that has a unit of a deployer. `paths` are those of its source. */
export function unitReachIn(job: Job, deployer: Deployer | undefined, paths: readonly string[]): UnitReach {
  if (!deployer || isGivenOutput(job, deployer)) return 'covered';
  const { via } = job.target;
  const tree = treeOf(job.run, 'output');
  if (!takesAny(deployer, via ? (graphOf(via, tree)?.tops ?? []) : paths, tree)) return undefined;
  // Where no deployer is known, our output is taken to be what is deployed.
  return isOrphan(deployer) ? 'covered' : 'unwired';
}

/** The source as it is written, with nothing to build. */
export const asWrittenIn = (job: Job, wiring: Delivery['wiring']): Delivery => ({
  job,
  name: job.target.component,
  takesOutput: true,
  wiring,
  check: async () => undefined,
});

/** The parts of a plan whose one output serves any deployer. */
export const oneOutput = (
  delivery: Delivery,
  write: (layout: Layout) => Emitted,
): Pick<Planned, 'served' | 'reconcile' | 'write' | 'judged'> => ({
  served: async () => [delivery],
  reconcile: async () => ({}),
  write: async (_members, _outcome, layout) => write(layout),
  judged: async () => ({ own: [delivery], deployed: [], unread: [], assumed: [] }),
});
