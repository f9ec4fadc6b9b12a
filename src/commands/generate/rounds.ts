// Wiring bears on what is planned, and so do the edits of other components. So the targets are planned on the files
// as the round before has left them, until a round changes nothing. That round is then the trial.

import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { allOrFail, collecting, throwOnErrors } from '../../diagnostics/failure.js';
import type { FileChange } from '../../io/writer.js';
import type { Planned } from '../../place/delivery.js';
import { emitOutput } from '../../place/pipeline.js';
import { isAnswer } from '../../repo/deployer.js';
import type { Job } from '../../repo/job.js';
import { checkFolders, fileChanges } from '../file-changes.js';
import { type Done, failedWith, findingsOfRun, type JobOutput, runJobs } from '../jobs.js';
import { uncommittedEdits } from '../judge/pushed.js';
import type { Row } from '../judge/rows.js';
import { loadLayouts } from '../layouts.js';
import type { Run } from '../run.js';
import type { Faults, Search } from './attempts.js';
import { holdOf, noteJobsChangedBefore, tryOut } from './trial.js';
import { UserFiles } from './user-files.js';

const MOST_ROUNDS = 8;

export interface LastRound {
  run: Run;
  finished: Done<JobOutput>[];
  /** Against the disk. */
  changes: FileChange[];
  rows: Row[];
  findings: Diagnostic[];
  theirs: UserFiles;
}

/** An edit that takes out an entry looks like the user's own from the second round on. */
const asOfDisk = (last: readonly Diagnostic[], first: readonly Diagnostic[]): Diagnostic[] => {
  const isOfDisk = ({ code }: Diagnostic): boolean => code === 'matches-nothing';
  return [...last.filter((each) => !isOfDisk(each)), ...first.filter(isOfDisk)];
};

/** The rounds for the current attempt at each target. They go on until there are `faults`, or one is the `last`. */
class Rounds {
  readonly faults: Faults = new Map();
  last?: LastRound;
  private readonly theirs: UserFiles;
  private generated: FileChange[] = [];
  private firstFindings?: Diagnostic[];

  constructor(private readonly search: Search) {
    this.theirs = new UserFiles(search);
  }

  private get changes(): FileChange[] {
    return [...this.generated, ...this.theirs.edited.values()];
  }

  /** Makes the output of each target, and finds the faults that need no build. */
  private async emit(run: Run): Promise<Done<JobOutput>[]> {
    const { search, theirs, faults } = this;
    checkFolders(run);
    const layoutOf = await loadLayouts(run);
    const step = async (planned: Planned, job: Job): Promise<JobOutput> => {
      const layout = layoutOf(job.target);
      return { ...(await emitOutput(job, planned, layout)), layout };
    };
    const { finished, findings, failed } = await runJobs(run, step, { keepsGoing: true });
    const problems: Diagnostic[] = [];
    if (failed.length === 0)
      this.generated = collecting(problems, () => fileChanges(run, finished, theirs, search.isPreview)) ?? [];
    for (const { target, failure } of failedWith(problems, run.targets, failed)) {
      const isWiringsDoing = isAnswer(failure) && theirs.madeFor(target).length > 0;
      const thrown = isWiringsDoing ? undefined : failure;
      faults.set(search.at(target), { errors: failure.diagnostics, thrown });
    }
    if (faults.size === 0) throwOnErrors(problems);
    if (!this.firstFindings) await allOrFail(finished.map(noteJobsChangedBefore));
    this.firstFindings ??= findings;
    await uncommittedEdits(run, finished);
    for (const each of finished) {
      const hold = holdOf(run, each);
      if (hold && !faults.has(search.at(each.job.target))) faults.set(search.at(each.job.target), hold);
    }
    return finished;
  }

  private async tryAll(run: Run, finished: readonly Done<JobOutput>[]): Promise<Row[]> {
    const { search, theirs } = this;
    const trials = await allOrFail(finished.map((each) => tryOut(run, each, theirs, search)));
    const faulty = trials.flatMap(({ attempts, fault }) =>
      fault && !(fault.short !== undefined && attempts.isLastResort) ? { attempts, fault } : [],
    );
    const own = faulty.filter(({ fault }) => !fault.mayBeOthers);
    for (const { attempts, fault } of own.length > 0 ? own : faulty) this.faults.set(attempts, fault);
    return trials.flatMap(({ rows }) => rows);
  }

  private async round(run: Run, isLast: boolean): Promise<void> {
    const { theirs, faults } = this;
    const isNew = ({ file, before, after }: FileChange): boolean => {
      const seen = run.files.changeAt(file);
      return after !== (seen === undefined ? before : seen);
    };
    const finished = await this.emit(run);
    if (faults.size > 0) return;
    const unwiredSoFar = theirs.withdrawn.length;
    await theirs.rewire(run, finished, !this.changes.some(isNew), faults);
    if (faults.size > 0) return;
    const ofPruning: Diagnostic[] = [];
    this.generated = await theirs.prune(run, finished, this.generated, ofPruning);
    const { changes, firstFindings = [] } = this;
    if (!isLast && (changes.some(isNew) || theirs.withdrawn.length > unwiredSoFar)) return;
    const rows = await this.tryAll(run, finished);
    const findings = [...asOfDisk(findingsOfRun(run, finished), firstFindings), ...ofPruning];
    this.last = { run, finished, changes, rows, findings, theirs };
  }

  async settle(): Promise<void> {
    await this.theirs.withdraw();
    for (let number = 1; !this.last && this.faults.size === 0; number++) {
      const run = this.search.open(this.changes);
      await run.perform(() => this.round(run, number === MOST_ROUNDS));
    }
  }
}

/** Tries each target's attempts in turn, until all are right or as good as they get. */
export async function lastRoundOf(search: Search): Promise<LastRound> {
  for (;;) {
    const rounds = new Rounds(search);
    await rounds.settle();
    if (rounds.last && rounds.faults.size === 0) return rounds.last;
    for (const [attempts, fault] of rounds.faults) attempts.reject(fault);
  }
}
