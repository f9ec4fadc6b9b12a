import type { Inputs } from '../io/read.js';
import type { KindTable } from '../kube/kinds.js';

/** What every source needs from the run that it is read in. */
export interface SourceContext {
  kinds: KindTable;
  inputs: Inputs;
  /** The physical paths of the spec's output folders, whose content a source is read without. */
  outputFolders(): ReadonlySet<string>;
  /** Does a piece of work once in a run, however many components and environments ask for it. */
  once<T>(key: readonly unknown[], work: () => T): T;
  /** Runs when the run ends. */
  defer(cleanUp: () => void): void;
}
