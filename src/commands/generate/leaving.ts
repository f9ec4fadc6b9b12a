import type { FileChange } from '../../io/writer.js';
import type { Emitted } from '../../place/delivery.js';
import { emitOutput } from '../../place/pipeline.js';
import type { Target } from '../../spec/model.js';
import { editedFiles } from '../file-changes.js';
import { type Done, nameOfTarget, runJob } from '../jobs.js';
import { loadLayouts } from '../layouts.js';
import type { Run } from '../run.js';

/** Adds to some changes the withdrawal of the edits in place of targets that move on to another form. */
export const withoutEditsOf = (
  targets: readonly Target[],
  run: Run,
  changes: readonly FileChange[],
): Promise<{ changes: FileChange[]; undone: Set<string> }> =>
  run.perform(async () => {
    const emptied = targets.map((each): Target => ({
      ...each,
      emit: 'in-place',
      routes: undefined,
      layers: [],
      rules: [],
    }));
    // A source that cannot be edited has no edits to withdraw.
    const results = await Promise.allSettled(await outputsOf(emptied, run));
    const done = results.flatMap((each) => (each.status === 'fulfilled' ? each.value : []));
    const hadEdits = done.filter((each) =>
      editedFiles(run, [each], []).some(({ file, after }) => after !== run.files.peek(file)),
    );
    return {
      changes: [
        ...new Map([...changes, ...editedFiles(run, hadEdits, [])].map((each) => [each.file, each])).values(),
      ],
      undone: new Set(hadEdits.map(({ job }) => nameOfTarget(job.target))),
    };
  });

/** Starts to make the output of each of some targets. */
export async function outputsOf(targets: readonly Target[], run: Run): Promise<Promise<Done<Emitted>>[]> {
  const layoutOf = await loadLayouts(run);
  return targets.map((target) =>
    runJob(run, target, (planned, job) => emitOutput(job, planned, layoutOf(target))),
  );
}
