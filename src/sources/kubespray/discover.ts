import { join } from 'node:path';
import { isError, notice, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { listed, shellLine } from '../../diagnostics/format.js';
import { showPath } from '../../io/paths.js';
import { MAX_SPEC_BYTES } from '../../io/read.js';
import { formatPath } from '../../kube/path.js';
import type { Candidate } from '../../repo/scan/candidate.js';
import { addTo, folderOf, type Repo } from '../../repo/repo.js';
import { readGroupVars } from './group-vars.js';
import { isVarsFile, type VarsFile } from './inventory.js';
import { ADDONS } from './variables.js';
import type { Target } from '../../spec/model.js';

const IS_KUBESPRAY = /^(?:kube_\w+|cilium_\w+|\w+_tolerations):/m;
const ADDING_VARIABLES = ADDONS.flatMap(({ variables }) => variables.filter(({ adds }) => adds));

function varsFiles(repo: Repo): Map<string, VarsFile[]> {
  const byFolder = new Map<string, VarsFile[]>();
  for (const path of repo.files) {
    const [, folder, relative = ''] =
      (path.includes('group_vars/') && /^((?:.*\/)?group_vars)\/(.+)/.exec(path)) || [];
    const text = folder && isVarsFile(relative) ? repo.read(path) : undefined;
    if (folder && text !== undefined && text.length <= MAX_SPEC_BYTES)
      addTo(byFolder, folder, { file: showPath(join(repo.root, path)), relative, text });
  }
  return byFolder;
}

/** Helm replaces lists, so the component starts from the one that the inventory gives. */
function candidateFor({ component, helm, layers }: Target, folder: string): Candidate {
  const paths = (helm.paths ?? []).map(({ path }) => formatPath(path));
  const tolerations = layers.flatMap(({ additions }) => additions.flatMap((each) => each.tolerations));
  return {
    name: component,
    home: folderOf(folder),
    paths: [folder],
    describe: ({ name }) => ({
      settings: { helm: { paths } },
      tolerations,
      note: `Starts from the list that ${folder} gives it.`,
      step: `pass generated/${name}/values.yaml to helm, or copy its list to the inventory`,
    }),
  };
}

/** A kubespray inventory is a spec already. Its Helm add-ons can be components too; for the rest there is a notice. */
export function findInventories(repo: Repo): { candidates: Candidate[]; notices: Map<string, Diagnostic> } {
  const notices = new Map<string, Diagnostic>();
  const candidates = [...varsFiles(repo)].flatMap(([folder, files]) => {
    if (!files.some(({ text }) => IS_KUBESPRAY.test(text))) return [];
    const shown = showPath(join(repo.root, folder));
    const { targets, diagnostics } = readGroupVars(shown, files, repo.root);
    const command = shellLine(['tolerate', 'generate', shown]);
    const variables = listed(
      ADDING_VARIABLES.map(({ name }) => name),
      2,
    );
    const fix = `to place the add-ons that kubespray installs, set their variables there (${variables}), and run: ${command}`;
    notices.set(
      folder,
      notice('inventory', `${shown} is a kubespray inventory, which is a spec of its own`, fix),
    );
    if (diagnostics.some(isError)) return [];
    return targets
      .filter(({ source }) => source.type === 'helm')
      .map((target) => candidateFor(target, folder));
  });
  return { candidates, notices };
}
