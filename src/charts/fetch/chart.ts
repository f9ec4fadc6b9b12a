import { join, resolve } from 'node:path';
import type { Diagnostic, Position } from '../../diagnostics/diagnostic.js';
import { allOrFail, badInput, InputError, toolFailure } from '../../diagnostics/failure.js';
import { cached, digest } from '../../io/cache.js';
import { isWithin, physicalPath, posixRelative, showPath } from '../../io/paths.js';
import { kindOf, type Located, notFound } from '../../io/read.js';
import { lazy } from '../../kube/memo.js';
import { type Data, dataAt, listAt } from '../../kube/path.js';
import { type Context, newScratch } from '../../repo/context.js';
import { isAnswer } from '../../repo/deployer.js';
import { unread } from '../../repo/field-table.js';
import { checkoutDoubts } from '../../repo/mirrors.js';
import { loadStream } from '../../yaml/load.js';
import type { ChartReference, Revision } from '../release.js';
import type { ValuesText } from '../values.js';
import { describeWanted, wantedOf } from './address.js';
import { type Chart, filesOf, readStoredChart, unpack } from './chart-files.js';
import { type ChartFiles, type Dependency, partsOf, textOf, versionIn } from './chart-tree.js';
import { checkDependencies, packed, withoutLeftovers } from './dependencies.js';
import { inScratch, locate } from './remote.js';
import { isWanted, satisfies } from './versions.js';
import type { RemoteChart, Wanted } from './wanted.js';

/** What a chart is opened with. `parents` are the folders of the charts that it is a dependency of. */
interface Opening extends Pick<ChartReference, 'repositories'> {
  context: Context;
  parents: readonly string[];
}

function checkLocalChart(chart: Located): void {
  const kind = kindOf(chart.path);
  const fix =
    'name a folder, a .tgz or oci://..., or add "repo" and "version". ALIAS/NAME needs "helm repo add" first';
  if (!kind) throw new InputError(notFound(chart, fix));
  if (kind === 'file' || kindOf(join(chart.path, 'Chart.yaml'))) return;
  const message = `${showPath(chart.path)} has no Chart.yaml`;
  throw badInput('wrong-source', message, "name the chart's own folder", chart.at);
}

export const digestOf = (files: ChartFiles): string =>
  digest([...files].sort(([a], [b]) => (a < b ? -1 : 1)).flat());

function chartAt({ path, digest }: Pick<Chart, 'path' | 'digest'>, doubts: Diagnostic[] = []): Chart {
  return { path, digest, doubts, parts: lazy(async () => partsOf(await unpack(await filesOf(path), path))) };
}

const doubting = (chart: Chart, doubts: Diagnostic[]): Chart => ({
  ...chart,
  doubts: [...chart.doubts, ...doubts],
});

const versionOf = ({ path, digest }: Chart): Promise<string> =>
  cached(['version', digest], async () => versionIn(await filesOf(path)));

/** A copy of a chart proves nothing about a release of another version. `name` is what the user calls the copy. */
async function copyDoubts(copy: Chart, name: string, wanted: Wanted): Promise<Diagnostic[]> {
  const { version, filter, tag, digest } = wanted;
  if (!(version ?? tag ?? digest)) return [];
  const has = await versionOf(copy);
  const fact = `the chart ${name} is version ${has}`;
  if (!version) {
    const cause = `${fact}, and only the registry can tell whether that is ${describeWanted(wanted)}`;
    return [unread(cause, 'pin a version in the release, or point "mirrors" at an oci:// address')];
  }
  const cause = `${fact}, and ${version}${filter ? ` with the filter ${filter}` : ''} is deployed`;
  return isWanted(has, wanted) ? [] : [unread(cause, 'replace the copy with the version that is deployed')];
}

async function openDependency(dependency: Dependency, folder: string, opening: Opening): Promise<Chart> {
  const { name, repository, version } = dependency;
  const fail = (cause: string, fix: string): Error =>
    toolFailure('chart-unavailable', `${showPath(folder)} depends on ${name}: ${cause}`, fix);
  const byHand = 'make "helm dependency build" work, or put the subchart in charts/';
  if (!repository) throw fail('it is not in charts/, and has no repository', byHand);
  if (opening.parents.includes(folder)) throw fail('the charts depend on each other', byHand);
  const inner = { ...opening, parents: [...opening.parents, folder] };
  try {
    if (!repository.startsWith('file://'))
      return await openRemote({ name, repo: repository, version }, inner);
    const path = resolve(folder, repository.slice('file://'.length));
    checkLocalChart({ path });
    const chart = await openLocal(physicalPath(path), inner);
    const has = version && (await versionOf(chart));
    if (!has || satisfies(has, version)) return chart;
    const fix = 'ask for that version in Chart.yaml, and run "helm dependency update"';
    throw toolFailure('chart-unavailable', `${showPath(path)} is version ${has}, and not ${version}`, fix);
  } catch (failure) {
    const [first] = isAnswer(failure) ? failure.diagnostics : [];
    throw first && first.code !== 'tool-missing' ? fail(first.message, first.fix) : failure;
  }
}

