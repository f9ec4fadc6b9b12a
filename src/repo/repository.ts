import { dirname, join } from 'node:path';
import { collecting } from '../diagnostics/failure.js';
import { isWithin, physicalPath } from '../io/paths.js';
import { kindOf, readText } from '../io/read.js';
import { walk } from '../io/walk.js';
import type { SourceContext } from './workspace.js';
import { kustomizationIn } from './kustomization.js';
import { objectsOfFile, RELEVANT_KIND, type Found } from './objects.js';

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
    private readonly context: SourceContext,
  ) {
    this.start = physicalPath(kindOf(source) === 'folder' ? source : dirname(source));
    const above = ancestorsOf(this.start);
    const git = above.find((folder) => kindOf(join(folder, '.git')));
    const spec = physicalPath(specFolder);
    this.root = git ?? (isWithin(this.start, spec) ? spec : this.start);
    this.mayBeRoot = [this.root, ...above.filter((folder) => !git || isWithin(folder, git))];
  }

  /** The root from which a path that starts at the top of the repository leads somewhere. */
  rootFor(path: string): string | undefined {
    return this.mayBeRoot.find((folder) => kindOf(join(folder, path)));
  }

  /** Every object that is written in the repository, the nearest first. One odd file stops nothing. */
  objects(): Found[] {
    const all = this.context.once(['repository', this.root], () =>
      (collecting([], () => walk(this.root).files) ?? [])
        .filter((file) => /\.ya?ml$|(?:^|\/)Kustomization$/.test(file))
        .map((file) => join(this.root, file))
        .flatMap((path) => collecting([], () => this.objectsOf(path)) ?? []),
    );
    return this.context.once(['repository', this.root, this.start], () => {
      const nearness = new Map(all.map((found) => [found, this.nearness(found)]));
      return all.toSorted((a, b) => (nearness.get(b) ?? 0) - (nearness.get(a) ?? 0));
    });
  }

  nearness({ origin }: Found): number {
    return sharedDepth(this.start, origin?.path ?? this.start);
  }

  /** Notes that the result depends on an object that was looked up. */
  use<T extends Found | undefined>(found: T): T {
    if (found?.origin) this.context.inputs.add(found.origin.path);
    return found;
  }

  private objectsOf(path: string): Found[] {
    const text = readText({ path });
    return RELEVANT_KIND.test(text) || kustomizationIn(dirname(path)) === path
      ? objectsOfFile(path, text)
      : [];
  }
}
