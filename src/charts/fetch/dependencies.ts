import { join } from 'node:path';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { toolFailure } from '../../diagnostics/failure.js';
import { cached } from '../../io/cache.js';
import { guardsOf, IGNORED } from '../../io/git.js';
import { messageOf } from '../../io/helm.js';
import { showPath } from '../../io/paths.js';
import { kindOf, namesIn, readBytes } from '../../io/read.js';
import { withScratch } from '../../io/scratch.js';
import { listAt, textAt } from '../../kube/path.js';
import type { Context } from '../../repo/context.js';
import { unread } from '../../repo/field-table.js';
import { type Chart, unpack } from './chart-files.js';
import {
  type ChartFiles,
  dataOf,
  dependenciesOf,
  type Dependency,
  subchartsIn,
  textOf,
} from './chart-tree.js';
import { helmOf } from './tools.js';
import { satisfies } from './versions.js';

/** An archive of a `file://` dependency that Git ignores is left from an earlier build. A deploy packs the folder as it is now. */
export function withoutLeftovers(files: ChartFiles, path: string): ChartFiles {
  const archives = [...files.keys()].filter((name) => /^charts\/[^/]+\.tgz$/.test(name));
  const local = archives[0]
    ? dependenciesOf(files).filter((each) => each.repository?.startsWith('file://'))
    : [];
  const own = archives.filter((each) =>
    local.some(({ name }) => each.replace(/-v?\d+\.\d+.*/, '') === `charts/${name}`),
  );
  const guards = guardsOf(own.map((name) => join(path, name)));
  return guards.size > 0
    ? new Map([...files].filter(([name]) => guards.get(join(path, name)) !== IGNORED))
    : files;
}

/** What a chart's folder lacks, each at the version that helm would fetch, and what it holds at another. */
export async function checkDependencies(
  files: ChartFiles,
  path: string,
  digest: string,
): Promise<{ missing: Dependency[]; doubts: Diagnostic[] }> {
  const declared = dependenciesOf(files);
  const missing = new Map<string, Dependency>();
  const doubts: Diagnostic[] = [];
  if (declared.length === 0) return { missing: [], doubts };
  const present = await cached(['subcharts', digest], async () => subchartsIn(await unpack(files, path)));
  const lockFile = files.has('requirements.lock') ? 'requirements.lock' : 'Chart.lock';
  const lock = listAt(dataOf(textOf(files, lockFile)), 'dependencies');
  const shown = showPath(path);
  for (const dependency of declared) {
    const { name, repository } = dependency;
    const range = textAt(dependency, 'version') || undefined;
    const locks = lock.flatMap((each) => (textAt(each, 'name') === name && textAt(each, 'version')) || []);
    const locked = locks.find((each) => !range || satisfies(each, range));
    const version = locked ?? range;
    const copies = present.filter((each) => each.name === name);
    const [copy] = copies;
    if (!copy) missing.set(`${name} ${version}`, { name, repository, version });
    if (!copy && locks[0] && !locked) {
      const cause = `${shown}/${lockFile} has ${name} ${locks[0]}, and Chart.yaml asks for ${range}`;
      doubts.push(unread(cause, `run "helm dependency update ${shown}"`));
    }
    // A deploy may fetch an archive again. A subchart that is unpacked, or has no repository, is kept by hand.
    const isFetched = repository && copies.every(({ place }) => place.endsWith('.tgz'));
    if (copy && isFetched && version && !copies.some((each) => satisfies(each.version, version))) {
      const cause = `${showPath(join(path, copy.place))} is ${name} ${copy.version}, and ${locked ? lockFile : 'Chart.yaml'} asks for ${version}`;
      const fix = `run "helm dependency ${locked ? 'build' : 'update'} ${shown}", or delete the archive`;
      doubts.push(unread(cause, fix));
    }
  }
  return { missing: [...missing.values()], doubts };
}

/** A subchart as `helm dependency build` stores it. Packing applies its own .helmignore. */
export async function packed(chart: Chart, context: Context): Promise<Buffer> {
  if (kindOf(chart.path) === 'file') return readBytes({ path: chart.path });
  const pack = (): Promise<string> =>
    withScratch(async ({ folder }) => {
      const helm = await helmOf(context);
      const result = await helm.run(['package', `--destination=${folder}`, '--', chart.path]);
      if (!result.ok) throw toolFailure('source-failed', messageOf(result), 'make "helm package" work on it');
      return readBytes({ path: join(folder, namesIn(folder)[0] ?? '') }).toString('base64');
    });
  const key = ['packed', chart.digest];
  return Buffer.from(await context.once(key, () => cached(key, pack)), 'base64');
}
