import { basename } from 'node:path';
import { isError } from '../diagnostics/diagnostic.js';
import { badInput, throwAll } from '../diagnostics/failure.js';
import { LEDGER } from '../io/ledger.js';
import { showPath } from '../io/paths.js';
import { MAX_SPEC_BYTES, readStdin } from '../io/read.js';
import { applyChanges, ChangedMeanwhile, type FileChange } from '../io/writer.js';
import { answeredWith } from '../repo/deployer.js';
import type { ChangedWorkload, VerifyReport } from '../reports/model.js';
import { refuseDefaultOver } from './default-guard.js';
import { depfileChange } from './depfile.js';
import { Search } from './generate/attempts.js';
import { type LastRound, lastRoundOf } from './generate/rounds.js';
import type { WiringStep } from './generate/user-files.js';
import { fatalAmong, nameOfTarget } from './jobs.js';
import { specInTheWay } from './judge/pushed.js';
import { idleAcceptances, verdictOf } from './judge/verdict.js';
import { copiesOfSecrets, privateAmong } from './leaks.js';
import { withRun } from './open.js';
import { refuseUnknown, type Run, type SpecOptions } from './run.js';
import { withdrawingFirst } from './wire/marks.js';

export interface GenerateOptions extends SpecOptions {
  /** Work out the files and write none. `upToDate` then says whether those on disk are right. */
  check?: boolean;
  /** With `check`, judge only the units whose inputs, output or plan differ from this Git revision. */
  base?: string;
  /** Write nothing, and pay no heed to what the output folders hold: every generated file is `created`. */
  stdout?: boolean;
  /** Also write a make rule, naming everything that was read, to this file. */
  depfile?: string;
  /** Make the edits that wire the output in, where that is safe. Default: true, but with `output` or `stdout`. */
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

/** Its rows are those of the files as they are written, or with `check` as they would be. */
export interface GenerateResult extends VerifyReport {
  files: GeneratedFile[];
  /** Every file was as it should be before this run. */
  upToDate: boolean;
  /** What is left to do for output to be deployed: for each component that had none before, or with `wire` given for all. */
  wiring: WiringStep[];
  /** The pods that these files place in another way than those before them did. */
  changes: ChangedWorkload[];
  /** How many units `base` has passed over. */
  passedOver: number;
}

/** How often to start again, where a file changes while it is being edited. */
const RESTARTS = 10;

function describeChange({ file, before, after }: FileChange, hidden: ReadonlySet<string>): GeneratedFile {
  const status =
    before === after ? 'unchanged' : before === null ? 'created' : after === null ? 'removed' : 'updated';
  const isLedger = basename(file) === LEDGER;
  const described = { path: file, name: showPath(file), status, before, after, isLedger } as const;
  return hidden.has(file) ? { ...described, isPrivate: true } : described;
}

/** That something matches nothing can be said only where no unit was passed over. */
function withIdleEntries(report: VerifyReport, run: Run, passedOver: number): VerifyReport {
  if (passedOver === 0) return { ...report, findings: [...report.findings, ...idleAcceptances(run, report)] };
  const rest = report.findings.filter(
    (each) => each.code !== 'nothing-selected' && (isError(each) || each.code !== 'matches-nothing'),
  );
  return { ...report, ok: !rest.some(isError), findings: rest };
}

/** What the files of the last round do to the pods of those on disk. */
async function changesOfPods(onDisk: Run, { run, changes }: LastRound): Promise<ChangedWorkload[]> {
  if (changes.every(({ before, after }) => before === after)) return [];
  const { survey } = await import('./survey/survey.js');
  const { changesBetween } = await import('./survey/changes.js');
  const names = new Set(run.targets.map(nameOfTarget));
  const earlier = onDisk.targets.filter((each) => names.has(nameOfTarget(each)));
  // What is wrong with a target is for its rows to say.
  const found = await Promise.all([survey(onDisk, earlier), survey(run)])
    .then(([before, after]) => changesBetween(before, after))
    .catch(answeredWith(undefined));
  return found?.workloads.filter(({ before, after }) => before && after) ?? [];
}

/** Reports what the last round has made, and writes it. */
async function finish(search: Search, last: LastRound, options: GenerateOptions): Promise<GenerateResult> {
  const { check, stdout, depfile, keepGoing } = options;
  const { run, finished, changes, findings, theirs } = last;
  const { all: attempts, isAlone } = search;
  const wiring = await theirs.stepsLeft(finished, changes, findings);
  if (!isAlone) findings.push(...(await specInTheWay(run)));
  const rows = [...last.rows, ...attempts.flatMap(({ held = [] }) => held)];
  const failed = attempts.flatMap(({ target, failure }) => (failure ? { target, failure } : []));
  const passedOver = attempts.filter(({ isPassedOver }) => isPassedOver).length;
  const report = withIdleEntries(verdictOf(run, rows, findings, failed), run, passedOver);
  if (!keepGoing) throwAll(fatalAmong(failed), report.findings.filter(isError));
  refuseDefaultOver(run.spec, () => changes);
  const rules = depfile === undefined ? [] : [depfileChange(depfile, changes, run.files.inputs)];
  const shown = changes.filter(({ before, after }) => stdout || (check && before !== after));
  const hidden = privateAmong(shown, shown.length > 0 ? copiesOfSecrets(run, finished) : []);
  const files = changes
    .filter(({ before, after }) => before !== null || after !== null)
    .map((change) => describeChange(change, hidden));
  const changed = isAlone || stdout ? [] : await changesOfPods(search.first, last);
  if (!check && !stdout) {
    // After a run that fails, make must run it again.
    const all = [...changes, ...(report.ok ? rules : [])];
    const apply = (): void => applyChanges(all.map(withdrawingFirst), run.output);
    if (changes.every(({ root, before, after }) => root || before === after)) apply();
    else await (await import('../io/edit-lock.js')).withEditLock(apply);
  }
  const upToDate =
    attempts.every(({ target, held }) => target.selected || !held) &&
    report.failed.length === 0 &&
    files.every(({ status }) => status === 'unchanged');
  const ok = report.ok && (upToDate || !check);
  return { files, upToDate, wiring, changes: changed, passedOver, ...report, ok };
}

async function generateIn(first: Run, options: GenerateOptions): Promise<GenerateResult> {
  const search = new Search(first, options);
  if (options.base !== undefined) {
    const { unchangedSince } = await import('./survey/unchanged.js');
    for (const target of await unchangedSince(options.base, first)) search.at(target).isPassedOver = true;
  }
  const last = await lastRoundOf(search);
  return last.run.perform(() => finish(search, last, options));
}

/** Writes and wires the output of a spec, and judges every pod. On bad input it throws, and has written nothing. */
export async function generate(options: GenerateOptions = {}): Promise<GenerateResult> {
  refuseUnknown(
    options,
    'spec text env component output offline allowExec onProgress check base stdout depfile wire keepGoing',
  );
  if (options.base !== undefined && !options.check) {
    const message = '--base works only with --check';
    throw badInput('usage', message, 'add --check, or leave --base out');
  }
  const text = options.text ?? (options.spec === '-' ? await readStdin(MAX_SPEC_BYTES) : undefined);
  for (let left = RESTARTS - 1; ; left--) {
    try {
      return await withRun({ ...options, text }, (run) => generateIn(run, options));
    } catch (failure) {
      if (!(failure instanceof ChangedMeanwhile) || left === 0) throw failure;
    }
  }
}
