// Wiring bears on what is planned, and so do the edits of other components. So the targets are planned on the files
// as the round before has left them, until a round changes nothing. That round is then the trial.

import { basename, dirname, join } from 'node:path';
import { type Diagnostic, error } from '../../diagnostics/diagnostic.js';
import { allOrFail, collecting, throwOnErrors } from '../../diagnostics/failure.js';
import { POST_RENDER } from '../../forms/form.js';
import type { Change } from '../../io/files.js';
import { LEDGER } from '../../io/ledger.js';
import { isWithin } from '../../io/paths.js';
import { STDIN } from '../../io/read.js';
import type { FileChange } from '../../io/writer.js';
import { remembered } from '../../kube/memo.js';
import type { Planned } from '../../place/delivery.js';
import { emitOutput, type Placed, topUpsOf } from '../../place/pipeline.js';
import { answeredWith, isAnswer } from '../../repo/deployer.js';
import { componentFolderAbove } from '../../repo/generated.js';
import type { Job } from '../../repo/job.js';
import { lineOf, type Wiring } from '../../repo/wiring.js';
import { hasFolder } from '../../routes/index.js';
import type { Spec, Target } from '../../spec/model.js';
import { abandonedFiles, checkFolders, fileChanges } from '../file-changes.js';
import {
  about,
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
import { withoutStrays } from '../stray-marks.js';
import { addWires } from '../wire/add.js';
import { REMADE } from '../wire/edit.js';
import { stillListed, unlist } from '../wire/listers.js';
import { unwired, withoutOutdatedWiring } from '../wire/marks.js';
import type { Attempt, Attempts, Fault } from './attempts.js';
import { holdOf, noteJobsChangedBefore } from './holds.js';
import { withoutEditsOf } from './leaving.js';
import { tryOut } from './trial.js';

const MOST_ROUNDS = 8;

/** A wiring that a target has asked for. */
interface Asked {
  wiring: Wiring;
  /** Why it is not made. */
  obstacle?: string;
}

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

export interface Manner {
  /** The output folders are taken to be empty. */
  isPreview: boolean;
  /** The user's files may gain and lose wiring. */
  wires: boolean;
  /** The output is not where it is deployed from, so no deployer judges it. */
  isAlone: boolean;
}

export type Faults = Map<string, Fault>;

/** The printed line is only a help, so a repository that cannot be followed does not fail the run for it. */
export const wiringsOf = ({ result }: Done<Placed>): Promise<Wiring[]> =>
  result.wiring().catch(answeredWith([]));

/** An edit that takes out an entry looks like the user's own from the second round on. */
const asOfDisk = (last: readonly Diagnostic[], first: readonly Diagnostic[]): Diagnostic[] => {
  const isOfDisk = ({ code }: Diagnostic): boolean => code === 'matches-nothing';
  return [...last.filter((each) => !isOfDisk(each)), ...first.filter(isOfDisk)];
};

/** The rounds for the current attempt at each target. */
export class Rounds {
  private readonly asked = new Map<string, Map<string, Asked>>();
  private readonly withdrawn: string[] = [];
  /** The user's files, as they are to be. */
  private edited: FileChange[] = [];
  private readonly spec: Spec;
  /** The targets whose edits in place are withdrawn. */
  private undone = new Set<string>();
  private readonly toppedUp = new Set<string>();
  private firstFindings?: Diagnostic[];

  constructor(
    private readonly first: Run,
    private readonly attempts: ReadonlyMap<string, Attempts>,
    private readonly manner: Manner,
  ) {
    const { spec } = first;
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

  private madeFor(target: Target): Wiring[] {
    return [...(this.asked.get(nameOfTarget(target))?.values() ?? [])].flatMap(({ wiring, obstacle }) =>
      obstacle ? [] : wiring,
    );
  }

  /** Takes out what earlier runs wrote for forms that are no longer in use. */
  private async withdraw(): Promise<void> {
    const run = this.open([]);
    const wires = this.manner.wires || run.targets.some((target) => this.attemptAt(target)?.wires);
    // group_vars can ask for no wiring.
    if (run.spec.isGroupVars || !wires) return;
    const isFresh = (target: Target): boolean => this.attemptAt(target)?.isFresh === true;
    const { changes, folders } = await withoutOutdatedWiring(run, isFresh);
    // A source must be read without the output of a component that has gone, however that is listed.
    const gone = this.manner.isPreview
      ? []
      : abandonedFiles(run, folders).filter(({ file }) => basename(dirname(file)) !== POST_RENDER);
    this.edited = unlist(run, gone, changes, this.manner.wires).edited;
    this.withdrawn.push(...folders);
    const leaving = run.targets.filter(
      (each) => isFresh(each) && hasFolder(each) && each.routes?.includes('in-place'),
    );
    if (leaving.length === 0) return;
    ({ changes: this.edited, undone: this.undone } = await withoutEditsOf(
      leaving,
      this.open(this.edited),
      this.edited,
    ));
  }

  /** Wires in what a round has asked for, and takes out the wiring of folders that it leaves empty. */
  private async rewire(
    run: Run,
    finished: readonly Done<JobOutput>[],
    isSteady: boolean,
    faults: Faults,
  ): Promise<void> {
    const planned = new Set(finished.map(({ job }) => run.files.physical(job.folder)));
    const filled = new Set(
      finished.flatMap(({ job, result }) =>
        [...(result.files?.keys() ?? [])].map((name) => dirname(join(run.files.physical(job.folder), name))),
      ),
    );
    const isEmptied = (folder: string, form: string): boolean =>
      (planned.has(folder) ? form !== REMADE : planned.has(componentFolderAbove(folder))) &&
      !filled.has(folder);
    const { changes, folders } = unwired(this.edited, isEmptied);
    this.withdrawn.push(...folders);
    const byFile = new Map(changes.map((each) => [each.file, each]));
    for (const each of finished.filter(({ job }) => this.attemptAt(job.target)?.wires)) {
      const { target } = each.job;
      const own = remembered(this.asked, nameOfTarget(target), () => new Map<string, Asked>());
      const name = nameOfTarget(target);
      const wirings = (await wiringsOf(each)).filter(({ wires, obstacle }) => wires.length > 0 || obstacle);
      const isWired = isSteady && wirings.every((wiring) => own.has(lineOf(wiring)));
      if (isWired && this.attemptAt(target)?.topsUp && !this.toppedUp.has(name)) {
        this.toppedUp.add(name);
        wirings.push(...(await topUpsOf(each.job, each.planned)));
      }
      for (const wiring of wirings) {
        const known = own.get(lineOf(wiring));
        const message = 'the source is still deployed somewhere without the output';
        if (!known) own.set(lineOf(wiring), { wiring, obstacle: addWires(run, target, wiring, byFile) });
        else if (!known.obstacle)
          faults.set(nameOfTarget(target), {
            errors: about(target, [error('not-wired', message, lineOf(wiring), target.at)]),
          });
      }
    }
    this.edited = [...byFile.values()];
  }

  /** Takes out what no component asks for any more: marked entries, and the lines that list output which goes. */
  private async prune(
    run: Run,
    finished: readonly Done<JobOutput>[],
    generated: FileChange[],
    findings: Diagnostic[],
  ): Promise<FileChange[]> {
    const { spec } = run;
    if (spec.isGroupVars || this.manner.isPreview) return generated;
    if (spec.file !== STDIN && !this.manner.isAlone && spec.targets.every((each) => run.selects(each))) {
      const edits = finished.flatMap(({ result }) => result.edits ?? []);
      this.edited = await withoutStrays(run, edits, this.edited, findings);
    }
    const { edited, kept } = unlist(run, generated, this.edited, this.manner.wires);
    this.edited = edited;
    findings.push(...[...kept].map(stillListed));
    const isKept = ({ file, after }: FileChange): boolean =>
      (after === null || basename(file) === LEDGER) &&
      [...kept.keys()].some((folder) => isWithin(run.files.physical(file), folder));
    return generated.flatMap((each) =>
      isKept(each) ? { ...each, after: each.interim ?? each.before } : each,
    );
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
        const tried = await tryOut(run, each, { made: this.madeFor(target), isWired }, isAlone);
        // Output that nothing deploys must not take the place of some that is deployed.
        const replacesSome =
          this.withdrawn.includes(each.job.run.files.physical(each.job.folder)) ||
          this.undone.has(nameOfTarget(target));
        const isLoss = left.length > 0 && this.attemptAt(target)?.isFresh && replacesSome;
        const fault = isLoss ? { errors: tried.fault?.errors ?? [] } : tried.fault;
        const isAccepted = fault?.short !== undefined && this.attempts.get(nameOfTarget(target))?.shortfall;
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
          fileChanges(run, finished, this.edited, this.withdrawn, this.manner.isPreview),
        )) ||
      [];
    failTargets(problems, run.targets, failures);
    if (failures.size === 0) throwOnErrors(problems);
    const faults: Faults = new Map();
    for (const target of run.targets) {
      const failure = failures.get(nameOfTarget(target));
      const isWiringsDoing = isAnswer(failure) && this.madeFor(target).length > 0;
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
    const unwiredSoFar = this.withdrawn.length;
    this.edited = all.filter(({ root }) => !root);
    await this.rewire(run, finished, !all.some(isNew), faults);
    if (faults.size > 0) return { faults, changes: [] };
    const ofPruning: Diagnostic[] = [];
    const generated = await this.prune(
      run,
      finished,
      all.filter(({ root }) => root),
      ofPruning,
    );
    const changes = [...generated, ...this.edited];
    if (!isLast && (changes.some(isNew) || this.withdrawn.length > unwiredSoFar)) return { changes };
    const { asked, withdrawn } = this;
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
    await this.withdraw();
    for (let changes = this.edited, left = MOST_ROUNDS; ; left--) {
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
