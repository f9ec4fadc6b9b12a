import { join, relative } from 'node:path';
import exactVersion from 'semver/functions/valid.js';
import { warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { badInput, InputError } from '../../diagnostics/failure.js';
import { cached, digest } from '../../io/cache.js';
import { openHelm, type Helm } from '../../io/helm.js';
import { physicalPath, showPath } from '../../io/paths.js';
import { kindOf, notFound, type Located } from '../../io/read.js';
import { Scratch } from '../../io/scratch.js';
import type { Context } from '../../repo/workspace.js';
import type { ChartReference } from '../release.js';
import type { ValuesText } from '../values.js';
import { readStoredChart, unpack } from './chart-files.js';
import { partsOf, type ChartFiles, type ChartPart } from './chart-tree.js';
import { buildInCopy, missingDependencies, pullChart } from './download.js';
import { writeRevision } from './revision.js';

/** A chart that helm can render without the network. */
export interface Chart {
  path: string;
  /** Of its content. */
  digest: string;
  parts(): Promise<ChartPart[]>;
}

export const helmOf = (context: Context): Promise<Helm> => context.once(['helm'], openHelm);

export function newScratch(context: Context): Scratch {
  const scratch = new Scratch();
  context.defer(scratch.remove);
  return scratch;
}

export function checkLocalChart(chart: Located): void {
  const kind = kindOf(chart.path);
  if (!kind)
    throw new InputError(notFound(chart, 'name a folder, a .tgz or oci://..., or add "repo" and "version"'));
  if (kind === 'file' || kindOf(join(chart.path, 'Chart.yaml'))) return;
  const message = `${showPath(chart.path)} has no Chart.yaml`;
  throw badInput('not-a-chart', message, "name the chart's own folder", chart.at);
}

export const readParts = async (path: string): Promise<ChartPart[]> =>
  partsOf(await unpack(readStoredChart(path).files, path));

const digestOf = (files: ChartFiles): string =>
  digest([...files].sort(([a], [b]) => (a < b ? -1 : 1)).flat());

function chartAt(path: string, contentDigest: string): Chart {
  let parts: Promise<ChartPart[]> | undefined;
  return { path, digest: contentDigest, parts: () => (parts ??= readParts(path)) };
}

async function openLocal(path: string, defaults: string | undefined, context: Context): Promise<Chart> {
  const { files, paths } = readStoredChart(path, (folder) => context.outputFolders().has(folder));
  for (const each of paths) context.inputs.add(each);
  const chart = chartAt(path, digestOf(files));
  const isComplete = async (): Promise<boolean> =>
    missingDependencies(await unpack(files, path)).length === 0;
  const isRevised = defaults !== undefined && defaults !== files.get('values.yaml')?.toString();
  if (files.has('') || (!isRevised && (await cached(['complete', chart.digest], isComplete)))) return chart;
  const scratch = newScratch(context);
  const copy = await buildInCopy(path, await helmOf(context), scratch, context.inputs);
  if (isRevised) scratch.write(relative(scratch.folder, join(copy, 'values.yaml')), defaults);
  // helm stamps the time on what it packs and locks.
  const built = [...(await unpack(readStoredChart(copy).files, copy))].filter(
    ([name]) => !name.endsWith('.lock'),
  );
  return chartAt(copy, digestOf(new Map(built)));
}

export function versionWarnings(chart: ChartReference): Diagnostic[] {
  if (
    'path' in chart ||
    exactVersion(chart.version) ||
    /\.tgz$|@sha256:|:v?\d+\.\d+\.\d+[^/]*$/.test(chart.name)
  )
    return [];
  const which = chart.version
    ? `the version "${chart.version}" of ${chart.name} is a range`
    : `${chart.name} has no version`;
  const message = `${which}, so the chart that is deployed may not be the one that was probed`;
  const fix = 'pin an exact version, or run "tolerate generate --check" on a schedule';
  return [warning('version-range', message, fix, chart.at)];
}

/** A remote chart is pulled in every run: results are cached by content, and a version can be published twice. */
export function openChart(
  chart: ChartReference,
  context: Context,
  values: readonly ValuesText[] = [],
): Promise<Chart> {
  const { revision, ...plain } = chart;
  if (revision) {
    return context.once(['revised chart', { ...chart, at: null }], async () => {
      const folder = await writeRevision((await openChart(plain, context, values)).path, revision, context);
      return chartAt(folder, digestOf(readStoredChart(folder).files));
    });
  }
  if ('path' in chart) {
    checkLocalChart(chart);
    // Where the file that is edited in place is the chart's own, its defaults too are read without our entries.
    const defaults = values.find(({ name }) => name === showPath(join(chart.path, 'values.yaml')))?.text;
    return context.once(['chart', chart.path, defaults], () =>
      openLocal(physicalPath(chart.path), defaults, context),
    );
  }
  return context.once(['chart', chart.name, chart.repo, chart.version, chart.archive], async () => {
    const archive = chart.archive
      ? newScratch(context).write('chart.tgz', Buffer.from(chart.archive, 'base64'))
      : await pullChart(chart, await helmOf(context), newScratch(context));
    return chartAt(archive, digestOf(readStoredChart(archive).files));
  });
}
