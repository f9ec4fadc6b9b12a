import { join } from 'node:path';
import { shellLine } from '../../diagnostics/format.js';
import { showPath } from '../../io/paths.js';
import type { Data } from '../../kube/path.js';
import { releaseOf } from '../../charts/release.js';
import { loadValues, mergeValues } from '../../charts/values.js';
import { planUnseen } from '../../charts/declared.js';
import { valuesHome, type ValuesHome } from '../../charts/helm-values.js';
import type { Job, Pipeline, Planned } from '../../repo/job.js';

/** Sets the declared paths without rendering. `defaults` are the chart's, where it could be read. */
export function unrendered(job: Job, home: ValuesHome, defaults?: Data): Planned {
  const values = mergeValues(defaults ?? {}, loadValues(home.layers.values));
  const { blind, assignments } = planUnseen(job, values, defaults !== undefined);
  const wiring = `pass it last: helm upgrade ... ${shellLine(['-f', showPath(join(job.folder, 'values.yaml'))])}`;
  return {
    plans: [],
    blind,
    emit: async (layout) => ({ ...home.emit(assignments, values, layout), wiring }),
    verify: async () => undefined,
  };
}

export const pipeline: Pipeline = async (job) => {
  const { target, run } = job;
  const home = await valuesHome(job, target.helm.values);
  const release = releaseOf(target.helm, { name: target.component, ...home.layers }, run.spec.folder);
  if (!release) return unrendered(job, home);
  const { defaultsWithoutHelm, probed } = await import('../../charts/helm-chart.js');
  const defaults = await defaultsWithoutHelm(job, release);
  return defaults ? unrendered(job, home, defaults) : probed(job, release, home);
};
