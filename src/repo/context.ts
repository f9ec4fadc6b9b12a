import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { Files } from '../io/files.js';
import { Scratch } from '../io/scratch.js';
import { type KindRow, type KindTable, withRows } from '../kube/kinds.js';
import type { Labels } from '../kube/toleration.js';
import type { Mirror, Target } from '../spec/model.js';
import type { RawDocument } from '../yaml/stream.js';

/** What every source needs from the run that it is read in. A run with a spec overrides the defaults. */
export class Context {
  runTimePods?: Target['runTimePods'];
  /** The documents of the spec's `crds`. */
  crds?: readonly RawDocument[];
  /** The documents of the repository whose tolerations a resource may get until it has its own. */
  outerDocuments?: () => readonly RawDocument[];
  /** What the paths of the spec start from. */
  specFolder = '';
  /** Whether the spec's `ignore` takes in a physical path. */
  ignores: (path: string) => boolean = () => false;
  /** The files of a remote chart, and why it may not be the one that is deployed. */
  fetchChart?: (chart: {
    name: string;
    repo: string;
    version?: string;
  }) => Promise<{ files: ReadonlyMap<string, Buffer>; doubts: Diagnostic[] }>;
  /** What the spec says of variables that only a cluster knows. */
  vars: Labels = {};
  mirrors: readonly Mirror[] = [];
  /** No connection is to be made, by us or by a tool. */
  offline = false;
  /** The user lets tools run the commands that files of the checkout name. */
  allowExec = false;
  /** Whether builds follow every object, and not only those that make pods. */
  followsAll = false;
  /** Whether a release is rendered as it is written even where an earlier render had the same values. */
  rendersAfresh = false;
  protected readonly cleanUps: (() => void)[] = [];
  private readonly done = new Map<string, unknown>();

  constructor(
    public kinds: KindTable,
    readonly files = new Files(),
    /** The one of which this is a round, and which outlives it. */
    private readonly outer?: Context,
  ) {}

  /** Adds to `kinds` those that the component's own source shows. */
  learn(rows: readonly KindRow[]): void {
    this.kinds = withRows(this.kinds, rows);
  }

  /** The physical paths of the spec's output folders, whose content a source is read without. */
  outputFolders(): ReadonlySet<string> {
    return new Set();
  }

  /** The physical paths of the folders that components name as their source. */
  sourceFolders(): ReadonlySet<string> {
    return new Set();
  }

  /** Does a piece of work once in a run, however many components and environments ask for it. */
  once<T>(key: readonly unknown[], work: () => T): T {
    const text = JSON.stringify(key);
    if (!this.done.has(text)) this.done.set(text, work());
    return this.done.get(text) as T;
  }

  /** The same for work that no change to the files bears on, which all rounds of a command share. */
  lasting<T>(key: readonly unknown[], work: () => T): T {
    return (this.outer ?? this).once(key, work);
  }

  /** Names a step that may take long, such as a download, in the run's progress while it lasts. */
  during<T>(_step: string, work: () => Promise<T>): Promise<T> {
    return work();
  }

  /** Runs when the run ends. */
  defer(cleanUp: () => void): void {
    (this.outer ?? this).cleanUps.push(cleanUp);
  }
}

/** What is known of kinds before a source is read. */
export type Knowledge = Pick<Context, 'kinds' | 'runTimePods' | 'crds' | 'outerDocuments'>;

/** A temporary folder that lasts as long as the run. */
export function newScratch(context: Context): Scratch {
  const scratch = new Scratch();
  context.defer(scratch.remove);
  return scratch;
}