/** Dependencies that a chart lacks, and other `defaults`, go into a copy, never into the user's folder. */
async function openLocal(path: string, opening: Opening, defaults?: string): Promise<Chart> {
  const { context } = opening;
  const { files: all, paths } = readStoredChart(path, (folder) => context.outputFolders().has(folder));
  for (const each of paths) context.files.dependOn(each);
  const files = withoutLeftovers(all, path);
  const stored = { path, digest: digestOf(files) };
  const { missing, doubts } = await checkDependencies(files, path, stored.digest);
  // The run may be about to edit the defaults, or those of a subchart.
  const texts = new Map(
    context.files.changesIn(path).map(([file, text]) => [posixRelative(path, file), text]),
  );
  const revised = [...(defaults === undefined ? texts : texts.set('values.yaml', defaults))]
    .filter(([name]) => name === 'values.yaml' || (name.endsWith('/values.yaml') && files.has(name)))
    .flatMap(([name, text]) =>
      (text ?? undefined) === files.get(name)?.toString() ? [] : [[name, Buffer.from(text ?? '')] as const],
    );
  if (missing.length + revised.length === 0) return chartAt(stored, doubts);

  const subcharts = await allOrFail(missing.map((each) => openDependency(each, path, opening)));
  const own = new Map([...files, ...revised]);
  const scratch = newScratch(context);
  for (const [name, bytes] of own) scratch.write(join('chart', name), bytes);
  for (const [index, subchart] of subcharts.entries())
    scratch.write(`chart/charts/fetched-${index}.tgz`, await packed(subchart, context));
  const whole = digest([digestOf(own), ...subcharts.map((each) => each.digest)]);
  doubts.push(...subcharts.flatMap((each) => each.doubts));
  return chartAt({ path: join(scratch.folder, 'chart'), digest: whole }, doubts);
}

async function openRemote(chart: RemoteChart & { at?: Position }, opening: Opening): Promise<Chart> {
  const { context, repositories } = opening;
  if (chart.archive) return chartAt(inScratch(Buffer.from(chart.archive, 'base64'), context));
  const found = await locate({ ...chart, repositories }, context);
  if (typeof found !== 'string') return chartAt(found);
  const copy = await openLocal(physicalPath(found), opening);
  return doubting(copy, await copyDoubts(copy, showPath(found), wantedOf(chart)));
}

const metadataOf = (files: ChartFiles): Data =>
  dataAt(loadStream(textOf(files, 'Chart.yaml'), 'Chart.yaml')[0]);

/** A copy of a chart with a deploy's changes. Its doubts are those about the subcharts that were added. */
async function revise({ path }: Chart, revision: Revision, context: Context): Promise<Chart> {
  const scratch = newScratch(context);
  const write = (files: ChartFiles, folder: string): void => {
    for (const [name, bytes] of files)
      if (isWithin(join(folder, name), folder)) scratch.write(join(folder, name), bytes);
  };
  const files = await filesOf(path);
  write(files, 'chart');
  if (revision.defaults !== undefined) scratch.write('chart/values.yaml', revision.defaults);
  const added: Data[] = [];
  const doubts: Diagnostic[] = [];
  for (const [index, { chart, alias }] of (revision.dependencies ?? []).entries()) {
    const subchart = await fetchFiles(chart, context);
    doubts.push(...subchart.doubts);
    write(subchart.files, `chart/charts/added-${index}`);
    added.push({ name: metadataOf(subchart.files).name, version: '>=0.0.0-0', alias });
  }
  const metadata = metadataOf(files);
  const dependencies = [...listAt(metadata, 'dependencies'), ...added];
  if (added.length > 0) scratch.write('chart/Chart.yaml', JSON.stringify({ ...metadata, dependencies }));
  const folder = join(scratch.folder, 'chart');
  return chartAt({ path: folder, digest: digestOf(readStoredChart(folder).files) }, doubts);
}

export async function openChart(
  chart: ChartReference,
  context: Context,
  values: readonly ValuesText[] = [],
): Promise<Chart> {
  const { revision, deployed, checkout, at, ...plain } = chart;
  const opening = { context, repositories: chart.repositories, parents: [] };
  if (revision) {
    const base = await openChart({ ...chart, revision: undefined }, context, values);
    const key = ['revised chart', base.path, revision];
    return doubting(await context.once(key, () => revise(base, revision, context)), base.doubts);
  }
  const path = 'path' in plain && plain.path;
  if (path) checkLocalChart({ path, at });
  // Where the file that is edited in place is the chart's own, its defaults too are read without our entries.
  const defaults = values.find(({ name }) => path && name === showPath(join(path, 'values.yaml')))?.text;
  const opened = await context.once(['chart', plain, defaults], () =>
    'path' in plain
      ? openLocal(physicalPath(plain.path), opening, defaults)
      : openRemote({ ...plain, at }, opening),
  );
  const place = 'path' in plain ? showPath(plain.path) : plain.name;
  return doubting(opened, [
    ...(await copyDoubts(opened, place, deployed?.version ? deployed : {})),
    ...(checkout ? checkoutDoubts(checkout, context) : []),
  ]);
}

export async function fetchFiles(
  chart: ChartReference,
  context: Context,
): Promise<{ files: ChartFiles; doubts: Diagnostic[] }> {
  const { path, doubts } = await openChart(chart, context);
  return { files: await filesOf(path), doubts };
}
