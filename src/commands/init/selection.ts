import { join } from 'node:path';
import picomatch from 'picomatch';
import { error, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { chooseFrom } from '../../diagnostics/suggest.js';
import { physicalPath, posixRelative } from '../../io/paths.js';
import type { Candidate } from '../../repo/scan/candidate.js';
import { nameAll, shortName } from './names.js';
import { foldersAbove } from '../../repo/repo.js';

export interface Selected {
  candidate: Candidate;
  name: string;
  /** Where only some of its files are selected. */
  files?: string[];
}

/** The globs of `--only`, which hold for names, and for paths from the scanned or the current folder. */
export class Selection {
  private readonly globs: { glob: string; isMatch: (text: string) => boolean; isUsed?: true }[];
  private readonly way: string;

  constructor(only: readonly string[], root: string) {
    this.way = posixRelative(physicalPath(process.cwd()), root);
    this.globs = only.map((glob) => {
      const plain = glob.replace(/^\.\/(?=.)|(?<=.)\/+$/g, '');
      const isMatch = plain === '' ? () => false : picomatch(plain, { dot: true, nonegate: true });
      return { glob, isMatch: (text) => text === plain || isMatch(text) };
    });
  }

  private matches(texts: readonly string[]): boolean {
    const matching = this.globs.filter(({ isMatch }) => texts.some((text) => isMatch(text)));
    for (const glob of matching) glob.isUsed = true;
    return matching.length > 0;
  }

  private spellingsOf(path: string): string[] {
    const paths = [path, ...foldersAbove(path)];
    return this.way === '.' ? paths : [...paths, ...paths.map((each) => join(this.way, each))];
  }

  hasPath(path: string): boolean {
    const texts = this.globs.length > 0 ? this.spellingsOf(path) : [];
    return this.globs.length === 0 || this.globs.some(({ isMatch }) => texts.some((text) => isMatch(text)));
  }

  /** Sorted by name. A name does not depend on what is selected. */
  choose(candidates: readonly Candidate[], findings: Diagnostic[]): Selected[] {
    const names = [...nameAll(candidates)].sort(([, a], [, b]) => (a < b ? -1 : 1));
    const selected = names.flatMap(([candidate, name]): Selected[] => {
      if (this.globs.length === 0) return [{ candidate, name }];
      const files = candidate.files?.filter((file) => this.matches(this.spellingsOf(file)));
      const paths = candidate.paths.flatMap((path) => this.spellingsOf(path));
      if (this.matches([name, shortName(candidate), ...paths])) return [{ candidate, name }];
      return files?.length ? [{ candidate, name, files }] : [];
    });
    const choices = names.map(([, name]) => name);
    const misses = this.globs
      .filter(({ isUsed }) => !isUsed && choices.length > 0)
      .map(({ glob }) =>
        error(
          'nothing-selected',
          `--only "${glob}" matches no name and no path of a component`,
          chooseFrom(glob, choices),
        ),
      );
    findings.push(...misses);
    return selected;
  }
}
