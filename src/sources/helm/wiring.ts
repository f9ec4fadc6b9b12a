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

/** Adds our values to each entry of a kustomization's `helmCharts` that inflates the chart with the component's values. */
function helmChartsWiring(job: Job): Wiring[] | undefined {
  const { run, target, folder } = job;
  const ours = valuesFileOf(folder);
  const own = target.helm.values.map(({ path }) => physicalPath(path)).filter((path) => path !== ours);
  // Nothing tells such a release from others, so the repository need not be listed.
  if (own.length === 0 && !target.helm.chart) return undefined;
  const entries = repositoryOf(job)
    .kustomizations()
    .flatMap(({ file, folder: lister, data, chartHome = '' }) =>
      listAt(data, 'helmCharts').flatMap((chart, index) => {
        const name = textAt(chart, 'name') ?? '';
        const files = valuesFilesOf(chart, lister);
        const isSame =
          own.length > 0
            ? own.every((path) => files.includes(path))
            : files.every((path) => path === ours) &&
              physicalPath(join(chartHome, name)) ===
                physicalPath(resolve(run.spec.folder, target.helm.chart?.name ?? ''));
        return isSame ? { file, lister, chart, index, name, isWired: files.includes(ours) } : [];
      }),
    );
  if (entries.length === 0) return undefined;
  return entries
    .filter(({ isWired }) => !isWired)
    .map(({ file, lister, chart, index, name }) => ({
      folder,
      wires: [
        {
          file,
          holder: { path: ['helmCharts', index], name: `the chart ${name}` },
          path: ['additionalValuesFiles'],
          entry: wayFrom(lister, ours),
        },
      ],
      obstacle:
        Object.keys(dataAt(chart, 'valuesInline')).length > 0
          ? 'the generated values do not take its valuesInline into account, and may hide them. Make that kustomization the source'
          : outOfReach(job, lister),
    }));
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
