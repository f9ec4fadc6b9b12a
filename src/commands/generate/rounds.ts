// Wiring bears on what is planned, and so do the edits of other components. So the targets are planned on the files
// as the round before has left them, until a round changes nothing. That round is then the trial.

import { dirname, join } from 'node:path';
import { type Diagnostic, error } from '../../diagnostics/diagnostic.js';
import { allOrFail, collecting, throwOnErrors } from '../../diagnostics/failure.js';
import type { Change } from '../../io/files.js';
import type { FileChange } from '../../io/writer.js';
import { remembered } from '../../kube/memo.js';
import type { Planned } from '../../place/delivery.js';
import { emitOutput, isDeployed, type Placed, topUpsOf } from '../../place/pipeline.js';
import { answeredWith, isAnswer } from '../../repo/deployer.js';
import { componentFolderAbove } from '../../repo/generated.js';
import type { Job } from '../../repo/job.js';
import { lineOf, type Wiring } from '../../repo/wiring.js';
import { hasFolder } from '../../routes/index.js';
import type { Spec, Target } from '../../spec/model.js';
import { checkFolders, fileChanges } from '../file-changes.js';
import {
  about,
  type Done,
  failTargets,
  type Failures,
  type JobOutput,
  nameOfTarget,
  runJobs,
} from '../jobs.js';
import { loadLayouts } from '../layouts.js';
import { Run } from '../run.js';
import { addWires } from '../wire/add.js';
import { unwired, withoutOutdatedWiring } from '../wire/marks.js';
import type { Attempt, Attempts, Fault } from './attempts.js';
import { withoutEditsOf } from './leaving.js';
import { faultOf } from './trial.js';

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
  findings: Diagnostic[];
  /** By the name of their target, and then by their line. */
  asked: Map<string, Map<string, Asked>>;
  /** The folders whose wiring is withdrawn. */
  withdrawn: string[];
}

export type Faults = Map<string, Fault>;

/** The printed line is only a help, so a repository that cannot be followed does not fail the run for it. */
export const wiringsOf = ({ result }: Done<Placed>): Promise<Wiring[]> =>
  result.wiring().catch(answeredWith([]));

