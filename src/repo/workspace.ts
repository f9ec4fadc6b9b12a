import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { InputError, TolerateError, ToolError } from '../diagnostics/failure.js';
import { Files } from '../io/files.js';
import { showPath } from '../io/paths.js';
import { ChangedMeanwhile } from '../io/writer.js';
import { withRows, type KindRow, type KindTable } from '../kube/kinds.js';
import type { Labels } from '../kube/toleration.js';
import type { Mirror } from '../spec/model.js';
import { mergeConflictIn } from '../yaml/syntax-error.js';
import type { DeployerReader } from './deployer.js';
import type { Knowledge } from './run-time-pods.js';
import { maskQuotes } from './secrets.js';

/** What every source needs from the run that it is read in. */
export interface Context extends Knowledge {
  /** Adds to `kinds` those that the component's own source shows. */
  learn(rows: readonly KindRow[]): void;
  files: Files;
  /** The physical paths of the spec's output folders, whose content a source is read without. */
  outputFolders(): ReadonlySet<string>;
  /** The physical paths of the folders that components name as their source. */
  sourceFolders(): ReadonlySet<string>;
  /** Whether the spec's `ignore` takes in a physical path. */
  ignores(path: string): boolean;
  /** What each source that has deployers tells the walk. */
  deployerReaders(): Promise<DeployerReader[]>;
  /** The files of a remote chart, and why it may not be the one that is deployed. */
  fetchChart?(chart: {
    name: string;
    repo: string;
    version?: string;
  }): Promise<{ files: ReadonlyMap<string, Buffer>; doubts: Diagnostic[] }>;
  /** What the spec says of variables that only a cluster knows. */
  vars: Labels;
  mirrors: readonly Mirror[];
  /** No connection is to be made, by us or by a tool. */
  offline: boolean;
  /** The user lets tools run the commands that files of the checkout name. */
  allowExec: boolean;
  /** Whether builds follow every object, and not only those that make pods. */
  followsAll: boolean;
  /** Does a piece of work once in a run, however many components and environments ask for it. */
  once<T>(key: readonly unknown[], work: () => T): T;
  /** Names a step that may take long, such as a download, in the run's progress while it lasts. */
  during<T>(step: string, work: () => Promise<T>): Promise<T>;
  /** Runs when the run ends. */
  defer(cleanUp: () => void): void;
}

/** The context of one command. */
export class Workspace implements Context {
  vars: Labels = {};
  mirrors: readonly Mirror[] = [];
  offline = false;
  allowExec = false;
  followsAll = false;
  private readonly done = new Map<string, unknown>();
  private readonly cleanUps: (() => void)[] = [];

  constructor(
    public kinds: KindTable,
    readonly files = new Files(),
  ) {}

  learn(rows: readonly KindRow[]): void {
    this.kinds = withRows(this.kinds, rows);
  }

  outputFolders(): ReadonlySet<string> {
    return new Set();
  }

  sourceFolders(): ReadonlySet<string> {
    return new Set();
  }

  ignores: Context['ignores'] = () => false;

  async deployerReaders(): Promise<DeployerReader[]> {
    return [];
  }

  once<T>(key: readonly unknown[], work: () => T): T {
    const text = JSON.stringify(key);
    if (!this.done.has(text)) this.done.set(text, work());
    return this.done.get(text) as T;
  }

  during<T>(_step: string, work: () => Promise<T>): Promise<T> {
    return work();
  }

  defer(cleanUp: () => void): void {
    this.cleanUps.push(cleanUp);
  }

  /** A tool says only that a file is not valid, where a merge has left its markers there. */
  private conflicts(): Diagnostic[] {
    return [...this.files.inputs]
      .filter((path) => /\.(?:ya?ml|json|gotmpl|tpl)$/.test(path))
      .flatMap(
        (path) => mergeConflictIn({ text: this.files.peek(path) ?? '', file: showPath(path), line: 1 }) ?? [],
      );
  }

  /** Does a command's work and cleans up. No message that comes of it quotes a secret. */
  async perform<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      const result = await work();
      maskQuotes(Object.values(result ?? {}).flat(), this.files);
      return result;
    } catch (failure) {
      if (!(failure instanceof TolerateError) || failure instanceof ChangedMeanwhile) throw failure;
      const conflicts = failure instanceof ToolError ? this.conflicts() : [];
      if (conflicts.length > 0) throw new InputError(conflicts);
      maskQuotes(failure.diagnostics, this.files);
      throw new (failure instanceof ToolError ? ToolError : InputError)(failure.diagnostics);
    } finally {
      for (const cleanUp of this.cleanUps.splice(0)) cleanUp();
    }
  }
}
