import { renameSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { init } from '../../../src/commands/init.js';
import { generate, verify } from '../../../src/index.js';
import { fluxKustomization, lacksTools, repository } from '../../sources/support.js';
import { codesOf, enter } from '../../support/library.js';
import { deployment, kustomization, stream } from '../../support/objects.js';
import { tools } from '../../support/project.js';
import { commit, fluxBuild, git, keysOf } from './support.js';

const APP = { kustomize: 'apps/web', emit: 'component' };
const web = kustomization('apps/web', [deployment('web')]);
const deployed = { ...web, 'clusters/a.yaml': fluxKustomization('./apps/web') };
const argo = (kind, spec) => ({ apiVersion: 'argoproj.io/v1alpha1', kind, metadata: { name: 'all' }, spec });
const repoURL = 'https://git.example/repo';

describe.skipIf(lacksTools)('output that generated/ cannot hold', () => {
  const places = [
    ['Git ignores it', { ...deployed, '.gitignore': 'generated/\n' }, 'not-pushed'],
    ['Flux leaves it out', { ...deployed, '.sourceignore': '/generated/\n' }, 'not-pushed'],
    [
      'an artifact lacks it',
      {
        ...web,
        'clusters/a.yaml': stream(
          fluxKustomization('./web', { sourceRef: { kind: 'ExternalArtifact', name: 'apps' } }),
          {
            apiVersion: 'source.extensions.fluxcd.io/v1beta1',
            kind: 'ArtifactGenerator',
            metadata: { name: 'cut' },
            spec: { artifacts: [{ name: 'apps', copy: [{ from: '@repo/apps/**', to: '@artifact/' }] }] },
          },
        ),
      },
      'not-pushed',
    ],
    [
      'it would become an Application',
      {
        ...web,
        'set.yaml': argo('ApplicationSet', {
          generators: [
            { git: { repoURL, directories: [{ path: '*/*' }, { path: 'charts/*', exclude: true }] } },
          ],
          template: {
            metadata: { name: '{{path.basename}}' },
            spec: { source: { repoURL, path: '{{path}}' }, destination: {} },
          },
        }),
      },
      'arrangement',
    ],
  ];

  it.each(places)('goes beside the source where %s', async (_, files) => {
    const p = commit(repository(APP, files));
    expect((await generate()).ok).toBe(true);
    expect([p.exists('generated'), p.exists('apps/web/tolerate/app'), keysOf(p.build('apps/web'))]).toEqual([
      false,
      true,
      ['dedicated'],
    ]);
    expect([(await generate({ check: true })).ok, (await verify()).ok]).toEqual([true, true]);
    p.respec({ components: {} });
    await generate();
    expect(git(p, 'status', '--porcelain')).toBe(' M tolerate.yaml\n');
  });

  it.each(places)('is not written where the spec names it, and %s', async (_, files, code) => {
    const p = commit(repository({ ...APP, output: 'generated/app' }, files));
    expect(codesOf(await generate().catch((failure) => failure))).toEqual([code]);
    expect([p.exists('generated'), git(p, 'status', '--porcelain')]).toEqual([false, '']);
  });
});

it.skipIf(lacksTools).each([
  ['**/values.yaml', 'generated/app'],
  ['to*.yaml', 'tolerate.yaml'],
])('a generator of the files %s gets no Application from %s', async (path, ours) => {
  const set = argo('ApplicationSet', {
    generators: [{ git: { repoURL, files: [{ path }, { path: 'config/*.json' }] } }],
    template: {
      metadata: { name: '{{path.basename}}' },
      spec: { source: { repoURL, path: 'apps/web' }, destination: {} },
    },
  });
  repository(
    { helm: { paths: ['tolerations'] } },
    { ...web, 'config/a.json': '{}', 'set.yml': set, 'charts/shop/values.yaml': '' },
  );
  const { findings, diagnostics = findings } = await generate().catch((failure) => failure);
  expect(diagnostics).toContainEqual(
    expect.objectContaining({ code: 'arrangement', message: expect.stringContaining(`would take ${ours} `) }),
  );
});

describe.skipIf(lacksTools)('an edit that would be lost', () => {
  it('is not made in a submodule', async () => {
    const upstream = commit(enter(kustomization('deploy', [deployment('web')])));
    const p = commit(
      enter({
        'apps/kustomization.yaml': { resources: ['../vendor/deploy'] },
        'clusters/a.yaml': fluxKustomization('./apps'),
      }),
    );
    git(p, 'submodule', 'add', '-q', upstream.dir, 'vendor');
    await init({ toleration: ['a:NoSchedule'] });
    expect((await generate()).ok).toBe(true);
    expect([git(p, '-C', 'vendor', 'status', '--porcelain'), keysOf(p.build('apps'))]).toEqual(['', ['a']]);
  });

  const saved = {
    ...deployed,
    'apps/web/objects.yaml': `---\n# Source: web/templates/web.yaml\n${stream(deployment('web'))}`,
  };
  it.each([
    ['auto', true],
    ['in-place', false],
  ])('is not made in the saved output of helm, with emit: %s', async (emit, ok) => {
    const p = repository({ manifests: 'apps/web/objects.yaml', emit }, saved);
    expect([(await generate()).ok, p.read('apps/web/objects.yaml')]).toEqual([
      ok,
      saved['apps/web/objects.yaml'],
    ]);
    expect(keysOf(p.build('apps/web'))).toEqual(ok ? ['dedicated'] : []);
  });
});

it.skipIf(lacksTools || !tools.flux)(
  'a spec in a folder that Flux deploys whole does not break it',
  async () => {
    const p = commit(enter({ ...web, 'sync.yaml': fluxKustomization('./') }));
    await init({ toleration: ['a:NoSchedule'] });
    expect((await generate()).ok).toBe(true);
    const objects = fluxBuild(p, '.', 'sync.yaml');
    expect([objects.map(({ kind }) => kind).sort(), keysOf(objects)]).toEqual([
      ['Deployment', 'Kustomization'],
      ['a'],
    ]);
    p.write({ 'tolerate.yaml': p.read('tolerate.yaml').replace(/^(?:kind|metadata):.*\n/gm, '') });
    expect(codesOf(await generate())).toEqual(['arrangement']);
  },
);

describe.skipIf(lacksTools)('output that is still listed', () => {
  const withoutMarks = (p, file) => p.write({ [file]: p.yaml(file) });

  it.each([
    [{}, []],
    [{ renamed: APP }, ['dedicated']],
  ])('leaves its kustomization, though the marks are gone: %j', async (components, keys) => {
    const p = repository(APP, deployed);
    await generate();
    withoutMarks(p, 'apps/web/kustomization.yaml');
    p.respec({ components });
    expect((await generate()).ok).toBe(true);
    expect([p.exists('generated/app'), keysOf(p.build('apps/web'))]).toEqual([false, keys]);
  });

  it('is kept where a deployer names it', async () => {
    const p = repository({ ...APP, emit: 'overlay' }, deployed);
    await generate();
    withoutMarks(p, 'clusters/a.yaml');
    p.respec({ components: {} });
    expect((await generate()).findings).toContainEqual(
      expect.objectContaining({ code: 'stale', at: expect.objectContaining({ file: 'clusters/a.yaml' }) }),
    );
    expect(keysOf(p.build('generated/app'))).toEqual(['dedicated']);
    p.write({ 'clusters/a.yaml': deployed['clusters/a.yaml'] });
    expect([(await generate()).ok, p.exists('generated/app')]).toEqual([true, false]);
  });

  it('gives way to the path that its source has now', async () => {
    const p = repository({ ...APP, emit: 'overlay' }, deployed);
    await generate();
    renameSync(p.path('apps/web'), p.path('apps/shop'));
    for (const components of [{ app: { kustomize: 'apps/shop' } }, {}]) {
      p.respec({ components });
      await generate();
    }
    expect(p.yaml('clusters/a.yaml').spec.path).toBe('./apps/shop');
  });
});
