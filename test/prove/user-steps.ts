// What people do to a repository between two runs. Each step runs once the spec has changed, and before `generate` has.

import { renameSync } from 'node:fs';
import { format } from 'prettier';
import { generate } from '../../src/index.js';
import { commit, git, killedAt } from '../commands/gate/support.js';
import { tools } from '../support/project.js';

export const filesOf = (p) =>
  Object.entries(p.snapshot()).filter(([name]) => !/^\.(?:git|cache)\//.test(name));

function move(p, from, to) {
  if (p.exists(`apps/${from}`)) renameSync(p.path(`apps/${from}`), p.path(`apps/${to}`));
  for (const [name, text] of filesOf(p))
    p.write({ [name]: text.replace(new RegExp(`(?<=(?:apps|\\.\\.)/)${from}\\b`, 'g'), to) });
}

/** `keepsBytes` says that the user's files end as they began. `undo` runs before the withdrawal. */
export const STEPS = {
  nothing: { keepsBytes: true, run() {} },
  rename: {
    keepsBytes: true,
    run(p) {
      const spec = p.yaml('tolerate.yaml');
      const components = Object.entries(spec.components).map(([name, keys]) => [`new-${name}`, keys]);
      p.write({ 'tolerate.yaml': { ...spec, components: Object.fromEntries(components) } });
    },
  },
  move: { keepsBytes: true, run: (p) => move(p, 'base', 'common'), undo: (p) => move(p, 'common', 'base') },
  formatter: {
    async run(p) {
      for (const [name, text] of filesOf(p))
        if (/\.(?:yaml|json)$/.test(name) && !name.includes('/templates/'))
          p.write({ [name]: await format(text, { filepath: name }) });
    },
  },
  'kustomize edit': {
    run(p) {
      for (const [name] of filesOf(p).filter(([each]) => /^apps\/\w+\/kustomization.yaml$/.test(each)))
        p.exec(tools.kustomize, ['edit', 'set', 'image', 'unused=other'], { cwd: p.path(`${name}/..`) });
    },
  },
  merge: {
    async run(p) {
      const file = p.exists('shared.yaml') ? 'shared.yaml' : 'apps/base/own.yaml';
      commit(p);
      git(p, 'switch', '-qc', 'other');
      p.write({
        [file]: p.read(file).replace(/^(?:apiVersion|a):/, '# From another branch.\n$&'),
        'notes.md': 'More\n',
      });
      commit(p);
      git(p, 'switch', '-q', '-');
      await generate();
      commit(p);
      git(p, 'merge', '-q', '--no-edit', '-X', 'ours', 'other');
    },
  },
  kill: { keepsBytes: true, run: (p, nth) => killedAt(p, nth) },
};
