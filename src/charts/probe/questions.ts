import type { Field, Item } from '../../fields/field.js';
import type { Path } from '../../kube/path.js';
import type { Assignment, Spelling } from '../../kube/values.js';
import type { Workload } from '../../kube/workload.js';

// What can be asked of a chart. probe/ answers by running helm, and solve/ decides what to ask.

/** The start of every marker's key. The rest is a number. */
export const MARKER = 'tolerate.probe/m';

/** A values path that may feed a placement field. */
export interface Candidate {
  path: Path;
  /**
   * `named` in values, a template or the schema. Or a guess: `likely` where the values seem to describe a
   * pod, `possible` in any other map that the templates enter.
   */
  evidence: 'declared' | 'named' | 'likely' | 'possible';
  /** The spelling to try first. `list` means plain data, whatever the field. */
  spelling: Spelling;
  /** The spelling to try if it turns out to want a string. */
  stringSpelling: Exclude<Spelling, 'list'>;
  /** What a new value there would push out. */
  current: Item[];
  /** For a guess: the templates whose pods it could reach start with this. */
  templates?: string;
}

export const isGuess = ({ evidence }: Candidate): boolean => evidence === 'likely' || evidence === 'possible';

export interface RenderedWorkload extends Workload {
  /** As helm names it after `# Source:`. */
  template: string;
  /** Only an upgrade renders it. */
  upgradeOnly?: true;
}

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
}

/** The outcome of one render with some values set. */
export type Trial =
  | {
      ok: true;
      /** What each workload of the plain render became, in the same order. */
      workloads: (RenderedWorkload | null)[];
      sideEffects: SideEffect[];
    }
  | {
      ok: false;
      /** Indexes of the assignments that the chart's schema refuses. */
      refused: number[];
      /** Indexes of those that helm's message mentions. */
      suspects: number[];
      wantsString: boolean;
    };

export interface ChartProbe {
  /** Of the plain render. */
  workloads: RenderedWorkload[];
  candidates(field: Field): Promise<Candidate[]>;
  /** Whether a template has any way to render the field that a guess could find. */
  mayRender(template: string, field: Field): Promise<boolean>;
  /** With `exact`, fields that differ in each render are told from side effects, which can take one more. */
  attempt(assignments: readonly Assignment[], exact: boolean): Promise<Trial>;
}
