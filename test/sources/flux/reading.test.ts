import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { explain, generate } from '../../../src/index.js';
import { substitute } from '../../../src/sources/flux/substitution.js';
import { INFRA, pod } from '../../support/charts.js';
import { codesOf, failureOf } from '../../support/library.js';
import { equal, exists, kustomization, stream } from '../../support/objects.js';
import { tools } from '../../support/project.js';
import {
  DEFAULT,
  helmRelease,
  holder,
  lacksTools,
  listOf,
  OWN,
  repository,
  serve,
  settle,
  SETTLED,
  shop,
} from '../support.js';

const inPlace = (release, files, top, app) =>
  repository(
    { flux: 'apps/release.yaml', emit: 'in-place', ...app },
    { 'apps/release.yaml': release, ...files },
    top,
  );
const valuesIn = (p) => p.yaml('apps/release.yaml').spec.values;
const text = JSON.stringify(listOf(OWN));
const fluxSource = (kind, spec) => ({
  ...holder(kind, 'charts', { spec }),
  apiVersion: 'source.toolkit.fluxcd.io/v1',
});

describe.skipIf(lacksTools)('valuesFrom', () => {
  it.each([
    [
      'a ConfigMap',
      { kind: 'ConfigMap' },
      { 'elsewhere/map.yaml': holder('ConfigMap', 'mine', { data: { 'values.yaml': text } }) },
    ],
    [
      'a Secret',
      { kind: 'Secret', valuesKey: 'k' },
      { 'apps/secret.yaml': holder('Secret', 'mine', { data: { k: btoa(text) } }) },
    ],
    [
      'a generator',
      { kind: 'ConfigMap' },
      {
        'apps/own.yaml': text,
        'apps/kustomization.yaml': {
          configMapGenerator: [{ name: 'mine', files: ['values.yaml=own.yaml'] }],
        },
      },
    ],
  ])('keeps the list in %s of the repository', async (_, reference, files) => {
    const p = inPlace(helmRelease({ valuesFrom: [{ name: 'mine', ...reference }] }), {
      ...files,
      'odd.yaml': 'kind: Secret\n{',
    });
    expect(await settle()).toMatchObject({ findings: [], outcome: SETTLED });
    expect(valuesIn(p)).toEqual(listOf(OWN, INFRA));
  });

  it('follows a hashed name in a built kustomization', async () => {
    const release = helmRelease({ valuesFrom: [{ kind: 'ConfigMap', name: 'mine' }] });
    const fieldSpecs = [{ path: 'spec/valuesFrom/name', kind: 'HelmRelease' }];
    const fields = {
      namespace: 'shop',
      configMapGenerator: [{ name: 'mine', files: ['values.yaml'] }],
      configurations: ['names.yaml'],
    };
    const files = {
      'apps/values.yaml': text,
      'apps/names.yaml': { nameReference: [{ kind: 'ConfigMap', version: 'v1', fieldSpecs }] },
    };
    const p = repository(
      { flux: 'apps', emit: 'in-place' },
      { ...kustomization('apps', [release], fields), ...files },
    );
    expect(await settle()).toMatchObject({ findings: [], outcome: SETTLED });
    expect(p.yaml('apps/objects.yaml').spec.values).toEqual(listOf(OWN, INFRA));
  });

  it('sets a targetPath over spec.values', async () => {
    const valuesFrom = [{ kind: 'ConfigMap', name: 'mine', valuesKey: 'k', targetPath: 'extra.on' }];
    inPlace(helmRelease({ valuesFrom, values: { extra: { on: false } } }), {
      'map.yaml': holder('ConfigMap', 'mine', { data: { k: 'true' } }),
      ...shop({ extra: `{{ if .Values.extra.on }}\n${pod('extra')}{{ end }}` }),
    });
    expect((await explain()).workloads.map(({ name }) => name)).toContain('extra');
  });

  it.each([
    ['absent', {}],
    [
      'encrypted',
      { 's.yaml': holder('Secret', 'mine', { stringData: { 'values.yaml': 'ENC[x]' }, sops: { mac: 'x' } }) },
    ],
  ])('writes nothing, since "nothing lost" is not proved when it is %s', async (_, files) => {
    const p = inPlace(helmRelease({ valuesFrom: [{ kind: 'Secret', name: 'mine' }] }), files);
    const before = p.snapshot();
    const { ok, findings } = await generate();
    expect([ok, p.snapshot(), findings[0].message]).toEqual([
      false,
      before,
      expect.stringContaining('cannot prove that nothing is lost'),
    ]);
  });
});

