import { dirname, resolve } from 'node:path';
import { type Diagnostic, error } from '../diagnostics/diagnostic.js';
import { badInput, throwOnErrors } from '../diagnostics/failure.js';
import { chooseFrom } from '../diagnostics/suggest.js';
import type { FormName } from '../forms/name.js';
import type { Files } from '../io/files.js';
import { allowsExec } from '../io/guards.js';
import type { Ledger } from '../io/ledger.js';
import { isOffline } from '../io/offline.js';
import { physicalPath, posixRelative, workTreeOf } from '../io/paths.js';
import type { Context } from '../repo/context.js';
import { readCrdFiles } from '../repo/crd-files.js';
import type { DeployerReader } from '../repo/deployer.js';
import { outerDocumentsIn } from '../repo/outer-lists.js';
import { anyMatches, PathGlob, withFolders } from '../repo/path-globs.js';
import { Repository } from '../repo/repository.js';
import { Workspace } from '../repo/workspace.js';
import { hasFolder } from '../routes/index.js';
import { deployerReaders, knownKinds } from '../sources/index.js';
import { namesEnvironment, pathIn } from '../spec/environment-paths.js';
import type { Spec, Target } from '../spec/model.js';
import { SELECT } from '../spec/select.js';
import type { RawDocument } from '../yaml/stream.js';
import { Acceptances } from './accept.js';
import type { SpecSource } from './load-spec.js';
import { placesOf, routeIn } from './output-folders.js';

export interface Progress {
  done: number;
  total: number;
  /** The components being worked on. */
  active: string[];
  /** The long steps that they wait for, such as the download of a chart. */
  waitingFor?: string[];
}

/** What every command that reads a spec takes. Paths are relative to the current folder. */
export interface SpecOptions {
  /** The path of a spec or a kubespray inventory, `-` for standard input, or a `Spec`. Default: tolerate.yaml. */
  spec?: SpecSource;
  /** The text of the spec, to be read as if it stood at `spec`. */
  text?: string;
  /** Only these environments. Default: all. */
  env?: string | readonly string[];
  /** Only these components. Default: all. */
  component?: string | readonly string[];
  /** In place of the spec's top-level `output`. */
  output?: string;
  /** Use only local and cached charts, and make no connection. Default: whether TOLERATE_OFFLINE is `true` or `1`. */
  offline?: boolean;
  /** Let helmfile run the commands that files of the checkout name. Default: whether TOLERATE_ALLOW_EXEC is `true` or `1`. */
  allowExec?: boolean;
  onProgress?: (progress: Progress) => void;
}

/** An option that is passed over could write files, or leave the default toleration in place of the caller's. */
export function refuseUnknown(options: object, known: string): void {
  const names = known.split(' ');
  const stray = Object.keys(options).find((name) => !names.includes(name));
  if (stray) throw badInput('usage', `there is no option "${stray}"`, chooseFrom(stray, names));
}

const namesOf = (option: SpecOptions['env']): string[] =>
  [option ?? []].flat().flatMap((each) => each.split(','));

function unknownNames(noun: 'component' | 'environment', typed: string[], all: string[]): Diagnostic[] {
  const known = [...new Set(all)];
  const fix = (name: string): string =>
    known.length > 0 ? chooseFrom(name, known) : `leave the option out: the spec has no ${noun}s`;
  return typed
    .filter((name) => !known.includes(name))
    .map((name) => error('usage', `there is no ${noun} named "${name}"`, fix(name)));
}

/** The names by which an option can take a target. */
const spellingsOf = (component: string): string[] => [...component.split('/'), component];

/** One command's work on one spec: what is selected, and what has been read so far. */
export class Run extends Workspace {
  /** Those that `env` and `component` select. */
  readonly targets: Target[];
  readonly output: string;
  /** The physical path of the spec's folder. */
  readonly home: string;
  readonly entries: readonly Target[];
  readonly accepted: Acceptances;
  private readonly progress: Required<Progress>;
  private readonly selection: { environments: string[]; components: string[] };

  constructor(
    readonly spec: Spec,
    files: Files,
    readonly options: SpecOptions,
    /** The targets that have failed in a run that keeps going. Nothing of theirs is touched. */
    readonly leftOut: readonly Target[] = [],
    outer?: Run,
  ) {
    super(knownKinds(spec.kinds), files, outer);
    this.accepted = outer?.accepted ?? new Acceptances(spec);
    this.vars = spec.vars;
    this.mirrors = spec.mirrors ?? [];
    this.offline = isOffline(options.offline);
    this.allowExec = allowsExec(options.allowExec);
    this.output = options.output === undefined ? spec.output : resolve(options.output);
    this.selection = { environments: namesOf(options.env), components: namesOf(options.component) };
    this.specFolder = spec.folder;
    this.home = files.physical(spec.folder);
    this.entries = spec.deploy ?? [];
    const clusters = spec.targets.flatMap(({ selected }) => selected?.clusters ?? []);
    const components = spec.targets.flatMap(({ component }) => spellingsOf(component));
    throwOnErrors([
      ...unknownNames('environment', this.selection.environments, [...spec.environments, ...clusters]),
      ...unknownNames('component', this.selection.components, components),
    ]);
    this.targets = spec.targets.filter((target) => this.selects(target));
    this.progress = outer?.progress ?? { done: 0, total: this.targets.length, active: [], waitingFor: [] };
  }

