// How a release gets our output, where a person runs helm or a kustomization inflates the chart.

import { join, resolve } from 'node:path';
import { type ChartReference, type Release, releaseOf } from '../../charts/release.js';
import type { Lacks, PostRendering } from '../../charts/source.js';
import { byHelm } from '../../charts/values-file.js';
import { withoutUserinfo } from '../../diagnostics/diagnostic.js';
import { shellLine } from '../../diagnostics/format.js';
import { POST_RENDER } from '../../forms/form.js';
import { WITH_HELM_PLUGIN } from '../../io/helm-plugin.js';
import { csv } from '../../io/helm.js';
import { physicalPath, showPath, wayFrom } from '../../io/paths.js';
import { dataAt, listAt, textAt } from '../../kube/path.js';
import { repositoryOf } from '../../repo/deployers.js';
import { injectWords, type Job, valuesFileOf } from '../../repo/job.js';
import { valuesFilesOf } from '../../repo/kustomization.js';
import { byHand, type Wiring } from '../../repo/wiring.js';
import { outOfReach } from '../../routes/places.js';
import { splitName } from '../../spec/select.js';

export const releaseNameOf = ({ target }: Job): string =>
  splitName(target.component).unit ?? target.component;

function chartWords(chart: ChartReference): string[] {
  // To helm, `charts/web` may be the chart "web" of a repository "charts".
  if ('path' in chart) return [showPath(chart.path).replace(/^(?![./])/, './')];
  const { name, repo } = chart;
  if (repo?.startsWith('oci://')) return [`${repo.replace(/\/+$/, '')}/${name}`];
  return repo ? [name, '--repo', repo] : [name];
}

function releaseWords(job: Job): string[] {
  const { run, target, route, folder } = job;
  const release = releaseOf(target.helm, { name: releaseNameOf(job) }, run.spec.folder) as Release;
  const { chart, name, namespace } = release;
  const ours = valuesFileOf(folder);
  const files = target.helm.values.map(({ path }) => path);
  if (route.isValuesFile && !files.map(physicalPath).includes(ours)) files.push(ours);
  return [
    name,
    ...chartWords(chart).map(withoutUserinfo),
    ...('version' in chart && chart.version ? ['--version', chart.version] : []),
    ...(namespace === 'default' ? [] : ['--namespace', namespace]),
    ...files.flatMap((file) => ['-f', csv(showPath(file))]),
  ];
}

/** The command that deploys the release. With `major`, the version of helm, it also applies our patches. */
function installCommand(job: Job, major?: number): string {
  const install = ['helm', 'upgrade', '--install', ...releaseWords(job)];
  if (major === undefined) return shellLine(install);
  const args = injectWords(job).flatMap((word) => ['--post-renderer-args', word]);
  // Helm 4 takes only a plugin as its post-renderer.
  return `${major < 4 ? '' : `${WITH_HELM_PLUGIN} `}${shellLine([...install, '--post-renderer', 'tolerate', ...args])}`;
}

export const helmPostRendering = (job: Job, major: number): PostRendering =>
  byHelm(job, major, (isHidden) => {
    const patch = showPath(join(job.folder, POST_RENDER));
    if (isHidden) {
      const pipe = `${shellLine(['helm', 'template', ...releaseWords(job)])} | ${shellLine(['tolerate', ...injectWords(job)])}`;
      return `its patch is in ${patch}, but Helm 3 hides hooks from a post-renderer. Use Helm 4, or apply the output of:\n${pipe}`;
    }
    const setting = job.target.helm.postRender ? '' : 'set "postRender: true" and ';
    return `its patch is in ${patch}. To apply it, ${setting}deploy with:\n${installCommand(job, major)}`;
  });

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
  return job.route.isValuesFile
    ? [byHand(job, `pass the generated values after your own: helm upgrade ... ${flag}`)]
    : [];
}
