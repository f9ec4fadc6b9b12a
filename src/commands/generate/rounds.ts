// Wiring bears on what is planned, and so do the edits of other components. So the targets are planned on the files
// as the round before has left them, until a round changes nothing. That round is then the trial.

import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { allOrFail, collecting, throwOnErrors } from '../../diagnostics/failure.js';
import type { Change } from '../../io/files.js';
import type { FileChange } from '../../io/writer.js';
import type { Planned } from '../../place/delivery.js';
import { emitOutput } from '../../place/pipeline.js';
import { isAnswer } from '../../repo/deployer.js';
import type { Job } from '../../repo/job.js';
import { hasFolder } from '../../routes/index.js';
import type { Spec, Target } from '../../spec/model.js';
import { checkFolders, fileChanges } from '../file-changes.js';
import {
  type Done,
  failTargets,
  type Failures,
  findingsOfRun,
  type JobOutput,
  nameOfTarget,
  runJobs,
} from '../jobs.js';
import { uncommittedEdits } from '../judge/pushed.js';
import type { Row } from '../judge/rows.js';
import { loadLayouts } from '../layouts.js';
import { Run } from '../run.js';
import type { Attempt, Attempts, Faults, Manner } from './attempts.js';
import { holdOf, noteJobsChangedBefore } from './holds.js';
import { tryOut } from './trial.js';
import { type Asked, UserFiles, wiringsOf } from './user-files.js';

const MOST_ROUNDS = 8;

/** The last round. */
export interface LastRound {
  run: Run;
  finished: Done<JobOutput>[];
  /** Against the disk. */
  changes: FileChange[];
  rows: Row[];
  findings: Diagnostic[];
  /** By the name of their target, and then by their line. */
  asked: Map<string, Map<string, Asked>>;
  /** The folders whose wiring is withdrawn. */
  withdrawn: string[];
}

/** An edit that takes out an entry looks like the user's own from the second round on. */
const asOfDisk = (last: readonly Diagnostic[], first: readonly Diagnostic[]): Diagnostic[] => {
  const isOfDisk = ({ code }: Diagnostic): boolean => code === 'matches-nothing';
  return [...last.filter((each) => !isOfDisk(each)), ...first.filter(isOfDisk)];
};

/** The rounds for the current attempt at each target. */
export class Rounds {
  private readonly theirs: UserFiles;
  private readonly spec: Spec;
  private firstFindings?: Diagnostic[];

  constructor(
    private readonly first: Run,
    private readonly attempts: ReadonlyMap<string, Attempts>,
    private readonly manner: Manner,
  ) {
    const { spec } = first;
    this.theirs = new UserFiles(manner, this.attemptAt.bind(this), this.open.bind(this));
    this.spec = {
      ...spec,
      targets: spec.targets.map((target) => ({
        ...target,
        emit: this.attemptAt(target)?.emit ?? target.emit,
        isMoved: this.attemptAt(target) ? attempts.get(nameOfTarget(target))?.isMoved : target.isMoved,
      })),
    };
  }

  private attemptAt(target: Target): Attempt | undefined {
    const own = this.attempts.get(nameOfTarget(target));
    return own?.isLeftOut ? undefined : own?.current;
  }

  private open(changes: readonly FileChange[]): Run {
    const { files, options } = this.first;
    const texts = changes.flatMap(({ file, before, after }): Change[] =>
      before === after ? [] : [[files.physical(file), after]],
    );
    const leftOut = [...this.attempts.values()].flatMap(({ target, isLeftOut }) => (isLeftOut ? target : []));
    return new Run(this.spec, files.with(texts), options, leftOut, this.first);
  }

