import { renameSync, symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { audit, generate } from '../../../src/index.js';
import { chart, from, INFRA, pod } from '../../support/charts.js';
import { codesOf } from '../../support/library.js';
import { deployment, podOf, stream } from '../../support/objects.js';
import {
  DEFAULT,
  lacksTools,
  listOf,
  OWN,
  repository,
  shop,
  shopWithWorker,
  statusesOf,
} from '../support.js';

const repoURL = 'https://git.example/self';
const specOf = (source) => ({ destination: { namespace: 'shop' }, source: { repoURL, ...source } });
const object = (kind, name, spec) => ({ apiVersion: 'argoproj.io/v1alpha1', kind, metadata: { name }, spec });
const application = (source, name = 'shop') => object('Application', name, specOf(source));
const setOf = (generator, source, metadata = { name: '{{ .name }}' }) =>
  object('ApplicationSet', 'all', {
    goTemplate: true,
    generators: [generator],
    template: { metadata, spec: specOf(source) },
  });
const STAGES = { list: { elements: [{ name: 'dev' }, { name: 'prod' }] } };
const SHOP = { path: 'charts/shop' };

describe.skipIf(lacksTools)('select, with Argo CD,', () => {
  it.each([
    ['labels', { labels: { tier: 'web' } }],
    ['kind', { kind: 'Application' }],
  ])('takes the Applications of a set by their %s', async (_, select) => {
    repository(
      { select },
      { 'set.yaml': setOf(STAGES, SHOP, { name: '{{ .name }}', labels: { tier: 'web' } }) },
    );
    expect(statusesOf(await generate())).toEqual({ 'dev-web': 'ok', 'prod-web': 'ok' });
  });

  it.each(['dev', 'prod'])('does not change a template for its Application %s alone', async (name) => {
    const p = repository({ select: { name } }, { 'set.yaml': setOf(STAGES, SHOP) });
    const before = p.snapshot();
    expect([(await generate()).ok, p.snapshot()]).toEqual([false, before]);
  });

  it.each([
    [{ name: '*-prod' }, 'not checked'],
    [{ labels: { stage: 'prod' } }, 'not checked'],
    [{ name: 'db-*' }, undefined],
  ])('asks whether %j takes a set that only the cluster can fill in: %s', async (select, status) => {
    const metadata = { name: 'web-{{ .name }}', labels: { stage: '{{ .metadata.labels.stage }}' } };
    const plain = { ...application(SHOP), metadata: { name: 'db-prod', labels: { stage: 'prod' } } };
    repository({ select }, { 'set.yaml': setOf({ clusters: {} }, SHOP, metadata), 'db.yaml': plain });
    expect(statusesOf(await generate())).toEqual({ 'db-prod-web': 'ok', all: status });
  });

  it('moves its edit from the template to a values file when the selection narrows', async () => {
    const set = setOf(STAGES, { ...SHOP, helm: { valueFiles: ['for-{{ .name }}.yaml'] } });
    const files = {
      'set.yaml': set,
      'charts/shop/for-dev.yaml': { a: 1 },
      'charts/shop/for-prod.yaml': { a: 2 },
    };
    const p = repository({ select: 'all' }, files);
    await generate();
    p.respec({ components: { app: { select: { name: 'prod' } } } });
    expect([(await generate()).ok, p.yaml('set.yaml')]).toEqual([true, set]);
    expect(p.yaml('charts/shop/for-prod.yaml')).toEqual({ a: 2, ...listOf(DEFAULT, INFRA) });
  });

  it('proposes no edit that would reach a cluster which is not selected', async () => {
    const shared = application({ path: 'plain' });
    const files = {
      'argo/dev/a.yaml': shared,
      'argo/prod/a.yaml': shared,
      'plain/web.yaml': deployment('web'),
    };
    repository({ select: { cluster: 'prod' } }, files);
    const fixes = (await generate()).findings.map(({ fix }) => fix);
    expect([...new Set(fixes)]).toEqual(['give each a kustomization of its own, or ask the same for both']);
  });

  it('keeps a folder that is named for a stage as a cluster', async () => {
    const files = {
      'argo/infra/a.yaml': application(SHOP, 'a'),
      'argo/apps/b.yaml': application(SHOP, 'b'),
      'argo/apps/prod/shop.yaml': application(SHOP),
    };
    repository({ select: { cluster: 'prod' } }, files);
    expect(statusesOf(await generate())).toEqual({ 'shop-web': 'ok' });
  });

  it('counts a subfolder to the cluster that it lies in', async () => {
    const files = {
      'argo/dev/shop.yaml': application(SHOP),
      'argo/prod/shop.yaml': application(SHOP),
      'argo/prod/addons/more.yaml': application(SHOP, 'more'),
    };
    repository({ select: { cluster: 'prod' } }, files);
    expect(statusesOf(await generate())).toEqual({ 'shop-web': 'ok', 'more-web': 'ok' });
  });

  it('tells apart Applications whose values file is named by a build variable', async () => {
    const set = setOf(STAGES, { ...SHOP, helm: { valueFiles: ['$ARGOCD_APP_NAME.yaml'] } });
    const files = { 'set.yaml': set, 'charts/shop/dev.yaml': { a: 1 }, 'charts/shop/prod.yaml': listOf(OWN) };
    const p = repository({ select: { name: 'prod' } }, files);
    expect((await generate()).ok).toBe(true);
    expect(['dev', 'prod'].map((each) => p.yaml(`charts/shop/${each}.yaml`))).toEqual([
      { a: 1 },
      listOf(OWN, INFRA),
    ]);
  });

  it('proves a set whose clusters each need a values file of the repository', async () => {
    const set = setOf({ clusters: {} }, { ...SHOP, helm: { valueFiles: ['for-{{ .name }}.yaml'] } });
    const files = {
      'set.yaml': set,
      'charts/shop/for-dev.yaml': { a: 1 },
      'charts/shop/for-prod.yaml': listOf(OWN),
    };
    const p = repository({ select: 'all' }, files);
    expect((await generate()).ok).toBe(true);
    expect(['dev', 'prod'].map((each) => p.pods(p.read(`charts/shop/for-${each}.yaml`))['shop-web'])).toEqual(
      [
        [DEFAULT, INFRA],
        [OWN, INFRA],
      ],
    );
  });

  it('takes a release by the namespace that its values give the pods', async () => {
    const helm = { valuesObject: { namespaceOverride: 'monitoring' } };
    repository({ select: { namespace: 'monitoring' } }, { 'app.yaml': application({ ...SHOP, helm }) });
    expect(statusesOf(await generate())).toEqual({ 'shop-web': 'ok' });
  });

  it('finds the Applications in each values file of a chart that wraps them', async () => {
    const withWorker = { helm: { parameters: [{ name: 'worker.enabled', value: 'true' }] } };
    repository(
      { select: { path: ['charts', 'web'] } },
      {
        ...shopWithWorker(),
        ...chart('root', { values: { applications: { shop: specOf(SHOP) } } }),
        'root/values-prod.yaml': {
          applications: { shop: { source: withWorker }, web: specOf({ path: 'web' }) },
        },
        'root.yaml': application({ path: 'root', helm: { valueFiles: ['values-prod.yaml'] } }, 'root'),
        'web/web.yaml': deployment('web'),
      },
    );
    expect(statusesOf(await generate())).toEqual({ 'shop-web': 'ok', 'shop-worker': 'ok', web: 'ok' });
  });

  it('says nothing of the Applications that a chart makes, and whose pods it has reached', async () => {
    repository(
      { select: 'all' },
      {
        ...chart('root', { templates: { app: stream(application({ path: 'web' })) } }),
        'root.yaml': application({ path: 'root' }, 'root'),
        'web/web.yaml': deployment('web'),
      },
    );
    expect(await generate()).toMatchObject({ ok: true, findings: [], workloads: [{ name: 'web' }] });
  });

  it('takes a linked file, and each that a parameter of the cluster may include', async () => {
    const directory = { include: '{linked.yaml,for-{{ .name }}.yaml}' };
    const p = repository(
      { select: 'all' },
      {
        'set.yaml': setOf({ clusters: {} }, { path: 'apps', directory }),
        'apps/for-prod.yaml': deployment('prod'),
        'apps/other.yaml': deployment('other'),
        'shared/web.yaml': deployment('web'),
      },
    );
    symlinkSync('../shared/web.yaml', p.path('apps/linked.yaml'));
    expect(statusesOf(await generate())).toEqual({ prod: 'ok', web: 'ok' });
    expect(podOf(p.yaml('apps/linked.yaml')).tolerations).toEqual([INFRA]);
  });

  it("does not edit a chart's own values, where they would hide the list of a chart that depends on it", async () => {
    const templates = { web: pod('web', from('(.Values.tolerations | default .Values.global.tolerations)')) };
    const dependencies = [{ name: 'part', version: '1.0.0', repository: 'file://../part' }];
    const folders = { git: { repoURL, directories: [{ path: 'apps/*' }] } };
    const p = repository(
      { select: 'all' },
      {
        ...chart('apps/part', { values: { global: {}, tolerations: [] }, templates }),
        ...chart('apps/whole', { values: { global: { tolerations: [OWN] } }, dependencies }),
        'set.yaml': setOf(folders, { path: '{{ .path.path }}' }, { name: '{{ .path.basename }}' }),
      },
    );
    expect([codesOf(await generate()), p.yaml('apps/part/values.yaml').tolerations]).toEqual([
      ['shared-values-file'],
      [],
    ]);
    expect((await generate({ check: true })).files.filter(({ status }) => status !== 'unchanged')).toEqual(
      [],
    );
  });

  it('mends its own line once the chart has moved', async () => {
    const filesFor = (path) => ({ 'app.yaml': application({ path }) });
    const p = repository(
      { argocd: 'app.yaml', emit: 'values' },
      { ...filesFor('shop'), ...shop({}, 'shop') },
    );
    await generate();
    renameSync(p.path('shop'), p.path('charts/moved'));
    p.write({ 'app.yaml': p.read('app.yaml').replace('path: shop', 'path: charts/moved') });
    expect((await generate()).ok).toBe(true);
    expect(p.yaml('app.yaml').spec.source.helm.valueFiles).toEqual(['../../generated/app/values.yaml']);
  });

  it('leaves the password of an address out of the rows of audit', async () => {
    const other = application({ repoURL: 'https://bot:hunter2@git.example/other', path: 'absent' });
    repository({ manifests: 'web.yaml' }, { 'app.yaml': other, 'web.yaml': deployment('web') });
    const text = JSON.stringify(await audit());
    expect([text.includes('https://git.example/other'), text.includes('hunter2')]).toEqual([true, false]);
  });
});
