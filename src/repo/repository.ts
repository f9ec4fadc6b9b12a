import { basename, dirname, join, posix } from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { collecting } from '../diagnostics/failure.js';
import { submoduleOf } from '../io/git.js';
import { LEDGER, readLedger } from '../io/ledger.js';
import { ancestorsOf, isWithin, posixRelative, workTreeOf } from '../io/paths.js';
import { isRegularFile } from '../io/read.js';
import { isHidden } from '../io/walk.js';
import { addTo } from '../kube/memo.js';
import { type Data, escapeRegExp, isData } from '../kube/path.js';
import { isPodless } from '../kube/podless.js';
import { loadStream } from '../yaml/load.js';
import type { RawDocument } from '../yaml/stream.js';
import type { Context } from './context.js';
import { isOurFolder, isRendered } from './generated.js';
import {
  type Kustomization,
  KUSTOMIZATION_NAMES,
  parseKustomization,
  readKustomization,
} from './kustomization.js';
import { isOfKind, isUnknownKind, mayHoldKind, type Resource, resourcesOfFile } from './objects.js';

const DESCRIBES_OBJECTS = /(?:^|\/)(?:[^./][^/]*\.(?:ya?ml|json|gotmpl)|Kustomization)$/i;

export const NAMES_A_CLUSTER =
  /^(?!.*(?:base|common|shared))(?:.*[-_])?(?:(?:pre|non)?pro?d(?:uction)?|stag(?:e|ing)|stg|dev(?:elop(?:ment)?)?|test(?:ing)?|qa|uat|live)(?![a-z])/;

const isInHiddenFolder = (name: string): boolean => /(?:^|\/)\.[^./][^/]*\//.test(name);

/** Matches a text in which each match of `unknown` could be anything, and captures those. */
export const patternAround = (text: string, unknown: RegExp): RegExp =>
  new RegExp(`^${text.split(unknown).map(escapeRegExp).join('(.*?)')}$`);

/** The Git repository that a source lies in. Paths are physical. */
export class Repository {
  /** The folder of the source. */
  readonly start: string;
  /** The folder with `.git`, or else the one that holds both the spec and the source. */
  readonly root: string;
  private readonly isWorkTree: boolean;
  private shown?: ReadonlySet<string>;

  constructor(
    source: string,
    specFolder: string,
    readonly context: Context,
  ) {
    const { files } = context;
    this.start = files.physical(files.kindOf(source) === 'folder' ? source : dirname(source));
    const spec = files.physical(specFolder);
    // What deploys a submodule is in the repository around it.
    const topOf = (path: string): string | undefined => {
      const submodule = submoduleOf(path, spec);
      return submodule ? topOf(dirname(submodule)) : workTreeOf(path);
    };
    const git = context.once(['top', this.start, spec], () => topOf(this.start));
    this.root = git ?? (isWithin(this.start, spec) ? spec : this.start);
    this.isWorkTree = git !== undefined;
  }

  private once<T>(key: readonly unknown[], work: () => T): T {
    return this.context.once([...key, this.root], work);
  }

  /** The files below a folder that may describe objects, without those that tolerate wrote. */
  private listing(folder: string): { shown: Set<string>; hidden: string[] } {
    return this.context.once(['listing', folder], () => {
      const { files: names } = this.context.files.list(folder);
      const writtenTo = (output: string): string[] =>
        collecting([], () => readLedger(output))?.files.map((name) => join(output, name)) ?? [];
      const ledgers = names.filter((name) => name.endsWith(LEDGER));
      const ours = new Set(ledgers.flatMap((name) => writtenTo(dirname(join(folder, name)))));
      const pathsOf = (isHidden: boolean): string[] =>
        names
          .filter((name) => DESCRIBES_OBJECTS.test(name) && isInHiddenFolder(name) === isHidden)
          .map((name) => `${folder}/${name}`)
          .filter((path) => !ours.has(path) && !isRendered(path, this.context));
      return { shown: new Set(pathsOf(false)), hidden: pathsOf(true) };
    });
  }

