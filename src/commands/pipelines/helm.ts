import { emitValues } from '../../emit/values.js';
import { showPath } from '../../io/paths.js';
import { withWholeLists } from '../../kube/values.js';
import { loadValues } from '../../sources/helm/values.js';
import { planUnseen } from './declared.js';
import type { Pipeline } from './pipeline.js';

export const pipeline: Pipeline = async (job) => {
  const layers = job.target.helm.values.map((file) => ({
    name: showPath(file.path),
    text: job.run.inputs.read(file),
  }));
  const values = loadValues(layers);
  const { blind, assignments } = planUnseen(job, values, false);
  return {
    plans: [],
    blind,
    emit: async (layout) => ({
      files: emitValues(
        layout,
        withWholeLists(assignments, () => values),
      ),
    }),
    verify: async () => undefined,
  };
};
