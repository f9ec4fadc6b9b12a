import { join } from 'node:path';
import { error, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { chooseFrom } from '../../diagnostics/suggest.js';
import { physicalPath, posixRelative } from '../../io/paths.js';
import { anyMatches, PathGlob, withFolders } from '../../repo/path-globs.js';
import type { Candidate } from '../../repo/scan/candidate.js';
import { nameAll, shortName } from './names.js';

export interface Selected {
  candidate: Candidate;
  name: string;
  /** Where only some of its files are selected. */
  files?: string[];
}

/** The selection with only some of its files. It is gone if it had files, and none is left. */
export function narrowed(selected: Selected, keep: (file: string) => boolean): Selected[] {
  const all = selected.files ?? selected.candidate.files ?? [];
  const files = all.filter(keep);
  return files.length === all.length ? [selected] : files.length > 0 ? [{ ...selected, files }] : [];
}

/** The globs of `--only`, which hold for names and paths, and of `--exclude`. Paths count from the scanned or the current folder. */
export class Selection {
  private readonly only: PathGlob[];
  private readonly excluded: PathGlob[];
  private readonly way: string;

  constructor(only: readonly string[], exclude: readonly string[], root: string) {
    this.way = posixRelative(physicalPath(process.cwd()), root);
    this.only = only.map((glob) => new PathGlob(glob));
    this.excluded = exclude.map((glob) => new PathGlob(this.fromRoot(glob)));
  }

  private fromRoot(glob: string): string {
    const plain = new PathGlob(glob).plain;
    return plain.startsWith(`${this.way}/`) ? plain.slice(this.way.length + 1) : plain;
  }

  /** As the spec's `ignore` takes them. */
  get exclusions(): string[] {
    return [...new Set(this.excluded.map(({ plain }) => plain))];
  }

  private spellingsOf(path: string): string[] {
    const paths = withFolders(path);
    return this.way === '.' ? paths : [...paths, ...paths.map((each) => join(this.way, each))];
  }

  isExcluded(path: string): boolean {
    return this.excluded.length > 0 && anyMatches(this.excluded, withFolders(path));
  }

  hasPath(path: string): boolean {
    return this.only.length === 0 || anyMatches(this.only, this.spellingsOf(path));
  }

  private chosen(candidate: Candidate, name: string): Selected[] {
    const whole = { candidate, name };
    if (this.only.length === 0) return [whole];
    const some = candidate.files?.length ? narrowed(whole, (file) => this.hasPath(file)) : [];
    const paths = candidate.paths.flatMap((path) => this.spellingsOf(path));
    if (anyMatches(this.only, [name, shortName(candidate), ...paths])) return [whole];
    return some;
  }

  /** Sorted by name. A name does not depend on what is selected. */
  choose(candidates: readonly Candidate[], findings: Diagnostic[]): Selected[] {
    const names = [...nameAll(candidates)].sort(([, a], [, b]) => (a < b ? -1 : 1));
    const selected = names
      .flatMap(([candidate, name]) => this.chosen(candidate, name))
      .filter(({ candidate }) => !candidate.paths.some((path) => this.isExcluded(path)))
      .flatMap((each) => narrowed(each, (file) => !this.isExcluded(file)));
    const choices = names.map(([, name]) => name);
    for (const { typed, isUsed } of choices.length > 0 ? this.only : []) {
      const message = `--only "${typed}" matches no name and no path of a component`;
      if (!isUsed) findings.push(error('nothing-selected', message, chooseFrom(typed, choices)));
    }
    return selected;
  }

  /** The exclusions that match none of some files. */
  idleExclusions(files: Iterable<string>): string[] {
    if (this.excluded.some(({ isUsed }) => !isUsed)) for (const file of files) this.isExcluded(file);
    return this.excluded.flatMap(({ plain, isUsed }) => (isUsed ? [] : plain));
  }
}
