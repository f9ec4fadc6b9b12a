import { isInList, valuesOf } from '../kube/values.js';
import { type Job, valuesFileOf } from '../repo/job.js';
import { standInFor } from '../repo/state.js';
import { treeOf } from '../repo/tree.js';
import type { FileReference } from '../spec/model.js';
import { type ChartReference, readValuesFile, type Release, type Revision } from './release.js';
import type { Description } from './source.js';
import type { ValuesText } from './values.js';

/** The user's values below and above the place where ours go. */
export interface Stacked extends Pick<Release, 'values' | 'overrides'> {
  /** Our values file, if the release lists it. */
  ours?: ValuesText;
  revision?: Revision;
}

/** Beside another source key, `helm.values` stand for values that cannot be read. */
export const copiesOf = ({ target }: Job): FileReference[] =>
  target.source.paths.length > 0 ? target.helm.values : [];

export async function stackAround(
  job: Job,
  { stack, home, placeholders }: Description,
  chart?: ChartReference,
): Promise<Stacked> {
  const { run, route } = job;
  const { listed, inline = [], above = [], revision, lacksLowest } = await stack(chart);
  const copies = copiesOf(job).map((file) => readValuesFile(file, treeOf(run, 'nothing')));
  const wholes = (placeholders?.wholes ?? []).filter(({ path }) => !isInList(path));
  const fixed = [
    ...above,
    ...(wholes.length > 0 ? [{ name: 'a placeholder', text: JSON.stringify(valuesOf(wholes)) }] : []),
  ];
  const file = route.isValuesFile ? valuesFileOf(job.folder) : home.file;
  if (file === undefined) return { values: [...listed, ...copies, ...inline], overrides: fixed, revision };

  // Through a ConfigMap, only its text shows a file to be ours.
  const texts = [standInFor(file), run.files.peek(file)];
  const found = listed.findLastIndex((each) => each.file === file || texts.includes(each.typed ?? ''));
  const place = found === -1 ? listed.length : found;
  const below = listed.slice(0, place).toSpliced(lacksLowest ? 0 : place, 0, ...copies);
  const overrides = [...listed.slice(place + 1), ...inline, ...fixed];
  if (route.isValuesFile) return { values: below, ours: listed[place], overrides, revision };
  return { values: [...below, ...listed.slice(place, place + 1)], overrides, revision };
}
