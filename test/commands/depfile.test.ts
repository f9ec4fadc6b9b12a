import { spawnSync } from 'node:child_process';
import { readdirSync, rmSync, utimesSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { generate } from '../../src/index.js';
import { codesOf, enter, failureOf } from '../support/library.js';
import { deployment, kustomization, stream } from '../support/objects.js';
import { tools } from '../support/project.js';

const Makefile = 'tolerate.d:\n\t@echo run\n-include tolerate.d\n';
const spec = (app, top) => ({ 'tolerate.yaml': { ...top, components: { app } } });

/** What make prints: "run" when it would generate again. */
function make() {
  const { stdout, stderr } = spawnSync(tools.make, ['-s', 'tolerate.d'], { encoding: 'utf8' });
  return stdout.split('\n')[0] + stderr;
}

/** Generates, and turns every clock back, so that whatever happens next is newer. */
async function settled(files) {
  const p = enter({ Makefile, ...files });
  await generate({ depfile: 'tolerate.d' });
  expect(make()).toBe('');
  for (const name of readdirSync('.', { recursive: true })) utimesSync(name, 1000, 1000);
  return p;
}

describe.skipIf(!tools.make)('make runs again', () => {
  it.each(['a b', 'a#b', 'a$b', 'a:b', 'a%b', 'a=b', 'a;b', 'a|b', 'a[1]', 'a(1)', 'a*', 'a\\b'])(
    'when %s.yaml changes or is deleted',
    async (stem) => {
      const name = `in/${stem}.yaml`;
      const p = await settled({ [name]: stream(deployment('web')), ...spec({ manifests: name }) });
      p.write({ [name]: stream(deployment('db')) });
      expect(make()).toBe('run');
      rmSync(name);
      expect(make()).toBe('run');
    },
  );

  it.each(['generated', '.'])('when a folder gains a manifest, with the output in %s', async (output) => {
    const p = await settled({
      'in/a.yaml': stream(deployment('a')),
      ...spec({ manifests: 'in' }, { output }),
    });
    p.write({ 'in/b.yaml': stream(deployment('b')) });
    expect(make()).toBe('run');
  });

  it
    .skipIf(!tools.kustomize)
    .each(['tolerate.yaml', 'from.yaml', 'mine/header.hbs', 'base/objects.yaml', 'top/kustomization.yaml'])(
    'when %s changes',
    async (name) => {
      const p = await settled({
        ...kustomization('base', [deployment('web')]),
        'top/kustomization.yaml': 'resources: [../base]',
        'from.yaml': stream(deployment('other')),
        'mine/header.hbs': '# Ours\n',
        ...spec({ kustomize: 'top', from: 'from.yaml' }, { templates: 'mine' }),
      });
      p.write({ [name]: p.read(name) });
      expect(make()).toBe('run');
    },
  );
});

it('does not write the depfile over an input', async () => {
  enter(spec({ helm: { paths: ['tolerations'] } }));
  expect(codesOf(await failureOf(generate({ depfile: 'tolerate.yaml' })))).toEqual(['bad-depfile']);
});
