import { showPath } from '../io/paths.js';
import type { Bundle } from './graph.js';
import type { Job } from './job.js';

/** What gives the cluster its objects. */
export interface Deployer extends Bundle {
  /** For messages. */
  name: string;
}

/** Those that give the cluster a component's source, or its output. */
export async function deployersOf({ target: { via }, run }: Job): Promise<Deployer[]> {
  return via ? [run.once(['via', via.path], () => ({ ...via, name: showPath(via.path) }))] : [];
}
