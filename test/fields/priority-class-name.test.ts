import { describe, expect, it } from 'vitest';
import { inject } from '../../src/commands/inject.js';
import { explain, generate, renderExplain, verify } from '../../src/index.js';
import { codesOf, enter, explainApp, failureOf } from '../support/library.js';
import { byName, deployment, stream, workload } from '../support/objects.js';
import { objectsOf } from '../support/project.js';

const classesIn = (text) => byName(objectsOf(text), 'priorityClassName');
const own = deployment('own', { priorityClassName: 'old' });

describe('the plan', () => {
  it('takes the last layer, for a DaemonSet too, and adds no default toleration', async () => {
    const workloads = [
      { match: { name: 'rule' }, priorityClassName: 'last' },
      { match: { name: 'own' }, priorityClassName: '' },
      { match: { name: 'skipped' }, skip: true },
    ];
    const objects = [deployment('rule'), own, deployment('skipped'), workload('DaemonSet', 'agent')];
    const report = await explainApp(
      objects,
      { priorityClassName: 'app', workloads },
      { priorityClassName: 'top' },
    );
    expect(Object.fromEntries(report.workloads.map((each) => [each.name, each.priorityClassName]))).toEqual({
      rule: 'last',
      own: null,
      skipped: null,
      agent: 'app',
    });
    expect(report.workloads.flatMap(({ tolerations }) => tolerations)).toEqual([]);
    expect(renderExplain(report, 'table')).toMatch(/priorityClassName last +tolerate\.yaml:\d+:\d+/);
  });

  it("keeps a pod's own class where the spec names none", async () => {
    const { workloads } = await explainApp([own], { use: ['arm64'] });
    expect(workloads).toMatchObject([{ priorityClassName: 'old', priorityClassOrigin: null }]);
  });

  it.each(['High', 'a_b', '-a', 'a..b', 'a.-b', 'a b', 'a'.repeat(254)])(
    'refuses the name %s',
    async (name) => {
      expect(codesOf(await failureOf(explainApp([own], { priorityClassName: name })))).toEqual([
        'invalid-value',
      ]);
    },
  );

  it.each(['system-node-critical', 'a.b-c', '100', 'a'.repeat(253)])('takes the name %s', async (name) => {
    const { workloads } = await explainApp([own], { priorityClassName: name });
    expect(workloads[0].priorityClassName).toBe(name);
  });

  it.each([
    [{}, null, ['cannot-pin']],
    [{ priorityClassName: '' }, 'high', []],
  ])('sets it in a custom resource with %j only where there is a place', async (spec, name, codes) => {
    const widget = { apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'w' }, spec };
    const kinds = [{ group: 'example.com', kind: 'Widget', paths: ['spec.tolerations'] }];
    const report = await explainApp([widget], { priorityClassName: 'high' }, { kinds });
    expect([report.workloads[0].priorityClassName, codesOf(report)]).toEqual([name, codes]);
  });

  it('refuses to overwrite something that is no string', async () => {
    const odd = deployment('odd', { priorityClassName: { name: 'old' } });
    expect(codesOf(await failureOf(explainApp([odd], { priorityClassName: 'high' })))).toEqual([
      'wrong-type',
    ]);
  });
});

it('is withdrawn in place, and a replaced class comes back as typed', async () => {
  const typed = stream(deployment('bare'), own).replace('old', '"old" # ours');
  const specOf = (layer) => ({
    'tolerate.yaml': { ...layer, components: { app: { manifests: 'app.yaml', emit: 'in-place' } } },
  });
  const p = enter({ 'app.yaml': typed });
  for (const name of ['high', 'higher']) {
    p.write(specOf({ priorityClassName: name }));
    await generate();
    expect(classesIn(p.read('app.yaml'))).toEqual({ bare: name, own: name });
    expect((await generate()).upToDate).toBe(true);
  }
  p.write(specOf({ tolerations: [] }));
  await generate();
  expect(p.read('app.yaml')).toBe(typed);
});

it('is injected', async () => {
  enter({ 'tolerate.yaml': { priorityClassName: 'high' } });
  const { output } = await inject({ spec: 'tolerate.yaml', text: stream(deployment('bare'), own) });
  expect(classesIn(output)).toEqual({ bare: 'high', own: 'high' });
});

it('goes beside declared paths, unchecked', async () => {
  const app = { helm: { paths: ['web.tolerations'] }, priorityClassName: 'high' };
  const p = enter({ 'tolerate.yaml': { components: { app } } });
  await generate();
  expect(p.yaml('generated/app/values.yaml')).toEqual({ web: { priorityClassName: 'high' } });
  expect(codesOf(await explain())).toContain('not-checked');
  expect((await verify()).workloads).toMatchObject([{ status: 'written' }]);
});
