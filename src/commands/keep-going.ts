import picomatch from 'picomatch';
import { error, type Diagnostic } from '../diagnostics/diagnostic.js';
import { InputError } from '../diagnostics/failure.js';
import { isWithin, showPath } from '../io/paths.js';
import { kindOf } from '../io/read.js';
import { namedPaths, type Emitted } from '../repo/job.js';
import type { Target } from '../spec/model.js';
import { settled } from '../yaml/edit/index.js';
import { splitStream } from '../yaml/stream.js';
import { about, nameOfTarget, type Finished } from './jobs.js';
import type { Run } from './run.js';

const names = (target: Target, file: string): boolean =>
  namedPaths(target).some((path) => isWithin(file, kindOf(path) ? path : picomatch.scan(path).base));

/** Whether a target that failed may have marks in a document that another edits. What it edits is not known. */
function mayShare(failed: Target, other: Target, file: string): boolean {
  const { source } = failed;
  if (failed.emit !== 'in-place' || source.type !== other.source.type || source.name !== other.source.name)
    return false;
  if (names(failed, file) || names(other, file)) return names(failed, file);
  return failed.component === other.component || source.paths[0]?.path === other.source.paths[0]?.path;
}

/** An edit in place replaces all marks of its document, and so would take those of a target that failed. */
export function sharedEdits(run: Run, finished: readonly Finished<Emitted>[]): Diagnostic[] {
  return finished.flatMap(({ job: { target }, result: { edits = [] } }) =>
    [...run.failures.keys()].flatMap((failed) => {
      const shared = edits.find(({ path, index, text }) => {
        if (!mayShare(failed, target, path)) return false;
        const onDisk = [...splitStream(run.inputs.read({ path }), path)][index]?.text ?? '';
        return onDisk.includes('# tolerate') && settled(onDisk, text) !== onDisk;
      });
      if (!shared) return [];
      const message = `${showPath(shared.path)} is left as it is, since ${nameOfTarget(failed)} failed and may have entries in it`;
      return about(target, [
        error('conflicting-edits', message, 'fix the errors of that component first', target.at),
      ]);
    }),
  );
}

/** Takes a step with the targets that have not failed. Those that its errors are about fail too, and it is taken again. */
export function withoutFailures<Result, Out>(
  run: Run,
  finished: readonly Finished<Result>[],
  step: (working: Finished<Result>[]) => Out,
): Out {
  for (;;) {
    const known = run.failures.size;
    try {
      return step(finished.filter(({ job }) => run.selects(job.target)));
    } catch (failure) {
      if (failure instanceof InputError) run.blame(failure.diagnostics);
      if (run.failures.size === known) throw failure;
    }
  }
}
