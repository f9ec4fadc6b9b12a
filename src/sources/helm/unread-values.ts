import { basename, dirname, join } from 'node:path';
import { type Diagnostic, startOf } from '../../diagnostics/diagnostic.js';
import { listed } from '../../diagnostics/format.js';
import { showPath, wayFrom } from '../../io/paths.js';
import type { Deployer } from '../../repo/deployer.js';
import { unread } from '../../repo/field-table.js';
import type { Job } from '../../repo/job.js';
import type { Repository } from '../../repo/repository.js';
import { printFlow } from '../../yaml/print.js';

// Values files that lie beside a chart, and that nothing reads, are a sign of a command that installs it.

const VALUES_FILE = /^(?:values[-._](.+)|(.+)[-._]values)\.ya?ml$/;

/** The cluster that a values file is named for. */
const clusterIn = (file: string): string | undefined =>
  VALUES_FILE.exec(basename(file))?.slice(1).find(Boolean);

export const byCluster = (files: readonly string[]): Map<string, string> =>
  new Map(files.map((file) => [clusterIn(file) ?? '', file]));

/** One that is named for a known cluster is no sign: that cluster has the chart switched off. */
export function unreadValuesOf(
  chart: string,
  deployers: readonly Deployer[],
  repository: Repository,
  { run }: Job,
): string[] {
  const beside = repository.filesBelow(chart).filter((file) => dirname(file) === chart && clusterIn(file));
  if (beside.length === 0) return [];
  const known = run.once(
    ['values that are read'],
    () =>
      new Set([
        ...deployers.flatMap((each) => [...(each.chart?.values ?? []), each.entry?.environment]),
        ...run.spec.targets.flatMap(({ helm }) => helm.values.map(({ path }) => run.files.physical(path))),
      ]),
  );
  return beside.filter((file) => !known.has(file) && !known.has(clusterIn(file)) && !run.ignores(file));
}

/** The files elsewhere that have only keys of a chart's values, and may place a pod or switch one on. */
export function fittingValuesOf(chart: string, repository: Repository): string[] {
  const { context } = repository;
  const mayBeValues = (file: string): boolean =>
    !/\/(?:ci|tests?|examples?)\//.test(file.slice(repository.root.length)) &&
    !(basename(file) === 'values.yaml' && repository.files.has(join(dirname(file), 'Chart.yaml'))) &&
    /olerations|enabled/.test(repository.peek(file)) &&
    !/^apiVersion:/m.test(repository.peek(file)) &&
    !context.ignores(file);
  const all = context.once(['loose values', repository.root], () =>
    [...repository.files].filter(mayBeValues),
  );
  const defaults = repository.mapIn(join(chart, 'values.yaml')) ?? {};
  return all.filter((file) => {
    const keys = Object.keys(repository.mapIn(file) ?? {});
    const isBeside = dirname(file) === chart && clusterIn(file);
    return !isBeside && keys.length > 0 && keys.every((key) => key in defaults);
  });
}

export function doubtsOfValues(chart: string, files: readonly string[], { run }: Job): Diagnostic[] {
  if (!files[0]) return [];
  const names = files.map((file) => basename(file));
  const pattern = join(chart, basename(files[0]).replace(clusterIn(files[0]) ?? '', '{environment}'));
  const entry = { helm: { chart: wayFrom(run.specFolder, chart), values: wayFrom(run.specFolder, pattern) } };
  const cause = `what ${showPath(chart)} renders with ${listed(names, 3)}, which nothing is known to read`;
  const fix = `if a command installs it so, list the "environments" ${listed([...byCluster(files).keys()], 3)}, and add: deploy: ${printFlow([entry])}\nIf not, list the files under "ignore"`;
  return [unread(cause, fix, startOf(showPath(files[0])))];
}
