import { dirname, join, posix } from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { collecting } from '../diagnostics/failure.js';
import { isWithin, physicalPath, posixRelative, workTreeOf } from '../io/paths.js';
import { escapeRegExp } from '../kube/path.js';
import { ofKind, type Build } from './build.js';
import { readKustomization, type Kustomization } from './kustomization.js';
import { resourcesOfFile, type Resource } from './objects.js';
import { addTo, below, foldersAbove, isBelow, repoAt, type Repo } from './repo.js';
import { kustomizationFiles } from './scan/kustomizations.js';
import { readMap } from './scan/objects.js';
import { isOurFolder } from './tree.js';
import type { Context } from './workspace.js';

/** The folder, and each above it. */
export const ancestorsOf = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...ancestorsOf(dirname(folder))];

const sharedDepth = (folder: string, path: string): number =>
  ancestorsOf(folder).filter((each) => isWithin(path, each)).length;

/** Matches a text in which each match of `unknown` could be anything, and captures those. */
export const patternAround = (text: string, unknown: RegExp): RegExp =>
  new RegExp(`^${text.split(unknown).map(escapeRegExp).join('(.*?)')}$`);

/** The Git repository that a source lies in. */
export class Repository {
  /** The folder of the source. */
  readonly start: string;
  /** The folder with `.git`, or else the one that holds both the spec and the source. */
  readonly root: string;
  private readonly isWorkTree: boolean;

  constructor(
    source: string,
    specFolder: string,
    readonly context: Context,
  ) {
    this.start = physicalPath(this.context.files.kindOf(source) === 'folder' ? source : dirname(source));

    const git = workTreeOf(this.start);
    const spec = physicalPath(specFolder);
    this.root = git ?? (isWithin(this.start, spec) ? spec : this.start);
    this.isWorkTree = git !== undefined;
  }

  /** The root from which a path that starts at the top of the repository leads somewhere. */
  rootFor(path: string, from = this.start): string | undefined {
    const above = ancestorsOf(from).filter((folder) => !this.isWorkTree || isWithin(folder, this.root));
    const isThere = (each: string): boolean =>
      this.context.files.kindOf(each) !== undefined || isOurFolder(each, this.context);
    return [this.root, ...above].find((folder) => isThere(join(folder, path, '.')));
  }

  /** Every folder that holds a listed file, as a path from the root. */
  folders(): string[] {
    return this.context.once(['folders', this.root], () =>
      [...new Set([...this.repo.files].flatMap(foldersAbove))].filter((each) => each !== '.').sort(),
    );
  }

  /** The listed files below a folder, as paths from it. */
  filesBelow(folder: string): string[] {
    // The listing leaves out a hidden folder, and a deployer may still name one.
    if (/(?:^|\/)\.[^./]/.test(posixRelative(this.root, folder)))
      return [...repoAt(folder, this.context).files];
    const byFolder = this.context.once(['files by folder', this.root], () => {
      const all = new Map<string, string[]>();
      for (const file of this.repo.files)
        for (const each of foldersAbove(file))
          addTo(all, each, each === '.' ? file : file.slice(each.length + 1));
      return all;
    });
    return byFolder.get(posixRelative(this.root, folder)) ?? [];
  }

  /** The folders that a path from the top may mean, of which the parts that match `unknown` could be anything. */
  foldersLike(path: string, unknown: RegExp, from?: string): string[] {
    if (path.search(unknown) === -1)
      return [this.rootFor(path, from) ?? []].flat().map((root) => physicalPath(join(root, path)));
    const pattern = patternAround(
      posix.join('.', path.replace(unknown, '\0'), '.').replace(/\/$/, ''),
      /\0/g,
    );
    return this.folders()
      .filter((folder) => pattern.test(folder))
      .map((folder) => join(this.root, folder));
  }

  /** Every object of a kind that is written in the repository. One odd file stops nothing. */
  ofKind(kind: string, group?: string): Resource[] {
    return this.search(kind, group).found;
  }

  /** `faults` are those of the files that name the kind and its group, and do not parse. */
  search(kind: string, group?: string): { found: Resource[]; faults: Diagnostic[] } {
    return this.context.once(['objects', this.root, kind, group], () => {
      const faults: Diagnostic[] = [];
      // Outside a work tree, nothing tells a hidden folder of manifests from a cache.
      const hidden = this.isWorkTree ? this.repo.hiddenFolders : [];
      const listings = [this.repo, ...hidden.map((folder) => repoAt(join(this.root, folder), this.context))];
      const found = listings.flatMap((repo) =>
        [...repo.files].flatMap((file) => {
          const text =
            /\.ya?ml$/.test(file) && this.chartOf(file, repo) === undefined ? repo.read(file) : undefined;
          if (!text?.includes(kind)) return [];
          const select: Build['select'] = (isWanted) =>
            resourcesOfFile(join(repo.root, file), text, isWanted);
          return (
            collecting(text.includes(`${group}/`) ? faults : [], () => ofKind({ select }, kind, group)) ?? []
          );
        }),
      );
      return { found, faults };
    });
  }

  read(path: string): string {
    return this.context.files.read({ path });
  }

  /** The folder of the chart among whose templates a file is. Both count from the root. */
  chartOf(file: string, repo = this.repo): string | undefined {
    const owners = file.includes('templates/') ? foldersAbove(file) : [];
    return owners.find(
      (folder) => isBelow(file, below(folder, 'templates')) && repo.files.has(below(folder, 'Chart.yaml')),
    );
  }

  /** With absolute paths. */
  kustomizations(): Kustomization[] {
    return this.context.once(['kustomizations', this.root], () =>
      kustomizationFiles(this.repo, [...this.repo.files]).map((file) =>
        readKustomization(join(this.root, file), readMap(this.repo, file) ?? {}),
      ),
    );
  }

  get repo(): Repo {
    return repoAt(this.root, this.context);
  }

  nearness(path: string, from = this.start): number {
    return sharedDepth(from, path);
  }
}
