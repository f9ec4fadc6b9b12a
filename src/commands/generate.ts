import { basename, dirname, join, resolve } from 'node:path';
import { distinct, type Diagnostic } from '../diagnostics/diagnostic.js';
import { allOrFail, badInput, type TolerateError } from '../diagnostics/failure.js';
import { LEDGER } from '../io/ledger.js';
import { isWithin, showPath } from '../io/paths.js';
import { MAX_SPEC_BYTES, readStdin } from '../io/read.js';
import { applyChanges, ChangedMeanwhile, type FileChange } from '../io/writer.js';
import type { Job, Planned } from '../repo/job.js';
import { refuseDefaultOver } from './default-guard.js';
import { emitDepfile } from './depfile.js';
import { checkFolders, fileChanges, type JobOutput } from './file-changes.js';
import { nameOfTarget, runJobs } from './jobs.js';
import { withoutFailures } from './keep-going.js';
import { refuseUnknown } from './known-options.js';
import { loadLayouts } from './layouts.js';
import { copiesOfSecrets, privateAmong } from './leaks.js';
import { withRun, type Run, type SpecOptions } from './run.js';
import { Rewiring, type WiringStep } from './wire/rewiring.js';

export interface GenerateOptions extends SpecOptions {
  /** Work out the files and write none. `upToDate` then says whether those on disk are right. */
  check?: boolean;
  /** Write nothing, and pay no heed to what the output folders hold: every generated file is `created`. */
  stdout?: boolean;
  /** Also write a make rule, naming everything that was read, to this file. */
  depfile?: string;
  /** Also make the edits that wire the output in, where that is safe. */
  wire?: boolean;
  /** Write the components that work, and leave all of the others as it is. They are in `failed`. */
  keepGoing?: boolean;
}

export interface GeneratedFile {
  /** Absolute. */
  path: string;
  /** As messages show it. */
  name: string;
  status: 'created' | 'updated' | 'unchanged' | 'removed';
  /** Null where there is no file. */
  before: string | null;
  after: string | null;
  /** It is a `.tolerate.json`. */
  isLedger: boolean;
  /** With `check` or `stdout`: Git ignores or encrypts it, or it repeats a secret, so the command does not print it. */
  isPrivate?: true;
}

export interface GenerateResult {
  files: GeneratedFile[];
  /** Every file was as it should be before this run. */
  upToDate: boolean;
  /** What is left to do for output to be deployed: for each component that had none before, or with `wire` for all. */
  wiring: WiringStep[];
  /** With `keepGoing`, the components that were not written. Their errors are among the findings. */
  failed: { component: string; environment: string | null; exitCode: 2 | 3 }[];
  findings: Diagnostic[];
}

const ATTEMPTS = 10;

export function describeChange({ file, before, after }: FileChange): GeneratedFile {
  const status =
    before === after ? 'unchanged' : before === null ? 'created' : after === null ? 'removed' : 'updated';
  return { path: file, name: showPath(file), status, before, after, isLedger: basename(file) === LEDGER };
}

function depfileChange(run: Run, depfile: string, changes: readonly FileChange[]): FileChange {
  const file = resolve(depfile);
  if (run.inputs.paths.has(file) || changes.some((change) => change.file === file)) {
    const message = `the depfile would overwrite ${showPath(file)}, which this run reads or writes`;
    throw badInput('bad-depfile', message, 'name another file, such as tolerate.d');
  }
  const outputs = changes.filter(({ root, after }) => root && after !== null).map((change) => change.file);
  // What we write, and the folders that change with it, would never be up to date.
  const touched = new Set([dirname(file)]);
  for (const { file: written, root } of changes) {
    for (let path = written; root && isWithin(path, root) && path !== dirname(path); path = dirname(path))
      touched.add(path);
  }
  const inputs = [...run.inputs.paths].filter((path) => !touched.has(path));
  // Always written: its time tells make when the last run was, since unchanged files keep theirs.
  return {
    file,
    before: null,
    after: emitDepfile(showPath(file), outputs.map(showPath), inputs.map(showPath)),
    root: file,
  };
}

/**
 * Plans the targets and writes the result. Where they must be planned again with other wiring, it writes nothing and
 * returns undefined. `failed` has the targets that an earlier round gave up on.
 */