  private async tryAll(
    run: Run,
    finished: readonly Done<JobOutput>[],
  ): Promise<{ faults: Faults; rows: Row[] }> {
    const faults: Faults = new Map();
    const rows = await allOrFail(
      finished.map(async (each) => {
        const { target } = each.job;
        const isAlone = this.manner.isAlone && !this.attemptAt(target)?.wires;
        const left = hasFolder(target) && !isAlone ? await wiringsOf(each) : [];
        // An overlay that nothing deploys is whole, and only has to be applied.
        const isWired = left.every(
          ({ wires, obstacle }) => each.job.route.replacesSource && !wires[0] && !obstacle,
        );
        const tried = await tryOut(run, each, { made: this.theirs.madeFor(target), isWired }, isAlone);
        // Output that nothing deploys must not take the place of some that is deployed.
        const isLoss =
          left.length > 0 && this.attemptAt(target)?.isFresh && this.theirs.replacesSome(each.job);
        const fault = isLoss ? { errors: tried.fault?.errors ?? [] } : tried.fault;
        const isAccepted =
          fault?.short !== undefined && this.attempts.get(nameOfTarget(target))?.isLastResort;
        if (fault && !isAccepted) faults.set(nameOfTarget(target), fault);
        return tried.rows;
      }),
    );
    const own = new Map([...faults].filter(([, { mayBeOthers }]) => !mayBeOthers));
    return { faults: own.size > 0 ? own : faults, rows: rows.flat() };
  }

  /** The faults that it finds, the result, or else the changes to plan on once more. */
  private async round(
    run: Run,
    isLast: boolean,
  ): Promise<{ faults?: Faults; changes: FileChange[]; settled?: LastRound }> {
    checkFolders(run);
    const layoutOf = await loadLayouts(run);
    const failures: Failures = new Map();
    const emit = async (planned: Planned, job: Job): Promise<JobOutput> => {
      const layout = layoutOf(job.target);
      return { ...(await emitOutput(job, planned, layout)), originals: layout.originals, layout };
    };
    const { finished, findings } = await runJobs(run, emit, failures);
    const problems: Diagnostic[] = [];
    const all =
      (failures.size === 0 &&
        collecting(problems, () =>
          fileChanges(run, finished, this.theirs.edited, this.theirs.withdrawn, this.manner.isPreview),
        )) ||
      [];
    failTargets(problems, run.targets, failures);
    if (failures.size === 0) throwOnErrors(problems);
    const faults: Faults = new Map();
    for (const target of run.targets) {
      const failure = failures.get(nameOfTarget(target));
      const isWiringsDoing = isAnswer(failure) && this.theirs.madeFor(target).length > 0;
      if (failure)
        faults.set(nameOfTarget(target), {
          errors: failure.diagnostics,
          thrown: isWiringsDoing ? undefined : failure,
        });
    }
    if (!this.firstFindings) await allOrFail(finished.map(noteJobsChangedBefore));
    await uncommittedEdits(run, finished);
    for (const each of finished) {
      const hold = holdOf(run, each);
      if (hold && !faults.has(nameOfTarget(each.job.target))) faults.set(nameOfTarget(each.job.target), hold);
    }
    if (faults.size > 0) return { faults, changes: [] };

    this.firstFindings ??= findings;
    const isNew = ({ file, before, after }: FileChange): boolean => {
      const seen = run.files.changeAt(file);
      return after !== (seen === undefined ? before : seen);
    };
    const unwiredSoFar = this.theirs.withdrawn.length;
    this.theirs.edited = all.filter(({ root }) => !root);
    await this.theirs.rewire(run, finished, !all.some(isNew), faults);
    if (faults.size > 0) return { faults, changes: [] };
    const ofPruning: Diagnostic[] = [];
    const generated = await this.theirs.prune(
      run,
      finished,
      all.filter(({ root }) => root),
      ofPruning,
    );
    const changes = [...generated, ...this.theirs.edited];
    if (!isLast && (changes.some(isNew) || this.theirs.withdrawn.length > unwiredSoFar)) return { changes };
    const { asked, withdrawn } = this.theirs;
    const tried = await this.tryAll(run, finished);
    const last = [...asOfDisk(findingsOfRun(run, finished), this.firstFindings), ...ofPruning];
    return {
      faults: tried.faults,
      changes,
      settled: { run, finished, changes, rows: tried.rows, findings: last, asked, withdrawn },
    };
  }

  /** Hands the last round to `use`, unless some attempt is at fault. */
  async settle<Result>(
    use: (settled: LastRound) => Promise<Result>,
  ): Promise<{ faults: Faults } | { result: Result }> {
    await this.theirs.withdraw();
    for (let changes = this.theirs.edited, left = MOST_ROUNDS; ; left--) {
      const run = this.open(changes);
      const outcome = await run.perform(async () => {
        const { faults, settled, changes: next } = await this.round(run, left === 1);
        changes = next;
        return faults?.size ? { faults } : settled && { result: await use(settled) };
      });
      if (outcome) return outcome;
    }
  }
}
