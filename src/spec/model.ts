import type { Diagnostic, Position } from '../diagnostics/diagnostic.js';
import type { FormName } from '../forms/name.js';
import type { KindRow } from '../kube/kinds.js';
import type { Data, Path } from '../kube/path.js';
import type { Pool } from '../kube/pool.js';
import type { Labels, Toleration } from '../kube/toleration.js';
import type { Spelling } from '../kube/values.js';
import type { Workload } from '../kube/workload.js';
import { GLOB_KEYS } from './typed.js';

/** An absolute path, and the place where the user typed it. */
export interface FileReference {
  path: string;
  at?: Position;
}

/** Tolerations that one key of a layer adds. */
export interface Addition {
  /** Such as "set infra"; absent for the layer's own `tolerations`. */
  origin?: string;
  tolerations: readonly Toleration[];
  /** They stand for known taints, so a workload's `{key, effect}` will do for `{key, Exists, effect}`. */
  forKnownTaints?: boolean;
  /** The pool that they are for, and the key that names it. */
  pool?: Pool;
  key?: string;
  /** A file to take them from. `tolerations` is empty until that has been read. */
  from?: FileReference;
  /** With this, `from` is a kubespray inventory. */
  variable?: string;
  at?: Position;
}

/** One entry of `remove`. */
export interface Removal {
  /** A key, or a toleration's string. */
  name: string;
  at?: Position;
}

/** What a layer does to the list of tolerations. */
export interface ListChange {
  replace?: boolean;
  /** Keys of the workload's own entries that `replace` leaves. */
  spares?: readonly string[];
  remove?: readonly Removal[];
  /** Keys, such as `runOn`, whose additions in earlier layers are taken back. */
  undoes?: readonly string[];
  additions: readonly Addition[];
}

export interface Layer extends ListChange {
  /** Such as "environment prod". */
  name: string;
  /** What it says of each other field, by the name of the field. */
  settings?: Data;
  skip?: boolean;
  /** It stands for the `operator: Exists` default. */
  isDefault?: true;
}

export interface Match {
  kind?: string;
  name?: string;
  namespace?: string;
  labels?: Labels;
}

export interface Rule {
  match: Match;
  layer: Layer;
  at: Position;
}

/** An entry of `accept`. */
export interface Acceptance {
  code: string;
  match?: Match;
  /** Globs, as they are typed. */
  path?: string;
  component?: string;
  at: Position;
}

export interface DeclaredPath {
  path: Path;
  as?: Spelling;
  at?: Position;
}

export interface HelmSettings {
  /** As typed: what it means depends on `repo`. A local one is relative to the spec's folder. */
  chart?: { name: string; at?: Position };
  repo?: string;
  version?: string;
  release?: string;
  namespace?: string;
  values: FileReference[];
  kubeVersion?: string;
  apiVersions?: string[];
  paths?: DeclaredPath[];
  postRender?: boolean;
  stubs?: Data;
}

/** The source key of one component. */
export interface SourceKey {
  type: string;
  /** Empty for plain Helm, whose key is all `HelmSettings`. */
  paths: FileReference[];
  /** Which of several releases. */
  name?: string;
  /** The environment of the source's own tool. */
  environment?: string;
  /** Workloads that are known without reading anything. */
  workloads?: Workload[];
  settings?: unknown;
}

/** Whether a setting for pods that are made at run time is only named, or set where that can be proved. */
export type RunTimePods = 'name' | 'set';

/** One map under `select`. Each list holds globs, of which any will do. */
export interface Conditions extends Partial<Record<(typeof GLOB_KEYS)[number], string[]>> {
  labels?: Labels;
  at: Position;
}

/** What tells one deployer from the others, in any walk of the repository. */
export type DeployerKey = string;

/** A deployer that is to get something else than a target's output. */
export interface Outsider {
  name: string;
  /** Whether an edit of a document of a file would reach it. */
  isReachedBy(file: string, index?: number): boolean;
}

/** What is known of a target that a `select` has made. */
export interface Selected {
  /** Where its unit lives and what that calls itself, by which a later run finds the name that it has now. */
  unit: string;
  /** The keys of the units that it takes. */
  units: string[];
  /** The conditions that took it. */
  why: string;
  clusters: string[];
  /** The physical paths of the files that it may edit, or that what could not be read may take. */
  files: string[];
  /** Those that have its units. */
  deployers: ReadonlySet<DeployerKey>;
  /** Set where the source also goes to places that are to get something else, with the deployers of those. */
  outsiders?: ReadonlyMap<DeployerKey, Outsider>;
  /** Whether a workload of the source is among those that it takes. */
  takes(workload: Workload): boolean;
  doubts: Diagnostic[];
}

/** One component in one environment. */
export interface Target {
  /** For a unit that is selected, the name of the component, a slash, and that of the unit. */
  component: string;
  selected?: Selected;
  environment: string | null;
  source: SourceKey;
  helm: HelmSettings;
  emit: FormName;
  /** With `emit: auto`, the forms to try, in order. `emit` is then the one in use, or the one on trial. */
  routes?: readonly FormName[];
  /** Its own output folder. */
  output?: string;
  /** Without one, it takes the other of its two places: beside its source, or below the spec's folder. */
  isMoved?: boolean;
  via?: FileReference;
  runTimePods: RunTimePods;
  /** Something that tolerate cannot edit names its output, which must then exist even if it is empty. */
  keepsFiles?: boolean;
  /** Its deployers replace a plain Job whose pod template has changed. */
  changesJobs?: boolean;
  /** Those of its environment, with the built-in ones. */
  sets?: ReadonlyMap<string, readonly Toleration[]>;
  layers: Layer[];
  rules: Rule[];
  at: Position;
}

/** Where to get what lies below an address: at another `url`, or in a `folder`. */
export interface Mirror {
  prefix: string;
  url?: string;
  folder?: string;
  at?: Position;
}

/** A component with `select`, as it stands for the clusters of one environment, or with none for all others. */
export interface Selector extends Target {
  conditions: Conditions[];
  /** The errors that it has outside any environment, which count only if some cluster is there. */
  problems: Diagnostic[];
}

export interface Spec {
  /** The file or folder that it was read from, or `<stdin>`. */
  file: string;
  /** It was read from kubespray's variables. */
  isGroupVars?: true;
  /** Its one selector is not the user's, and takes all that no component names, in every cluster. */
  isSurvey?: true;
  /** What its relative paths start from. */
  folder: string;
  output: string;
  templates?: FileReference;
  kinds: KindRow[];
  /** Files, folders and globs of CRDs. */
  crds?: FileReference[];
  /** As they are typed. */
  ignore?: { glob: string; at: Position }[];
  accept?: Acceptance[];
  /** Each version that an environment has of a pool. A built-in one is here only if the spec names it. */
  pools: Pool[];
  vars: Labels;
  mirrors?: Mirror[];
  environments: string[];
  /** Where each of them is named. */
  environmentsAt?: ReadonlyMap<string, Position>;
  /** Once a run is open, with those that the selectors make. */
  targets: Target[];
  selectors?: Selector[];
  /** The entries of `deploy`, each once for every environment that it is in. */
  deploy?: Target[];
  /** With an error among these, the rest is incomplete. */
  diagnostics: Diagnostic[];
}
