import { basename } from 'node:path';
import { type Diagnostic, error } from '../../diagnostics/diagnostic.js';
import { chooseFrom } from '../../diagnostics/suggest.js';
import { physicalPath, posixRelative } from '../../io/paths.js';
import { nameAll, shortName } from '../../repo/names.js';
import { anyMatches, PathGlob, withFolders } from '../../repo/path-globs.js';
import { type Chosen, confinedName, type Group, type Proposed } from './components.js';

/** The globs of `--only`, which hold for names and paths. Paths count from the scanned or the current folder. */
export class Selection {
  private readonly globs: PathGlob[];

  constructor(
    only: readonly string[],
    private readonly folder: string,
  ) {
    this.globs = only.map((glob) => new PathGlob(glob));
  }

  private matches(names: readonly string[], paths: readonly (string | undefined)[]): boolean {
    if (this.globs.length === 0) return true;
    const spellings = [this.folder, physicalPath('.')].flatMap((from) =>
      paths.flatMap((path) => (path ? withFolders(posixRelative(from, path)) : [])),
    );
    return anyMatches(this.globs, [...names, ...spellings]);
  }

  hasPath(path: string): boolean {
    return this.matches([], [path]);
  }

  /** The selected units of each group, with its name. A name does not depend on what is selected. */
  choose(groups: readonly Group[], findings: Diagnostic[]): Chosen[] {
    const named = [...nameAll(groups)].sort(([, a], [, b]) => (a < b ? -1 : 1));
    const chosen = named.map(([group, name]) => {
      const isChosen = (unit: Proposed): boolean => {
        const confined = unit.root ? [basename(unit.root), confinedName(unit, name)] : [];
        const paths = [unit.path, unit.root, unit.proposal.home];
        return this.matches([name, shortName(group), ...confined], paths);
      };
      return { group, name, units: this.globs.length > 0 ? group.units.filter(isChosen) : group.units };
    });
    const names = chosen.map(({ name }) => name);
    for (const { typed, isUsed } of names.length > 0 ? this.globs : []) {
      const message = `--only "${typed}" matches no name and no path of a component`;
      if (!isUsed) findings.push(error('nothing-selected', message, chooseFrom(typed, names)));
    }
    return chosen;
  }
}

/** A glob of `--exclude`, as the spec's `ignore` takes it. */
export function exclusionIn(folder: string, glob: string): string {
  const { plain } = new PathGlob(glob);
  const way = posixRelative(physicalPath('.'), folder);
  return plain.startsWith(`${way}/`) ? plain.slice(way.length + 1) : plain;
}
