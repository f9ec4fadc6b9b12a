import type { Job } from '../../repo/job.js';
import { componentWiring } from '../../repo/wiring.js';
import type { Objects } from '../objects.js';

export const read = async (job: Job): Promise<Objects> => ({
  workloads: job.target.source.workloads ?? [],
  wiring: componentWiring(job),
});
