import { listed } from '../../diagnostics/format.js';
import type { Item } from '../../fields/field.js';
import { FIELDS } from '../../fields/index.js';
import { formatPath, type Path } from '../../kube/path.js';
import type { Assignment, Spelling } from '../../kube/values.js';
import type { Workload } from '../../kube/workload.js';
import type { WorkloadPlan } from '../../plan/model.js';

// What can be asked of a chart. probe/ answers by running helm, and solve/ decides what to ask.

/** The start of every marker's key. The rest is a number. */
export const MARKER = 'tolerate.probe/m';

/** What charts call any field of placement. */
export const FIELD_NAMES = new RegExp(FIELDS.map(({ probing }) => probing.names.source).join('|'), 'i');

/** From the surest down. */
export const EVIDENCE = ['declared', 'named', 'likely', 'possible'] as const;

/** A values path that may feed a placement field. */
export interface Candidate {
  path: Path;
  /**
   * `named` in values, a template or the schema. Or a guess: `likely` where the values seem to describe a
   * pod, `possible` in any other map that the templates enter.
   */
  evidence: (typeof EVIDENCE)[number];
  /** The spelling to try first. `list` means plain data, whatever the field. */
  spelling: Spelling;
  /** The spelling to try if it turns out to want a string. */
  stringSpelling: Exclude<Spelling, 'list'>;
  /** What a new value there would push out. */
  current: Item[];
  /** A guess in a map that shows no sign of describing a pod. */
  isLongShot?: boolean;
  /** For a guess: the one template whose pods it could reach, or the folder of their chart. */
  templates?: string;
  /** The values hold a list there. */
  isList?: boolean;
  /** The templates that are seen to read it. */
  readBy?: string[];
  /** It lies in a part that has `enabled: false`. */
  isSwitchedOff?: boolean;
  /** A switch beside it on which a template's use of it depends, turned the other way. */
  switch?: Assignment;
  /** It is chosen for a pod before any other path that reaches it. */
  isPreferred?: boolean;
}

export const nameOf = ({ path }: { path: Path }): string => formatPath(path);

export const isGuess = ({ evidence }: Candidate): boolean => evidence === 'likely' || evidence === 'possible';

export interface RenderedWorkload extends Workload {
  /** As helm names it after `# Source:`. */
  template: string;
  /** What the release's own post-renderers call it. A later one does not know its first name. */
  patchedName?: string | null;
}

export type RenderedPlan = WorkloadPlan & { workload: RenderedWorkload };

/** A difference from the plain render, other than in a pod's placement. */
export interface SideEffect {
  /** The object and field. */
  place: string;
  /**
   * - `echo`: the assigned value shows up there, as in an operator's configuration.
   * - `checksum`: a hash follows the values.
   * - `broken`: the value is wrongly indented, or its key is rendered twice.
   */
  kind: 'echo' | 'checksum' | 'broken' | 'other';
  /** The numbers of the markers that show up there. */
  markers: number[];
  /** Those of them that Go printed as `map[...]`: the chart wanted a string. */
  garbled: number[];
  /** The lists of tolerations that differ there, in any spelling that can be read. */
  lists: { place: string; had: Item[]; now: Item[] }[];
  /** A place within it where something other than tolerations comes or goes. */
  stray?: string;
  /** Some word that stood there is gone. */
  dropsText?: true;
  /** It is a copy of all the values, which any value changes. */
  isDump?: true;
  /** A key is rendered twice. `markers` then has all those of the object. */
  isDoubledKey?: true;
}

/** Whether it is worse than an echo or a checksum. */
export const isHarmful = ({ kind }: SideEffect): boolean => kind === 'other' || kind === 'broken';

export function placesOf(effects: readonly { place: string }[], most = 5): string {
  const places = effects.map(({ place }) => place);
  return listed(places, most);
}

/** What each workload of the plain render became, in the same order. */
export type Became = readonly (RenderedWorkload | null)[];

/** The outcome of one render with some values set. */
export type Trial =
  | { ok: true; workloads: Became; sideEffects: SideEffect[] }
  | {
      ok: false;
      /** Indexes of the assignments that the chart's schema refuses. */
      refused: number[];
      /** Indexes of those that helm's message mentions. */
      suspects: number[];
      wantsString: boolean;
    };
