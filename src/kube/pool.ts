import type { Labels, Taint } from './toleration.js';

/** Nodes that are alike to the scheduler. */
export interface Pool {
  name: string;
  labels: Labels;
  taints: Taint[];
}
