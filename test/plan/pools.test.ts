import { expect, it } from 'vitest';
import { generate, verify } from '../../src/index.js';
import { codesOf, enter, explainApp, failureOf } from '../support/library.js';
import { byName, deployment, equal, exists, kustomization, workload } from '../support/objects.js';
import { tools } from '../support/project.js';

const infra = { 'example.com/pool': 'infra', fast: 'true' };
const pools = {
  infra: { labels: infra, taints: ['dedicated=infra:NoSchedule'] },
  gpu: { labels: { 'example.com/pool': 'gpu' }, taints: ['gpu:NoSchedule'] },
};
const placed = async (object, app) => (await explainApp([object], app, { pools })).workloads[0];
const requiring = (...matchExpressions) => ({
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: matchExpressions.map((each) => ({ matchExpressions: [each] })),
      },
    },
  },
});
const poolIn = (value) => ({ key: 'example.com/pool', operator: 'In', values: [value] });

it('allowOn tolerates, and selects nothing', async () => {
  const { tolerations, nodeSelector } = await placed(deployment('web'), { allowOn: ['infra', 'gpu'] });
  expect([tolerations, nodeSelector]).toEqual([[equal('dedicated', 'infra'), exists('gpu')], {}]);
});

it('counts {key, effect} as tolerating a taint without a value', async () => {
  const tolerations = [{ key: 'gpu', effect: 'NoSchedule' }];
  expect((await placed(deployment('web', { tolerations }), { allowOn: ['gpu'] })).tolerations).toEqual(
    tolerations,
  );
});

it('obeys the last runOn', async () => {
  const { nodeSelector } = await placed(deployment('web'), {
    runOn: 'infra',
    workloads: [{ match: {}, runOn: 'gpu' }],
  });
  expect(nodeSelector).toEqual(pools.gpu.labels);
});

it.each([
  [{ runOn: 'infra' }, {}],
  [{ workloads: [{ match: { name: 'a*' }, runOn: 'infra' }] }, {}],
  [{ workloads: [{ match: { name: 'agent' }, runOn: 'infra' }] }, infra],
  [{ workloads: [{ match: { kind: 'DaemonSet' }, runOn: 'infra' }] }, infra],
])('pins a DaemonSet only when it is singled out: %j', async (app, selector) => {
  const { tolerations, nodeSelector } = await placed(workload('DaemonSet', 'agent'), app);
  expect([tolerations, nodeSelector]).toEqual([[equal('dedicated', 'infra')], selector]);
});

it.each([
  [{ nodeSelector: pools.gpu.labels }, 'nodeSelector (example.com/pool=gpu)'],
  [requiring(poolIn('gpu')), 'required node affinity (example.com/pool=gpu)'],
  [requiring({ key: 'fast', operator: 'DoesNotExist' }), 'required node affinity (fast DoesNotExist)'],
])('refuses a pool that the workload rules out: %j', async (pod, obstacle) => {
  const { diagnostics } = await failureOf(placed(deployment('web', pod), { runOn: 'infra' }));
  expect(diagnostics.map(({ message }) => message)).toEqual([
    `Deployment web cannot run on pool "infra" (example.com/pool=infra, fast=true): its own ${obstacle} rules that out`,
  ]);
});

it.each([
  [requiring(poolIn('gpu'), poolIn('infra')), {}, []],
  [{ nodeSelector: { disk: 'ssd' } }, {}, ['label-assumed']],
  [{}, { workloads: [{ match: {}, mode: 'replace' }] }, ['pinned-without-toleration']],
])('accepts %j with %j, and warns of %j', async (pod, app, codes) => {
  expect(codesOf(await explainApp([deployment('web', pod)], { runOn: 'infra', ...app }, { pools }))).toEqual(
    codes,
  );
});

it.skipIf(!tools.kustomize).each([{ kustomize: 'base' }, { manifests: ['base/objects.yaml'] }])(
  'adds the selector to what is there, and verifies it, for %j',
  async (source) => {
    const linux = { 'kubernetes.io/os': 'linux' };
    const selectors = { absent: undefined, nothing: null, empty: {}, own: linux, half: { fast: 'true' } };
    const objects = Object.entries(selectors).map(([name, nodeSelector]) =>
      deployment(name, { nodeSelector }),
    );
    const p = enter({
      ...kustomization('base', objects),
      'tolerate.yaml': { pools, components: { app: { ...source, allowOn: ['infra'] } } },
    });
    await generate();
    p.write({ 'tolerate.yaml': { pools, components: { app: { ...source, runOn: 'infra' } } } });
    expect((await verify()).findings[0].message).toContain('lacks the nodeSelector fast=true');
    await generate();
    expect(byName(p.build('generated/app'), 'nodeSelector')).toEqual({
      absent: infra,
      nothing: infra,
      empty: infra,
      half: infra,
      own: { ...linux, ...infra },
    });
    expect((await verify()).ok).toBe(true);
  },
);
