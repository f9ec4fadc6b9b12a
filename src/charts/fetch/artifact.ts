// Helm pulls only tags that are versions, and only the layer that it has pushed. Flux and Argo CD take more.

import { Registry } from '../../io/registry.js';
import type { Address } from './address.js';
import { refused } from './download.js';
import { isExact, isWanted, newestFirst } from './versions.js';

const CHART_LAYER = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';

/** Whether helm cannot get it at all. */
export const isBeyondHelm = ({ tag, digest, selection }: Address): boolean =>
  Boolean((!digest && tag) || selection?.filter || (selection?.mediaType ?? CHART_LAYER) !== CHART_LAYER);

/** As in Flux's source-controller: the highest tag that the filter matches and the range takes. */
async function referenceOf(address: Address, registry: Registry): Promise<string> {
  const { digest, tag, version = '*', selection } = address;
  if (digest ?? tag) return (digest ?? tag) as string;
  if (!selection?.bySemver) return version.replace('+', '_');
  const versionOf = (each: string): string =>
    selection.mediaType === CHART_LAYER ? each.replace('_', '+') : each;
  const tags = (await registry.tags()).filter(
    (each) => isExact(versionOf(each)) && isWanted(versionOf(each), address),
  );
  const [highest] = newestFirst(tags, versionOf);
  if (highest) return highest;
  throw new Error(`no tag meets ${version}${selection.filter ? ` and the filter ${selection.filter}` : ''}`);
}

export async function pullArtifact(address: Address): Promise<Buffer> {
  const mediaType = address.selection?.mediaType;
  try {
    const registry = new Registry(address.url, address.access);
    const layers = await registry.layers(await referenceOf(address, registry));
    const chosen = layers.find((each) => each.mediaType === (mediaType ?? CHART_LAYER));
    const layer = mediaType ? chosen : address.selection ? layers[0] : (chosen ?? layers[0]);
    if (!layer) throw new Error(`it has no layer${mediaType ? ` of the type ${mediaType}` : ''}`);
    return await registry.blob(layer);
  } catch (failure) {
    const { message, cause } = failure as Error;
    throw refused(address, cause instanceof Error ? cause.message : message);
  }
}
