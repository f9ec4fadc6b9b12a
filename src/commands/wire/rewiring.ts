import { dirname, join } from 'node:path';
import { notice, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { collecting } from '../../diagnostics/failure.js';
import { listed } from '../../diagnostics/format.js';
import { formOf } from '../../forms/index.js';
import { isWithin, physicalPath, showPath } from '../../io/paths.js';
import { kindOf, readText } from '../../io/read.js';
import type { FileChange } from '../../io/writer.js';
import type { Emitted } from '../../repo/job.js';
import { componentFolderAbove } from '../../repo/tree.js';
import { distinctWirings, lineOf, type Wiring } from '../../repo/wiring.js';
import type { Target } from '../../spec/model.js';
import { wiredIn, type Wired } from '../../yaml/edit/wired.js';
import { about, nameOfTarget, type Finished } from '../jobs.js';
import type { Run } from '../run.js';
import { withoutWiring, withWire } from './edit.js';
import { findMarks, folderOfMark, wirableFiles } from './marks.js';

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

/** One list cannot hold the output of two environments: both would apply to each. */
function sharedWith({ spec }: Run, target: Target): string | undefined {
  const placeOf = ({ source, helm, via }: Target): string =>
    JSON.stringify([
      source.paths.map(({ path }) => path),
      source.name,
      helm.values.map(({ path }) => path),
      via?.path,
    ]);
  const twins = spec.targets.filter(
    (each) => each.component === target.component && placeOf(each) === placeOf(target),
  );
  if (twins.length < 2) return undefined;
  return `the environments ${listed(twins.map(({ environment }) => String(environment)))} would all be wired in there. Give each its own "via", or wire each in by hand`;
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
  readonly withdrawn = new Set<string>();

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
        if (!this.onDisk.has(file)) this.onDisk.set(file, readText({ path: file }));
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

  /** Learns from a run's results. Returns whether the targets must be planned again. */
  async revise(run: Run, finished: readonly Finished<Emitted>[]): Promise<boolean> {
    const state = (): string => JSON.stringify([[...this.emptied], this.made().map(({ wiring }) => wiring)]);
    const before = state();
    const tried = new Set(this.made());
    for (const asked of tried) {
      const [, failure] =
        [...run.failures].find(([each]) => nameOfTarget(each) === nameOfTarget(asked.target)) ?? [];
      const [first] = failure?.diagnostics ?? [];
      if (first) asked.obstacle = `it would not hold: ${first.message}\n${first.fix}`;
    }
    const marked = [...this.onDisk].flatMap(([file, text]) =>
      wiredIn(text).map((each) => folderOfMark(file, each)),
    );
    for (const { job, result } of finished) {
      const { target } = job;
      const own = physicalPath(job.folder);
      const files = [...(result.files ?? [])].map(([name, text]): [string, string] => [
        join(own, name),
        text,
      ]);
      for (const folder of marked.filter((each) => isWithin(each, own) && !this.withdrawn.has(each))) {
        const isOwn = folder === own || componentFolderAbove(folder) === own;
        if (isOwn && !files.some(([file]) => dirname(file) === folder)) this.emptied.add(folder);
      }
      for (const wiring of this.mayAdd ? distinctWirings((await result.wiring?.()) ?? []) : []) {
        const known = this.asked.get(keyOf(target, wiring));
        if (known && tried.has(known))
          known.obstacle = 'with that edit, the output still does not reach all that deploy the source';
        if (known || (wiring.wires.length === 0 && !wiring.obstacle)) continue;
        const isResource = formOf(target).mainFile === 'kustomization.yaml' && target.emit !== 'component';
        const asked = { target, wiring, listed: isResource ? files : [] };
        this.asked.set(keyOf(target, wiring), {
          ...asked,
          obstacle: wiring.obstacle ?? sharedWith(run, target),
        });
      }
    }
    return state() !== before;
  }

  changes({ drafts }: Run): FileChange[] {
    return [...this.onDisk].flatMap(([file, before]) => {
      const after = drafts.get(file) ?? before;
      return after === before ? [] : { file, before, after };
    });
  }

  obstacleTo(target: Target, wiring: Wiring): string | undefined {
    return this.asked.get(keyOf(target, wiring))?.obstacle;
  }

  /** What the deploy needs beside the edits that were made. */
  notices(): Diagnostic[] {
    return this.made().flatMap(({ target, wiring: { needs } }) =>
      needs
        ? about(target, [
            notice('wiring-needs', 'the release now runs tolerate as its post-renderer', needs, target.at),
          ])
        : [],
    );
  }
}