  /** Those of the whole repository, but for hidden folders. */
  get files(): ReadonlySet<string> {
    return (this.shown ??= this.listing(this.root).shown);
  }

  private filesByFolder(): Map<string, string[]> {
    return this.once(['files by folder'], () => {
      const all = new Map<string, string[]>();
      for (const file of this.files) for (const each of this.foldersAbove(file)) addTo(all, each, file);
      return all;
    });
  }

  /** Those below a folder, even one that is hidden or ignored. */
  filesBelow(folder: string): readonly string[] {
    return this.filesByFolder().get(folder) ?? [...this.listing(folder).shown];
  }

  /** The files below a folder that are hidden, lie in a hidden folder there, or are links to another of the repository. */
  unlistedBelow(folder: string): string[] {
    const { files } = this.context;
    const pathOf = (name: string): string => `${this.root}/${name}`;
    const { hidden, links } = this.once(['unlisted files'], () => {
      const listing = files.list(this.root);
      return {
        hidden: listing.files.filter(isHidden).map(pathOf),
        links: listing.links.map(pathOf).filter((link) => isWithin(files.physical(link), this.root)),
      };
    });
    const isBelow = (file: string): boolean => file.startsWith(`${folder}/`);
    return [
      ...hidden.filter((file) => isBelow(file) && isHidden(file.slice(folder.length))),
      ...links.filter(isBelow),
    ];
  }

  /** From the nearest up to the root. */
  foldersAbove(path: string): string[] {
    return ancestorsOf(dirname(path)).filter(({ length }) => length >= this.root.length);
  }

  /** Every folder that holds a listed file, as a path from the root. */
  folders(): string[] {
    return this.once(['folders'], () =>
      [...this.filesByFolder().keys()]
        .map((each) => posixRelative(this.root, each))
        .filter((each) => each !== '.')
        .sort(),
    );
  }

  /** The root from which a path that starts at the top of the repository leads somewhere. */
  rootFor(path: string, from = this.start): string | undefined {
    const above = this.isWorkTree ? this.foldersAbove(join(from, 'any')) : ancestorsOf(from);
    const isThere = (each: string): boolean =>
      this.context.files.kindOf(each) !== undefined || isOurFolder(each, this.context);
    return [this.root, ...above].find((folder) => isThere(join(folder, path, '.')));
  }

  /** The folders that a path from the top may mean, of which the parts that match `unknown` could be anything. */
  foldersLike(path: string, unknown: RegExp, from?: string): string[] {
    if (path.search(unknown) === -1) {
      const root = this.rootFor(path, from);
      return root ? [this.context.files.physical(join(root, path))] : [];
    }
    const plain = posix.join('.', path.replace(unknown, '\0'), '.').replace(/\/$/, '');
    const pattern = patternAround(plain, /\0/g);
    const alike = new Set(
      this.folders().flatMap((each) => (pattern.test(each) ? join(this.root, each) : [])),
    );
    // What another of them lists is their base.
    for (const { resources } of this.kustomizations().filter(({ folder }) => alike.has(folder)))
      for (const base of resources) alike.delete(base);
    return [...alike];
  }

  /** Every object of a kind that is written in the repository. One odd file stops nothing. */
  ofKind(kind: string, group?: string): Resource[] {
    return this.search(kind, group).found;
  }

  /** `faults` are those of the files that name the kind and its group, and do not parse. */
  search(kind: string, group?: string): { found: Resource[]; faults: Diagnostic[] } {
    return this.once(['objects', kind, group], () => {
      const faults: Diagnostic[] = [];
      const found = this.texts().flatMap(([file, text]) => {
        if (!text.includes(kind)) return [];
        const sink = text.includes(`${group}/`) && !this.context.ignores(file) ? faults : [];
        return collecting(sink, () => resourcesOfFile(file, text, (each) => mayHoldKind(each, kind))) ?? [];
      });
      return { found: found.filter((each) => isOfKind(each, kind, group)), faults };
    });
  }

