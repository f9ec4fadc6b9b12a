import { basename, dirname, join } from 'node:path';
import { type Diagnostic, error } from '../diagnostics/diagnostic.js';
import { collecting, throwOnErrors } from '../diagnostics/failure.js';
import { foldersWithLedger, LEDGER, readLedger } from '../io/ledger.js';
import { changesIn, isOwnedBy, type OutputFolder } from '../io/output-folder.js';
import { isWithin, physicalPath, showPath, workTreeOf } from '../io/paths.js';
import { STDIN } from '../io/read.js';
import type { FileChange } from '../io/writer.js';
import type { Emitted } from '../place/delivery.js';
import { namedPaths } from '../repo/job.js';
import { hasFolder } from '../routes/index.js';
import type { Target } from '../spec/model.js';
import { editedFiles, sharedEdits } from './generate/edits.js';
import { about, type Done, type JobOutput, nameOfTarget } from './jobs.js';
import { copiesOfSecrets, leaksAmong } from './leaks.js';
import { NEAR } from './output-folders.js';
import type { Run } from './run.js';
import type { Edited } from './wire/edit.js';

/** Two targets cannot share a folder: each would remove the other's files. */
export function checkFolders(run: Run): void {
  const owners = new Map<string, Target>();
  const problems = run.spec.targets.flatMap((target) => {
    if (!hasFolder(target)) return [];
    const folder = run.folderOf(target);
    const other = owners.get(folder.toLowerCase());
    owners.set(folder.toLowerCase(), target);
    if (!other) return [];
    const fix =
      other.component === target.component
        ? 'put {environment} in its "output"'
        : 'give each an "output" of its own';
    const message = `${nameOfTarget(other)} and ${nameOfTarget(target)} would both write to ${showPath(folder)}`;
    return error('conflicting-edits', message, fix, target.at);
  });
  throwOnErrors(problems);
}

/** Folders that this spec wrote, for a selected component or environment that it no longer has there. */
function abandonedFolders(run: Run, unwired: readonly string[], finished: Done<Emitted>[]): OutputFolder[] {
  const { files, spec, home } = run;
  // Two specs from standard input cannot be told apart.
  if (spec.file === STDIN) return [];
  // A release that is edited in place has a folder only while it needs post-render/.
  const hasFiles = new Map(finished.map(({ job, result }) => [nameOfTarget(job.target), !!result.files]));
  const writers = spec.targets.filter((each) => hasFiles.get(nameOfTarget(each)) ?? hasFolder(each));
  const inUse = new Set(writers.map((target) => files.physical(run.folderOf(target))));
  const below = run
    .outputRoots()
    .flatMap((root) => foldersWithLedger(root).map((folder) => ({ root, folder })));
  const isOwnOutput = run.output === spec.output && !spec.isGroupVars;
  const top = workTreeOf(home) ?? home;
  const near = (isOwnOutput ? files.list(top).files : [])
    .filter((name) => basename(name) === LEDGER && name.split('/').slice(-5, -2).includes(NEAR))
    .map((name) => dirname(join(top, name)));
  const places = isOwnOutput ? run.targets.flatMap((target) => run.placesOf(target)) : [];
  const others = [...unwired, ...near, ...places]
    .map((folder) => files.physical(folder))
    .map((folder) => ({ root: isWithin(folder, home) ? home : dirname(folder), folder }));
  const byFolder = new Map([...others, ...below].map((each) => [files.physical(each.folder), each]));
  return [...byFolder].flatMap(([physical, place]) => {
    const ledger = inUse.has(physical) ? undefined : readLedger(place.folder);
    if (!ledger || !isOwnedBy(ledger, place.folder, spec.file) || !run.prunes(ledger)) return [];
    return { ...place, files: new Map(), record: ledger };
  });
}

