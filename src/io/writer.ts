import {
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { error } from '../diagnostics/diagnostic.js';
import { InputError, tried } from '../diagnostics/failure.js';
import { listed } from '../diagnostics/format.js';
import { atExit } from './at-exit.js';
import { isWithin, physicalPath, showPath } from './paths.js';
import { allowedMode, inheritPermissions, restrictToReadersOf } from './permissions.js';
import { removeEmptyFolders, stagingPlaceOf, sweep, sweepBelow } from './staging.js';

export interface FileChange {
  file: string;
  /** Null where there is no file. */
  before: string | null;
  after: string | null;
  /** What it holds while the other files change, so that every state on the way builds. */
  interim?: string;
  /** Set for a generated file: folders below this one are removed once empty. Absent for a user's own file. */
  root?: string;
  /** Files whose content it may repeat. It is no more readable than they are. */
  originals?: readonly string[];
}

/** A file of the user's is no longer as it was read. Nothing has been written. */
export class ChangedMeanwhile extends InputError {
  constructor(file: string) {
    const message = `${showPath(file)} changed while it was being edited, so nothing was written`;
    super(error('unwritable', message, 'run it again once nothing else writes there'));
  }
}

const holds = (file: string, text: string | null): boolean =>
  (tried(() => readFileSync(file, 'utf8')) ?? null) === text;

/** Writes into the file itself. It is cut only afterwards, so that its old text needs no new space to return. */
function overwrite(file: string, text: string): void {
  writeFileSync(file, text, { flag: 'r+', flush: true });
  truncateSync(file, Buffer.byteLength(text));
}

/** False for a file that is mounted on its own, which can only be overwritten. */
function renameOnto(file: string, staged: string): boolean {
  try {
    renameSync(staged, file);
    return true;
  } catch (failure) {
    if ((failure as NodeJS.ErrnoException).code === 'EBUSY') return false;
    throw failure;
  }
}

function refuseIfChanged({ file, before, root }: FileChange): void {
  if (!root && !holds(file, before)) throw new ChangedMeanwhile(file);
}

/** One change on its way to the disk, and back if a later one fails. */
class Step {
  private old?: Stats;
  private staged?: string;
  /** A file of the user's must not change hands. */
  private mayRename = true;
  private firstNewFolder?: string;
  private state: 'waiting' | 'overwriting' | 'done' = 'waiting';

  constructor(readonly change: FileChange) {}

  private stageText(text: string | null): void {
    if (text === null) return;
    const { file, root, originals = [] } = this.change;
    const allowed = allowedMode(originals, this.old?.gid);
    this.staged = stagingPlaceOf(file);
    // A file of the user's is flushed, since it cannot be generated again.
    writeFileSync(this.staged, text, { flag: 'wx', mode: this.old ? 0o600 : 0o666 & allowed, flush: !root });
    if (this.old) this.mayRename = inheritPermissions(this.staged, this.old, allowed) || Boolean(root);
  }

  private place(text: string | null): void {
    const { file } = this.change;
    if (text === null) rmSync(file, { force: true });
    else if (this.staged && this.mayRename && renameOnto(file, this.staged)) this.staged = undefined;
    else {
      this.state = 'overwriting';
      overwrite(file, text);
    }
    this.state = 'done';
  }

  stage(): void {
    const { file, after } = this.change;
    this.old = statSync(file, { throwIfNoEntry: false });
    if (after !== null) this.firstNewFolder = mkdirSync(dirname(file), { recursive: true });
    this.stageText(after);
  }

  commit(): void {
    refuseIfChanged(this.change);
    this.place(this.change.after);
  }

  dropStaged(): void {
    if (this.staged) rmSync(this.staged, { force: true });
  }

  /** Returns whether the file is as it was. */
  undo(): boolean {
    const { state, firstNewFolder, change } = this;
    const { file, before, after } = change;
    try {
      this.dropStaged();
      if (state === 'overwriting' && !holds(file, before)) overwrite(file, before ?? '');
      if (state === 'done') {
        // Someone has saved it since, on top of our edit.
        if (!holds(file, after)) return false;
        this.stageText(before);
        this.place(before);
      }
    } catch {
      return false;
    }
    if (firstNewFolder) removeEmptyFolders(dirname(file), (folder) => isWithin(folder, firstNewFolder));
    return true;
  }
}

const removeEmptyBelow = (root: string, deepest: string): void =>
  removeEmptyFolders(deepest, (folder) => !isWithin(root, folder));

function explain(failure: unknown, file: string, stuck: readonly string[]): InputError {
  const hasChanged = failure instanceof ChangedMeanwhile;
  if (hasChanged && stuck.length === 0) return failure;
  const cause = hasChanged ? 'it changed while it was being edited' : (failure as Error).message;
  const rest = stuck.length > 0 ? `\nalready changed, and not put back: ${listed(stuck.map(showPath))}` : '';
  const fix = 'free some space, or check the permissions; then run it again';
  return new InputError(error('unwritable', `cannot write ${showPath(file)}: ${cause}${rest}`, fix));
}

/**
 * Applies changes in their order, all or none. Every new text is staged beside its file before the first is
 * renamed into place, so a killed run leaves each file whole, old or new. `output` is where such a run may have
 * left files that these changes do not come near.
 */
export function applyChanges(changes: readonly FileChange[], output?: string): void {
  // A user's own file may be a symlink, which must stay one.
  const all = changes.map((change) =>
    change.root ? change : { ...change, file: physicalPath(change.file) },
  );
  const changed = all.filter(({ before, after }) => before !== after);
  const steps = [
    ...changed.map((change) => ({ ...change, after: change.interim ?? change.before })),
    ...changed.map((change) => ({ ...change, before: change.interim ?? change.before })),
  ].flatMap((change) => (change.before === change.after ? [] : new Step(change)));
  for (const change of changed) refuseIfChanged(change);
  // While this is pending, Ctrl-C waits for the write to end.
  const dropStaged = atExit(() => steps.forEach((step) => step.dropStaged()));
  let current = output ?? '';
  try {
    if (output) for (const swept of sweepBelow(output)) removeEmptyBelow(output, swept);
    for (const folder of new Set(all.map(({ file }) => dirname(file)))) sweep((current = folder));
    for (const phase of ['stage', 'commit'] as const) {
      for (const step of steps) {
        current = step.change.file;
        step[phase]();
      }
    }
    for (const { file, after, originals } of all)
      if (originals?.length && after !== null) restrictToReadersOf(originals, (current = file));
  } catch (failure) {
    const stuck = steps.toReversed().flatMap((step) => (step.undo() ? [] : step.change.file));
    throw explain(failure, current, stuck);
  } finally {
    dropStaged();
  }
  for (const { file, after, root } of all) if (root && after === null) removeEmptyBelow(root, dirname(file));
}