async function attempt(
  run: Run,
  { check, stdout: preview = false, depfile, wire = false, keepGoing = false }: GenerateOptions,
  rewiring: Rewiring,
  failed: Map<string, TolerateError>,
): Promise<GenerateResult | undefined> {
  checkFolders(run);
  for (const target of run.targets) {
    const failure = failed.get(nameOfTarget(target));
    if (failure) run.failures.set(target, failure);
  }
  const layoutOf = await loadLayouts(run);
  // group_vars can ask neither for an edit in place nor for wiring.
  const mayHaveMarks = !run.spec.isGroupVars;
  if (mayHaveMarks && (wire || !preview)) await rewiring.draft(run);
  const step = async (planned: Planned, { target }: Job): Promise<JobOutput> => {
    const layout = layoutOf(target);
    const emitted = await planned.emit(layout);
    const wirings = wire ? await emitted.wiring?.() : undefined;
    return { ...emitted, originals: layout.originals, ...(wirings && { wiring: async () => wirings }) };
  };
  const { finished, findings } = await runJobs(run, step, keepGoing || rewiring.isOnTrial);
  if (await rewiring.revise(run, finished)) return undefined;
  if (!keepGoing) await allOrFail([...run.failures.values()].map((failure) => Promise.reject(failure)));
  const changesOf = (working: typeof finished): FileChange[] =>
    fileChanges(run, working, rewiring.changes(run), preview);
  const changes = keepGoing ? withoutFailures(run, finished, changesOf) : changesOf(finished);
  // The wiring of a target that fails must stay as it is.
  if (run.failures.size > failed.size && rewiring.mayTouchFailed(run)) {
    for (const [target, failure] of run.failures) failed.set(nameOfTarget(target), failure);
    return undefined;
  }
  refuseDefaultOver(run.spec, () => changes);
  if (!preview && mayHaveMarks) {
    const edits = finished.flatMap(({ result }) => result.edits ?? []);
    findings.push(...(await (await import('./stray-marks.js')).strayMarks(run, edits)));
  }
  const all = depfile === undefined ? changes : [...changes, depfileChange(run, depfile, changes)];
  const shown = changes.filter(({ before, after }) => preview || (check && before !== after));
  const hidden = privateAmong(shown, shown.length > 0 ? copiesOfSecrets(run, finished) : []);
  const files = changes
    .filter(({ before, after }) => before !== null || after !== null)
    .map((change): GeneratedFile => ({
      ...describeChange(change),
      ...(hidden.has(change.file) && { isPrivate: true }),
    }));
  const created = new Set(files.filter(({ status }) => status === 'created').map(({ path }) => path));
  const working = finished.filter(({ job }) => run.selects(job.target));
  const { wiring, findings: ofWiring } = await rewiring.leftToDo(working, (folder) =>
    created.has(join(folder, LEDGER)),
  );
  if (!check && !preview) {
    const apply = (): void => applyChanges(all, run.output);
    if (changes.every(({ root, before, after }) => root || before === after)) apply();
    else await (await import('../io/edit-lock.js')).withEditLock(apply);
  }
  const failures = run.targets.flatMap((target) => {
    const failure = run.failures.get(target);
    return failure ? { target, failure } : [];
  });
  return {
    files,
    upToDate: failures.length === 0 && files.every(({ status }) => status === 'unchanged'),
    wiring,
    failed: failures.map(({ target: { component, environment }, failure: { exitCode } }) => ({
      component,
      environment,
      exitCode,
    })),
    findings: distinct([...findings, ...ofWiring, ...failures.flatMap(({ failure }) => failure.diagnostics)]),
  };
}

/** Writes the Helm values and Kustomize patches of a spec. On an error it throws, and has written nothing. */
export async function generate(options: GenerateOptions = {}): Promise<GenerateResult> {
  refuseUnknown(
    options,
    'spec text env component output offline allowExec onProgress check stdout depfile wire keepGoing',
  );
  const text = options.text ?? (options.spec === '-' ? await readStdin(MAX_SPEC_BYTES) : undefined);
  for (let left = ATTEMPTS - 1; ; left--) {
    try {
      const rewiring = new Rewiring(options.wire ?? false);
      const failed = new Map<string, TolerateError>();
      let result: GenerateResult | undefined;
      while (!result)
        result = await withRun({ ...options, text }, (run) => attempt(run, options, rewiring, failed));
      return result;
    } catch (failure) {
      if (!(failure instanceof ChangedMeanwhile) || left === 0) throw failure;
    }
  }
}
