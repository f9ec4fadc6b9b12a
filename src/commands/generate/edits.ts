import picomatch from 'picomatch';
import { isAbsentDefaults } from '../../charts/release.js';
import { type Diagnostic, error } from '../../diagnostics/diagnostic.js';
import { isWithin, showPath } from '../../io/paths.js';
import { kindOf } from '../../io/read.js';
import type { FileChange } from '../../io/writer.js';
import { groupsOf } from '../../kube/memo.js';
import type { Emitted } from '../../place/delivery.js';
import { emitOutput } from '../../place/pipeline.js';
import { namedPaths } from '../../repo/job.js';
import { hasFolder } from '../../routes/index.js';
import type { Target } from '../../spec/model.js';
import { settled } from '../../yaml/edit/index.js';
import { splitStream } from '../../yaml/stream.js';
import { about, type Done, errorIn, nameOfTarget, runJob } from '../jobs.js';
import { loadLayouts } from '../layouts.js';
import type { Run } from '../run.js';

// The edits in place of all targets, as changes to the user's files.

/** Several targets may edit one file, as long as they agree on each document that they share. */
export function editedFiles(run: Run, finished: Done<Emitted>[], problems: Diagnostic[]): FileChange[] {
  const { files } = run;
  const all = finished.flatMap(({ job: { target }, result: { edits = [] } }) =>
    edits.map((edit) => ({ ...edit, target })),
  );
  return [...groupsOf(all, ({ path }) => files.physical(path))].map(([file, edits]) => {
    const path = edits[0]?.path ?? file;
    const before = isAbsentDefaults(path) ? '' : files.onDisk.read({ path });
    const documents = [...splitStream(files.changeAt(file) ?? before, file)].map(({ text }) => text);
    const texts = [...documents];
    const editors = new Map<number, Target>();
    for (const { index, text, target } of edits) {
      const other = editors.get(index);
      if (other && texts[index] !== text) {
        const message = `${nameOfTarget(other)} and ${nameOfTarget(target)} edit ${showPath(path)} in place, and their edits differ`;
        const fix = 'give each a file of its own, or use another "emit"';
        const conflict = error('conflicting-edits', message, fix, target.at);
        problems.push(...about(target, [conflict]), ...about(other, [conflict]));
      }
      texts[index] = text;
      editors.set(index, target);
    }
    const after = texts.map((text, index) => settled(documents[index] ?? '', text)).join('');
    return files.onDisk.kindOf(file) ? { file, before, after } : { file, before: null, after: after || null };
  });
}

/** The files and folders that a target names. A glob stands for the folder that it starts in. */
export const namedPlaces = (target: Target): string[] =>
  namedPaths(target).map((path) => (kindOf(path) ? path : picomatch.scan(path).base));

/** Whether a target that failed may have marks in a document that another edits. What it edits is not known. */
function mayShare(failed: Target, other: Target, file: string): boolean {
  const { source } = failed;
  if (hasFolder(failed) || source.type !== other.source.type || source.name !== other.source.name)
    return false;
  const namesIt = (target: Target): boolean => namedPlaces(target).some((path) => isWithin(file, path));
  if (namesIt(failed) || namesIt(other)) return namesIt(failed);
  return failed.component === other.component || source.paths[0]?.path === other.source.paths[0]?.path;
}

/** An edit in place replaces all marks of its document, and so would take those of a target that failed. */
export const sharedEdits = (run: Run, finished: readonly Done<Emitted>[]): Diagnostic[] =>
  finished.flatMap(({ job: { target }, result: { edits = [] } }) =>
    run.leftOut.flatMap((failed) => {
      const shared = edits.find(({ path, index, text }) => {
        if (!mayShare(failed, target, path)) return false;
        const onDisk = [...splitStream(run.files.onDisk.read({ path }), path)][index]?.text ?? '';
        return onDisk.includes('# tolerate') && settled(onDisk, text) !== onDisk;
      });
      if (!shared) return [];
      const message = `${showPath(shared.path)} is left as it is, since ${nameOfTarget(failed)} failed, and an edit could remove its entries there`;
      return errorIn(target, 'conflicting-edits', message, 'fix the errors of that component first');
    }),
  );

/** Starts to make the output of each of some targets. */
export async function outputsOf(targets: readonly Target[], run: Run): Promise<Promise<Done<Emitted>>[]> {
  const layoutOf = await loadLayouts(run);
  return targets.map((target) =>
    runJob(run, target, (planned, job) => emitOutput(job, planned, layoutOf(target))),
  );
}

/** The work that takes out the edits in place of some targets, for those that have any. */
export async function withdrawalsOf(targets: readonly Target[], run: Run): Promise<Done<Emitted>[]> {
  const asksNothing: Partial<Target> = { emit: 'in-place', routes: undefined, layers: [], rules: [] };
  const emptied = targets.map((each) => ({ ...each, ...asksNothing }));
  // A source that cannot be edited has no edits to withdraw.
  return (await Promise.allSettled(await outputsOf(emptied, run)))
    .flatMap((each) => (each.status === 'fulfilled' ? each.value : []))
    .filter((each) => editedFiles(run, [each], []).some(({ file, after }) => after !== run.files.peek(file)));
}
