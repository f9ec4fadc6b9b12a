import { describe, expect, it } from 'vitest';
import { generate, verify } from '../../src/index.js';
import { fluxKustomization, lacksTools, OWN, repository } from '../sources/support.js';
import { INFRA, placements } from '../support/charts.js';
import { codesOf, failureOf } from '../support/library.js';
import { deployment, exists, kustomization, stream } from '../support/objects.js';
import { objectsOf, tools } from '../support/project.js';

const LIST = '/spec/template/spec/tolerations';
const patchOf = (...operations) => ({ target: { kind: 'Deployment' }, patch: JSON.stringify(operations) });
const setting = (key) => patchOf({ op: 'add', path: LIST, value: [exists(key)] });

const AUTO = { manifests: 'base/objects.yaml', emit: 'auto' };
const base = kustomization('base', [deployment('web')]);
const overlay = (name, patches = []) => ({
  [`${name}/kustomization.yaml`]: { resources: ['../base'], patches },
  [`clusters/${name}.yaml`]: fluxKustomization(`./${name}`),
});

/** The list of the pod, as flux builds it for a cluster. */
function deployed(p, name) {
  const file = `clusters/${name}.yaml`;
  const flags = ['--path', p.yaml(file).spec.path, '--kustomization-file', file, '--dry-run'];
  return placements(stream(...objectsOf(p.exec(tools.flux, ['build', 'kustomization', 'apps', ...flags]))))
    .web;
}

describe.skipIf(lacksTools || !tools.flux)('emit: auto', () => {
  it('moves from an edit to patches when an overlay comes to set the list, and keeps to those', async () => {
    const p = repository(AUTO, { ...base, ...overlay('dev'), ...overlay('prod') });
    const typed = p.read('base/objects.yaml');
    expect((await generate()).files.map(({ name }) => name)).toEqual(['base/objects.yaml']);

    p.write(overlay('prod', [setting('own')]));
    await generate();
    expect([deployed(p, 'dev'), deployed(p, 'prod')]).toEqual([[INFRA], [OWN, INFRA]]);
    await generate({ output: 'elsewhere' });
    expect(p.read('base/objects.yaml')).toBe(typed);
    expect((await generate({ check: true })).upToDate).toBe(true);
  });

  it('adds a last patch to a deployer that shares its folder with another', async () => {
    const clusters = (key) => ({
      'clusters/dev.yaml': fluxKustomization('./base'),
      'clusters/prod.yaml': fluxKustomization('./base', { patches: [setting(key)] }),
    });
    const p = repository(AUTO, { ...base, ...clusters('own') });
    const typed = p.read('clusters/prod.yaml');
    await generate();
    expect([deployed(p, 'dev'), deployed(p, 'prod')]).toEqual([[INFRA], [OWN, INFRA]]);
    expect((await generate({ check: true })).upToDate).toBe(true);
    p.respec({ components: {} });
    await generate();
    expect(p.read('clusters/prod.yaml')).toBe(typed);
  });

  it('writes what it can where no form is right, and names the pod', async () => {
    const sealed = `# DO NOT EDIT\n${stream(fluxKustomization('./base', { patches: [setting('own')] }))}`;
    const p = repository(AUTO, {
      ...base,
      'clusters/dev.yaml': fluxKustomization('./base'),
      'clusters/prod.yaml': sealed,
    });
    expect((await generate()).findings).toContainEqual(
      expect.objectContaining({
        code: 'missing',
        severity: 'error',
        message: expect.stringContaining('clusters/prod.yaml'),
      }),
    );
    expect([deployed(p, 'dev'), deployed(p, 'prod')]).toEqual([[INFRA], [OWN]]);
    expect((await verify()).ok).toBe(false);
  });

  it('patches a JSON file that a kustomization lists, and makes an overlay of a loose one', async () => {
    const json = JSON.stringify(deployment('web'));
    const p = repository(
      {},
      { 'base/a.json': json, 'base/kustomization.yaml': { resources: ['a.json'] }, 'loose.json': json },
    );
    p.respec({
      components: {
        a: { manifests: 'base/a.json', emit: 'auto' },
        b: { manifests: 'loose.json', emit: 'auto' },
      },
    });
    expect(await generate()).toMatchObject({ ok: true, wiring: [{ line: 'kubectl apply -k generated/b' }] });
    expect([p.read('base/a.json'), p.read('loose.json')]).toEqual([json, json]);
    expect((await generate({ check: true })).ok).toBe(true);
    expect(
      [...p.build('base'), ...p.build('generated/b')].map(({ spec }) => spec.template.spec.tolerations),
    ).toEqual([[INFRA], [INFRA]]);
  });

  it('does not warn of the entry that it is just removing', async () => {
    repository(
      { ...AUTO, remove: ['own'] },
      kustomization('base', [deployment('web', { tolerations: [OWN] })]),
    );
    expect((await generate()).findings).toEqual([]);
  });

  it('never gives up an edit for output that nothing deploys', async () => {
    const p = repository({ manifests: 'web.yaml', emit: 'auto' }, { 'web.yaml': stream(deployment('web')) });
    await generate();
    p.write({ 'web.yaml': `# DO NOT EDIT\n${p.read('web.yaml')}` });
    const before = p.snapshot();
    expect(await generate()).toMatchObject({ ok: false, findings: [{ code: 'not-pushed' }] });
    expect(p.snapshot()).toEqual(before);
  });

  it('does not blame one component for the build that another breaks', async () => {
    const p = repository(
      {},
      {
        ...base,
        ...overlay('prod'),
        'prod/kustomization.yaml': {
          resources: ['../base', 'db.yaml'],
          patches: [{ ...setting('own'), target: { name: 'web' } }],
        },
        'prod/db.yaml': deployment('db'),
      },
    );
    p.respec({ components: { web: AUTO, db: { manifests: 'prod/db.yaml', emit: 'auto' } } });
    await generate();
    expect(deployed(p, 'prod')).toEqual([OWN, INFRA]);
    expect(p.read('prod/db.yaml')).toContain('# tolerate');
  });
});

