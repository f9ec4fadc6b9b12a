import { type Archive, archiveDigest, chartTtl, keepChart, keptChart } from '../../io/chart-cache.js';
import { helmRepositories } from '../../io/helm-settings.js';
import { type Context, newScratch } from '../../repo/context.js';
import { mirrorOf } from '../../repo/mirrors.js';
import type { ChartReference } from '../release.js';
import { type Address, addressOf, floats, movedTo, unavailable } from './address.js';
import { contradictsIndex, pullWithHelm, refused } from './download.js';
import { findInFolder } from './mirror-folder.js';
import type { RemoteChart } from './wanted.js';

export const inScratch = (bytes: Buffer, context: Context): Archive => ({
  path: newScratch(context).write('chart.tgz', bytes),
  digest: archiveDigest(bytes),
});

async function download(address: Address, context: Context): Promise<Buffer> {
  if (address.kind !== 'registry') return pullWithHelm(address, context);
  const { isBeyondHelm, pullArtifact } = await import('./artifact.js');
  if (isBeyondHelm(address)) return pullArtifact(address);
  if (!address.selection?.bySemver) return pullWithHelm(address, context);
  // Helm passes over a tag such as v1.2.3, but it gets through a proxy and asks a credential helper.
  return pullArtifact(address).catch((failure: unknown) =>
    pullWithHelm(address, context).catch(() => Promise.reject(failure)),
  );
}

/** A chart from the cache where that is known to be the same, and else from its address. */
function pull(address: Address, context: Context): Promise<Archive> {
  const { url, version, tag, digest, selection } = address;
  const key = ['whole', url, digest ?? [version, tag], selection?.filter, selection?.mediaType];
  return context.lasting(['pull', key], async () => {
    const kept = keptChart(key, digest || context.offline ? Infinity : floats(address) ? 0 : chartTtl());
    if (kept) return kept;
    if (context.offline) {
      const fix = 'run once without --offline, or name a folder that has the chart under "mirrors"';
      throw unavailable(address, 'is not in the cache, and tolerate is offline', fix);
    }
    const bytes = await context.during(`downloading the chart ${address.name}`, () =>
      download(address, context),
    );
    if (!(await import('../../io/archive.js')).isWholeChart(bytes))
      throw refused(address, 'what the server sent is not a whole packed chart');
    // A deploy would get the same bytes, so they are used. The next run asks again.
    const isSuspect = await contradictsIndex(address, bytes, context);
    return (!isSuspect && keepChart(key, bytes)) || inScratch(bytes, context);
  });
}

/** A remote chart as a packed file, or as the path of its copy in a mirror's folder. */
export async function locate(
  chart: RemoteChart & ChartReference,
  context: Context,
): Promise<Archive | string> {
  const ofHelm = context.once(['helm repositories'], helmRepositories);
  // Those that the release's own tool names come first.
  const repositories = [...(chart.repositories ?? []), ...ofHelm];
  const address = addressOf(chart, repositories);
  const mirror = mirrorOf(address.url, context.mirrors);
  if (mirror?.folder) return findInFolder(address, { ...mirror, folder: mirror.folder }, context);
  return pull(mirror?.url ? movedTo(address, mirror.url, mirror.rest, repositories) : address, context);
}
