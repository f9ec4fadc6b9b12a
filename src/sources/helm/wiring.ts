import { join, resolve } from 'node:path';
import type { Lacks } from '../../charts/source.js';
import { shellLine } from '../../diagnostics/format.js';
import { csv } from '../../io/helm.js';
import { physicalPath, showPath, wayFrom } from '../../io/paths.js';
import { dataAt, listAt, textAt } from '../../kube/path.js';
import { repositoryOf } from '../../repo/deployers.js';
import { type Job, valuesFileOf } from '../../repo/job.js';
import { valuesFilesOf } from '../../repo/kustomization.js';
import { byHand, type Wiring } from '../../repo/wiring.js';
import { outOfReach } from '../../routes/places.js';
import { installCommand } from './commands.js';

const HIDES_INLINE =
  'the generated values do not take its valuesInline into account, and may hide them. Make that kustomization the source';

/** Adds our values to each entry of `helmCharts` that inflates the chart with the component's values. Undefined where none does. */
function helmChartsWiring(job: Job): Wiring[] | undefined {
  const { run, target, folder } = job;
  const ours = valuesFileOf(folder);
  const own = target.helm.values.map(({ path }) => physicalPath(path)).filter((path) => path !== ours);
  // Nothing tells such a release from others, so the repository need not be listed.
  if (own.length === 0 && !target.helm.chart) return undefined;
  const isSame = (files: string[], home: string): boolean =>
    own.length > 0
      ? own.every((path) => files.includes(path))
      : files.every((path) => path === ours) &&
        physicalPath(home) === physicalPath(resolve(run.spec.folder, target.helm.chart?.name ?? ''));
  let wirings: Wiring[] | undefined;
  for (const { file, folder: lister, data, chartHome = '' } of repositoryOf(job).kustomizations()) {
    for (const [index, chart] of listAt(data, 'helmCharts').entries()) {
      const name = textAt(chart, 'name') ?? '';
      const files = valuesFilesOf(chart, lister);
      if (!isSame(files, join(chartHome, name))) continue;
      wirings ??= [];
      if (files.includes(ours)) continue;
      const holder = { path: ['helmCharts', index], name: `the chart ${name}` };
      const wires = [{ file, holder, path: ['additionalValuesFiles'], entry: wayFrom(lister, ours) }];
      const hasInline = Object.keys(dataAt(chart, 'valuesInline')).length > 0;
      wirings.push({ folder, wires, obstacle: hasInline ? HIDES_INLINE : outOfReach(job, lister) });
    }
  }
  return wirings;
}

/** For a release that no object of the repository describes. */
export function helmWiring(job: Job, { postRenderer }: Lacks): Wiring[] {
  const { target, folder } = job;
  const inflating = job.route.isValuesFile ? helmChartsWiring(job) : undefined;
  if (inflating) return inflating;
  if (target.helm.chart) return [byHand(job, installCommand(job, postRenderer))];
  const flag = shellLine(['-f', csv(showPath(valuesFileOf(folder)))]);
  return job.route.isValuesFile ? [byHand(job, `pass it last: helm upgrade ... ${flag}`)] : [];
}