describe.skipIf(lacksTools || !tools.flux)('the trial', () => {
  it('keeps an edit from being written that a patch of the deployer would fail on', async () => {
    const expectsNone = patchOf({ op: 'test', path: LIST, value: null });
    const p = repository(
      { ...AUTO, emit: 'in-place' },
      { ...base, 'clusters/prod.yaml': fluxKustomization('./base', { patches: [expectsNone] }) },
    );
    const before = p.snapshot();
    expect(codesOf(await failureOf(generate()))).toEqual(['build-failed']);
    expect(p.snapshot()).toEqual(before);
  });

  it('does not hold a build against the output that fails without it too', async () => {
    const p = repository(
      { ...AUTO, emit: 'in-place', via: 'prod' },
      { ...base, 'prod/kustomization.yaml': { resources: ['../base'], generators: ['absent.yaml'] } },
    );
    await generate();
    expect(p.read('base/objects.yaml')).toContain('# tolerate');
  });

  it("lets a transformer follow the deployer's patch, and the folder still build by itself", async () => {
    const p = repository(
      { kustomize: 'base', emit: 'transformer' },
      { ...base, 'clusters/prod.yaml': fluxKustomization('./base', { patches: [setting('own')] }) },
    );
    await generate({ wire: true });
    expect(deployed(p, 'prod')).toEqual([OWN, INFRA]);
    expect(p.build('base')).toHaveLength(1);

    const { spec, ...head } = p.yaml('clusters/prod.yaml');
    p.write({ 'clusters/prod.yaml': { ...head, spec: { ...spec, patches: [setting('other')] } } });
    expect(codesOf(await verify())).toContain('lost');
  });
});
