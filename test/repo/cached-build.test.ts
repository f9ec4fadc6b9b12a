import { chmodSync, readdirSync, readFileSync, symlinkSync, unlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { DEFAULT, helmRelease, listOf, OWN, shop, valuesPatch } from '../sources/support.js';
import { deployment, exists, stream } from '../support/objects.js';
import { project, tools } from '../support/project.js';

const web = (key) => stream(deployment('web', { tolerations: [exists(key)] }));

function counted(kustomization, files = {}) {
  const p = project({
    'tolerate.yaml': { use: ['arm64'], components: { app: { kustomize: 'prod' } } },
    'base/kustomization.yaml': { resources: ['web.yaml'] },
    'base/web.yaml': web('old'),
    'prod/kustomization.yaml': { resources: ['../base'], ...kustomization },
    'bin/kustomize': `#!/bin/sh
[ "$1" = version ] && exec cat "$(dirname "$0")/version"
echo >> "$(dirname "$0")/log"
exec "${tools.kustomize}" "$@"\n`,
    'bin/version': 'one',
    ...files,
  });
  chmodSync(p.path('bin/kustomize'), 0o755);
  const env = { TOLERATE_KUSTOMIZE: p.path('bin/kustomize'), XDG_CACHE_HOME: p.path('.cache') };
  function run(...args) {
    p.write({ 'bin/log': '' });
    const { status, stdout } = p.run(args, { env });
    return { status, stdout, builds: p.read('bin/log').length };
  }
  return {
    ...p,
    run,
    entries: () => readdirSync(p.path('.cache/tolerate')).map((name) => `.cache/tolerate/${name}`),
  };
}

const patch = (key) => ({ 'prod/patch.yaml': web(key) });

describe.skipIf(!tools.kustomize)('a build', () => {
  it('is made once, shows no secret in the cache, and is made again where its entry is damaged', () => {
    const p = counted({ secretGenerator: [{ name: 'login', literals: ['password=hunter2'] }] });
    const cold = p.run('explain');
    expect(cold).toMatchObject({ status: 0, builds: 1 });
    expect(p.run('explain')).toEqual({ ...cold, builds: 0 });
    const [entry] = p.entries();
    expect(readFileSync(p.path(entry), 'latin1')).not.toMatch(new RegExp(`${btoa('hunter2')}|login`));
    p.write({ [entry]: 'damaged' });
    expect(p.run('explain')).toEqual(cold);
  });

  it.each([
    ['a file of a base', {}, {}, { 'base/web.yaml': web('new') }],
    ['a patch', { patches: [{ path: 'patch.yaml' }] }, patch('old'), patch('new')],
    [
      'a file that only a transformer names',
      { transformers: ['transformer.yaml'] },
      {
        'prod/transformer.yaml': {
          apiVersion: 'builtin',
          kind: 'PatchTransformer',
          metadata: { name: 'patch' },
          path: 'patch.yaml',
        },
        ...patch('old'),
      },
      patch('new'),
    ],
  ])('follows a change of %s', (_, kustomization, files, change) => {
    const p = counted(kustomization, files);
    expect(p.run('explain').stdout).toMatch(/\bold\b/);
    p.write(change);
    expect(p.run('explain').stdout).toMatch(/\bnew\b/);
  });

  it('follows a symlink that now leads elsewhere', () => {
    const p = counted({ resources: ['current.yaml'] }, { 'one.yaml': web('old'), 'two.yaml': web('new') });
    symlinkSync('../one.yaml', p.path('prod/current.yaml'));
    expect(p.run('explain').stdout).toMatch(/\bold\b/);
    unlinkSync(p.path('prod/current.yaml'));
    symlinkSync('../two.yaml', p.path('prod/current.yaml'));
    expect(p.run('explain').stdout).toMatch(/\bnew\b/);
  });

  it('is made again by another kustomize, in place of the old entry', () => {
    const p = counted({});
    p.run('explain');
    p.write({ 'bin/version': 'two' });
    expect(p.run('explain').builds).toBe(1);
    expect(p.entries()).toHaveLength(1);
  });

  it.skipIf(!tools.helm4)(
    'shows each of several Components the object that it meets, with a patch between them',
    () => {
      const release = (name) => helmRelease({}, { name });
      const between = valuesPatch(listOf(OWN));
      const names = ['a', 'b', 'c'];
      const p = project({
        ...shop(),
        'tolerate.yaml': {
          use: ['arm64'],
          components: Object.fromEntries(names.map((name) => [name, { flux: { path: 'prod', name } }])),
        },
        'prod/releases.yaml': stream(...names.map(release)),
        'prod/kustomization.yaml': {
          resources: ['releases.yaml'],
          components: ['../generated/a', '../generated/b', '../between', '../generated/c'],
        },
        'between/kustomization.yaml': {
          apiVersion: 'kustomize.config.k8s.io/v1alpha1',
          kind: 'Component',
          patches: [{ ...between, target: { kind: 'HelmRelease', name: 'c' } }],
        },
      });
      expect(p.run(['generate']).status).toBe(0);
      const keys = p.build('prod').map(({ spec }) => spec.values.web.tolerations.map(({ key }) => key));
      expect(keys).toEqual([DEFAULT, DEFAULT, OWN].map(({ key }) => [key, 'kubernetes.io/arch']));
    },
  );

  it('that verify judges is always made afresh', () => {
    const p = counted({});
    p.run('generate');
    const first = p.run('verify');
    expect(first.builds).toBeGreaterThan(0);
    expect(p.run('verify')).toEqual({ ...first, status: 0 });
  });
});