/** An edit that takes out an entry, or that has no mark, looks like the user's own from the second round on. */
const asOfDisk = (last: readonly Diagnostic[], first: readonly Diagnostic[]): Diagnostic[] => {
  const isOfDisk = ({ code }: Diagnostic): boolean => code === 'cannot-mark' || code === 'matches-nothing';
  return last === first ? [...last] : [...last.filter((each) => !isOfDisk(each)), ...first.filter(isOfDisk)];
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
  private firstFindings?: Diagnostic[];

  constructor(
    private readonly first: Run,
    private readonly attempts: ReadonlyMap<string, Attempts>,
    private readonly isPreview: boolean,
  ) {
    const { spec } = first;
    this.spec = {
      ...spec,
      targets: spec.targets.map((target) => ({
        ...target,
        emit: this.attemptAt(target)?.emit ?? target.emit,
      })),
    };
  }

  private attemptAt(target: Target): Attempt | undefined {
    const own = this.attempts.get(nameOfTarget(target));
    return own?.failure ? undefined : own?.current;
  }

  private open(changes: readonly FileChange[]): Run {
    const { files, options } = this.first;
    const texts = changes.flatMap(({ file, before, after }): Change[] =>
      before === after ? [] : [[files.physical(file), after]],
    );
    const leftOut = [...this.attempts.values()].flatMap(({ target, failure }) => (failure ? target : []));
    return new Run(this.spec, files.with(texts), options, leftOut);
  }

  private madeFor(target: Target): Wiring[] {
    return [...(this.asked.get(nameOfTarget(target))?.values() ?? [])].flatMap(({ wiring, obstacle }) =>
      obstacle ? [] : wiring,
    );
  }

  /** Takes out what earlier runs wrote for forms that are no longer in use. */
  private async withdraw(): Promise<void> {
    const run = this.open([]);
    const wires = run.targets.some((target) => this.attemptAt(target)?.wires);
    // group_vars can ask for no wiring, and a run into another folder says nothing of the spec's own output.
    if (run.spec.isGroupVars || (!wires && (this.isPreview || run.output !== run.spec.output))) return;
    const isFresh = (target: Target): boolean => this.attemptAt(target)?.isFresh === true;
    const { changes, folders } = await withoutOutdatedWiring(run, isFresh);
    this.edited = changes;
    this.withdrawn.push(...folders);
    const leaving = run.targets.filter(
      (each) => isFresh(each) && hasFolder(each) && each.routes?.includes('in-place'),
    );
    if (leaving.length === 0) return;
    ({ changes: this.edited, undone: this.undone } = await withoutEditsOf(
      leaving,
      this.open(changes),
      changes,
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
      (planned.has(folder) ? form !== 'in-place' : planned.has(componentFolderAbove(folder))) &&
      !filled.has(folder);
    const { changes, folders } = unwired(this.edited, isEmptied);
    this.withdrawn.push(...folders);
    const byFile = new Map(changes.map((each) => [each.file, each]));
    for (const each of finished.filter(({ job }) => this.attemptAt(job.target)?.wires)) {
      const { target } = each.job;
      const own = remembered(this.asked, nameOfTarget(target), () => new Map<string, Asked>());
      const topUps =
        isSteady && own.size === 0 && this.attemptAt(target)?.topsUp
          ? await topUpsOf(each.job, each.planned)
          : undefined;
      for (const wiring of (topUps ?? (await wiringsOf(each))).filter(
        ({ wires, obstacle }) => wires.length > 0 || obstacle,
      )) {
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

  /** Output that no deployer is known to take has been proved by itself. */
  private async needsTrial(
    { job: { target, folder }, planned, result }: Done<JobOutput>,
    run: Run,
    changed: ReadonlySet<string>,
  ): Promise<boolean> {
    const { wires } = this.attemptAt(target) as Attempt;
    if (wires && (target.routes || this.madeFor(target).length > 0)) return true;
    const own = [
      ...[...(result.files?.keys() ?? [])].map((name) => join(folder, name)),
      ...(result.edits ?? []).map(({ path }) => run.files.physical(path)),
    ];
    const isReal = !this.isPreview && run.output === run.spec.output;
    return (
      isReal &&
      own.some((file) => changed.has(file)) &&
      (await isDeployed(planned).catch(() => false)) === true
    );
  }

  private async faultsIn(tried: readonly Done<JobOutput>[]): Promise<Faults> {
    const faults: Faults = new Map();
    await allOrFail(
      tried.map(async (each) => {
        const { target } = each.job;
        const isWired = !hasFolder(target) || (await wiringsOf(each)).length === 0;
        const fault = await faultOf(each, this.madeFor(target), isWired);
        // Output that nothing deploys must not take the place of some that is deployed.
        const replacesSome =
          this.withdrawn.includes(each.job.run.files.physical(each.job.folder)) ||
          this.undone.has(nameOfTarget(target));
        if (fault && !isWired && this.attemptAt(target)?.isFresh && replacesSome) delete fault.short;
        const isAccepted = fault?.short !== undefined && this.attempts.get(nameOfTarget(target))?.shortfall;
        if (fault && !isAccepted) faults.set(nameOfTarget(target), fault);
      }),
    );
    const own = new Map([...faults].filter(([, { mayBeOthers }]) => !mayBeOthers));
    return own.size > 0 ? own : faults;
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
      return { ...(await emitOutput(job, planned, layout)), originals: layout.originals };
    };
    const { finished, findings } = await runJobs(run, emit, failures);
    const problems: Diagnostic[] = [];
    const all =
      (failures.size === 0 &&
        collecting(problems, () =>
          fileChanges(run, finished, this.edited, this.withdrawn, this.isPreview),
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
    const changes = [...all.filter(({ root }) => root), ...this.edited];
    const changed = new Set(changes.flatMap(({ file, before, after }) => (before === after ? [] : file)));
    const needs = await allOrFail(finished.map((each) => this.needsTrial(each, run, changed)));
    const tried = finished.filter((_, index) => needs[index]);
    if (!isLast && (tried.length > 0 || this.withdrawn.length > unwiredSoFar) && changes.some(isNew))
      return { changes };
    const { asked, withdrawn } = this;
    return {
      faults: await this.faultsIn(tried),
      changes,
      settled: { run, finished, changes, findings: asOfDisk(findings, this.firstFindings), asked, withdrawn },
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
