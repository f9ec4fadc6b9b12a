import { basename, dirname, resolve } from 'node:path';
import { distinct, type Diagnostic } from '../diagnostics/diagnostic.js';
import { allOrFail, badInput } from '../diagnostics/failure.js';
import { LEDGER } from '../io/ledger.js';
import { isWithin, showPath } from '../io/paths.js';
import { MAX_SPEC_BYTES, readStdin } from '../io/read.js';
import { applyChanges, ChangedMeanwhile, type FileChange } from '../io/writer.js';
import { maskQuotes } from '../repo/secrets.js';
import { refuseDefaultOver } from './default-guard.js';
import { emitDepfile } from './depfile.js';
import { Attempts } from './generate/attempts.js';
import { Rounds, type LastRound } from './generate/rounds.js';
import { stepsLeft, type WiringStep } from './generate/steps.js';
import { nameOfTarget } from './jobs.js';
import { refuseUnknown } from './known-options.js';
import { copiesOfSecrets, privateAmong } from './leaks.js';
import { openRun, type Run, type SpecOptions } from './run.js';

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

/** How often to start again, where a file changes while it is being edited. */
const RESTARTS = 10;

export function describeChange({ file, before, after }: FileChange): GeneratedFile {
  const status =
    before === after ? 'unchanged' : before === null ? 'created' : after === null ? 'removed' : 'updated';
  return { path: file, name: showPath(file), status, before, after, isLedger: basename(file) === LEDGER };
}

function depfileChange(run: Run, depfile: string, changes: readonly FileChange[]): FileChange {
  const file = resolve(depfile);
  if (run.files.inputs.has(file) || changes.some((change) => change.file === file)) {
    const message = `the depfile would overwrite ${showPath(file)}, which this run reads or writes`;
    throw badInput('usage', message, 'name another file, such as tolerate.d');
  }
  const outputs = changes.filter(({ root, after }) => root && after !== null).map((change) => change.file);
  // What we write, and the folders that change with it, would never be up to date.
  const touched = new Set([dirname(file)]);
  for (const { file: written, root } of changes) {
    for (let path = written; root && isWithin(path, root) && path !== dirname(path); path = dirname(path))
      touched.add(path);
  }
  const inputs = [...run.files.inputs].filter((path) => !touched.has(path));
  // Always written: its time tells make when the last run was, since unchanged files keep theirs.
  return {
    file,
    before: null,
    after: emitDepfile(showPath(file), outputs.map(showPath), inputs.map(showPath)),
    root: file,
  };
}

/** Writes what the last round has made. */
async function finish(
  settled: LastRound,
  attempts: ReadonlyMap<string, Attempts>,
  { check, stdout = false, depfile, wire = false }: GenerateOptions,
): Promise<GenerateResult> {
  const { run, finished, changes, findings } = settled;
  refuseDefaultOver(run.spec, () => changes);
  if (!stdout && !run.spec.isGroupVars) {
    const edits = finished.flatMap(({ result }) => result.edits ?? []);
    findings.push(...(await (await import('./stray-marks.js')).strayMarks(run, edits)));
  }
  const all = depfile === undefined ? changes : [...changes, depfileChange(run, depfile, changes)];
  const shown = changes.filter(({ before, after }) => stdout || (check && before !== after));
  const hidden = privateAmong(shown, shown.length > 0 ? copiesOfSecrets(run, finished) : []);
  const files = changes
    .filter(({ before, after }) => before !== null || after !== null)
    .map((change): GeneratedFile => ({
      ...describeChange(change),
      ...(hidden.has(change.file) && { isPrivate: true }),
    }));
  const { wiring, findings: ofWiring } = await stepsLeft(settled, attempts, wire);
  if (!check && !stdout) {
    const apply = (): void => applyChanges(all, run.output);
    if (changes.every(({ root, before, after }) => root || before === after)) apply();
    else await (await import('../io/edit-lock.js')).withEditLock(apply);
  }
  const failures = [...attempts.values()].flatMap(({ target, failure }) =>
    failure ? { target, failure } : [],
  );
  const result = {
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
  maskQuotes([...result.findings, ...wiring], run.files);
  return result;
}

/** Tries each target's attempts in turn, until all are right or as good as they get. */
async function search(options: GenerateOptions): Promise<GenerateResult> {
  const first = await openRun(options);
  const attempts = new Map(
    first.targets.map((target) => {
      const wires =
        options.wire === true || (target.routes !== undefined && first.output === first.spec.output);
      const isInUse = first.routeInUse(target) !== undefined;
      return [nameOfTarget(target), new Attempts(target, wires, isInUse)];
    }),
  );
  for (;;) {
    const outcome = await new Rounds(first, attempts, options.stdout === true).settle((settled) =>
      finish(settled, attempts, options),
    );
    if ('result' in outcome) return outcome.result;
    for (const [name, fault] of outcome.faults) attempts.get(name)?.reject(fault);
    const failures = [...attempts.values()].flatMap(({ failure }) => failure ?? []);
    if (!options.keepGoing)
      await first.perform(() => allOrFail(failures.map((each) => Promise.reject(each))));
  }
}

/** Writes the Helm values and Kustomize patches of a spec. On an error it throws, and has written nothing. */
export async function generate(options: GenerateOptions = {}): Promise<GenerateResult> {
  refuseUnknown(
    options,
    'spec text env component output offline allowExec onProgress check stdout depfile wire keepGoing',
  );
  const text = options.text ?? (options.spec === '-' ? await readStdin(MAX_SPEC_BYTES) : undefined);
  for (let left = RESTARTS - 1; ; left--) {
    try {
      return await search({ ...options, text });
    } catch (failure) {
      if (!(failure instanceof ChangedMeanwhile) || left === 0) throw failure;
    }
  }
}
