import { basename, dirname, join } from 'node:path';
import { type Diagnostic, notice } from '../../diagnostics/diagnostic.js';
import { POST_RENDER } from '../../forms/form.js';
import { LEDGER } from '../../io/ledger.js';
import { isWithin } from '../../io/paths.js';
import { STDIN } from '../../io/read.js';
import type { FileChange } from '../../io/writer.js';
import { remembered } from '../../kube/memo.js';
import { type Placed, topUpsOf } from '../../place/pipeline.js';
import { answeredWith } from '../../repo/deployer.js';
import { componentFolderAbove } from '../../repo/generated.js';
import type { Job } from '../../repo/job.js';
import { lineOf, type Wiring } from '../../repo/wiring.js';
import { hasFolder } from '../../routes/index.js';
import type { Target } from '../../spec/model.js';
import { abandonedFiles } from '../file-changes.js';
import { about, type Done, errorIn, type JobOutput, nameOfTarget } from '../jobs.js';
import type { Run } from '../run.js';
import { withdrawStrays } from '../stray-marks.js';
import { addWires } from '../wire/add.js';
import { type Edited, REMADE } from '../wire/edit.js';
import { stillListed, unlist } from '../wire/listers.js';
import { unwire, withdrawOutdatedWiring } from '../wire/marks.js';
import type { Faults, Search } from './attempts.js';
import { editedFiles, withdrawalsOf } from './edits.js';

// The user's own files through the rounds of one attempt: what is withdrawn from them, and what is wired in.

/** Something that a person must do for a component's output to be deployed. */
export interface WiringStep {
  component: string;
  environment: string | null;
  line: string;
  /** Why `wire` did not make this edit. */
  reason?: string;
}

/** A wiring that a target has asked for. */
interface Asked {
  wiring: Wiring;
  /** Why it is not made. */
  obstacle?: string;
}

/** The printed line is only a help, so a repository that cannot be followed does not fail the run for it. */
export const wiringsOf = ({ result }: Done<Placed>): Promise<Wiring[]> =>
  result.wiring().catch(answeredWith([]));

export class UserFiles {
  readonly edited: Edited = new Map();
  /** The folders whose wiring is withdrawn. */
  readonly withdrawn: string[] = [];
  private readonly asked = new Map<string, Map<string, Asked>>();
  /** The targets whose edits in place are withdrawn. */
  private readonly undone = new Set<string>();
  private readonly toppedUp = new Set<string>();

  constructor(private readonly search: Search) {}

  /** Whether output or edits of an earlier run are taken out for a job's attempt. */
  replacesSome({ run, target, folder }: Job): boolean {
    return this.withdrawn.includes(run.files.physical(folder)) || this.undone.has(nameOfTarget(target));
  }

  /** By their lines. */
  private askedBy(target: Target): Map<string, Asked> {
    return remembered(this.asked, nameOfTarget(target), () => new Map());
  }

  madeFor(target: Target): Wiring[] {
    return [...this.askedBy(target).values()].flatMap(({ wiring, obstacle }) => (obstacle ? [] : wiring));
  }

  /** Takes out what earlier runs wrote for forms that are no longer in use. */
  async withdraw(): Promise<void> {
    const { search, edited, withdrawn } = this;
    const run = search.open([]);
    const wires = search.wires || run.targets.some((target) => search.at(target).current.wires);
    // group_vars can ask for no wiring.
    if (run.spec.isGroupVars || !wires) return;
    const isFresh = (target: Target): boolean => search.at(target).current.isFresh === true;
    withdrawn.push(...(await withdrawOutdatedWiring(run, edited, isFresh)));
    // A source must be read without the output of a component that has gone, however that is listed.
    const gone = search.isPreview
      ? []
      : abandonedFiles(run, withdrawn).filter(({ file }) => basename(dirname(file)) !== POST_RENDER);
    unlist(run, gone, edited, search.wires);
    const leaving = run.targets.filter(
      (each) => isFresh(each) && hasFolder(each) && each.routes?.includes('in-place'),
    );
    if (leaving.length === 0) return;
    const unwired = search.open(edited.values());
    const withdrawals = await unwired.perform(() => withdrawalsOf(leaving, unwired));
    for (const change of editedFiles(unwired, withdrawals, [])) edited.set(change.file, change);
    for (const { job } of withdrawals) this.undone.add(nameOfTarget(job.target));
  }