  /** The physical path of the work tree that holds the spec, or else of its folder. */
  get top(): string {
    return physicalPath(workTreeOf(this.specFolder) ?? this.specFolder);
  }

  get repository(): Repository {
    return new Repository(this.specFolder, this.specFolder, this);
  }

  /** Tells `onProgress` of a change. */
  advance(change: Partial<Progress>): void {
    this.options.onProgress?.({ ...Object.assign(this.progress, change) });
  }

  override async during<T>(step: string, work: () => Promise<T>): Promise<T> {
    this.advance({ waitingFor: [...this.progress.waitingFor, step] });
    try {
      return await work();
    } finally {
      const { waitingFor } = this.progress;
      this.advance({ waitingFor: waitingFor.toSpliced(waitingFor.indexOf(step), 1) });
    }
  }

  /** The run as one target sees it. All is shared but what the target knows and learns of kinds. */
  seenBy({ runTimePods, environment }: Target): Run {
    const files = (this.spec.crds ?? []).map((file) => ({ ...file, path: pathIn(file.path, environment) }));
    const crds = this.once(['crds', files], () => readCrdFiles(files, this.files));
    const outerDocuments = (): RawDocument[] =>
      this.once(['outer documents'], () => outerDocumentsIn(this.repository));
    return Object.assign(Object.create(this) as Run, { runTimePods, crds, outerDocuments });
  }

  selectsEnvironment(name: string | null): boolean {
    const { environments } = this.selection;
    return environments.length === 0 || environments.includes(name ?? '');
  }

  selects(target: Pick<Target, 'component' | 'environment' | 'selected'>): boolean {
    const { component, environment, selected } = target;
    const { components } = this.selection;
    return (
      [environment, ...(selected?.clusters ?? [])].some((name) => this.selectsEnvironment(name)) &&
      (components.length === 0 || spellingsOf(component).some((name) => components.includes(name))) &&
      !this.leftOut.some((each) => each.component === component && each.environment === environment)
    );
  }

  /** Whether every target is worked on, but for selected units that have failed, whose files are known. */
  get isWhole(): boolean {
    return this.spec.targets.every(
      (each) =>
        this.selects(each) ||
        (each.selected && this.leftOut.some(({ selected }) => selected === each.selected)),
    );
  }

  /** Whether what earlier runs wrote at a physical path stays, since a unit that could not be read or placed may need it. */
  spares(path: string): boolean {
    const spared = this.once(['spared'], () => {
      const unread = this.spec.targets.filter(({ source }) => source.type === SELECT);
      const files = [...this.leftOut, ...unread].flatMap(({ selected }) => selected?.files ?? []);
      return new Set([...files, ...files.map(dirname)]);
    });
    return spared.has(path);
  }

  /** Whether the output of a target that has left the spec goes. It stays while a new one fails, which may be the same under another name. */
  prunes(former: Ledger): boolean {
    const isNew = (target: Target): boolean =>
      (!target.selected || !former.unit) &&
      hasFolder(target) &&
      !this.files.onDisk.kindOf(this.folderOf(target));
    const unit =
      former.unit && this.files.physical(resolve(this.specFolder, former.unit.replace(/#[^#]*$/, '')));
    return this.selects(former) && !this.leftOut.some(isNew) && !(unit && this.spares(unit));
  }

  /** `output` is the spec's, or the one that an option gives in its place. */
  placesOf(target: Target, output = this.output): string[] {
    return placesOf(target, this.spec, output, this.files.onDisk);
  }

  folderOf(target: Target, output = this.output): string {
    return this.placesOf(target, output).at(target.isMoved ? -1 : 0) as string;
  }

  /** With `emit: auto`, the form of the output that the spec's own folder has. */
  routeInUse(target: Target): FormName | undefined {
    return routeIn(this.folderOf(target, this.spec.output), target, this.files);
  }

  /** The folders below which output goes: one, or with `{environment}` one for each. */
  outputRoots(): string[] {
    return namesEnvironment(this.output)
      ? this.spec.environments.map((name) => pathIn(this.output, name))
      : [this.output];
  }

  /** The globs of the spec's `ignore`. */
  get ignored(): PathGlob[] {
    return this.once(['ignored'], () => (this.spec.ignore ?? []).map(({ glob }) => new PathGlob(glob)));
  }

  override ignores = (path: string): boolean =>
    this.ignored.length > 0 && anyMatches(this.ignored, withFolders(posixRelative(this.home, path)));

  deployerReaders(): Promise<DeployerReader[]> {
    return deployerReaders();
  }

  readonly fetchChart: Context['fetchChart'] = async (chart) =>
    (await import('../charts/fetch/chart.js')).fetchFiles(chart, this);

  override sourceFolders(): ReadonlySet<string> {
    const paths = (): string[] =>
      this.spec.targets.flatMap(({ source }) => source.paths.map(({ path }) => physicalPath(path)));
    return this.once(['source folders'], () => new Set(paths()));
  }

  override outputFolders(): ReadonlySet<string> {
    // With -o, the spec's own output may still be wired into its sources.
    const foldersOf = (target: Target): string[] => [
      this.folderOf(target),
      this.folderOf({ ...target, output: undefined }, this.spec.output),
    ];
    const folders = (): string[] => [...new Set(this.spec.targets.flatMap(foldersOf))];
    return this.once(['output folders'], () => new Set(folders().map(physicalPath)));
  }
}