describe.skipIf(lacksTools)('the chart', () => {
  it.each(['sourceRef', 'chartRef'])('is pulled from the HelmRepository behind a %s', async (way) => {
    const host = await serve(({ url }, response) => response.end(readFileSync(p.path(`.served${url}`))));
    const spec = { chart: 'shop', version: '1.0.0', sourceRef: { kind: 'HelmRepository', name: 'charts' } };
    const url = `http://${host}`;
    const p = inPlace(
      helmRelease(
        way === 'chartRef' ? { chartRef: { kind: 'HelmChart', name: 'charts' } } : { chart: { spec } },
      ),
      {
        'sources.yaml': stream(fluxSource('HelmRepository', { url }), fluxSource('HelmChart', spec)),
      },
    );
    p.exec(tools.helm4, ['package', 'charts/shop', '--destination', '.served']);
    p.exec(tools.helm4, ['repo', 'index', '.served']);
    await generate();
    expect(valuesIn(p)).toEqual(listOf(DEFAULT, INFRA));
  });

  it('that cannot be pulled is an error, with helm.paths too', async () => {
    const spec = { chart: 'shop', sourceRef: { kind: 'HelmRepository', name: 'charts' } };
    const files = { 'sources.yaml': fluxSource('HelmRepository', { url: `http://${await serve()}` }) };
    inPlace(helmRelease({ chart: { spec } }), files);
    expect(codesOf(await failureOf(generate()))).toEqual(['chart-unavailable']);
    const p = inPlace(helmRelease({ chart: { spec } }), files, {}, { helm: { paths: ['web.tolerations'] } });
    expect(codesOf(await failureOf(generate()))).toEqual(['chart-unavailable']);
    expect(valuesIn(p)).toBeUndefined();
  });

  it('that can no longer be pulled leaves what probing wrote in place', async () => {
    const spec = { chart: 'shop', sourceRef: { kind: 'HelmRepository', name: 'charts' } };
    const files = { 'sources.yaml': fluxSource('HelmRepository', { url: `http://${await serve()}` }) };
    const p = inPlace(helmRelease({ chart: { spec } }), files, {}, { helm: { chart: 'charts/shop' } });
    await generate();
    const { app } = p.yaml('tolerate.yaml').components;
    p.respec({ components: { app: { ...app, helm: { paths: ['other.tolerations'] } } } });
    expect(codesOf(await failureOf(generate()))).toEqual(['chart-unavailable']);
    expect(valuesIn(p)).toEqual(listOf(DEFAULT, INFRA));
  });

  it('lists the candidates for a source that is not there, and does without it given helm.chart', async () => {
    const release = helmRelease({ chartRef: { kind: 'OCIRepository', name: 'chart' } });
    const files = { 'sources.yaml': fluxSource('OCIRepository', { url: `oci://${await serve()}/shop` }) };
    inPlace(release, files);
    expect((await failureOf(generate())).message).toMatch(
      /apps\/release.yaml:1:1[^]*Choose from: shop\/charts/,
    );
    inPlace(release, files, {}, { helm: { chart: 'charts/shop' } });
    expect((await settle()).outcome).toEqual(SETTLED);
  });

  it.each([
    [{ other: 1 }, [INFRA]],
    [listOf(OWN), [OWN, INFRA]],
  ])('has valuesFiles of %j in place of its own values', async (values, wanted) => {
    const release = helmRelease({ values: { web: { name: 'x' } } });
    release.spec.chart.spec.valuesFiles = ['charts/shop/prod.yaml'];
    const p = inPlace(release, { 'charts/shop/prod.yaml': values });
    await generate();
    expect(valuesIn(p).web.tolerations).toEqual(wanted);
  });
});

