import { dirname, join } from 'node:path';
import { notice, warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { allOrFail, collecting } from '../../diagnostics/failure.js';
import { listKeyOf } from '../../forms/form.js';
import { formOf } from '../../forms/index.js';
import { physicalPath, showPath } from '../../io/paths.js';
import { kindOf } from '../../io/read.js';
import type { FileChange } from '../../io/writer.js';
import { isAnswer } from '../../repo/deployer.js';
import type { Emitted } from '../../repo/job.js';
import { componentFolderAbove } from '../../repo/tree.js';
import { distinctWirings, lineOf, type Wiring } from '../../repo/wiring.js';
import type { Target } from '../../spec/model.js';
import { wiredIn, type Wired } from '../../yaml/edit/wired.js';
import { about, nameOfTarget, type Finished } from '../jobs.js';
import type { Run } from '../run.js';
import { withoutWiring, withWire } from './edit.js';
import { findMarks, folderOfMark, wirableFiles } from './marks.js';
import { brokenBuild, sharedWith } from './obstacles.js';

/** Something that a person must do for a component's output to be deployed. */
export interface WiringStep {
  component: string;
  environment: string | null;
  line: string;
  /** Why `wire` did not make this edit. */
  reason?: string;
}

/** A wiring that a target asked for. */
interface Asked {
  target: Target;
  wiring: Wiring;
  /** Why it is not made. */
  obstacle?: string;
  /** The output that it lists among a kustomization's resources, and that builds therefore need. */
  listed: [file: string, text: string][];
}

const keyOf = (target: Target, wiring: Wiring): string => `${nameOfTarget(target)} ${lineOf(wiring)}`;

const filesOf = ({ job, result }: Finished<Emitted>): [file: string, text: string][] =>
  [...(result.files ?? [])].map(([name, text]) => [join(physicalPath(job.folder), name), text]);

/** The printed line is only a help, so a repository that cannot be followed does not fail the run for it. */
async function wiringsOf({ result }: Finished<Emitted>): Promise<Wiring[]> {
  try {
    return distinctWirings((await result.wiring?.()) ?? []);
  } catch (failure) {
    if (isAnswer(failure)) return [];
    throw failure;
  }
}

/**
 * The changes of wiring in one `generate`. Wiring bears on what is planned, so the targets are planned with these
 * changes in memory, and again whenever that shows more to change. This also reads each edit back: one that makes
 * its component fail, or that is asked for once more, is not made.
 */
export class Rewiring {
  private readonly asked = new Map<string, Asked>();
  /** Wired folders to which nothing is written any more. */
  private readonly emptied = new Set<string>();
  /** The user's files that are marked or changed, as they are on disk. */
  private onDisk = new Map<string, string>();
  /** The folders whose wiring is withdrawn. */
  private readonly withdrawn = new Set<string>();

  constructor(private readonly mayAdd: boolean) {}

  /** Has a run read the files as they are to be. */
  async draft(run: Run): Promise<void> {
    const { texts, isOutdated } = await findMarks(run, this.mayAdd);
    this.onDisk = texts;
    this.withdrawn.clear();
    for (const [file, text] of texts) {
      const goes = (wired: Wired): boolean =>
        this.emptied.has(folderOfMark(file, wired)) || isOutdated(file, wired);
      const gone = wiredIn(text).filter(goes);
      for (const wired of gone) this.withdrawn.add(folderOfMark(file, wired));
      if (gone.length > 0) run.drafts.set(file, withoutWiring(text, file, goes));
    }
    for (const asked of this.asked.values()) asked.obstacle ??= this.add(run, asked);
  }

  /** Returns why it cannot. */
  private add(run: Run, { target, wiring, listed }: Asked): string | undefined {
    const texts = new Map<string, string>();
    const problems: Diagnostic[] = [];
    for (const wire of wiring.wires) {
      const { file } = wire;
      if (!kindOf(file)) return `${showPath(file)} does not exist`;
      if (!wirableFiles(run).has(file))
        return `${showPath(file)} is outside the repository, hidden, or ignored by Git, so the entry would not be found again`;
      collecting(problems, () => {
        if (!this.onDisk.has(file)) this.onDisk.set(file, run.inputs.read({ path: file }));
        const text = texts.get(file) ?? run.drafts.get(file) ?? (this.onDisk.get(file) as string);
        texts.set(file, withWire(text, wire, target.emit, wiring.folder));
      });
    }
    if (problems.length === 0) for (const [file, text] of [...texts, ...listed]) run.drafts.set(file, text);
    return problems[0]?.message;
  }

  private made(): Asked[] {
    return [...this.asked.values()].filter(({ obstacle }) => obstacle === undefined);
  }

  /** Whether a failure of the run may be our doing. */
  get isOnTrial(): boolean {
    return this.made().length > 0;
  }

  /** Whether the changes may hold one that is for a target which has failed since. */
  mayTouchFailed(run: Run): boolean {
    return this.withdrawn.size > 0 || this.made().some(({ target }) => !run.selects(target));
  }

  /** Learns from a run's results. Returns whether the targets must be planned again. */
  async revise(run: Run, finished: readonly Finished<Emitted>[]): Promise<boolean> {
    const state = (): string => JSON.stringify([[...this.emptied], this.made().map(({ wiring }) => wiring)]);
    const before = state();
    const tried = new Set(this.made());
    const failures = new Map([...run.failures].map(([target, failure]) => [nameOfTarget(target), failure]));
    for (const asked of tried) {
      const failure = failures.get(nameOfTarget(asked.target));
      // A fault of the machine says nothing about the edit.
      if (failure && !isAnswer(failure)) throw failure;
      const [first] = failure?.diagnostics ?? [];
      if (first) asked.obstacle = `the edit would not work: ${first.message}\n${first.fix}`;
    }
    this.noteEmptied(finished);
    for (const each of this.mayAdd ? finished : []) await this.ask(run, each, tried);
    if (state() === before) {
      const files = finished.flatMap(filesOf);
      await allOrFail(
        [...tried].map(async (asked) => (asked.obstacle = await brokenBuild(run, asked.wiring, files))),
      );
    }
    return state() !== before;
  }

  private noteEmptied(finished: readonly Finished<Emitted>[]): void {
    if (this.onDisk.size === 0) return;
    const planned = new Set(finished.map(({ job }) => physicalPath(job.folder)));
    const filled = new Set(finished.flatMap(filesOf).map(([file]) => dirname(file)));
    for (const [file, text] of this.onDisk) {
      for (const folder of wiredIn(text).map((wired) => folderOfMark(file, wired))) {
        const isPlanned = planned.has(folder) || planned.has(componentFolderAbove(folder));
        if (isPlanned && !filled.has(folder) && !this.withdrawn.has(folder)) this.emptied.add(folder);
      }
    }
  }

  private async ask(run: Run, finished: Finished<Emitted>, tried: ReadonlySet<Asked>): Promise<void> {
    const { target } = finished.job;
    const isResource = formOf(target).mainFile === 'kustomization.yaml' && !listKeyOf(target.emit);
    for (const wiring of await wiringsOf(finished)) {
      const known = this.asked.get(keyOf(target, wiring));
      if (known && tried.has(known))
        known.obstacle = 'with that edit, the source is still deployed somewhere without the output';
      if (known || (wiring.wires.length === 0 && !wiring.obstacle)) continue;
      const obstacle = wiring.obstacle ?? sharedWith(run, target);
      this.asked.set(keyOf(target, wiring), {
        target,
        wiring,
        obstacle,
        listed: isResource ? filesOf(finished) : [],
      });
    }
  }

  changes({ drafts }: Run): FileChange[] {
    return [...this.onDisk].flatMap(([file, before]) => {
      const after = drafts.get(file) ?? before;
      return after === before ? [] : { file, before, after };
    });
  }

  /** Unless wiring is asked for, only a target whose folder is new, or whose wiring went, has its steps told. */
  async leftToDo(
    finished: readonly Finished<Emitted>[],
    isNew: (folder: string) => boolean,
  ): Promise<{ wiring: WiringStep[]; findings: Diagnostic[] }> {
    const wiring: WiringStep[] = [];
    const findings = this.made().flatMap(({ target, wiring: { needs } }) =>
      needs
        ? about(target, [
            notice('wiring-needs', 'the release now runs tolerate as its post-renderer', needs, target.at),
          ])
        : [],
    );
    for (const each of finished) {
      const { folder, target } = each.job;
      const { component, environment, at } = target;
      const isTold = this.mayAdd || isNew(folder) || this.withdrawn.has(physicalPath(folder));
      for (const left of isTold ? await wiringsOf(each) : []) {
        const [line, reason] = [lineOf(left), this.asked.get(keyOf(target, left))?.obstacle];
        wiring.push({ component, environment, line, ...(reason && { reason }) });
        if (reason)
          findings.push(...about(target, [warning('not-wired', `not wired in: ${reason}`, line, at)]));
      }
    }
    return { wiring, findings };
  }
}
