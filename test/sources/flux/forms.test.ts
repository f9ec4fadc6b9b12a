import { describe, expect, it } from 'vitest';
import { generate, verify } from '../../../src/index.js';
import { INFRA, pod } from '../../support/charts.js';
import { codesOf, failureOf } from '../../support/library.js';
import { exists, kustomization, stream } from '../../support/objects.js';
import {
  built,
  DEFAULT,
  deploy,
  helmRelease,
  lacksTools,
  listOf,
  OWN,
  repository,
  settle,
  SETTLED,
  shop,
} from '../support.js';

const source = (spec, fields) => kustomization('apps', [helmRelease(spec)], fields);
const component = (spec, files, app) =>
  repository({ flux: 'apps', via: 'deploy', ...app }, { ...source(spec), ...deploy('apps'), ...files });
const mergePatch = (spec) => ({ patch: JSON.stringify({ ...helmRelease(), spec }) });

describe.skipIf(lacksTools)('a Component', () => {
  it('creates spec.values, and fails the build once the base has its own', async () => {
    const p = component();
    expect((await settle()).outcome).toEqual(SETTLED);
    expect(p.pods(built(p, 'deploy').spec.values)).toEqual({ 'shop-web': [DEFAULT, INFRA] });
    p.write(source({ values: listOf(OWN) }));
    expect(() => built(p, 'deploy')).toThrow('test');
    expect(codesOf(await verify())).toContain('build-failed');
  });

  it('appends to a list, so that what the base gains later is kept', async () => {
    const p = component({ values: listOf(OWN) });
    await generate();
    p.write(source({ values: listOf(OWN, exists('later')) }));
    expect(built(p, 'deploy').spec.values).toEqual(listOf(OWN, exists('later'), INFRA));
  });

  it('is the same once the kustomization that sets the namespace lists it', async () => {
    const fields = { namespace: 'other' };
    const p = repository({ flux: 'apps' }, source({}, fields));
    await generate();
    p.write(source({}, { ...fields, components: ['../generated/app'] }));
    expect((await generate()).upToDate).toBe(true);
    expect(built(p, 'apps').spec.values).toEqual(listOf(DEFAULT, INFRA));
  });

  it('leaves a namesake in another namespace alone', async () => {
    const twins = kustomization('apps', [helmRelease(), helmRelease({}, { namespace: 'other' })]);
    const p = component({}, twins, { flux: { path: 'apps', name: 'other/shop' } });
    expect((await settle()).outcome).toEqual(SETTLED);
    const values = p.build('deploy').map(({ metadata, spec }) => [metadata.namespace, spec.values]);
    expect(Object.fromEntries(values)).toEqual({ shop: undefined, other: listOf(DEFAULT, INFRA) });
  });

  it('is refused where a later patch of the same kustomization would undo it', async () => {
    const fields = { components: ['../generated/app'], patches: [mergePatch({ values: listOf(OWN) })] };
    const p = repository({ flux: 'apps' }, source({}, fields));
    expect(codesOf(await failureOf(generate()))).toEqual(['arrangement']);
    expect(p.exists('generated')).toBe(false);
  });

  it.each([
    ['unwired', { components: [] }],
    ['overridden', { patches: [mergePatch({ values: listOf(DEFAULT) })] }],
  ])('fails verify when it is %s in "via"', async (_, fields) => {
    component({}, deploy('apps', fields));
    expect((await settle({ wire: false })).outcome.failures).toEqual([
      expect.stringMatching(/lacks dedicated.* in deploy/),
    ]);
  });

  it('sets declared paths where the chart is not at hand, and verify sees whether they arrive', async () => {
    const p = component(
      { chartRef: { kind: 'OCIRepository', name: 'gone' } },
      {},
      { helm: { paths: ['web.tolerations'] } },
    );
    const { outcome, report } = await settle();
    expect([outcome, report.workloads[0].status]).toEqual([SETTLED, 'written']);
    expect(built(p, 'deploy').spec.values).toEqual(listOf(INFRA));
    p.write(deploy('apps', { components: [] }));
    expect((await verify()).ok).toBe(false);
  });
});

