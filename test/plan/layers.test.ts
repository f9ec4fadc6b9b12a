import { describe, expect, it } from 'vitest';
import { explain } from '../../src/index.js';
import { codesOf, enter, explainApp, failureOf } from '../support/library.js';
import { deployment, equal, exists, stream, timed, workload } from '../support/objects.js';

const web = deployment('web', { tolerations: [exists('own')] });
const keysOf = ({ workloads }) =>
  workloads.map(({ tolerations }) => tolerations.map(({ key = '*' }) => key).join());
const add = (key) => ({ tolerations: [`${key}:NoSchedule`] });

describe('layers', () => {
  it('apply from the top of the spec to the rules of the environment', async () => {
    const rules = (key) => ({ workloads: [{ match: { name: 'web' }, ...add(key) }] });
    const prod = { ...add('env'), components: { app: { ...rules('env-rule'), ...add('env-app') } } };
    const report = await explainApp(
      [web],
      { ...rules('rule'), ...add('app') },
      { environments: { prod }, ...add('top') },
    );
    expect(keysOf(report)).toEqual(['own,top,env,app,env-app,rule,env-rule']);
  });

  it.each([
    ['replace before adding', { ...add('a'), mode: 'replace' }, 'a'],
    ['remove before adding', { ...add('own'), remove: ['own'] }, 'top,own'],
    ['add sets before entries', { ...add('a'), use: ['nvidia-gpu'] }, 'own,top,nvidia.com/gpu,a'],
    [
      'do not pass replace on',
      { mode: 'replace', ...add('a'), workloads: [{ match: {}, ...add('b') }] },
      'a,b',
    ],
    ['skip', { skip: true, mode: 'replace' }, 'own'],
    ['obey the last skip', { skip: true, workloads: [{ match: {}, skip: false }] }, 'own,top'],
  ])('%s', async (_, app, keys) => {
    expect(keysOf(await explainApp([web], app, add('top')))).toEqual([keys]);
  });

  it("let a spec's set shadow a built-in one", async () => {
    const report = await explainApp(
      [web],
      { use: ['control-plane'] },
      { sets: { 'control-plane': ['a:*'] } },
    );
    expect(keysOf(report)).toEqual(['own,a']);
  });

  it('count {key, effect} as a control-plane entry, and not as any other Exists', async () => {
    const tolerations = ['node-role.kubernetes.io/master', 'a'].map((key) => ({ key, effect: 'NoSchedule' }));
    const report = await explainApp([deployment('web', { tolerations })], {
      use: ['control-plane'],
      ...add('a'),
    });
    expect(keysOf(report)).toEqual([
      'node-role.kubernetes.io/master,a,node-role.kubernetes.io/control-plane,a',
    ]);
  });
});

describe('the default', () => {
  it('is Exists, with a warning that names all but DaemonSets', async () => {
    const report = await explainApp([web, workload('DaemonSet', 'agent')], {});
    expect(keysOf(report)).toEqual(['own,*', '*']);
    expect(report.findings).toMatchObject([{ message: expect.stringContaining('lets Deployment web land') }]);
  });

  it.each([
    ['an empty list', { tolerations: [] }, {}],
    ['a key at the top', {}, { remove: ['x'] }],
    ['a key in a rule', { workloads: [{ match: {}, skip: false }] }, {}],
    ['a key in another environment', {}, { environments: { dev: {}, prod: add('a') } }],
  ])('is turned off by %s', async (_, app, top) => {
    expect(keysOf(await explainApp([web], app, top))[0]).toBe('own');
  });

  it('is off when the only key is in an environment that lacks the component', async () => {
    const report = await explainApp(
      [web],
      { environments: ['dev'] },
      { environments: { dev: {}, prod: add('a') } },
    );
    expect(keysOf(report)).toEqual(['own']);
  });
});

describe('rules', () => {
  const labelled = deployment('b/web.v2');
  labelled.metadata.labels = { tier: 'front' };
  const all = [deployment('a/web'), labelled, workload('CronJob', 'a/webxv2')];

  it.each([
    [{ kind: 'Cron*' }, ['', '', 'x']],
    [{ name: 'web' }, ['x', '', '']],
    [{ name: 'web.v2' }, ['', 'x', '']],
    [{ name: 'web?v2' }, ['', 'x', 'x']],
    [{ name: 'web*', namespace: 'a' }, ['x', '', 'x']],
    [{ labels: { tier: 'front' } }, ['', 'x', '']],
  ])('match %j', async (match, keys) => {
    expect(keysOf(await explainApp(all, { workloads: [{ match, ...add('x') }] }))).toEqual(keys);
  });

  it('list the workloads when they match nothing', async () => {
    const { diagnostics } = await failureOf(explainApp(all, { workloads: [{ match: { name: 'db' } }] }));
    expect(diagnostics).toMatchObject([
      { fix: 'match one of: Deployment a/web, Deployment b/web.v2, CronJob a/webxv2' },
    ]);
  });

  it('may match in one environment only, even when another is selected', async () => {
    enter({
      'dev.yaml': stream(web),
      'prod.yaml': stream(deployment('db')),
      'tolerate.yaml': {
        components: { app: { manifests: ['dev.yaml'], workloads: [{ match: { name: 'db' }, ...add('x') }] } },
        environments: { dev: {}, prod: { components: { app: { manifests: ['prod.yaml'] } } } },
      },
    });
    expect(keysOf(await explain())).toEqual(['own', 'x']);
    expect(keysOf(await explain({ env: 'dev' }))).toEqual(['own']);
  });
});

it('takes tolerations from objects at the paths of their kind, or else at spec.tolerations', async () => {
  const plane = { apiVersion: 'example.com/v1', kind: 'Plane', spec: { tolerations: [equal('b', true)] } };
  enter({
    'app.yaml': stream(web),
    'others.yaml': stream(
      workload('CronJob', 'other', { tolerations: [timed('a', 5), exists('own')] }),
      plane,
    ),
    'tolerate.yaml': 'components: {app: {manifests: [app.yaml], from: [others.yaml]}}',
  });
  expect((await explain()).workloads[0].tolerations).toEqual([
    exists('own'),
    timed('a', 5),
    equal('b', 'true'),
  ]);
});

describe('a warning names', () => {
  const custom = (apiVersion, kind, spec) => ({ apiVersion, kind, metadata: { name: 'one' }, spec });

  it.each([
    ['immutable-job', workload('Job', 'migrate'), add('a')],
    ['no-api-version', { ...deployment('db'), apiVersion: undefined }, add('a')],
    ['defaults-return', custom('nvidia.com/v1', 'ClusterPolicy', {}), { mode: 'replace' }],
  ])('%s', async (code, object, app) => {
    expect(codesOf(await explainApp([web, object], app))).toEqual([code]);
  });

  it('a source with no workloads', async () => {
    expect(codesOf(await explainApp([custom('v1', 'Service', {})], add('a')))).toEqual(['nothing-selected']);
  });

  it('the kinds entry that reaches an unknown resource', async () => {
    const widget = custom('example.com/v1', 'Widget', { pools: [{ tolerations: [exists('own')] }, {}] });
    const [{ fix }] = (await explainApp([web, widget], add('a'))).findings;
    expect(fix).toContain('{group: example.com, kind: Widget, paths: ["spec.pools[*].tolerations"]}');
    const kinds = [{ group: 'example.com', kind: 'Widget', paths: ['spec.pools[*].tolerations'] }];
    expect(keysOf(await explainApp([widget], add('a'), { kinds }))).toEqual(['own,a', 'a']);
  });
});