describe.skipIf(lacksTools)('the release', () => {
  const named = shop({ web: pod('{{ .Release.Namespace }}.{{ .Release.Name }}') });
  const deployer = {
    apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
    kind: 'Kustomization',
    metadata: { name: 'apps' },
    spec: { path: './apps', targetNamespace: 'given', postBuild: { substitute: { NAME: 'filled' } } },
  };

  it.each([
    [{}, {}, 'given.shop'],
    [{ targetNamespace: 'edge' }, {}, 'edge.edge-shop'],
    [{ releaseName: '${NAME}' }, { namespace: undefined }, 'given.filled'],
    [{ releaseName: 'a'.repeat(54) }, {}, expect.stringMatching(/^given\.a{40}-[0-9a-f]{12}$/)],
  ])('is named as Flux names it: %j', async (spec, metadata, name) => {
    inPlace(helmRelease(spec, metadata), { ...named, 'clusters/apps.yaml': deployer });
    expect((await explain()).workloads[0].name).toEqual(name);
  });

  it('must have a name', async () => {
    inPlace(helmRelease({}, { name: null }));
    expect(codesOf(await failureOf(generate()))).toEqual(['missing-key']);
  });

  it('is found in a folder that has no kustomization, and must be named among several', async () => {
    const files = {
      'apps/a.yaml': helmRelease(),
      ...kustomization('apps/b', [helmRelease({}, { name: 'till' })]),
    };
    repository({ flux: 'apps' }, files);
    expect((await failureOf(generate())).message).toContain('shop/shop, shop/till');
    repository({ flux: { path: 'apps', name: 'til' } }, files);
    expect((await failureOf(generate())).message).toContain('Choose from: shop/shop, shop/till');
    repository({ flux: { path: 'apps', name: 'till' }, output: 'apps/out' }, files);
    expect(codesOf(await failureOf(generate()))).toEqual(['arrangement']);
    repository({ flux: { path: 'apps', name: 'till' } }, files);
    expect((await settle()).outcome).toEqual(SETTLED);
  });
});

describe.skipIf(lacksTools)('variables', () => {
  const vars = { POOL: 'blue', TEAM: 'red', APP: 'till', LIST: '[{key: own, operator: Exists}]' };

  it('fill the render, and stay placeholders in entries that are copied, added or patched in', async () => {
    const data = { 'values.yaml': JSON.stringify(listOf(equal('pool', '${POOL}'), exists('${KEY:=own}'))) };
    const release = helmRelease({ releaseName: '${APP}', valuesFrom: [{ kind: 'ConfigMap', name: 'mine' }] });
    const files = {
      'map.yaml': holder('ConfigMap', 'mine', { data }),
      ...shop({ fixed: pod('{{ .Release.Name }}-fixed') }),
    };
    const p = inPlace(release, files, { vars, tolerations: ['team=${TEAM}:NoSchedule'] });
    expect((await settle()).outcome).toEqual(SETTLED);
    expect(valuesIn(p)).toEqual(
      listOf(equal('pool', '${POOL}'), exists('${KEY:=own}'), equal('team', '${TEAM}')),
    );
    expect(p.read('apps/release.yaml')).not.toMatch(/\b(blue|red|till)\b/);
  });

  it('that stand for a whole list are left alone, and the pod is patched', async () => {
    const values = { web: { tolerations: '${LIST}' } };
    const p = inPlace(helmRelease({ values }), {}, { vars });
    expect((await settle()).outcome).toEqual(SETTLED);
    expect(p.yaml('apps/release.yaml').spec).toMatchObject({ values, postRenderers: [{}] });
  });
});

it.each([
  ['${A}', 'eu-west-1'],
  ['${B}', '${B}'],
  ['${B:=x-${A}}', 'x-eu-west-1'],
  ['${A:-x}', 'eu-west-1'],
  ['${#A}', '9'],
  ['${A^^}', 'EU-WEST-1'],
  ['${A:3:4}', 'west'],
  ['${A#*-}', 'west-1'],
  ['${A%%-*}', 'eu'],
  ['${A//-/.}', 'eu.west.1'],
])('substitutes %s as Flux does', (placeholder, wanted) => {
  expect(substitute(placeholder, (name) => ({ A: 'eu-west-1' })[name], new Set())).toBe(wanted);
});
