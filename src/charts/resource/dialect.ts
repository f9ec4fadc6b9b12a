import type { Patch } from '../../forms/patches.js';
import type { RenderedWorkload } from '../probe/questions.js';
import type { Data } from '../../kube/path.js';
import type { Assignment } from '../../kube/values.js';
import type { Catalog, Found, Written } from '../../repo/objects.js';
import type { Reading, Surroundings } from './reading.js';
import type { Edit } from '../../yaml/edit/index.js';

/** The values in the object itself. */
export interface InlineValues {
  /** As typed. */
  present(): Data;
  /** The edits of the object that set values. */
  edits(assignments: readonly Assignment[]): Edit[];
  /** For values in a string, which has room for marks of its own: the new text of the document. */
  markedInside?(origin: Written['origin'], assignments: readonly Assignment[]): string | undefined;
  withdrawnInside?(origin: Written['origin']): string;
}

/** All in which Flux and Argo CD differ. */
export interface Dialect {
  /** The object that the source names. */
  choose(catalog: Catalog): Found;
  read(found: Found, surroundings: Surroundings): Reading;
  valuesOf(found: Found, surroundings: Surroundings): InlineValues;
  /** The edits that have these patches applied after helm. Absent where there is no post-renderer. */
  patchEdits?(found: Found, patches: readonly Patch[]): Edit[];
  isPostRendered(found: Found, workload: RenderedWorkload): boolean;
  /** Whether a patch for a workload could ever take effect. */
  isWorthPatching(found: Found, workload: RenderedWorkload): boolean;
  /** What to do about a workload that no value reaches. */
  advice(found: Found, workload: RenderedWorkload): string;
  /** The line that wires a values file in. */
  valuesWiring(found: Found, file: string, surroundings: Surroundings): string;
}
