import { describe, expect, it } from 'vitest';
import { generate } from '../../../src/index.js';
import { commit } from '../../commands/gate/support.js';
import { INFRA } from '../../support/charts.js';
import { codesOf } from '../../support/library.js';
import { byName, deployment, exists, kustomization } from '../../support/objects.js';
import { tools } from '../../support/project.js';
import {
  clusterOf,
  fluxKustomization,
  helmRelease,
  holder,
  lacksTools,
  repository,
  shop,
  statusesOf,
} from '../support.js';

const pools = { infra: { labels: { pool: 'infra' } } };
const GENERAL = { nodeSelector: { pool: 'general' } };

/** A base with one Deployment, and an overlay that patches its pod. */
const patched = (pod) => ({
  ...kustomization('base', [deployment('web')]),
  'prod/kustomization.yaml': {
    resources: ['../base'],
    patches: [{ patch: JSON.stringify(deployment('web', pod)) }],
  },
  ...clusterOf(fluxKustomization('./prod')),
});

describe.skipIf(lacksTools)('a selected workload', () => {
  it('is refused where an overlay rules out its pool', async () => {
    const files = patched(GENERAL);
    const p = repository({ select: 'all' }, files, { pools, runOn: 'infra' });
    const result = await generate();
    expect([result.ok, codesOf(result)]).toEqual([false, ['pool-clash']]);
    expect(p.read('base/objects.yaml')).toBe(files['base/objects.yaml']);
  });

  it('that is refused keeps what it has, and gets the tolerations alone once that is accepted', async () => {
    const files = {
      'apps/one.yaml': deployment('one', GENERAL),
      'apps/two.yaml': deployment('two'),
      ...clusterOf(fluxKustomization('./apps')),
    };
    const p = repository({ select: 'all' }, files, { pools });
    await generate();
    const before = p.snapshot('apps');
    p.respec({ runOn: 'infra' });
    expect([(await generate()).ok, p.snapshot('apps')]).toEqual([false, before]);
    const accept = [{ code: 'pool-clash', match: { name: 'one' }, because: 'It stays.' }];
    p.respec({ runOn: 'infra', accept });
    expect(statusesOf(await generate())).toEqual({ one: 'accepted', two: 'ok' });
    expect(byName([p.yaml('apps/one.yaml')])).toEqual({ one: [INFRA] });
    expect(byName([p.yaml('apps/one.yaml'), p.yaml('apps/two.yaml')], 'nodeSelector')).toEqual({
      one: { pool: 'general' },
      two: { pool: 'infra' },
    });
  });

  it('is matched by the namespace that it is deployed to', async () => {
    repository(
      { select: 'all', workloads: [{ match: { namespace: 'system' }, skip: true }] },
      {
        ...kustomization('a', [deployment('built')], { namespace: 'system' }),
        ...kustomization('b', [deployment('targeted')]),
        ...kustomization('c', [helmRelease({}, { namespace: 'system' }), deployment('other')]),
        ...clusterOf(
          fluxKustomization('./a', {}, 'a'),
          fluxKustomization('./b', { targetNamespace: 'system' }, 'b'),
          fluxKustomization('./c', {}, 'c'),
        ),
      },
    );
    const { ok, workloads } = await generate();
    const placed = workloads.filter(({ skipped }) => !skipped).map(({ name }) => name);
    expect([ok, workloads.length, placed]).toEqual([true, 4, ['other']]);
  });

  it.each([{ name: 'db-*' }, { labels: { tier: 'db' } }])(
    'is matched by %j as it is deployed',
    async (match) => {
      const fields = { resources: ['../base'], namePrefix: 'db-', labels: [{ pairs: { tier: 'db' } }] };
      const files = { ...patched({}), 'prod/kustomization.yaml': fields };
      const p = repository({ select: 'all', workloads: [{ match, tolerations: ['db:NoSchedule'] }] }, files);
      expect([(await generate()).ok, byName(p.build('prod'))]).toEqual([
        true,
        { 'db-web': [INFRA, exists('db')] },
      ]);
    },
  );

  it('is not taken for one that a variable could name, where that is known', async () => {
    const postBuild = { substitute: { APP: 'cache' } };
    const files = {
      ...kustomization('apps', [deployment('web'), deployment('${APP}')]),
      ...clusterOf(fluxKustomization('./apps', { postBuild })),
    };
    repository({ select: { name: 'web' } }, files);
    expect(statusesOf(await generate())).toEqual({ web: 'ok' });
  });

  it('is in doubt where only a part of its release has a namespaceOverride', async () => {
    const values = { dashboard: { namespaceOverride: 'monitoring' } };
    const files = {
      ...kustomization('apps', [helmRelease({ values })]),
      ...clusterOf(fluxKustomization('./apps')),
    };
    repository({ select: { namespace: 'monitoring' } }, files);
    expect(statusesOf(await generate())).toEqual({ shop: 'not checked' });
  });

  it('takes values from a ConfigMap beside its deployer', async () => {
    repository(
      { select: 'all' },
      {
        ...kustomization('apps', [helmRelease({ valuesFrom: [{ kind: 'ConfigMap', name: 'values' }] })]),
        'clusters/prod/values.yaml': holder('ConfigMap', 'values', { data: { 'values.yaml': 'a: 1' } }),
        ...clusterOf(fluxKustomization('./apps')),
      },
    );
    expect(statusesOf(await generate())).toEqual({ 'shop-web': 'ok' });
  });

  it('loses what "remove" names in an overlay, with no warning that it is idle', async () => {
    const p = repository({ select: 'all' }, patched({ tolerations: [exists('old')] }), { remove: ['old'] });
    expect(codesOf(await generate())).toEqual([]);
    expect(byName(p.build('prod'))).toEqual({ web: [INFRA] });
  });
});

describe.skipIf(lacksTools)('a wrapper chart', () => {
  const wrapper = (from) => ({
    'charts/shop/Chart.yaml': {
      apiVersion: 'v2',
      name: 'shop',
      version: '1.0.0',
      dependencies: [{ name: 'part', version: '1.0.0', repository: from }],
    },
    ...shop({}, 'vendor/part'),
    'vendor/part/Chart.yaml': { apiVersion: 'v2', name: 'part', version: '1.0.0' },
    'charts/shop/templates/web.yaml': '',
    ...kustomization('apps', [helmRelease()]),
    ...clusterOf(fluxKustomization('./apps')),
  });

  it('has its dependency as it is now, and not as an ignored archive has it', async () => {
    const p = repository(
      { select: 'all' },
      { ...wrapper('file://../../vendor/part'), '.gitignore': '*.tgz\n' },
    );
    p.exec(tools.helm4, ['dependency', 'build', '--skip-refresh', 'charts/shop']);
    p.write({
      'vendor/part/templates/more.yaml': p.read('vendor/part/templates/web.yaml').replaceAll('-web', '-new'),
    });
    commit(p);
    expect(statusesOf(await generate())).toEqual({ 'shop-web': 'ok', 'shop-new': 'ok' });
  });

  it('is checked again when its mirrored dependency changes', async () => {
    const from = 'https://charts.example.com';
    const p = repository({ select: 'all' }, wrapper(from), { mirrors: { [from]: 'vendor' } });
    await generate();
    commit(p);
    const template = 'vendor/part/templates/web.yaml';
    p.write({ [template]: p.read(template).replace('web.tolerations', 'web.others') });
    expect((await generate({ check: true, base: 'HEAD' })).ok).toBe(false);
  });
});
