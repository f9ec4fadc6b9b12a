import { join } from 'node:path';
import { releaseOf, type Release } from '../../charts/release.js';
import type { PostRendering } from '../../charts/source.js';
import { byHelm } from '../../charts/values-file.js';
import { withoutUserinfo } from '../../diagnostics/diagnostic.js';
import { shellLine } from '../../diagnostics/format.js';
import { POST_RENDER } from '../../forms/form.js';
import { WITH_HELM_PLUGIN } from '../../io/helm-plugin.js';
import { csv } from '../../io/helm.js';
import { showPath } from '../../io/paths.js';
import type { Job } from '../../repo/job.js';
import { injectWords } from '../../repo/wiring.js';

function releaseWords({ run, target, folder }: Job): string[] {
  const { chart, name, namespace } = releaseOf(
    target.helm,
    { name: target.component },
    run.spec.folder,
  ) as Release;
  const ours = join(folder, 'values.yaml');
  const files = target.helm.values.map(({ path }) => path);
  const place =
    'path' in chart
      ? // To helm, `charts/web` may be the chart "web" of a repository "charts".
        [showPath(chart.path).replace(/^(?![./])/, './')]
      : chart.repo?.startsWith('oci://')
        ? [`${chart.repo.replace(/\/+$/, '')}/${chart.name}`]
        : [chart.name, ...(chart.repo ? ['--repo', chart.repo] : [])];
  return [
    name,
    ...place.map(withoutUserinfo),
    ...('version' in chart && chart.version ? ['--version', chart.version] : []),
    ...(namespace === 'default' ? [] : ['--namespace', namespace]),
    ...(target.emit === 'values' && !files.includes(ours) ? [...files, ours] : files).flatMap((file) => [
      '-f',
      csv(showPath(file)),
    ]),
  ];
}

export const installCommand = (job: Job): string =>
  shellLine(['helm', 'upgrade', '--install', ...releaseWords(job)]);

/** Helm 4 takes only a plugin as its post-renderer. */
export const helmPostRendering = (job: Job, major: number): PostRendering =>
  byHelm(job, major, (isHidden) => {
    const patch = showPath(join(job.folder, POST_RENDER));
    const words = releaseWords(job);
    if (isHidden) {
      const pipe = `${shellLine(['helm', 'template', ...words])} | ${shellLine(['tolerate', ...injectWords(job)])}`;
      return `its patch is in ${patch}, but Helm 3 hides hooks from a post-renderer. Use Helm 4, or apply the output of:\n${pipe}`;
    }
    const flags = [
      '--post-renderer',
      'tolerate',
      ...injectWords(job).flatMap((word) => ['--post-renderer-args', word]),
    ];
    return [
      `its patch is in ${patch}. To apply it, ${job.target.helm.postRender ? '' : 'set "postRender: true" and '}deploy with:`,
      `${major < 4 ? '' : `${WITH_HELM_PLUGIN} `}${shellLine(['helm', 'upgrade', '--install', ...words, ...flags])}`,
    ].join('\n');
  });