  /** Wires in what a round has asked for, and takes out the wiring of folders that it leaves empty. */
  async rewire(run: Run, finished: Done<JobOutput>[], isSteady: boolean, faults: Faults): Promise<void> {
    const planned = new Set(finished.map(({ job }) => run.files.physical(job.folder)));
    const filled = new Set(
      finished.flatMap(({ job, result }) =>
        [...(result.files?.keys() ?? [])].map((name) => dirname(join(run.files.physical(job.folder), name))),
      ),
    );
    const isEmptied = (folder: string, form: string): boolean =>
      (planned.has(folder) ? form !== REMADE : planned.has(componentFolderAbove(folder))) &&
      !filled.has(folder);
    this.withdrawn.push(...unwire(this.edited, isEmptied));
    for (const each of finished) {
      const { target } = each.job;
      const attempts = this.search.at(target);
      if (!attempts.current.wires) continue;
      const asked = this.askedBy(target);
      const wirings = (await wiringsOf(each)).filter(({ wires, obstacle }) => wires.length > 0 || obstacle);
      const isWired = isSteady && wirings.every((wiring) => asked.has(lineOf(wiring)));
      if (isWired && attempts.current.topsUp && !this.toppedUp.has(nameOfTarget(target))) {
        this.toppedUp.add(nameOfTarget(target));
        wirings.push(...(await topUpsOf(each.job, each.planned)));
      }
      for (const wiring of wirings) {
        const line = lineOf(wiring);
        const known = asked.get(line);
        const message = 'the output is wired in, but something still deploys this source without it';
        if (!known) asked.set(line, { wiring, obstacle: addWires(run, target, wiring, this.edited) });
        else if (!known.obstacle)
          faults.set(attempts, { errors: errorIn(target, 'not-wired', message, line) });
      }
    }
  }

  /** Takes out what no component asks for any more: marked entries, and the lines that list output which goes. */
  async prune(
    run: Run,
    finished: Done<JobOutput>[],
    generated: FileChange[],
    findings: Diagnostic[],
  ): Promise<FileChange[]> {
    const { search, edited } = this;
    if (run.spec.isGroupVars || search.isPreview) return generated;
    if (run.spec.file !== STDIN && !search.isAlone && run.isWhole) {
      const edits = finished.flatMap(({ result }) => result.edits ?? []);
      await withdrawStrays(run, edits, edited, findings);
    }
    const kept = unlist(run, generated, edited, search.wires);
    findings.push(...[...kept].map(stillListed));
    const isKept = ({ file, after }: FileChange): boolean =>
      (after === null || basename(file) === LEDGER) &&
      [...kept.keys()].some((folder) => isWithin(run.files.physical(file), folder));
    return generated.map((each) => (isKept(each) ? { ...each, after: each.interim ?? each.before } : each));
  }

  /** What is left to do. By default, a command to run is said only of output that is new, or that has lost its wiring. */
  async stepsLeft(
    finished: Done<JobOutput>[],
    changes: FileChange[],
    findings: Diagnostic[],
  ): Promise<WiringStep[]> {
    const created = new Set(
      changes.flatMap(({ file, before, after }) => (before === null && after ? file : [])),
    );
    const steps: WiringStep[] = [];
    for (const each of finished) {
      const { run, folder, target } = each.job;
      const { component, environment, at } = target;
      const message = 'the release now runs tolerate as its post-renderer';
      for (const { needs } of this.madeFor(target))
        if (needs) findings.push(...about(target, [notice('not-wired', message, needs, at)]));
      const isNew = created.has(join(folder, LEDGER)) || this.withdrawn.includes(run.files.physical(folder));
      const { obstacle } = this.search.at(target);
      for (const left of await wiringsOf(each)) {
        const line = lineOf(left);
        const reason = this.askedBy(target).get(line)?.obstacle ?? (left.wires[0] && obstacle);
        if (reason) findings.push(...errorIn(target, 'not-wired', `not wired in: ${reason}`, line));
        if (reason) steps.push({ component, environment, line, reason });
        else if (this.search.tellsAllSteps || isNew) steps.push({ component, environment, line });
      }
    }
    return steps;
  }
}
