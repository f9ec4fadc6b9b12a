import { expect, it } from 'vitest';
import { inject } from '../../src/commands/inject.js';
import { schedule } from '../../src/commands/schedule.js';
import { generate } from '../../src/index.js';
import { custom } from '../support/custom-resources.js';
import { codesOf, enter } from '../support/library.js';
import { deployment, exists, stream } from '../support/objects.js';
import { objectsOf } from '../support/project.js';

const [ours, own] = [exists('ours'), exists('own')];
const pools = {
  general: { labels: { pool: 'general' } },
  data: { labels: { pool: 'data' }, taints: ['ours:NoSchedule'] },
};
const collector = (spec) => custom('opentelemetry.io/v1beta1', 'OpenTelemetryCollector', spec);

async function injected(object, spec = { tolerations: [ours] }) {
  enter({ 'tolerate.yaml': spec });
  const result = await inject({ spec: '.', text: stream(object, deployment('web')) });
  return [objectsOf(result.output)[0].spec, codesOf(result)];
}

it.each([
  [
    'a part that is not enabled',
    custom('pxc.percona.com/v1', 'PerconaXtraDBCluster', { proxysql: { enabled: false } }),
  ],
  ['a resource that is disabled', custom('serving.kserve.io/v1alpha1', 'ServingRuntime', { disabled: true })],
  ['a sidecar', collector({ mode: 'sidecar' })],
  ['an issuer without solvers', custom('cert-manager.io/v1', 'Issuer', { selfSigned: {} })],
])('finds no pod in %s', async (_, object) => {
  expect(await injected(object)).toEqual([object.spec, []]);
});

it('pins a collector unless it runs on every node', async () => {
  const selectorIn = async (mode) =>
    (await injected(collector({ mode }), { pools, runOn: 'data' }))[0].nodeSelector;
  expect([await selectorIn('deployment'), await selectorIn('daemonset')]).toEqual([
    { pool: 'data' },
    undefined,
  ]);
});

it('keeps the list that a part inherits', async () => {
  const podTemplate = { spec: { tolerations: [own] } };
  const [spec] = await injected(custom('flink.apache.org/v1beta1', 'FlinkDeployment', { podTemplate }));
  expect(spec.taskManager.podTemplate.spec.tolerations).toEqual([own, ours]);
});

it('says when a new list hides one that is kept elsewhere', async () => {
  const run = (podTemplate) => custom('tekton.dev/v1', 'TaskRun', { podTemplate });
  expect((await injected(run({})))[1]).toEqual(['hides-outer-list']);
  expect((await injected(run({ tolerations: [own] })))[1]).toEqual([]);
});

it('adds in place what a CRD requires beside the list, and withdraws it', async () => {
  const text = stream(
    custom('pkg.crossplane.io/v1beta1', 'DeploymentRuntimeConfig', { serviceTemplate: {} }),
  );
  const specWith = (tolerations) => ({
    tolerations,
    components: { app: { manifests: 'app.yaml', emit: 'in-place' } },
  });
  const p = enter({ 'app.yaml': text, 'tolerate.yaml': specWith([ours]) });
  await generate();
  expect(objectsOf(p.read('app.yaml'))[0].spec.deploymentTemplate.spec).toEqual({
    selector: {},
    template: { spec: { containers: [{ name: 'package-runtime' }], tolerations: [ours] } },
  });
  p.write({ 'tolerate.yaml': specWith([]) });
  await generate();
  expect(p.read('app.yaml')).toBe(text);
});

const matchExpressions = [{ key: 'pool', operator: 'In', values: ['data'] }];
const required = { nodeSelectorTerms: [{ matchExpressions }] };
const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: required } };

it.each([
  ['local.storage.openshift.io/v1', 'LocalVolume', { nodeSelector: required }],
  ['upgrade.cattle.io/v1', 'Plan', { nodeSelector: { matchExpressions } }],
  [
    'operator.openshift.io/v1',
    'IngressController',
    { nodePlacement: { nodeSelector: { matchLabels: { pool: 'data' } } } },
  ],
  ['postgresql.cnpg.io/v1', 'Cluster', { affinity }],
  ['ceph.rook.io/v1', 'CephRBDMirror', { placement: affinity }],
  ['pxc.percona.com/v1', 'PerconaXtraDBCluster', { pxc: { affinity: { advanced: affinity } } }],
  [
    'flink.apache.org/v1beta1',
    'FlinkDeployment',
    { podTemplate: { spec: { nodeSelector: { pool: 'data' }, affinity } } },
  ],
])('schedule reads the nodes that a %s %s selects', async (apiVersion, kind, spec) => {
  enter({
    'app.yaml': custom(apiVersion, kind, spec),
    'tolerate.yaml': { pools, tolerations: [ours], components: { app: { manifests: 'app.yaml' } } },
  });
  const [{ pools: verdicts }] = (await schedule()).workloads;
  expect([verdicts.general.fits, verdicts.data.fits]).toEqual([false, true]);
});
