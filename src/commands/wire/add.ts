import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { collecting } from '../../diagnostics/failure.js';
import { listed } from '../../diagnostics/format.js';
import { showPath } from '../../io/paths.js';
import { whyNotEditable } from '../../repo/generated.js';
import type { Wiring } from '../../repo/wiring.js';
import { outsiderObstacle } from '../../routes/places.js';
import type { Target } from '../../spec/model.js';
import { nameOfTarget } from '../jobs.js';
import type { Run } from '../run.js';
import { type Edited, REMADE, withWire } from './edit.js';
import { wirableFiles } from './marks.js';

/** One list cannot hold the output of two environments: both would apply to each. */
function sharedWith({ spec }: Run, target: Target): string | undefined {
  const placeOf = (each: Target): string => {
    const paths = [each.source.paths, each.helm.values].map((files) => files.map(({ path }) => path));
    return JSON.stringify([paths, each.source.name, each.via?.path]);
  };
  const isTwin = (each: Target): boolean =>
    (each.component === target.component || each.source.environment !== target.source.environment) &&
    placeOf(each) === placeOf(target);
  // Policies choose their own pods, so any number may share a cluster.
  const twins = target.source.settings ? [] : spec.targets.filter(isTwin);
  if (twins.length < 2) return undefined;
  return `${listed(twins.map(nameOfTarget))} would all be wired in there, and each would apply to the others. Give each its own "via", or wire it in by hand`;
}

/** Makes the edits of one wiring among the changes to the user's files, all or none. Returns why it cannot. */
export function addWires(run: Run, target: Target, wiring: Wiring, edited: Edited): string | undefined {
  const obstacle =
    wiring.obstacle ??
    outsiderObstacle(wiring, target) ??
    (wiring.isForOne || target.selected ? undefined : sharedWith(run, target));
  if (obstacle) return obstacle;
  const made: Edited = new Map();
  const form = wiring.isRemade ? REMADE : target.emit;
  const problems: Diagnostic[] = [];
  for (const wire of wiring.wires) {
    const { file } = wire;
    if (!run.files.onDisk.kindOf(file)) return `${showPath(file)} does not exist`;
    if (!wirableFiles(run).has(file))
      return `${showPath(file)} is outside the repository, hidden, or ignored by Git, so tolerate could not undo the edit later`;
    const lock = whyNotEditable(file, run);
    if (lock) return `${showPath(file)} ${lock}`;
    collecting(problems, () => {
      const before = run.files.onDisk.read({ path: file });
      const text = (made.get(file) ?? edited.get(file))?.after ?? before;
      made.set(file, { file, before, after: withWire(text, wire, form, wiring.folder) });
    });
  }
  if (problems.length === 0) for (const [file, change] of made) edited.set(file, change);
  return problems[0]?.message;
}
