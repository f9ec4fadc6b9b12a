import { dirname } from 'node:path';
import { isError, notice, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { collecting } from '../../diagnostics/failure.js';
import { listed, shellLine } from '../../diagnostics/format.js';
import { showPath } from '../../io/paths.js';
import { formatPath } from '../../kube/path.js';
import { unitAt, type Proposal, type Scope, type Unit } from '../../repo/unit.js';
import type { Target } from '../../spec/model.js';
import { readInventory } from './ansible/inventory.js';
import { specOfInventory } from './spec.js';
import { ADDONS, VARIABLES } from './variables.js';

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

/** Helm replaces lists, so the component takes the one that the inventory gives. */
function proposalOf({ component, helm, layers }: Target, inventory: string, scope: Scope): Proposal {
  const addon = ADDONS.find((each) => each.component === component);
  const from = (addon?.variables ?? layers).map(({ name }) => ({
    kubespray: scope.way(inventory),
    variable: name,
  }));
  const paths = (helm.paths ?? []).map(({ path }) => formatPath(path));
  const step = (file: string): string =>
    `pass ${file} to helm last, or copy its content to ${addon ? 'cilium_extra_values' : 'the inventory'}`;
  return { name: component, home: inventory, settings: { helm: { paths }, from }, step };
}

function inventoryNotice(shown: string): Diagnostic {
  const variables = listed(
    VARIABLES.flatMap(({ name, adds }) => (adds ? name : [])),
    2,
  );
  const command = shellLine(['tolerate', 'generate', shown]);
  const fix = `to place the add-ons that kubespray installs, set their variables there (${variables}), and run: ${command}`;
  return notice(
    'guess',
    `${shown} is a kubespray inventory, which tolerate reads directly, in place of a spec`,
    fix,
  );
}

/** A kubespray inventory is a spec already. Its Helm add-ons can be components too; for the rest there is a notice. */
export function gather(units: Unit[], scope: Scope): Unit[] {
  const addons = [...inventoriesIn(scope)].flatMap(([folder, vars]): Unit[] => {
    if (!scope.job.run.ignores(vars)) scope.job.findings.push(inventoryNotice(showPath(vars)));
    // The top of a repository holds much that is no part of its inventory.
    const inventory = folder === scope.folder ? vars : folder;
    const spec = collecting([], () =>
      specOfInventory(readInventory({ path: inventory }, scope.job.run.files), scope.folder),
    );
    const targets = spec && !spec.diagnostics.some(isError) ? spec.targets : [];
    return targets
      .filter(({ source }) => source.type === 'helm')
      .map((target) => ({ ...unitAt(vars, 'inventory'), proposal: proposalOf(target, inventory, scope) }));
  });
  return [...units, ...addons];
}
