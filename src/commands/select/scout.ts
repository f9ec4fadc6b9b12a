import { basename, dirname, join, resolve } from 'node:path';
import { allOrFail, collecting } from '../../diagnostics/failure.js';
import { foldersWithLedger, type Ledger, LEDGER, readLedger } from '../../io/ledger.js';
import { isOwnedBy } from '../../io/output-folder.js';
import { isWithin, physicalPath } from '../../io/paths.js';
import { kindOf } from '../../io/read.js';
import { componentFolderAbove } from '../../repo/generated.js';
import { buildSource, treeOf } from '../../repo/tree.js';
import type { Unit } from '../../repo/unit.js';
import { walkRepository } from '../../repo/walk.js';
import type { Target } from '../../spec/model.js';
import { wiredIn } from '../../yaml/edit/wired.js';
import { withFromFiles } from '../intent.js';
import { Run } from '../run.js';
import { folderOfMark, markedText, wirableFiles } from '../wire/marks.js';
import { findGaps, isIgnored } from '../world.js';
import { chooseUnits } from './conditions.js';
import { targetsOfUnits } from './targets.js';

/** The run that finds the units of a spec. It reads the repository without any output, though no target tells where that is. */
export class Scout extends Run {
  /** By their physical folders. */
  private ledgers(): Map<string, Ledger> {
    return this.once(['own ledgers'], () => {
      const { files, spec, top } = this;
      const listed = files.list(top).files.filter((name) => basename(name) === LEDGER);
      const below = this.outputRoots().flatMap((root) => foldersWithLedger(root));
      const own = new Map<string, Ledger>();
      for (const folder of [...listed.map((name) => dirname(join(top, name))), ...below]) {
        const ledger = collecting([], () => readLedger(folder));
        // A spec that is gone was renamed.
        if (ledger && (isOwnedBy(ledger, folder, spec.file) || !kindOf(resolve(folder, ledger.spec))))
          own.set(files.physical(folder), ledger);
      }
      return own;
    });
  }

  override outputFolders(): ReadonlySet<string> {
    return this.once(['all output folders'], () => {
      const wired = [...wirableFiles(this)].flatMap((file) =>
        wiredIn(markedText(this, file)).map((each) => componentFolderAbove(folderOfMark(file, each))),
      );
      const passed = this.entries
        .flatMap(({ helm }) => helm.values.map(({ path }) => dirname(path)))
        .filter((folder) => this.outputRoots().some((root) => isWithin(dirname(folder), root)));
      const missing = [...wired, ...passed].filter((folder) => !kindOf(folder));
      return new Set([...super.outputFolders(), ...this.ledgers().keys(), ...missing.map(physicalPath)]);
    });
  }

  /** A target for each unit that a component selects. What `deploy` lists must build. */
  async selected(): Promise<Target[]> {
    const { deployers } = await walkRepository(this.repository, this);
    const entries = deployers.filter(({ entry, isOpaque }) => entry && !isOpaque);
    await allOrFail(entries.map((each) => buildSource(each, treeOf(this, 'output'))));
    if (!this.spec.selectors?.length) return [];
    const { world, jobs, covered } = await findGaps(this);
    const named = new Set([...covered, ...jobs.keys()]);
    const isFree = (unit: Unit): boolean =>
      Boolean(unit.workload ?? unit.release ?? unit.doubt) && !named.has(unit) && !isIgnored(unit, this);
    const choices = await chooseUnits(world.units, isFree, this);
    // A mistake in the spec is no doubt about each unit.
    for (const selector of new Set([...choices.values()].map((each) => each.selector)))
      withFromFiles(selector, this, []);
    return targetsOfUnits(world.units, choices, [...this.ledgers().values()], this);
  }
}
