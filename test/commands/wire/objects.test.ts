import { mkdirSync, rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { generate } from '../../../src/index.js';
import { fluxKustomization } from '../../sources/support.js';
import { INFRA } from '../../support/charts.js';
import { enter } from '../../support/library.js';
import { byName, deployment, exists, kustomization, stream } from '../../support/objects.js';
import { objectsOf, tools } from '../../support/project.js';
import { refusalIn, usersFiles, wireIn, withdrawn } from './support.js';

const APP = { kustomize: 'base', emit: 'component' };
const specOf = (components, top) => ({ 'tolerate.yaml': { tolerations: [INFRA], components, ...top } });
const repository = (app, files, fields) =>
  enter({ ...specOf({ app }), ...kustomization('base', [deployment('web')], fields), ...files });
const OVERLAYS = {
  'prod/kustomization.yaml': 'resources: [../base] # all of it\n',
  'test/kustomization.yaml': 'resources:\n- ../base\n',
};
const tolerationsIn = (p, folder) => Object.values(byName(p.build(folder)));

describe.skipIf(!tools.kustomize)('a Component', () => {
  it('is listed once, in a base that overlays share', async () => {
    const p = repository(APP, OVERLAYS);
    const before = usersFiles(p);
    expect(await wireIn(p)).toEqual(['base/kustomization.yaml']);
    expect(p.read('base/kustomization.yaml')).toContain(
      '  - ../generated/app # tolerate wires component ../generated/app: added this item\n',
    );
    expect([tolerationsIn(p, 'prod'), tolerationsIn(p, 'test')]).toEqual([[[INFRA]], [[INFRA]]]);
    expect((await generate()).upToDate).toBe(true);
    expect(await withdrawn(p)).toEqual(before);
  });

  it('is listed above a source that renames its objects', async () => {
    const p = repository(APP, OVERLAYS, { namePrefix: 'x-', namespace: 'shop' });
    expect(await wireIn(p)).toEqual(Object.keys(OVERLAYS));
    expect(tolerationsIn(p, 'test')).toEqual([[INFRA]]);
  });

  it('reaches each copy of a source that one overlay takes twice', async () => {
    const copy = (name) => ({
      [`${name}/kustomization.yaml`]: { resources: ['../base'], namePrefix: `${name}-` },
    });
    const p = repository(
      APP,
      { ...copy('a'), ...copy('b'), 'prod/kustomization.yaml': { resources: ['../a', '../b'] } },
      { namespace: 'shop' },
    );
    await wireIn(p);
    expect(tolerationsIn(p, 'prod')).toEqual([[INFRA], [INFRA]]);
  });

  it('is not listed again where the user lists it', async () => {
    const own = {
      'prod/kustomization.yaml': { resources: ['../base'], components: ['./../generated/app/'] },
    };
    const p = repository(APP, { ...OVERLAYS, ...own });
    expect(await wireIn(p)).toEqual(['test/kustomization.yaml']);
    expect([tolerationsIn(p, 'prod'), tolerationsIn(p, 'test')]).toEqual([[[INFRA]], [[INFRA]]]);
  });

  it.skipIf(!tools.flux)(
    'is listed in the Flux Kustomization of a folder that has no kustomization',
    async () => {
      const p = repository(
        { manifests: 'apps/web.yaml', emit: 'component' },
        { 'apps/web.yaml': stream(deployment('web')), 'cluster/apps.yaml': fluxKustomization('./apps') },
      );
      expect(await wireIn(p)).toEqual(['cluster/apps.yaml']);
      const flags = ['--path=apps', '--kustomization-file=cluster/apps.yaml', '--dry-run'];
      expect(byName(objectsOf(p.exec(tools.flux, ['build', 'kustomization', 'apps', ...flags])))).toEqual({
        web: [INFRA],
      });
    },
  );

  it('is stale for --wire --check until it is listed', async () => {
    const p = repository({ ...APP, via: 'prod' }, OVERLAYS);
    await generate({ wire: false });
    const { status, stdout } = p.run(['generate', '--wire', '--check']);
    expect([status, stdout]).toEqual([1, expect.stringMatching(/^\+ +- \.\.\/generated\/app #/m)]);
    expect(p.read('prod/kustomization.yaml')).toBe(OVERLAYS['prod/kustomization.yaml']);
  });
});

describe.skipIf(!tools.kustomize)('an overlay', () => {
  it('takes the place of its source in what lists that', async () => {
    const p = repository({ kustomize: 'base' }, OVERLAYS);
    const before = usersFiles(p);
    expect(await wireIn(p)).toEqual(Object.keys(OVERLAYS));
    expect([tolerationsIn(p, 'prod'), tolerationsIn(p, 'test')]).toEqual([[[INFRA]], [[INFRA]]]);
    expect(await withdrawn(p)).toEqual(before);
  });

  it('becomes the path of a Flux Kustomization', async () => {
    const p = repository({ kustomize: 'base' }, { 'cluster/apps.yaml': fluxKustomization('./base') });
    const before = usersFiles(p);
    await wireIn(p);
    expect(tolerationsIn(p, p.yaml('cluster/apps.yaml').spec.path)).toEqual([[INFRA]]);
    expect(await withdrawn(p)).toEqual(before);
  });

  it('that nothing deploys is left to a command', async () => {
    repository({ kustomize: 'base' });
    expect(await generate({ wire: true })).toMatchObject({
      wiring: [{ line: 'kubectl apply -k generated/app' }],
      findings: [],
    });
  });
});

describe.skipIf(!tools.kustomize)('wiring', () => {
  async function wired(files) {
    const p = repository(APP, files);
    const before = usersFiles(p);
    await generate({ wire: true });
    return { ...p, before };
  }

  it.each([
    ['gets another form', { app: { ...APP, emit: 'overlay' } }],
    ['gets another folder', { app: { ...APP, output: 'elsewhere/generated/app' } }],
    ['is renamed', { web: APP }],
  ])('moves when its component %s', async (_, components) => {
    const p = await wired();
    p.write(specOf(components));
    const { ok, files } = await generate();
    expect([ok, usersFiles(p)['base/kustomization.yaml']]).toEqual([
      true,
      expect.not.stringContaining(' ../generated/app'),
    ]);
    const deployed = components.app?.emit === 'overlay' ? 'generated/app' : 'base';
    expect(JSON.stringify(p.build(deployed))).toContain('infra');
    expect(files.some(({ after, name }) => name.includes('generated/') && after?.includes('infra'))).toBe(
      true,
    );
  });

  it('is withdrawn though its output was deleted, unless another spec writes that', async () => {
    const p = await wired();
    rmSync(p.path('generated'), { recursive: true });
    p.write({ 'other.yaml': { components: {} } });
    expect((await generate({ spec: 'other.yaml' })).upToDate).toBe(true);
    expect(await withdrawn(p)).toMatchObject(p.before);
  });

  it('stays through a run into another folder, or on another component', async () => {
    const p = await wired();
    const before = usersFiles(p);
    await generate({ output: '.trial' });
    p.write(specOf({ other: APP }));
    await generate({ component: 'other', wire: false });
    expect(usersFiles(p)).toEqual(before);
  });

  it('shares a file with an edit in place', async () => {
    const cluster = `${stream(fluxKustomization('./apps'), deployment('agent'))}`;
    const files = { 'apps/web.yaml': stream(deployment('web')), 'cluster/all.yaml': cluster };
    const app = { manifests: 'apps/web.yaml', emit: 'component' };
    const agent = { manifests: 'cluster/all.yaml', emit: 'in-place' };
    const p = enter({ ...specOf({ app, agent }), ...files });
    await wireIn(p);
    p.write(specOf({ app, agent: { ...agent, tolerations: [exists('more')] } }));
    await generate();
    expect(p.read('cluster/all.yaml')).toMatch(/tolerate wires[^]*key: more/);
    p.write(specOf({ agent: { ...agent, skip: true } }));
    await generate();
    expect(p.read('cluster/all.yaml')).toBe(cluster);
  });

  it.each([
    ['another tool writes', '# Code generated by make. DO NOT EDIT.\nresources: [../base]\n'],
    ['is JSON', '{"resources": ["../base"]}\n'],
    ['anchor', 'resources: [../base]\ncrds: &none []\ncomponents: *none\n'],
  ])('is left to the user in a file: %s', async (reason, text) => {
    const p = repository({ ...APP, via: 'prod' }, { 'prod/kustomization.yaml': text });
    expect(await refusalIn(p)).toContain(reason);
  });

  it('is left to the user outside the repository', async () => {
    const p = enter({
      ...kustomization('base', [deployment('web')]),
      'in/tolerate.yaml': specOf({ app: { ...APP, kustomize: '../base' } })['tolerate.yaml'],
    });
    mkdirSync(p.path('in/.git'));
    process.chdir('in');
    expect(await refusalIn(p)).toContain('outside the repository');
  });

  it('is left to the user where the patches would not hold', async () => {
    const p = repository(APP, {}, { namePrefix: 'x-' });
    expect(await refusalIn(p)).toContain('runs before the namePrefix');
  });

  it('is left to the user where it would break a build', async () => {
    const own = {
      target: { kind: 'Deployment' },
      patch: '- {op: add, path: /spec/template/spec/tolerations, value: [{key: own}]}',
    };
    const files = {
      'own/kustomization.yaml': { resources: ['../base'], patches: [own] },
      'prod/kustomization.yaml': { resources: ['../own'] },
    };
    expect(await refusalIn(repository({ ...APP, via: 'prod' }, files))).toContain(
      'kustomize cannot build prod',
    );
  });

  it('is left to the user where environments would share a list', async () => {
    const p = repository(APP, specOf({ app: APP }, { environments: { prod: {}, test: {} } }));
    expect(await refusalIn(p)).toContain('prod/app, test/app would all be wired in there');
  });
});
