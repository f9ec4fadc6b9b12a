import { basename, dirname, join, resolve } from 'node:path';
import { asDoubt, type Diagnostic, holding, warning } from '../../diagnostics/diagnostic.js';
import { listed } from '../../diagnostics/format.js';
import { showPath } from '../../io/paths.js';
import { listAt, textAt } from '../../kube/path.js';
import type { Deployer } from '../../repo/deployer.js';
import type { Job } from '../../repo/job.js';
import type { Repository } from '../../repo/repository.js';

export interface LocalChart {
  path: string;
  name: string;
  isLibrary: boolean;
  dependencies: unknown[];
}

export function readChart(path: string, repository: Repository): LocalChart {
  const data = repository.mapIn(join(path, 'Chart.yaml'));
  const legacy = join(path, 'requirements.yaml');
  return {
    path,
    name: textAt(data, 'name') ?? '',
    isLibrary: data?.type === 'library',
    dependencies: listAt(repository.files.has(legacy) ? repository.mapIn(legacy) : data, 'dependencies'),
  };
}

/** The folders of the charts that one depends on by `file://`. */
export const localDependenciesOf = ({ path, dependencies }: LocalChart): string[] =>
  dependencies
    .map((each) => textAt(each, 'repository') ?? '')
    .flatMap((url) => (url.startsWith('file://') ? resolve(path, url.slice('file://'.length)) : []));

/** A chart's own values are also those of each chart that has it as a part, where they may hide a list. */
export function doubtsOfParents(
  chart: string,
  deployers: readonly Deployer[],
  repository: Repository,
  { run, target }: Job,
): Diagnostic[] {
  const charts = run.once(['local charts', repository.root], () =>
    [...repository.files].flatMap((file) =>
      basename(file) === 'Chart.yaml' ? readChart(dirname(file), repository) : [],
    ),
  );
  const family = new Set([chart]);
  for (const part of family)
    for (const each of charts) if (localDependenciesOf(each).includes(part)) family.add(each.path);
  const releases = (): string => JSON.stringify(repository.ofKind('HelmRelease').map(({ object }) => object));
  const isDeployed = (path: string): boolean =>
    deployers.some((each) => each.path === path) || releases().includes(`/${basename(path)}"`);
  const parents = [...family]
    .filter((path) => path !== chart && !run.ignores(path))
    .filter((path) => isDeployed(path) || !isDeployed(chart));
  if (parents.length === 0) return [];
  const message = `${showPath(join(chart, 'values.yaml'))} is also read by ${listed(parents.map(showPath))}, whose pods an edit could change or take a toleration from`;
  const fix =
    'have its release read a values file of its own. If either chart is not deployed by itself, list that under "ignore"';
  return [holding(asDoubt(warning('shared-values-file', message, fix, target.at)))];
}