describe.skipIf(lacksTools)('postRenderers', () => {
  const renderer = (...patches) => ({ postRenderers: [{ kustomize: { patches } }] });
  const hook = shop({ hook: pod('migrate', '', { kind: 'Job', hook: 'pre-install' }) });

  it('come after those that the release has, whose targets need not be workloads', async () => {
    const own = renderer({ patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: b}}' });
    const files = shop({
      fixed: pod('fixed'),
      map: '{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}',
    });
    const p = component(own, files);
    expect((await settle()).outcome).toEqual(SETTLED);
    const [first, second] = built(p, 'deploy').spec.postRenderers;
    expect([first, second.kustomize.patches[0].target.name]).toEqual([own.postRenderers[0], 'fixed']);
  });

  it("add to a list that the user's own post-renderer sets", async () => {
    const patch = JSON.stringify([{ op: 'add', path: '/spec/template/spec/tolerations', value: [OWN] }]);
    const p = component(renderer({ target: { kind: 'Deployment' }, patch }));
    expect((await settle()).outcome).toEqual(SETTLED);
    expect(built(p, 'deploy').spec.postRenderers[1].kustomize.patches[0].patch).toContain('/tolerations/-');
  });

  it.each([
    [undefined, undefined, false],
    [undefined, true, true],
    ['combined', undefined, true],
    ['nohooks', true, false],
  ])(
    'with the strategy %s and postRender %s, cover a hook: %s',
    async (postRenderStrategy, postRender, ok) => {
      component({ postRenderStrategy }, hook, { helm: { postRender } });
      const { report } = await settle();
      expect(report.ok).toBe(ok);
      if (!ok) expect(report.findings.at(-1).fix).toContain('postRenderStrategy');
    },
  );

  it('are not added for a test that Flux never runs', async () => {
    const p = component({}, shop({ test: pod('smoke', '', { kind: 'Pod', hook: 'test' }) }));
    expect((await settle()).outcome).toEqual(SETTLED);
    expect(built(p, 'deploy').spec.postRenderers).toBeUndefined();
  });
});

describe.skipIf(lacksTools)('a values file', () => {
  const valuesFrom = [{ kind: 'ConfigMap', name: 'shop-tolerations' }];
  const generator = {
    name: 'shop-tolerations',
    namespace: 'shop',
    files: ['values.yaml=../generated/app/values.yaml'],
  };
  const wired = (options) => source({ valuesFrom }, { configMapGenerator: [{ ...generator, options }] });

  it.each(['apps', 'apps/objects.yaml'])(
    'is the same once its line wires it in, read from %s',
    async (flux) => {
      const p = repository({ flux, emit: 'values', via: 'apps' }, source());
      const { wiring, outcome } = await settle({ wire: false });
      expect(wiring[0].line).toContain(generator.files[0]);
      expect(outcome.failures).toHaveLength(1);
      p.write(wired({ disableNameSuffixHash: true }));
      expect(await settle()).toMatchObject({ upToDate: true, outcome: SETTLED });
      expect(p.yaml('generated/app/values.yaml')).toEqual(listOf(DEFAULT, INFRA));
    },
  );

  it('fails verify when valuesFrom misses the hash of its ConfigMap', async () => {
    repository({ flux: 'apps', emit: 'values', via: 'apps' }, wired());
    const { report } = await settle();
    expect([report.ok, codesOf(report)]).toEqual([false, expect.arrayContaining(['arrangement'])]);
  });

  it('is hidden by spec.values, which a warning says and post-render/ makes up for', async () => {
    const p = repository({ flux: 'apps', emit: 'values' }, source({ values: listOf(OWN) }));
    const result = await settle({ wire: false });
    expect([codesOf(result), result.report.ok]).toEqual([
      expect.arrayContaining(['list-hidden', 'unreached']),
      false,
    ]);
    p.write(source({ values: listOf(OWN) }, { components: ['../generated/app/post-render'] }));
    expect((await settle()).outcome).toEqual(SETTLED);
  });
});

describe.skipIf(lacksTools)('in place', () => {
  it.each(['apps', 'apps/objects.yaml'])('edits the file of %s, and can withdraw', async (flux) => {
    const text = `# mine\r\n${stream({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } }, helmRelease()).replaceAll('\n', '\r\n')}`;
    const files = {
      ...source({}, { namePrefix: 'eu-' }),
      ...shop({ fixed: pod('fixed') }),
      'apps/objects.yaml': text,
    };
    const p = repository({ flux, emit: 'in-place', via: 'apps' }, files);
    expect((await settle()).outcome).toEqual(SETTLED);
    expect(built(p, 'apps').spec).toMatchObject({ values: listOf(DEFAULT, INFRA), postRenderers: [{}] });
    p.respec({ tolerations: [] });
    await generate();
    expect(p.read('apps/objects.yaml')).toBe(text);
  });

  it('is refused where a patch of the kustomization replaces the list', async () => {
    repository(
      { flux: 'apps', emit: 'in-place' },
      source({}, { patches: [mergePatch({ values: listOf(OWN) })] }),
    );
    expect((await failureOf(generate())).message).toMatch(/overrides an edit[^]*emit: transformer/);
  });
});
