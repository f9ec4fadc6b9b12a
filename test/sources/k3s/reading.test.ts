import { describe, expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { init } from '../../../src/commands/init.js';
import { explain, generate, verify } from '../../../src/index.js';
import { chartOf } from '../../../src/sources/k3s/release.js';
import { setFlags } from '../../../src/sources/k3s/values.js';
import { INFRA } from '../../support/charts.js';
import { codesOf, enter, explainApp, failureOf } from '../../support/library.js';
import { deployment, exists, stream } from '../../support/objects.js';
import { objectsOf } from '../../support/project.js';
import { holder, listOf, OWN, shop } from '../support.js';
import { config, helmChart } from './support.js';

const content = (key) => stringify(listOf(exists(key)));
const secret = (name) => holder('Secret', name, { stringData: { key: content(name) } });
const secrets = (name) => [{ name, keys: ['key'] }];
/** With a chart that only the cluster can fetch, declared paths do without helm. */
const packaged = (spec) =>
  helmChart({ repo: undefined, chart: 'https://%{KUBERNETES_API}%/shop.tgz', ...spec });

function withPaths(files, { helm, ...app } = {}) {
  const component = {
    k3s: 'm/shop.yaml',
    emit: 'in-place',
    helm: { paths: ['web.tolerations'], ...helm },
    ...app,
  };
  return enter({ ...files, 'tolerate.yaml': { tolerations: [INFRA], components: { app: component } } });
}

const planned = async () => (await explain()).workloads[0].tolerations.map(({ key }) => key);

describe('values', () => {
  const ranks = [
    ['chart', 'valuesContent', content('a')],
    ['chart', 'values', listOf(exists('b'))],
    ['chart', 'valuesSecrets', secrets('c')],
    ['config', 'valuesContent', content('d')],
    ['config', 'values', listOf(exists('e'))],
    ['config', 'valuesSecrets', secrets('f')],
  ];
  it.each([...'abcdef'].map((key, index) => [index + 1, key]))(
    'of the lowest %i places, the last wins',
    async (length, key) => {
      const specOf = (owner) =>
        Object.fromEntries(
          ranks.slice(0, length).flatMap(([each, ...entry]) => (each === owner ? [entry] : [])),
        );
      const objects = [packaged(specOf('chart')), config(specOf('config')), secret('c'), secret('f')];
      withPaths({ 'm/shop.yaml': stream(...objects) }, { emit: 'values' });
      expect(await planned()).toEqual([key, 'dedicated']);
    },
  );

  it.each([
    [{ valuesSecrets: secrets('f') }, 'list-hidden'],
    [{ set: { 'web.tolerations[0].key': 'a' } }, 'list-hidden'],
    [{ valuesSecrets: secrets('gone') }, 'values-not-read'],
  ])('%j is warned of', async (spec, code) => {
    withPaths({ 'm/shop.yaml': stream(packaged(spec), secret('f')) });
    expect(codesOf(await explain())).toContain(code);
  });

  it.each([
    [{ valuesContent: { a: 1 } }, 'wrong-type'],
    [{ values: 'a: 1' }, 'wrong-type'],
    [{ valuesContent: 'a: [' }, 'yaml-syntax'],
  ])('%j is refused at its object', async (spec, code) => {
    withPaths({ 'm/shop.yaml': stream(packaged(spec), config()) });
    expect((await failureOf(explain())).diagnostics).toMatchObject([{ code, at: { file: 'm/shop.yaml' } }]);
  });

  it('of `set` are typed and escaped as the controller does it', () => {
    const set = { b: 2, a: 'True', c: '3', d: 'x,y\\,z' };
    expect(setFlags({ object: helmChart({ set }) })).toEqual([
      '--set=a=True',
      '--set=b=2',
      '--set-string=c=3',
      '--set-string=d=x\\,y\\,z',
    ]);
  });
});

it.each([
  [
    { repo: 'https://r', chart: 'a', version: '1' },
    { name: 'a', repo: 'https://r', version: '1' },
  ],
  [
    { chart: 'oci://r/a', version: '1' },
    { name: 'oci://r/a', version: '1' },
  ],
  [{ chart: 'https://r/a.tgz', version: '1' }, { name: 'https://r/a.tgz' }],
  [
    { chart: 'oci://r/a', chartContent: 'AA==' },
    { name: 'shop.tgz', archive: 'AA==' },
  ],
  [{ chart: 'stable/a' }, undefined],
])('finds the chart of %j', (spec, chart) => {
  expect(chartOf({ name: 'shop', object: { spec } })).toEqual(chart);
});

describe('an edit in place', () => {
  const own = { valuesContent: stringify(listOf(OWN)) };
  it.each([
    ['a HelmChart', { 'm/shop.yaml': [packaged(own)] }, 'm/shop.yaml'],
    ['a config with no values', { 'm/shop.yaml': [packaged(own), config()] }, 'm/shop.yaml'],
    ['`values`', { 'm/shop.yaml': [packaged(own), config({ values: { a: 1 } })] }, 'm/shop.yaml'],
    [
      'a config beside the file',
      { 'm/shop.yaml': [packaged(own)], 'm/more.yaml': [config()] },
      'm/more.yaml',
    ],
    [
      'a config whose chart is elsewhere',
      { 'n/a.yaml': [packaged(own)], 'm/shop.yaml': [config()] },
      'm/shop.yaml',
    ],
    [
      'a HelmChart whose namesake has a config',
      { 'm/shop.yaml': [packaged(own)], 'n/a.yaml': [packaged(), config({ valuesContent: content('x') })] },
      'm/shop.yaml',
    ],
  ])('goes into %s, and is withdrawn', async (_, objects, edited) => {
    const files = Object.fromEntries(Object.entries(objects).map(([name, each]) => [name, stream(...each)]));
    const p = withPaths(files);
    expect(codesOf(await generate())).not.toContain('list-hidden');
    const { spec } = objectsOf(p.read(edited)).at(-1);
    expect((spec.values ?? parse(spec.valuesContent)).web.tolerations).toEqual([OWN, INFRA]);
    const again = await generate();
    expect([again.upToDate, codesOf(again).includes('stray-marks')]).toEqual([true, false]);
    p.write({ 'tolerate.yaml': { ...p.yaml('tolerate.yaml'), skip: true } });
    await generate();
    expect(p.snapshot()).toMatchObject(files);
  });
});

describe('what is not read', () => {
  const causes = async () => (await explain()).findings.map(({ message }) => message).join('\n');

  it('is named, and what has no bearing is not', async () => {
    const known = { helmVersion: 'v3', bootstrap: true, timeout: '5m' };
    withPaths({ 'm/shop.yaml': stream(packaged(known), config({ failurePolicy: 'abort' })) });
    expect(await causes()).not.toContain('does not read');
    withPaths({ 'm/shop.yaml': stream(packaged({ helmVersion: 'v2' }), config({ postRenderer: 'x' })) });
    expect(await causes()).toMatch(/sets helmVersion, which.*sets postRenderer, which/s);
  });

  it('includes the values of a packaged chart, until a copy is given', async () => {
    withPaths({ 'm/shop.yaml': stream(config()) });
    expect(await causes()).toContain('is not in this repository');
    withPaths(
      { 'm/shop.yaml': stream(config()), 'copy.yaml': content('a') },
      { helm: { values: 'copy.yaml' } },
    );
    expect(await causes()).not.toContain('is not in this repository');
    expect(await planned()).toEqual(['a', 'dedicated']);
    expect((await generate(), await verify()).ok).toBe(true);
  });

  it.each(['in-place', 'values'])('has a copy that the config outranks, as %s', async (emit) => {
    const files = {
      'm/shop.yaml': stream(config({ valuesContent: content('b') })),
      'copy.yaml': content('a'),
    };
    withPaths(files, { emit, helm: { values: 'copy.yaml' } });
    expect(await planned()).toEqual(['b', 'dedicated']);
  });

  it('is an error where the spec gives neither a chart nor paths', async () => {
    enter({ 'm.yaml': config(), 'tolerate.yaml': { components: { app: { k3s: 'm.yaml' } } } });
    expect(codesOf(await failureOf(explain()))).toEqual(['unresolved-reference']);
  });

  it('is named by a source of manifests', async () => {
    const report = await explainApp([helmChart(), deployment('web')], { use: ['arm64'] });
    expect(report.findings).toMatchObject([
      { code: 'release-not-read', fix: expect.stringContaining('"k3s"') },
    ]);
  });
});

it('init makes one component of each release, and names a config without a chart', async () => {
  const p = enter({
    ...shop(),
    'm/shop.yaml': stream(helmChart(), config()),
    'm/dns.yaml': helmChart({ chart: 'dns' }, 'dns'),
    'm/dns-config.yaml': config({}, 'dns'),
    'm/mail.yaml': helmChart({ chart: 'mail' }, 'mail'),
    'm/traefik.yaml': config({}, 'traefik'),
  });
  const { passedOver } = await init({ toleration: ['a:NoSchedule'], each: true });
  expect(p.yaml('tolerate.yaml').components).toEqual({
    shop: { k3s: { path: 'm/shop.yaml', name: 'shop' }, emit: 'auto' },
    dns: { k3s: 'm/dns-config.yaml', emit: 'auto' },
    mail: { k3s: 'm/mail.yaml', emit: 'auto' },
  });
  expect(passedOver).toEqual([
    { path: 'charts/shop', reason: 'undeployed' },
    { path: 'm/traefik.yaml', reason: 'no-chart' },
  ]);
});
