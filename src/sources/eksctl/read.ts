import { planAddon } from '../../charts/addons.js';
import { InlineValues } from '../../charts/resource/inline.js';
import { badInput } from '../../diagnostics/failure.js';
import { editInPlace } from '../../forms/in-place.js';
import { physicalPath, showPath } from '../../io/paths.js';
import { dataAt, listAt, textAt } from '../../kube/path.js';
import type { Assignment } from '../../kube/values.js';
import { asWrittenIn, oneOutput, type Planned, type ReadSource } from '../../place/delivery.js';
import type { BlindPlan } from '../../plan/model.js';
import { type Job, sourcePathOf } from '../../repo/job.js';
import type { Origin } from '../../repo/objects.js';
import { withdraw } from '../../yaml/edit/index.js';
import { loadDocument } from '../../yaml/load.js';
import { type RawDocument, splitStream, startOfContent } from '../../yaml/stream.js';
import { CONFIG } from './units.js';

/** The `configurationValues` of one add-on. */
function valuesAt(document: RawDocument, index: number): [InlineValues, Origin] {
  const within = ['addons', index];
  const object = dataAt(loadDocument(document), ...within);
  const name = textAt(object, 'name') ?? null;
  const resource = { object, group: '', kind: 'add-on', namespace: null, name, at: startOfContent(document) };
  const inline = { path: ['configurationValues'], text: textAt(object, 'configurationValues') ?? '' };
  return [new InlineValues(resource, inline), { path: document.file, index: 0, document, within }];
}

/** The document with the values marked inside their string, or where that cannot be, replaced. */
function edited(job: Job, values: InlineValues, origin: Origin, assignments: readonly Assignment[]): string {
  const marked = values.markedInside(origin, assignments);
  if (marked !== undefined) return marked;
  const edits = values
    .edits(assignments)
    .map((edit) => ({ ...edit, path: [...origin.within, ...edit.path] }));
  return editInPlace(origin.document, edits, job.findings);
}

function planConfig(job: Job, stored: RawDocument): { text: string; blind: BlindPlan[] } {
  let text = withdraw(stored);
  const addons = listAt(loadDocument({ ...stored, text }), 'addons');
  for (const index of addons.keys()) {
    const [values, origin] = valuesAt({ ...stored, text }, index);
    text = values.withdrawnInside(origin);
  }
  const blind = addons.flatMap((addon, index) => {
    const name = textAt(addon, 'name') ?? '';
    const [values, origin] = valuesAt({ ...stored, text }, index);
    const { blind, assignments } = planAddon(job, name, values.present());
    if (assignments.length > 0) text = edited(job, values, origin, assignments);
    return blind.map(({ path, list }) => ({ path: [name, ...path], list }));
  });
  return { text, blind };
}

async function plan(job: Job): Promise<Planned> {
  const file = sourcePathOf(job);
  const name = showPath(file.path);
  const configs = [...splitStream(job.run.files.read(file), name)]
    .map((document, index) => ({ document, index }))
    .filter(({ document }) => textAt(loadDocument(document), 'kind') === CONFIG)
    .map(({ document, index }) => ({ index, ...planConfig(job, document) }));
  if (configs.length === 0)
    throw badInput('wrong-source', `${name} has no ClusterConfig`, "name eksctl's own file", file.at);
  const edits = configs.map(({ index, text }) => ({ path: file.path, index, text }));
  const delivery = asWrittenIn(job, async () => []);
  const blind = configs.flatMap((each) => each.blind);
  return { plans: [], blind, ...oneOutput(delivery, () => ({ edits })) };
}

export const read = async (job: Job): Promise<ReadSource> => ({
  plan: () => plan(job),
  reach: ({ kind, path }) =>
    kind === CONFIG && path === physicalPath(sourcePathOf(job).path) ? 'covered' : undefined,
});
