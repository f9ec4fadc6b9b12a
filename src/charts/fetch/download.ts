import { join, parse, resolve } from 'node:path';
import type { Position } from '../../diagnostics/diagnostic.js';
import { toolFailure } from '../../diagnostics/failure.js';
import { messageOf, pullArguments, type Helm, type RemoteChart } from '../../io/helm.js';
import { showPath } from '../../io/paths.js';
import type { Finished } from '../../io/process.js';
import { kindOf, type Inputs } from '../../io/read.js';
import type { Scratch } from '../../io/scratch.js';
import { walk } from '../../io/walk.js';
import { readStoredChart, unpack } from './chart-files.js';
import { dependenciesOf, subchartsOf, type ChartFiles, type Dependency } from './chart-tree.js';

const LOOPBACK_REGISTRY = /^oci:\/\/(?:localhost|127(?:\.\d+){3}|\[::1\])[:/]/;

/** As with Docker, a registry on this machine may speak plain HTTP. */
async function allowingPlainHttp(
  places: readonly (string | undefined)[],
  run: (flags: string[]) => Promise<Finished>,
): Promise<Finished> {
  const result = await run([]);
  const mayRetry = !result.ok && /HTTP response to HTTPS/.test(result.stderr);
  return mayRetry && places.some((place) => LOOPBACK_REGISTRY.test(place ?? ''))
    ? run(['--plain-http'])
    : result;
}

/** Returns the path of the archive. */
export async function pullChart(
  chart: RemoteChart & { at?: Position },
  helm: Helm,
  scratch: Scratch,
): Promise<string> {
  const result = await allowingPlainHttp([chart.repo, chart.name], (flags) =>
    helm.run(pullArguments(chart, scratch.folder, flags)),
  );
  const [archive] = walk(scratch.folder).files;
  if (result.ok && archive) return join(scratch.folder, archive);
  const fix =
    'check the name, repo and version, and "helm registry login". Or set helm.chart to a local copy';
  const message = `helm cannot pull ${chart.name}:\n${messageOf(result)}`;
  throw toolFailure('chart-unavailable', message, fix, chart.at);
}

export function missingDependencies(files: ChartFiles): Dependency[] {
  const present = subchartsOf(files);
  return dependenciesOf(files).filter(({ name }) => !present.has(name));
}

async function dependencyBuild(
  copy: string,
  dependencies: readonly Dependency[],
  helm: Helm,
  scratch: Scratch,
): Promise<Finished> {
  const repositories = [...new Set(dependencies.map(({ repository }) => repository ?? ''))];
  const build = (own: string[], env?: Record<string, string>): Promise<Finished> =>
    allowingPlainHttp(repositories, (flags) =>
      helm.run(['dependency', 'build', ...own, ...flags, '--', copy], { env }),
    );
  const web = repositories.filter((url) => /^https?:/.test(url));
  const usesIndex = web.length > 0 || repositories.some((url) => /^(?:@|alias:)/.test(url));
  const result = await build(usesIndex ? [] : ['--skip-refresh']);
  if (result.ok || !/no repository definition|no cached repo/.test(result.stderr)) return result;

  // With a Chart.lock, helm wants each repository added. They are added to a list of our own, not the user's.
  const env = {
    HELM_REPOSITORY_CONFIG: join(scratch.folder, 'repositories.yaml'),
    HELM_REPOSITORY_CACHE: join(scratch.folder, 'repository-cache'),
  };
  for (const [index, url] of web.entries()) {
    const added = await helm.run(['repo', 'add', '--force-update', '--', `dependency-${index}`, url], {
      env,
    });
    if (!added.ok) return added;
  }
  return build([], env);
}

/**
 * Copies a chart and builds its dependencies there, never in the user's folder. The copy stands at the same
 * path below the scratch folder, as does each `file://` dependency, so that Chart.lock still holds.
 */
export async function buildInCopy(
  folder: string,
  helm: Helm,
  scratch: Scratch,
  inputs: Inputs,
  seen = new Set<string>(),
): Promise<string> {
  const inside = join('tree', folder.slice(parse(folder).root.length));
  const copy = join(scratch.folder, inside);
  if (seen.has(folder) || kindOf(folder) !== 'folder') return copy;
  seen.add(folder);
  const { files, paths } = readStoredChart(folder);
  for (const path of paths) inputs.add(path);
  for (const [name, bytes] of files) scratch.write(join(inside, name), bytes);
  if (missingDependencies(await unpack(files, folder)).length === 0) return copy;

  const dependencies = dependenciesOf(files);
  for (const { repository } of dependencies) {
    if (repository?.startsWith('file://'))
      await buildInCopy(resolve(folder, repository.slice('file://'.length)), helm, scratch, inputs, seen);
  }
  const result = await dependencyBuild(copy, dependencies, helm, scratch);
  if (result.ok) return copy;
  const message = `helm cannot build the dependencies of ${showPath(folder)}:\n${messageOf(result).replaceAll(join(scratch.folder, 'tree'), '')}`;
  const fix = 'make "helm dependency build" work, or put the subcharts in charts/';
  throw toolFailure('dependencies-unavailable', message, fix);
}
