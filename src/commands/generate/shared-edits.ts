import picomatch from 'picomatch';
import { type Diagnostic, error } from '../../diagnostics/diagnostic.js';
import { isWithin, showPath } from '../../io/paths.js';
import { kindOf } from '../../io/read.js';
import type { Emitted } from '../../place/delivery.js';
import { namedPaths } from '../../repo/job.js';
import { hasFolder } from '../../routes/index.js';
import type { Target } from '../../spec/model.js';
import { settled } from '../../yaml/edit/index.js';
import { splitStream } from '../../yaml/stream.js';
import { about, type Done, nameOfTarget } from '../jobs.js';
import type { Run } from '../run.js';

const names = (target: Target, file: string): boolean =>
  namedPaths(target).some((path) => isWithin(file, kindOf(path) ? path : picomatch.scan(path).base));

/** Whether a target that failed may have marks in a document that another edits. What it edits is not known. */
function mayShare(failed: Target, other: Target, file: string): boolean {
  const { source } = failed;
  if (hasFolder(failed) || source.type !== other.source.type || source.name !== other.source.name)
    return false;
  if (names(failed, file) || names(other, file)) return names(failed, file);
  return failed.component === other.component || source.paths[0]?.path === other.source.paths[0]?.path;
}

/** An edit in place replaces all marks of its document, and so would take those of a target that failed. */
export function sharedEdits(run: Run, finished: readonly Done<Emitted>[]): Diagnostic[] {
  return finished.flatMap(({ job: { target }, result: { edits = [] } }) =>
    run.leftOut.flatMap((failed) => {
      const shared = edits.find(({ path, index, text }) => {
        if (!mayShare(failed, target, path)) return false;
        const onDisk = [...splitStream(run.files.onDisk.read({ path }), path)][index]?.text ?? '';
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
