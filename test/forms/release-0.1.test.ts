// release-0.1/written is a tree as version 0.1.0 left it, with every source in every form. Never generate it
// again: it stands for the trees that users have. before-editing holds its in-place/ files as they were typed.

import { cpSync, mkdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { format } from 'prettier';
import { describe, expect, it } from 'vitest';
import { generate } from '../../src/index.js';
import { enter } from '../support/library.js';
import { objectsOf, tools } from '../support/project.js';

function tree() {
  const folder = enter({});
  const fixture = (name) => fileURLToPath(new URL(`release-0.1/${name}`, import.meta.url));
  cpSync(fixture('written'), folder.dir, { recursive: true });
  cpSync(fixture('before-editing'), folder.path('.before'), { recursive: true });
  mkdirSync(folder.path('.git'));
  return folder;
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
  'a tree that version 0.1.0 wrote',
  () => {
    it('withdraws to the same bytes', async () => {
      const folder = tree();
      await withdrawAll(folder);
      expect(folder.snapshot('in-place')).toEqual(folder.snapshot('.before'));
    });

    it.skipIf(!tools.yq)('does so after yq has sorted it and prettier has formatted it', async () => {
      const folder = tree();
      for (const name of Object.keys(folder.snapshot('in-place'))) {
        const sorted = folder.exec(tools.yq, ['sort_keys(..)', `in-place/${name}`]);
        const text = await format(sorted, { parser: 'yaml', singleQuote: true, tabWidth: 4 });
        folder.write({ [`in-place/${name}`]: text });
      }
      await withdrawAll(folder);
      expect(dataOf(folder.snapshot('in-place'))).toEqual(dataOf(folder.snapshot('.before')));
      expect(Object.values(folder.snapshot('in-place')).join('')).not.toContain('# tolerate');
    });
  },
);
