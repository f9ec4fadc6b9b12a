import { dirname, join, resolve } from 'node:path';
import { allOrFail, InputError } from '../diagnostics/failure.js';
import { kindOf } from '../io/read.js';
import { namedPaths } from '../repo/job.js';
import type { DiffReport } from '../reports/model.js';
import type { Spec, Target } from '../spec/model.js';
import { DEFAULT_SPEC } from './load-spec.js';
import { withRun } from './open.js';
import { refuseUnknown, type Run, type SpecOptions } from './run.js';
import { changesBetween } from './survey/changes.js';
import { addMirrors, withRevision } from './survey/revision.js';
import { orNoSpec, selectAll, SELECTS_ALL, survey } from './survey/survey.js';

export interface DiffOptions extends Pick<SpecOptions, 'offline' | 'allowExec' | 'onProgress'> {
  /** The path of a spec, for its `deploy`, `mirrors` and the like. Default: tolerate.yaml, if there is one. */
  spec?: string;
  /** The Git revision to compare with. Default: HEAD. */
  base?: string;
}

/** The workloads whose placement in the working tree differs from that in a Git revision. */
export async function diff({ base = 'HEAD', ...options }: DiffOptions = {}): Promise<DiffReport> {
  refuseUnknown(options, 'spec offline allowExec onProgress');
  const { spec: path = DEFAULT_SPEC } = options;
  const file = kindOf(path) === 'folder' ? join(path, DEFAULT_SPEC) : path;
  return withRevision(dirname(file), base, (copy) => {
    const spec = copy.pathOf(file);
    /** `text` stands in for the spec of the revision. */
    function compare(run: Run, text?: string): Promise<DiffReport> {
      // The spec of today may name what the revision does not have.
      const isThere = (target: Target): boolean => text === undefined || namedPaths(target).every(kindOf);
      const withEarlier = async (earlier: Run): Promise<DiffReport> => {
        const surveys = [survey(earlier, earlier.targets.filter(isThere)), survey(run)];
        const [before = [], after = []] = await allOrFail(surveys);
        return changesBetween(before, after, copy.asHere);
      };
      const adapt = (earlier: Spec): Promise<void> =>
        selectAll(earlier).then(() => addMirrors(earlier, run.spec));
      return withRun({ ...options, spec, text }, withEarlier, adapt);
    }
    const withAnySpec = (run: Run): Promise<DiffReport> =>
      compare(run, kindOf(spec) ? undefined : (run.files.peek(resolve(file)) ?? SELECTS_ALL)).catch(
        (failure: unknown) =>
          failure instanceof InputError ? compare(run, SELECTS_ALL) : Promise.reject(failure),
      );
    return withRun(orNoSpec(options), withAnySpec, selectAll);
  });
}