function outputFolders(run: Run, finished: readonly Done<JobOutput>[]): OutputFolder[] {
  return finished.flatMap(({ job: { target, route, folder }, result: { files, layout, probed } }) => {
    if (!files) return [];
    const record = {
      component: target.component,
      environment: target.environment,
      ...(target.selected && { unit: target.selected.unit }),
      ...(probed && { probed }),
    };
    // To set one item of a list in a release's values, the output repeats the others, secrets included.
    const values = [...target.helm.values, ...(route.replacesSource ? [] : target.source.paths)]
      .map(({ path }) => path)
      .filter((path) => run.files.kindOf(path) === 'file' && !isWithin(path, folder));
    const originalsOf = (name: string): string[] => [layout.originals.get(name) ?? values].flat();
    const root = run.outputRoots().find((each) => isWithin(folder, each)) ?? folder;
    return { root, folder, files, originalsOf, hasTemplates: run.spec.templates !== undefined, record };
  });
}

/** A generated file can come to be a source. It is then neither deleted, nor replaced by a copy or an edit of itself. */
function sourcesAtRisk(run: Run, generated: readonly FileChange[], edited: Edited): Diagnostic[] {
  const changed = generated.filter(({ before, after }) => before !== null && before !== after);
  if (changed.length === 0) return [];
  const physical = (paths: readonly string[]): Set<string> => new Set(paths.map(physicalPath));
  const read = physical([...run.files.inputs, ...run.spec.targets.flatMap(namedPaths)]);
  const rewritten = physical([...edited.keys()]);
  return changed.flatMap(({ file, after, originals = [] }) => {
    const real = physicalPath(file);
    const isAtRisk = after === null ? read.has(real) : rewritten.has(real) || physical(originals).has(real);
    if (!isAtRisk) return [];
    const message = `${showPath(file)} is read as a source, and would be ${after === null ? 'deleted, since it is no longer generated' : 'replaced by generated output'}`;
    const fix =
      'to keep it, move it out of the output folder and name it there. Otherwise take it out of the spec or the file that lists it';
    const owner = run.targets.find((target) => isWithin(file, run.folderOf(target)));
    const problem = error('not-ours', message, fix);
    return owner ? about(owner, [problem]) : problem;
  });
}

const asIfEmpty = ({ root, folder, files }: OutputFolder): FileChange[] =>
  [...files].map(([name, after]) => ({ file: join(folder, name), before: null, after, root }));

/**
 * Every generated file that a run's results bear on, changed or not, in the order in which to write them. A preview
 * does not look into the output folders. The edits in place join `edited`. `withdrawn` are the folders that have
 * lost their wiring.
 */
export function fileChanges(
  run: Run,
  finished: Done<JobOutput>[],
  { edited, withdrawn }: { edited: Edited; withdrawn: readonly string[] },
  isPreview: boolean,
): FileChange[] {
  const problems: Diagnostic[] = [];
  const outputs = outputFolders(run, finished);
  const changesOf = (folder: OutputFolder): FileChange[] => {
    const own: Diagnostic[] = [];
    const changes = collecting(own, () => changesIn(folder, run.spec.file));
    problems.push(...about(folder.record, own));
    return changes ?? [];
  };
  const generated = isPreview
    ? outputs.flatMap(asIfEmpty)
    : [...abandonedFolders(run, withdrawn, finished), ...outputs].flatMap(changesOf);
  for (const change of editedFiles(run, finished, problems)) edited.set(change.file, change);
  throwOnErrors([
    ...problems,
    ...(isPreview ? [] : leaksAmong(copiesOfSecrets(run, finished))),
    ...sharedEdits(run, finished),
    ...sourcesAtRisk(run, generated, edited),
  ]);
  return generated;
}

/** The deletions that are known before anything is planned. */
export const abandonedFiles = (run: Run, unwired: readonly string[]): FileChange[] =>
  abandonedFolders(run, unwired, []).flatMap(
    (folder) => collecting([], () => changesIn(folder, run.spec.file)) ?? [],
  );
