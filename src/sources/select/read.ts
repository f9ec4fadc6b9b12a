import { asWrittenIn, oneOutput, type ReadSource } from '../../place/delivery.js';
import type { Job } from '../../repo/job.js';

export async function read(job: Job): Promise<ReadSource> {
  const delivery = asWrittenIn(job, async () => []);
  return { plan: async () => ({ plans: [], ...oneOutput(delivery, () => ({})) }) };
}
