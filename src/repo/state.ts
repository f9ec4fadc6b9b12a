import { dirname, join } from 'node:path';
import { collecting } from '../diagnostics/failure.js';
import { Files } from '../io/files.js';
import { showPath } from '../io/paths.js';
import { type Located, MAX_FILE_BYTES } from '../io/read.js';
import { remembered } from '../kube/memo.js';
import { withdraw } from '../yaml/edit/index.js';
import { splitStream } from '../yaml/stream.js';
import type { Context } from './context.js';
import { isGenerated, isOurFolder, isOurValuesFile } from './generated.js';
import { markFile, type Origins } from './trail.js';

/** What is read in place of a values file of ours. It tells the ConfigMap that is made of it from others. */
export const standInFor = (file: string): string => `# ${JSON.stringify(file)}\n`;

/**
 * The repository's files in one state. Our own output may be wired into a source, which is then read without
 * it, so that a second run sees what the first did. Paths are physical.
 */
export class State {
  readonly files: Files;
  readonly origins: Origins = new Map();
  private readonly markedFiles = new Map<string, string | null>();

  constructor(
    readonly context: Context,
    /** `output` is the spec's Components and values files. `edits` also leaves out what it added to objects in place. */
    readonly without: 'nothing' | 'output' | 'edits',
    /** What this state has in place of the run's files. */
    protected readonly own: ReadonlyMap<string, string> = new Map(),
    /** This state is judged, so its builds are always made afresh. */
    readonly isFinal = without === 'nothing',
  ) {
    this.files = context.files.with(own);
  }

  /** Tells this state from the others of a run. */
  get label(): string[] {
    return [this.without, ...this.own.keys()];
  }

  /** Whether a Component counts as empty. */
  leavesOut(folder: string): boolean {
    const isReplaced = this.own.has(join(folder, 'kustomization.yaml'));
    return this.without !== 'nothing' && !isReplaced && isOurFolder(folder, this.context);
  }

  private hidesValues(path: string): boolean {
    return this.without !== 'nothing' && !this.own.has(path) && isOurValuesFile(path, this.context);
  }

  /** Whether a file has another text than on disk. */
  differsAt(path: string): boolean {
    return this.hidesValues(path) || typeof this.files.changeAt(path) === 'string';
  }

  has(path: string): boolean {
    return this.hidesValues(path) || this.files.kindOf(path) === 'file';
  }

  read(file: Located): string {
    if (this.hidesValues(file.path)) return standInFor(file.path);
    return (
      (this.note(file.path) ? undefined : this.files.peek(file.path, MAX_FILE_BYTES)) ?? this.files.read(file)
    );
  }

  /** Records a file as an input of the run, unless the run writes it. Returns whether it did. */
  note(path: string): boolean {
    const isBelowOutput = (each: string): boolean =>
      each !== dirname(each) && (this.context.outputFolders().has(each) || isBelowOutput(dirname(each)));
    const isOurs = isBelowOutput(path) && isGenerated(path, this.context);
    if (!isOurs) this.context.files.dependOn(path);
    return !isOurs;
  }

  /** A file of Kubernetes objects. */
  readObjects(path: string): string {
    const text = this.read({ path });
    if (this.without !== 'edits' || !text.includes('tolerate')) return text;
    const documents = [...splitStream(text, showPath(path))];
    return documents.map((each) => collecting([], () => withdraw(each)) ?? each.text).join('');
  }

  /** A file of objects as a build is given it. Null where there is none, or it cannot be read. */
  marked(path: string): string | null {
    return remembered(this.markedFiles, path, () => {
      const text = this.has(path) ? collecting([], () => this.readObjects(path)) : undefined;
      return text === undefined ? null : markFile(path, text, this.origins, this.context);
    });
  }
}
