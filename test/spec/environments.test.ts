import { describe, expect, it } from 'vitest';
import { inject } from '../../src/commands/inject.js';
import { schedule } from '../../src/commands/schedule.js';
import { explain, generate } from '../../src/index.js';
import { codesOf, enter, explainApp, failureOf } from '../support/library.js';
import { byName, deployment, exists, stream } from '../support/objects.js';
import { objectsOf } from '../support/project.js';

const web = deployment('web');
const byEnvironment = ({ workloads }, field) =>
  Object.fromEntries(workloads.map((row) => [row.environment, row[field]]));

describe('pools and sets of an environment', () => {
  const top = {
    pools: { infra: { labels: { pool: 'infra' }, taints: ['infra:NoSchedule'] } },
    sets: { extra: ['common:NoSchedule'] },
    runOn: 'infra',
    environments: {
      dev: {},
      prod: { pools: { infra: { labels: { group: 'system' } } }, sets: { extra: ['prod:NoSchedule'] } },
    },
  };

  it('are what every layer means there', async () => {
    const report = await explainApp([web], { workloads: [{ match: {}, use: 'extra' }] }, top);
    expect(byEnvironment(report, 'nodeSelector')).toEqual({
      dev: { pool: 'infra' },
      prod: { group: 'system' },
    });
    expect(byEnvironment(report, 'tolerations')).toEqual({
      dev: [exists('infra'), exists('common')],
      prod: [exists('infra'), exists('prod')],
    });
  });

  it('are what --use means', async () => {
    await explainApp([web], {}, top);
    const { output } = await inject({ text: stream(web), env: 'prod', use: ['extra'] });
    expect(byName(objectsOf(output)).web).toContainEqual(exists('prod'));
  });

  it('need exist only where the component does', async () => {
    const environments = { dev: {}, prod: { pools: { gpu: { labels: { gpu: 'yes' } } } } };
    const { diagnostics } = await failureOf(explainApp([web], { runOn: 'gpu' }, { environments }));
    expect(diagnostics.map(({ message }) => message)).toEqual([
      'there is no pool named "gpu" in environment dev',
    ]);
    const report = await explainApp([web], { runOn: 'gpu', environments: ['prod'] }, { environments });
    expect(byEnvironment(report, 'pool')).toEqual({ prod: 'gpu' });
  });

  it('are the only ones on which schedule tries its workloads', async () => {
    await explainApp([web], { runOn: [], allowOn: ['infra'] }, top);
    const fitting = ({ workloads }) =>
      workloads.map(({ pools }) => Object.keys(pools).filter((name) => pools[name].fits));
    expect(fitting(await schedule())).toEqual([['infra/dev'], ['infra/prod']]);
    expect(fitting(await schedule({ env: 'prod' }))).toEqual([['infra']]);
  });
});

it('has a pool control-plane, which schedule shows once the spec names it', async () => {
  const role = 'node-role.kubernetes.io/control-plane';
  const pools = { general: {} };
  const poolNames = async () => (await schedule()).pools.map(({ name }) => name);
  const [row] = (await explainApp([web], { runOn: 'control-plane' }, { pools })).workloads;
  expect([row.tolerations, row.nodeSelector]).toEqual([[exists(role)], { [role]: '' }]);
  expect(await poolNames()).toEqual(['general', 'control-plane']);
  await explainApp([web], { tolerations: [] }, { pools });
  expect(await poolNames()).toEqual(['general']);
});

describe('{environment}', () => {
  const components = {
    app: { manifests: '{environment}/app.yaml', from: '{environment}/list.yaml' },
    chart: {
      helm: { paths: 'tolerations', values: '{environment}/values.yaml' },
      tolerations: 'x:NoSchedule',
    },
  };
  const paths = { output: 'clusters/{environment}/out', templates: '{environment}/templates', components };
  const filesOf = (name) => ({
    [`${name}/app.yaml`]: stream(deployment(name)),
    [`${name}/list.yaml`]: [exists(name)],
    [`${name}/values.yaml`]: { tolerations: [exists(name)] },
    [`${name}/templates/header.hbs`]: `# For ${name}.\n`,
  });

  it('stands for the name in every path', async () => {
    const spec = { ...paths, environments: { dev: {}, prod: {} } };
    const p = enter({ ...filesOf('dev'), ...filesOf('prod'), 'tolerate.yaml': spec });
    await generate();
    for (const name of ['dev', 'prod']) {
      const patches = p.read(`clusters/${name}/out/app/kustomization.yaml`);
      expect(patches).toMatch(new RegExp(`# For ${name}[^]*name: ${name}[^]*key: ${name}`));
      expect(p.yaml(`clusters/${name}/out/chart/values.yaml`).tolerations).toEqual([
        exists(name),
        exists('x'),
      ]);
    }
    p.write({ 'tolerate.yaml': { ...spec, components: { app: components.app } } });
    await generate();
    expect(p.exists('clusters/dev/out/chart')).toBe(false);
  });

  it('is an error without environments', async () => {
    enter({ 'tolerate.yaml': paths });
    const codes = codesOf(await failureOf(explain()));
    expect(codes.filter((code) => code === 'invalid-value')).toHaveLength(5);
  });
});

it.each([
  ['a list', '- a:NoSchedule\n- {key: b, operator: Exists, effect: NoSchedule}\n'],
  ['a tolerations key', 'replicas: 2\ntolerations: [a:NoSchedule, b:NoSchedule]\n'],
  ['a list of objects', JSON.stringify([deployment('other', { tolerations: [exists('a'), exists('b')] })])],
])('takes tolerations from %s', async (_, text) => {
  const components = { app: { manifests: 'app.yaml', from: 'shared.yaml' } };
  enter({ 'app.yaml': stream(web), 'shared.yaml': text, 'tolerate.yaml': { components } });
  expect((await explain()).workloads[0].tolerations).toEqual([exists('a'), exists('b')]);
});
