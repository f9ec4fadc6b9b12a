import type { Diagnostic, Position } from '../diagnostics/diagnostic.js';
import type { Changes } from '../forms/form.js';
import type { Patch } from '../forms/patches.js';
import type { Data } from '../kube/path.js';
import type { Assignment } from '../kube/values.js';
import type { Workload } from '../kube/workload.js';
import type { WorkloadPlan } from '../plan/model.js';
import type { Follower } from '../prove/objects.js';
import type { Deployer } from '../repo/deployers.js';
import type { Placeholders } from './placeholders.js';
import type { RenderedWorkload } from './probe/questions.js';
import type { ChartReference, Release } from './release.js';
import type { ValuesText } from './values.js';

/** What a deploy does after helm has rendered. */
export interface PostRendering {
  /** Whether our patches are applied at all. */
  isOn: boolean;
  /** Whether patches are shown this workload. Hooks may be hidden from them. */
  sees(workload: RenderedWorkload): boolean;
  /** How to get the patch applied, or to do without. */
  advice(workload: RenderedWorkload): string;
}

export const isPatched = ({ isOn, sees }: PostRendering, workload: RenderedWorkload): boolean =>
  isOn && sees(workload);

/** What is to be written, whatever the form. */
export interface Outcome {
  assignments: readonly Assignment[];
  patches: Patch[];
}

/** The place where our values for a release are written. */
export interface Home {
  /** The values file that is edited in place, by its physical path. */
  file?: string;
  /** The values that stand there now, without ours. */
  present(): Data;
  /** The same, as they are on disk. */
  stored(): Data;
  /** The patches for workloads that values leave short. `all` is every workload of the render. */
  patchesFor(short: readonly WorkloadPlan[], all: readonly Workload[]): Patch[];
  changes(outcome: Outcome): Partial<Changes>;
}

/** A release's values, each list from the lowest precedence. */
export interface Stack {
  /** A values file of ours goes after these, unless it is listed. */
  listed: ValuesText[];
  /** Those in the object that describes the release. */
  inline?: ValuesText[];
  /** Those that outrank ours in any form. */
  above?: ValuesText[];
  /** What cannot be read lies below all that is listed, and so do the copies that stand for it. */
  lacksLowest?: boolean;
}

/** One release, as its source describes it. Placeholders are filled. */
export interface Description extends Partial<Omit<Release, 'name' | 'values' | 'stubs' | 'overrides'>> {
  name: string;
  /** Why there is no chart. It is an error unless the spec makes up for it. */
  noChart?: Diagnostic;
  /** Some values may lie in the chart that is finally used. */
  stack(chart?: ChartReference): Promise<Stack>;
  /** What Kustomize applies after helm: the folder of a Component, or its fields. */
  postRenderers: (string | Data)[];
  postRendering(helmMajor: number): PostRendering;
  placeholders?: Placeholders;
  home: Home;
  at?: Position;
  /** Complete once `stack` has been called. */
  findings: Diagnostic[];
}

/** What a source yields whose pods come from a chart. */
export interface ReleaseSource {
  /** The release without our output, as the source or as one deployer gives it. */
  before(deployer?: Deployer): Promise<Description[]>;
  /** The same with our output as it is on disk. Without a deployer, it counts as wired in. */
  after(deployer?: Deployer): Promise<Description[]>;
  /** The line that wires the output in, unless that is done. `isListed` is whether the values file is. */
  wiring(isListed: boolean, release?: Release): string | undefined;
  /** The release is installed by hand, so that `helm.values` are its own values and nothing can list ours. */
  isByHand?: true;
  /** Where a deployer's objects hold the pods themselves, tells which of the release's each once was. */
  follow?(workloads: readonly Workload[]): Follower;
}
