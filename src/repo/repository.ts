import { dirname, join } from 'node:path';
import { collecting } from '../diagnostics/failure.js';
import { isWithin, physicalPath } from '../io/paths.js';
import { kindOf } from '../io/read.js';
import { workTreeOf } from '../io/repo-files.js';
import { ofKind, type Build } from './build.js';
import { readKustomization, type Kustomization } from './kustomization.js';
import { resourcesOfFile, type Resource } from './objects.js';
import { repoAt, type Repo } from './repo.js';
import { kustomizationFiles } from './scan/kustomizations.js';
import { readMap } from './scan/objects.js';
import type { Context } from './workspace.js';

const ancestorsOf = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...ancestorsOf(dirname(folder))];

const sharedDepth = (folder: string, path: string): number =>
  ancestorsOf(folder).filter((each) => isWithin(path, each)).length;

/** The Git repository that a release is described in. */
export class Repository {
  /** The folder of the source. */
  readonly start: string;
  /** The folder with `.git`, or else the one that holds both the spec and the source. */
  readonly root: string;
  private readonly mayBeRoot: string[];

  constructor(
    source: string,
    specFolder: string,
    private readonly context: Context,
  ) {
    this.start = physicalPath(kindOf(source) === 'folder' ? source : dirname(source));
    const above = ancestorsOf(this.start);
    const git = workTreeOf(this.start);
    const spec = physicalPath(specFolder);
    this.root = git ?? (isWithin(this.start, spec) ? spec : this.start);
    this.mayBeRoot = [this.root, ...above.filter((folder) => !git || isWithin(folder, git))];
  }

  /** The root from which a path that starts at the top of the repository leads somewhere. */
  rootFor(path: string): string | undefined {
    return this.mayBeRoot.find((folder) => kindOf(join(folder, path)));
  }

  /** Every object of a kind that is written in the repository. One odd file stops nothing. */
  ofKind(kind: string, group?: string): Resource[] {
    const { repo } = this;
    return this.context.once(['objects', this.root, kind, group], () =>
      [...repo.files].flatMap((file) => {
        const text = /\.ya?ml$/.test(file) ? repo.read(file) : undefined;
        if (!text?.includes(kind)) return [];
        const select: Build['select'] = (isWanted) => resourcesOfFile(join(this.root, file), text, isWanted);
        return collecting([], () => ofKind({ select }, kind, group)) ?? [];
      }),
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

  nearness(path: string): number {
    return sharedDepth(this.start, path);
  }
}
