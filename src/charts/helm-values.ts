import { join } from 'node:path';
import { emitValues } from '../forms/values.js';
import type { Layout } from '../forms/layout.js';
import { physicalPath } from '../io/paths.js';
import type { Data, Path } from '../kube/path.js';
import { withWholeLists, type Assignment } from '../kube/values.js';
import { readValuesFile, type Release } from './release.js';
import type { ValuesLayer } from './values.js';
import type { FileReference } from '../spec/model.js';
import type { Emitted, Job } from '../repo/job.js';

/** The user's values files of a plain Helm release, and the place where ours go. */
export interface ValuesHome {
  /** Without our own output. */
  layers: Pick<Release, 'values' | 'overrides'>;
  editsList(list: Path): boolean;
  /** `allValues` has the lists that a path may lie in. */
  emit(assignments: readonly Assignment[], allValues: Data, layout: Layout): Emitted;
  /** What is on disk, for `verify`. */
  written(): { ours?: ValuesLayer[]; values?: ValuesLayer[] };
}

async function lastFile(
  { run: { inputs }, findings }: Job,
  files: readonly FileReference[],
): Promise<ValuesHome> {
  const { EditedValuesFile } = await import('./values-file.js');
  const earlier = files.slice(0, -1).map((file) => readValuesFile(file, inputs));
  const last = new EditedValuesFile(files.at(-1) as FileReference, inputs);
  return {
    layers: { values: [...earlier, last.own], overrides: [] },
    editsList: (list) => last.hasList(list),
    emit: (assignments, allValues) => ({ edits: [last.edit(assignments, allValues, findings)] }),
    written: () => ({ values: [...earlier, last.written] }),
  };
}

function generatedFile({ run: { inputs }, folder }: Job, files: readonly FileReference[]): ValuesHome {
  const ours = join(folder, 'values.yaml');
  // Ours may be listed among the user's, and then those after it outrank it.
  const position = files.findIndex(({ path }) => physicalPath(path) === physicalPath(ours));
  const read = (some: readonly FileReference[]): ValuesLayer[] =>
    some.map((file) => readValuesFile(file, inputs));
  const [under, over] = position === -1 ? [files, []] : [files.slice(0, position), files.slice(position + 1)];
  return {
    layers: { values: read(under), overrides: read(over) },
    editsList: () => false,
    emit: (assignments, allValues, layout) => ({
      files: emitValues(
        layout,
        withWholeLists(assignments, () => allValues),
      ),
    }),
    written: () => ({ ours: read([{ path: ours }]) }),
  };
}

export const valuesHome = async (job: Job, files: readonly FileReference[]): Promise<ValuesHome> =>
  job.target.emit === 'in-place' ? lastFile(job, files) : generatedFile(job, files);
