import { describe, expect, it } from 'vitest';
import { generate, verify } from '../../src/index.js';
import { built, deploy, helmRelease, lacksTools, settle, SETTLED } from '../sources/support.js';
import { chart, from, INFRA, placements, pod } from '../support/charts.js';
import { codesOf, enter } from '../support/library.js';
import { byName, deployment, kustomization } from '../support/objects.js';
import { tools } from '../support/project.js';

const FIELD = 'priorityClassName';

describe.skipIf(lacksTools)('a priority class', () => {
  const base = kustomization('base', [deployment('bare'), deployment('own', { [FIELD]: 'old' })]);
  const patches = [
    {
      target: { name: 'own' },
      patch: JSON.stringify([{ op: 'add', path: `/spec/template/spec/${FIELD}`, value: 'other' }]),
    },
  ];
  const overridden = (layer) =>
    enter({
      ...base,
      ...deploy('base', { patches }),
      'tolerate.yaml': {
        ...layer,
        components: { app: { kustomize: 'base', emit: 'component', via: 'deploy' } },
      },
    });

  it.each([
    [FIELD, { [FIELD]: 'high' }],
    ['nodeSelector', { nodeSelector: { disk: 'ssd' } }],
    ['nodeSelector', { runOn: 'a' }],
    ['affinity', { prefer: 'a' }],
  ])('is not called ok, no more than %s is, where %j has no place', async (field, layer) => {
    const widget = { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'w' }, spec: {} };
    enter({
      ...kustomization('base', [widget]),
      'tolerate.yaml': {
        ...layer,
        pools: { a: { labels: { pool: 'a' }, taints: ['pool=a:NoSchedule'] } },
        kinds: [{ group: 'example.com', kind: 'Widget', paths: ['spec.tolerations'] }],
        components: { app: { kustomize: 'base' } },
      },
    });
    await generate();
    expect((await verify()).workloads).toMatchObject([
      {
        status: 'not checked',
        details: [expect.stringContaining(`tolerate does not know where this kind keeps its ${field}`)],
      },
    ]);
  });

  it('is set by an overlay', async () => {
    const p = enter({
      ...base,
      'tolerate.yaml': { [FIELD]: 'high', components: { app: { kustomize: 'base' } } },
    });
    expect((await settle()).outcome).toEqual(SETTLED);
    expect(byName(p.build('generated/app'), FIELD)).toEqual({ bare: 'high', own: 'high' });
  });

  it.each([
    [{ [FIELD]: 'high' }, ['missing']],
    [{ [FIELD]: '' }, ['not-removed']],
    [{ tolerations: [INFRA] }, []],
  ])('that a deployer overrides fails only a spec that names one: %j', async (layer, codes) => {
    overridden(layer);
    await generate();
    expect(codesOf(await verify())).toEqual(codes);
  });

  const shop = chart('charts/shop', {
    values: {
      plain: { [FIELD]: '', tolerations: [] },
      short: { priorityClass: 'old' },
      nested: { priorityClass: { create: false, name: null } },
      global: { [FIELD]: '' },
    },
    templates: {
      plain: pod('plain', `${from(`.Values.plain.${FIELD}`, FIELD)}\n${from('.Values.plain.tolerations')}`),
      short: pod('short', `${FIELD}: {{ .Values.short.priorityClass | quote }}`),
      nested: pod('nested', from('.Values.nested.priorityClass.name', FIELD)),
      fallback: pod(
        'fallback',
        `${FIELD}: {{ .Values.fallbackPriorityClassName | default .Values.global.${FIELD} }}`,
      ),
      fixed: pod('fixed', `${FIELD}: system-node-critical`),
    },
  });

  it('stays as it is where pods that share a value want different classes', async () => {
    const shared = (name) => pod(name, from(`.Values.${FIELD}`, FIELD));
    const workloads = [{ match: { name: 'a' }, [FIELD]: 'low' }];
    const p = enter({
      ...chart('charts/shop', { values: { [FIELD]: 'old' }, templates: { a: shared('a'), b: shared('b') } }),
      'tolerate.yaml': {
        [FIELD]: 'high',
        components: { app: { helm: { chart: 'charts/shop' }, workloads } },
      },
    });
    await generate();
    const rendered = p.exec(tools.helm4, ['template', './charts/shop', '-f', 'generated/app/values.yaml']);
    expect(placements(rendered, FIELD)).toEqual({ a: 'old', b: 'old' });
  });

  it('is found in a chart by probing, and patched where no value reaches', async () => {
    const workloads = [{ match: { name: 'plain' }, tolerations: [INFRA], [FIELD]: 'low' }];
    const p = enter({
      ...shop,
      ...kustomization('apps', [helmRelease()]),
      ...deploy('apps'),
      'tolerate.yaml': { [FIELD]: 'high', components: { app: { flux: 'apps', via: 'deploy', workloads } } },
    });
    expect((await settle()).outcome).toEqual(SETTLED);
    const { values, postRenderers } = built(p, 'deploy').spec;
    p.write({
      'values.yaml': values,
      'post/kustomization.yaml': { resources: ['all.yaml'], ...postRenderers[0].kustomize },
    });
    const rendered = p.exec(tools.helm4, ['template', 'shop', './charts/shop', '-f', 'values.yaml']);
    const byValues = { plain: 'low', short: 'high', nested: 'high', fallback: 'high' };
    expect(placements(rendered, FIELD)).toEqual({ ...byValues, fixed: 'system-node-critical' });
    expect(placements(rendered).plain).toEqual([INFRA]);
    expect(byName(p.write({ 'post/all.yaml': rendered }).build('post'), FIELD)).toEqual({
      ...byValues,
      fixed: 'high',
    });
  });
});
