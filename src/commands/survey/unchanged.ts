import { join } from 'node:path';
import { collecting } from '../../diagnostics/failure.js';
import { STDIN } from '../../io/read.js';
import { walk } from '../../io/walk.js';
import { groupsOf } from '../../kube/memo.js';
import type { Context } from '../../repo/context.js';
import { answeredWith } from '../../repo/deployer.js';
import type { Target } from '../../spec/model.js';
import { withFromFiles } from '../intent.js';
import { nameOfTarget } from '../jobs.js';
import { withRun } from '../open.js';
import type { Run } from '../run.js';
import { addMirrors, withRevision } from './revision.js';
import { fingerprintOf, survey, textsOf } from './survey.js';

/** For each target, a hash of all that its verdict rests on. One that could not be read has none. */
async function fingerprintsOf(run: Run, asHere?: (text: string) => string): Promise<Map<string, string>> {
  const { kinds, accept, vars, templates, pools } = run.spec;
  const textsIn = (folder: string): unknown[] =>
    run.files.kindOf(folder) === 'folder'
      ? walk(folder).files.map((name) => [name, run.files.peek(join(folder, name))])
      : [];
  const shared = [kinds, accept, vars, pools, templates && textsIn(templates.path)];
  const fingerprints = new Map<string, string>();
  for (const [target, all] of groupsOf(await survey(run), ({ target }) => target)) {
    const planned = collecting([], () => withFromFiles(target, run, []));
    if (!planned || all.some(({ hasFailed }) => hasFailed)) continue;
    const { doubts, outsiders } = target.selected ?? {};
    const plan = { ...planned, selected: [doubts, [...(outsiders?.values() ?? [])]] };
    const crds = (run.seenBy(target) as Context).crds?.map(({ text }) => text);
    const seen = all.map(({ clusters, inputs, facts }) => [clusters, inputs, facts]);
    const data = [shared, crds, plan, seen, textsOf(target, run), textsIn(run.folderOf(target))];
    fingerprints.set(nameOfTarget(target), fingerprintOf(data, asHere));
  }
  return fingerprints;
}

/** The targets whose inputs, output and plan are as in a Git revision. */
export function unchangedSince(revision: string, run: Run): Promise<Target[]> {
  const { spec, options } = run;
  return withRevision(spec.folder, revision, async (copy) => {
    if (spec.file === STDIN || spec.isGroupVars || run.targets.length === 0) return [];
    const { offline, allowExec } = options;
    const [before, after] = await Promise.all([
      // Where the revision cannot be read, everything counts as changed.
      withRun(
        { spec: copy.pathOf(spec.file), offline, allowExec },
        (earlier) => fingerprintsOf(earlier, copy.asHere),
        (earlier) => addMirrors(earlier, spec),
      ).catch(answeredWith(undefined)),
      fingerprintsOf(run),
    ]);
    const isSame = (name: string): boolean => after.has(name) && after.get(name) === before?.get(name);
    return run.targets.filter((target) => isSame(nameOfTarget(target)));
  });
}
