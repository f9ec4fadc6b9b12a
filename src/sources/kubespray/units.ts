import { basename, dirname } from 'node:path';
import { doubtOf, type Scope, type Unit, unitAt } from '../../repo/unit.js';
import { printFlow } from '../../yaml/print.js';
import { INVENTORY } from './inventory-source.js';

const IS_KUBESPRAY = /^(?:kube_\w+|cilium_\w+|\w+_tolerations):/m;

/** Each inventory's folder, with the folder of variables by which it was found. */
function inventoriesIn({ repository, folder }: Scope): Map<string, string> {
  const found = new Map<string, string>();
  for (const file of repository.filesBelow(folder)) {
    const vars = file.includes('_vars/') && /^.*\/(?:group|host)_vars(?=\/)/.exec(file)?.[0];
    if (vars && !found.has(dirname(vars)) && IS_KUBESPRAY.test(repository.peek(file)))
      found.set(dirname(vars), vars);
  }
  return found;
}

/** One unit for each inventory, since its add-ons share their files. */
export function gather(units: Unit[], scope: Scope): Unit[] {
  const own = [...inventoriesIn(scope)].map(([folder, vars]): Unit => {
    // The top of a repository holds much that is no part of its inventory.
    const inventory = folder === scope.folder ? vars : folder;
    const unit = unitAt(vars, INVENTORY, basename(folder));
    const settings = { kubespray: scope.way(inventory) };
    if (!scope.job.run.spec.isGroupVars) {
      const proposal = { name: basename(folder), home: folder, settings };
      return { ...unit, release: unit, placed: { namespace: 'kube-system' }, proposal };
    }
    const cause = 'only the add-ons whose variables this inventory sets were checked';
    const fix = `to reach all that are enabled, write a spec with the component ${printFlow(settings)}`;
    return { ...unit, doubt: doubtOf('templated', cause, fix) };
  });
  return [...units, ...own];
}
