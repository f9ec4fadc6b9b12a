import { emitComponent } from '../../forms/component.js';
import { patchesFor } from '../../forms/patches.js';
import type { Workload } from '../../kube/workload.js';
import { changesOf } from '../../plan/changes.js';
import { planWorkloads, type Pipeline } from '../../repo/job.js';
import { componentWiring } from '../../repo/wiring.js';

export const pipeline: Pipeline = async (job) => {
  const { workloads } = job.target.source as { workloads: Workload[] };
  const plans = planWorkloads(job, workloads);
  return {
    plans,
    assumed: true,
    emit: async (layout) => ({
      files: emitComponent(layout, patchesFor(changesOf(plans), { among: workloads })),
      wiring: componentWiring(job),
    }),
    verify: async () => undefined,
  };
};
