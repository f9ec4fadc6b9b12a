import { join } from 'node:path';
import { shellLine } from '../../diagnostics/format.js';
import { helmPluginFolder } from '../../io/helm-plugin.js';
import { showPath } from '../../io/paths.js';
import { STDIN } from '../../io/read.js';
import type { Release } from '../../charts/release.js';
import type { Job } from '../../repo/job.js';
import type { PostRendering } from '../../charts/planning.js';

function releaseWords({ target, folder }: Job, { chart, name, namespace }: Release): string[] {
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
    ...place,
    ...('version' in chart && chart.version ? ['--version', chart.version] : []),
    ...(namespace === 'default' ? [] : ['--namespace', namespace]),
    ...(target.emit === 'values' && !files.includes(ours) ? [...files, ours] : files).flatMap((file) => [
      '-f',
      showPath(file),
    ]),
  ];
}

export const installCommand = (job: Job, release: Release): string =>
  shellLine(['helm', 'upgrade', '--install', ...releaseWords(job, release)]);

/** The arguments with which `tolerate` does to a render what post-render/ does. */
export const injectWords = ({ run: { spec }, target: { component, environment } }: Job): string[] => [
  'inject',
  `--spec=${spec.file === STDIN ? 'SPEC' : showPath(spec.file)}`,
  `--component=${component}`,
  ...(environment === null ? [] : [`--env=${environment}`]),
];

/** Post-rendering by the helm command itself. Helm 3 hides hooks from it, and Helm 4 takes only a plugin. */
export function helmPostRendering(job: Job, release: Release, major: number): PostRendering {
  const isHidden = (hooks: readonly string[]): boolean => major < 4 && hooks.length > 0;
  const patch = showPath(join(job.folder, 'post-render'));
  return {
    covers: ({ hooks }) => job.target.helm.postRender === true && !isHidden(hooks),
    advice({ hooks }) {
      const words = releaseWords(job, release);
      if (isHidden(hooks)) {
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
        ...(major < 4 ? [] : [shellLine(['helm', 'plugin', 'install', helmPluginFolder()])]),
        shellLine(['helm', 'upgrade', '--install', ...words, ...flags]),
      ].join('\n');
    },
  };
}
