import { join } from 'node:path';
import { isError, notice, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { collecting } from '../../diagnostics/failure.js';
import { listed, shellLine } from '../../diagnostics/format.js';
import { Files } from '../../io/files.js';
import { showPath } from '../../io/paths.js';
import { formatPath } from '../../kube/path.js';
import type { Repo } from '../../repo/repo.js';
import type { Candidate, Proposal } from '../../repo/scan/candidate.js';
import type { Survey } from '../../repo/scan/survey.js';
import type { Target } from '../../spec/model.js';
import { readInventory } from './ansible/inventory.js';
import { specOfInventory } from './spec.js';
import { ADDONS, VARIABLES } from './variables.js';

const IS_KUBESPRAY = /^(?:kube_\w+|cilium_\w+|\w+_tolerations):/m;
/** A file of an inventory: the inventory's folder, and which of its two folders of variables. */
const VARS_FILE = /^(?:(.*)\/)?((?:group|host)_vars)\//;

/** Each inventory's folder, with the folder of variables by which it was found. */
function inventoriesIn(repo: Repo): Map<string, string> {
  const found = new Map<string, string>();
  for (const path of repo.files) {
    const [, folder = '.', vars] = (path.includes('_vars/') && VARS_FILE.exec(path)) || [];
    if (vars && !found.has(folder) && IS_KUBESPRAY.test(repo.read(path) ?? ''))
      found.set(folder, folder === '.' ? vars : `${folder}/${vars}`);
  }
  return found;
}

/** Helm replaces lists, so the component takes the one that the inventory gives. */
function candidateFor(
  { component, helm, layers }: Target,
  inventory: string,
  vars: string,
  { charts }: Survey,
): Candidate {
  const addon = ADDONS.find((each) => each.component === component);
  const from = (addon?.variables ?? layers).map(({ name }) => ({ kubespray: inventory, variable: name }));
  const chart = addon && 'chart' in addon ? addon.chart : undefined;
  const copy = chart && charts.copyOf(chart.name, undefined).settings.helm;
  const describe: Candidate['describe'] = ({ name, topLayer }): Proposal => {
    const step = `pass generated/${name}/values.yaml to helm last, or copy its content to ${addon ? 'cilium_extra_values' : 'the inventory'}`;
    if (!chart || !copy) {
      const paths = (helm.paths ?? []).map(({ path }) => formatPath(path));
      return { settings: { helm: { paths }, from }, step };
    }
    return {
      settings: {
        helm: { ...copy, ...(name !== chart.name && { release: chart.name }), namespace: chart.namespace },
        workloads: [{ match: { name: chart.workload }, mode: 'replace', from, ...topLayer }],
      },
      note: `As in kubespray, the variable replaces the list of ${chart.workload}. Repeat in the rule below any toleration that every pod should get.`,
      step,
    };
  };
  return { name: component, home: inventory, paths: [vars], describe };
}

function inventoryNotice(shown: string): Diagnostic {
  const variables = listed(
    VARIABLES.flatMap(({ name, adds }) => (adds ? name : [])),
    2,
  );
  const command = shellLine(['tolerate', 'generate', shown]);
  const fix = `to place the add-ons that kubespray installs, set their variables there (${variables}), and run: ${command}`;
  return notice(
    'inventory',
    `${shown} is a kubespray inventory, which tolerate reads directly, in place of a spec`,
    fix,
  );
}

/** A kubespray inventory is a spec already. Its Helm add-ons can be components too; for the rest there is a notice. */
export function discover(survey: Survey): Candidate[] {
  const { root } = survey.repo;
  return [...inventoriesIn(survey.repo)].flatMap(([folder, vars]) => {
    survey.notices.set(vars, inventoryNotice(showPath(join(root, vars))));
    // The top of a repo holds much that is no part of its inventory.
    const inventory = folder === '.' ? vars : folder;
    const spec = collecting([], () =>
      specOfInventory(readInventory({ path: join(root, inventory) }, new Files()), root),
    );
    if (!spec || spec.diagnostics.some(isError)) return [];
    return spec.targets
      .filter(({ source }) => source.type === 'helm')
      .map((target) => candidateFor(target, inventory, vars, survey));
  });
}
