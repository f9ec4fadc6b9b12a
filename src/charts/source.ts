import type { Diagnostic, Position } from '../diagnostics/diagnostic.js';
import type { Changes } from '../forms/form.js';
import type { Patch } from '../forms/patches.js';
import type { Data, Path } from '../kube/path.js';
import type { Assignment } from '../kube/values.js';
import type { Workload } from '../kube/workload.js';
import type { Follower } from '../prove/as-deployed.js';
import type { Deployer } from '../repo/deployer.js';
import type { Job } from '../repo/job.js';
import type { Declaration } from '../repo/objects.js';
import type { Wiring } from '../repo/wiring.js';
import type { Placeholders } from './placeholders.js';
import type { RenderedPlan, RenderedWorkload } from './probe/questions.js';
import type { ChartReference, Release, Revision } from './release.js';
import type { Unknowns, ValuesText } from './values.js';

/** What a deploy does after helm has rendered. */
export interface PostRendering {
  /** Whether our patches are applied at all. */
  isOn: boolean;
  /** `inject` stands in for the patches, and is not told the namespace of the release. */
  isInjected?: true;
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
  /** The string that holds them, which a patch can only replace as a whole. */
  text?: string;
  /** The patches for workloads that values leave short. `all` is every workload of the render. */
  patchesFor(short: readonly RenderedPlan[], all: readonly Workload[]): Patch[];
  /** Whether something changes this value after our edit, so that the edit may not arrive. */
  isOverridden?(path: Path): boolean;
  /** The patches that set such values once more, after all else. */
  lastPatches?(assignments: readonly Assignment[]): Patch[];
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
  /** What the deploy changes in the chart itself. */
  revision?: Revision;
  /** What cannot be read lies below all that is listed, and so do the copies that stand for it. */
  lacksLowest?: boolean;
}

/** One release, as its source describes it. Placeholders are filled. */
export interface Description extends Partial<
  Omit<Release, 'name' | 'values' | 'stubs' | 'ours' | 'overrides'>
> {
  name: string;
  /** Why there is no chart. It is an error unless the spec makes up for it. */
  noChart?: Diagnostic;
  /** Some values may lie in the chart that is finally used. */
  stack(chart?: ChartReference): Promise<Stack>;
  /** What Kustomize applies after helm: the folder of a Component, or its fields. */
  postRenderers: (string | Data)[];
  postRendering(helmMajor: number): PostRendering;
  /** It has no values, so a patch is nothing to remark on. */
  takesOnlyPatches?: true;
  /** Its deployer replaces an object that cannot take a change. */
  replaces?: boolean;
  /** Why a change to a workload would not reach the cluster, if it would not. */
  withholds?(workload: Workload): Diagnostic | undefined;
  /** The physical paths that it takes from another revision, each with the doubt about an edit there. */
  pinned?: ReadonlyMap<string, Diagnostic>;
  /** Whether a workload never reaches the cluster, as a hook that is switched off. */
  neverRuns?(workload: Workload): boolean;
  /** Where it is written. */
  declared?: Declaration[];
  /** The object that describes it, as its deployer has it. */
  madeFrom?: unknown;
  /** What tells it from the other releases of one object. */
  label?: string;
  placeholders?: Placeholders;
  home: Home;
  at?: Position;
  /** Those of the findings that renders may settle. Complete once `stack` has been called, as they are. */
  unknowns?: Unknowns[];
  findings: Diagnostic[];
}

/** The parts of our output that a release needs and does not take. */
export interface Lacks {
  /** The values file or the Component. */
  output: boolean;
  /** The major version of helm, where there are patches to apply after it. */
  postRenderer?: number;
}

/** One release on its way to one cluster. */
export interface Instance {
  /** Its folder is that of the output which this release takes. */
  job: Job;
  /** Without our output. */
  description: Description;
  /** Absent for the release as the source has it. */
  deployer?: Deployer;
  /** False for one that `via` leaves out, and that an edit in place still reaches. */
  isJudged: boolean;
  /** Whether our Component is listed on its way. */
  listsComponent?: boolean;
  /** Nothing further on can list our values file for it. */
  isFinal?: boolean;
  /** With our output as it is on disk. Without a deployer, a Component counts as listed. Undefined where it is gone. */
  after(): Promise<Description | undefined>;
  /** What gives it the parts of our output that it lacks. */
  wiring(lacks: Lacks): Wiring[];
  /** What gives it, and no other, the output in a folder of its own. Default: as its route says. */
  wiringApart?(folder: string): Wiring;
  /** What the deployer's own tool makes of it, with or without our output, or why that cannot be had. */
  template?(release: Release, withOutput: boolean): Promise<string | Diagnostic | undefined>;
  /** The fields by which that tool changes what helm renders. */
  beyondHelm?: string[];
}

/** What a source yields whose pods come from a chart. */
export interface ReleaseSource {
  /** As the source has it. One object may describe several. */
  own: Instance[];
  /** As each deployer has it. */
  deployed: Instance[];
  /** What may deploy it, and could not be read. */
  unread: Diagnostic[];
  /** The release is installed by hand, so that nothing shows whether our values file is passed. */
  isByHand?: true;
  /** For deployers whose objects hold the pods themselves: what they take, and which of the release's each once was. */
  inflated?: { paths: string[]; follow(workloads: readonly Workload[]): Follower };
}
