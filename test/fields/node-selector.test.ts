import { describe, expect, it } from 'vitest';
import { generate, renderExplain } from '../../src/index.js';
import { affinity, expression } from '../commands/schedule/support.js';
import { codesOf, enter, explainApp, failureOf } from '../support/library.js';
import { deployment, stream, workload } from '../support/objects.js';

const pools = { infra: { labels: { pool: 'infra' } } };
const OLD = { nodeSelector: { pool: 'old', disk: 'ssd' } };
const onOld = (app, top) => explainApp([deployment('web', OLD)], app, { pools, ...top });

it.each([
  [{ nodeSelector: { os: 'linux' } }, {}, { pool: 'old', disk: 'ssd', os: 'linux' }],
  [{ nodeSelector: { pool: 'new' } }, {}, { pool: 'new', disk: 'ssd' }],
  [{ nodeSelector: { pool: null, absent: null } }, {}, { disk: 'ssd' }],
  [{ nodeSelector: { os: null } }, { nodeSelector: { os: 'linux', disk: '' } }, { pool: 'old', disk: '' }],
  [{ nodeSelector: { pool: null } }, { runOn: 'infra' }, { pool: 'infra', disk: 'ssd' }],
])('merges %j over %j key by key', async (app, top, selector) => {
  const [{ nodeSelector, tolerations }] = (await onOld(app, top)).workloads;
  expect([nodeSelector, tolerations]).toEqual([selector, []]);
});

it('keeps values as typed, and refuses what is no label', async () => {
  const spec = (labels) => `components: {app: {manifests: app.yaml, nodeSelector: ${labels}}}`;
  const p = enter({ 'app.yaml': stream(deployment('web')), 'tolerate.yaml': spec('{skip: true, v: 1.10}') });
  await generate();
  expect(p.read('generated/app/kustomization.yaml')).toMatch(/skip: "true"\s+v: "1.10"/);
  p.write({ 'tolerate.yaml': spec('{"a b": c, d: "e f", g: [h]}') });
  expect(codesOf(await failureOf(generate()))).toEqual(['invalid-value', 'invalid-value', 'wrong-type']);
});

it('shows the null that settles a clash', async () => {
  const { diagnostics } = await failureOf(onOld({ runOn: 'infra' }));
  expect(diagnostics[0].fix).toContain('add "nodeSelector: {pool: null}" beside runOn');
});

it('explains what it set and took out', async () => {
  const table = renderExplain(await onOld({ nodeSelector: { pool: 'new' } }), 'table');
  expect(table).toMatch(/nodeSelector pool=new +tolerate.yaml:\d+:\d+\s+\(nodeSelector pool=old\) +removed/);
});

it("refuses a label that the workload's affinity rules out", async () => {
  const web = deployment('web', affinity(expression('pool', 'In', 'old')));
  const failure = await failureOf(explainApp([web], { nodeSelector: { pool: 'new' } }));
  expect(codesOf(failure)).toEqual(['pool-clash']);
});

it.each([
  [{ nodeSelector: { a: 'b' } }, {}, ['cannot-pin']],
  [{ nodeSelector: { absent: null } }, {}, []],
  [{ workloads: [{ match: { name: 'agent' }, nodeSelector: { a: 'b' } }] }, { a: 'b' }, []],
])('changes a DaemonSet only when it is singled out: %j', async (app, selector, codes) => {
  const report = await explainApp([workload('DaemonSet', 'agent')], app);
  expect([report.workloads[0].nodeSelector, codesOf(report)]).toEqual([selector, codes]);
});

describe('without a chart', () => {
  const project = (placement) => {
    const app = { helm: { paths: ['tolerations'], values: ['mine.yaml'] }, ...placement };
    return enter({ 'mine.yaml': OLD, 'tolerate.yaml': { pools, components: { app } } });
  };

  it('moves the pods to another pool', async () => {
    const p = project({ runOn: 'infra', nodeSelector: { pool: null, os: 'linux' } });
    await generate();
    expect(p.yaml('generated/app/values.yaml')).toEqual({ nodeSelector: { pool: 'infra', os: 'linux' } });
  });

  it('refuses a null that Helm would leave in the pod', async () => {
    project({ nodeSelector: { pool: null } });
    expect(codesOf(await failureOf(generate()))).toEqual(['cannot-pin']);
  });
});
