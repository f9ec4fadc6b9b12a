import { toolFailure } from '../diagnostics/failure.js';
import { SealedEntry } from '../io/cache.js';
import { messageOf } from '../io/helm.js';
import { isData } from '../kube/path.js';
import type { Context } from '../repo/context.js';
import { type Resource, resourceOf } from '../repo/objects.js';
import { loadStream } from '../yaml/load.js';
import { helmOf } from './fetch/tools.js';
import { type Release, releaseOf } from './release.js';

/** The objects of a release, any of which may be a deployer. */
export async function renderedBy(
  described: Partial<Release> & { name: string },
  context: Context,
): Promise<Resource[]> {
  const { openChart } = await import('./fetch/chart.js');
  const { renderRelease } = await import('./probe/renderer.js');
  const release = releaseOf({ values: [] }, described, '') as Release;
  const [helm, chart] = [await helmOf(context), await openChart(release.chart, context)];
  const entry = new SealedEntry<string>(
    ['deployers', release.chart, release.name],
    [helm.version, chart.digest, JSON.stringify(release)],
  );
  let text = entry.read();
  if (text === undefined) {
    const result = await renderRelease(helm, chart, release, 'install');
    if (!result.ok) throw toolFailure('source-failed', messageOf(result), 'make "helm template" work');
    entry.write((text = result.stdout));
  }
  return loadStream(text, 'helm template', { readAs: 'helm', lastKeyWins: true })
    .filter(isData)
    .map((object) => resourceOf(object));
}
