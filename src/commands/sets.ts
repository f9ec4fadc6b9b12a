import { BUILT_IN_SETS } from '../kube/sets.js';
import type { SetsReport } from '../reports/sets.js';

/** The built-in sets. */
export const sets = (): SetsReport => ({
  sets: Object.fromEntries(
    [...BUILT_IN_SETS].map(([name, list]) => [name, list.map((entry) => ({ ...entry }))]),
  ),
  workloads: [],
  findings: [],
});
