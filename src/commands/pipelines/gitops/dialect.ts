import type { Patch } from '../../../emit/patches.js';
import type { RenderedWorkload } from '../../../kube/chart-probe.js';
import type { Data } from '../../../kube/path.js';
import type { Assignment } from '../../../kube/values.js';
import type { Catalog, Found } from '../../../sources/gitops/objects.js';
import type { Reading, Surroundings } from '../../../sources/gitops/reading.js';
import type { Edit } from '../../../yaml/edit/index.js';

/** All in which Flux and Argo CD differ. */
export interface Dialect {
  /** The object that the source names. */
  choose(catalog: Catalog): Found;
  read(found: Found, surroundings: Surroundings): Reading;
  /** The values in the object itself, as typed. */
  inlineValues(found: Found, surroundings: Surroundings): Data;
  /** The edits that set values in the object. */
  valuesEdits(found: Found, assignments: readonly Assignment[], surroundings: Surroundings): Edit[];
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
