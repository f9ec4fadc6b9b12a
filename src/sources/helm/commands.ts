import { join } from 'node:path';
import { type ChartReference, type Release, releaseOf } from '../../charts/release.js';
import type { PostRendering } from '../../charts/source.js';
import { byHelm } from '../../charts/values-file.js';
import { withoutUserinfo } from '../../diagnostics/diagnostic.js';
import { shellLine } from '../../diagnostics/format.js';
import { POST_RENDER } from '../../forms/form.js';
import { WITH_HELM_PLUGIN } from '../../io/helm-plugin.js';
import { csv } from '../../io/helm.js';
import { physicalPath, showPath } from '../../io/paths.js';
import { injectWords, type Job, valuesFileOf } from '../../repo/job.js';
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
  const { chart, name, namespace } = releaseOf(
    target.helm,
    { name: releaseNameOf(job) },
    run.spec.folder,
  ) as Release;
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
export function installCommand(job: Job, major?: number): string {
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