  /** The custom resources of kinds that tolerate has no row for, in the documents that show a sign. */
  strangers(sign: RegExp): Resource[] {
    const { kinds, ignores } = this.context;
    const showsSign = ({ text }: RawDocument): boolean => sign.test(text);
    return this.texts()
      .filter(([file, text]) => sign.test(text) && !ignores(file))
      .flatMap(([file, text]) => collecting([], () => resourcesOfFile(file, text, showsSign)) ?? [])
      .filter((each) => isUnknownKind(each, kinds) && !isPodless(each.group, each.kind));
  }

  /** The YAML files that are not text, or too large. Any of them may hold anything. */
  unreadable(): string[] {
    const { files, ignores } = this.context;
    // Another run may have removed it since the listing.
    const isThere = (file: string): boolean => files.changeAt(file) !== null && isRegularFile(file);
    return this.texts().flatMap(([file, text]) =>
      text === '' && files.peek(file) === undefined && isThere(file) && !ignores(file) ? file : [],
    );
  }

  private texts(): [file: string, text: string][] {
    const { shown, hidden } = this.listing(this.root);
    return this.once(['texts'], () =>
      [...shown, ...hidden]
        .filter((file) => /\.ya?ml$/.test(file) && !this.chartOf(file))
        .map((file) => [file, this.peek(file)]),
    );
  }

  /** Empty where the file cannot be read. */
  peek(file: string): string {
    return this.context.files.peek(file) ?? '';
  }

  /** The first document of a file. Undefined where that is no mapping. */
  mapIn(file: string): Data | undefined {
    const text = this.context.files.peek(file);
    if (text === undefined) return undefined;
    const [value = {}] = collecting([], () => loadStream(text, file)) ?? [null];
    return isData(value) ? value : undefined;
  }

  /** The folder of the chart among whose templates a file is. */
  chartOf(file: string): string | undefined {
    return (file.includes('/templates/') ? this.foldersAbove(file) : []).find(
      (folder) =>
        file.startsWith(`${folder}/templates/`) && this.context.files.kindOf(`${folder}/Chart.yaml`),
    );
  }

  kustomizations(): Kustomization[] {
    // Flux has an object of the same name, which people save under it.
    const isFluxObject = (file: string): boolean =>
      /^apiVersion: *["']?kustomize\.toolkit\./m.test(this.peek(file));
    const read = (file: string): Kustomization =>
      collecting([], () => parseKustomization(file, this.peek(file), this.context)) ??
      readKustomization(file, {});
    return this.once(['kustomizations'], () =>
      [...this.files]
        .filter((file) => KUSTOMIZATION_NAMES.includes(basename(file)) && !isFluxObject(file))
        .map(read),
    );
  }

  /** The paths that kustomizations list, and the kustomizations that may be applied, without Components. */
  listed(): { paths: Set<string>; tops: Kustomization[] } {
    const all = this.kustomizations();
    const paths = new Set(all.flatMap(({ resources, components }) => [...resources, ...components]));
    const folders = new Set(all.map(({ folder }) => folder));
    // As where staging is made from prod: an overlay that the one beside it lists is no mere base.
    const beside = new Set(
      all.flatMap(({ folder, resources }) => resources.filter((each) => dirname(each) === dirname(folder))),
    );
    const isOverlay = ({ folder, resources }: Kustomization): boolean =>
      beside.has(folder) &&
      NAMES_A_CLUSTER.test(basename(folder)) &&
      resources.some((each) => folders.has(each));
    const tops = all.filter(
      (each) => (!paths.has(each.folder) || isOverlay(each)) && each.data.kind !== 'Component',
    );
    return { paths, tops };
  }

  /** How many folders hold both paths. */
  nearness(path: string, from = this.start): number {
    return ancestorsOf(from).filter((each) => isWithin(path, each)).length;
  }
}
