// Each folder of stored/ has a tree as an earlier version left it, with every source in every form. Never generate
// one again: it stands for the trees that users have. Beside it are the edited files as they were typed.

import { cpSync, mkdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format } from 'prettier';
import { describe, expect, it } from 'vitest';
import { generate, verify } from '../../src/index.js';
import { enter } from '../support/library.js';
import { objectsOf, project, tools } from '../support/project.js';

function tree(version = 'first-marks') {
  const folder = enter({});
  const fixture = (name) => fileURLToPath(new URL(`stored/${version}/${name}`, import.meta.url));
  cpSync(fixture('written'), folder.dir, { recursive: true });
  const typed = project();
  cpSync(fixture('typed'), typed.path('files'), { recursive: true });
  mkdirSync(folder.path('.git'));
  return { ...folder, typed: typed.snapshot('files') };
}

function withdrawAll(folder) {
  const spec = folder.yaml('tolerate.yaml');
  const skipped = Object.entries(spec.components)
    .filter(([, { emit }]) => emit === 'in-place')
    .map(([name, component]) => [name, { ...component, workloads: [], skip: true }]);
  folder.write({ 'tolerate.yaml': { ...spec, components: Object.fromEntries(skipped) } });
  return generate();
}

const dataOf = (files) => Object.values(files).map(objectsOf);

describe.skipIf(!tools.helm4 || !tools.kustomize || !tools.helmfile)(
  'a tree that an earlier version wrote',
  () => {
    it('opens with its wiring, and withdraws to the same bytes', async () => {
      const folder = tree('wiring-marks');
      const { workloads } = await verify();
      expect(workloads.filter(({ status }) => status === 'failed')).toEqual([]);
      expect(workloads.filter(({ status }) => status === 'ok').length).toBeGreaterThan(10);
      await withdrawAll(folder);
      const left = Object.entries(folder.snapshot()).filter(([name]) => name !== 'tolerate.yaml');
      expect(Object.fromEntries(left)).toEqual(folder.typed);
    });

    it('withdraws the first marks to the same bytes', async () => {
      const folder = tree();
      await withdrawAll(folder);
      expect(folder.snapshot('in-place')).toEqual(folder.typed);
    });

    it.skipIf(!tools.yq)('does so after yq has sorted it and prettier has formatted it', async () => {
      const folder = tree();
      for (const name of Object.keys(folder.snapshot('in-place'))) {
        const sorted = folder.exec(tools.yq, ['sort_keys(..)', `in-place/${name}`]);
        const text = await format(sorted, { parser: 'yaml', singleQuote: true, tabWidth: 4 });
        folder.write({ [`in-place/${name}`]: text });
      }
      await withdrawAll(folder);
      expect(dataOf(folder.snapshot('in-place'))).toEqual(dataOf(folder.typed));
      expect(Object.values(folder.snapshot('in-place')).join('')).not.toContain('# tolerate');
    });
  },
);
