import { describe, expect, it } from 'vitest';
import { schedule } from '../../../src/commands/schedule.js';
import { diff, explain, generate } from '../../../src/index.js';
import { fluxKustomization, lacksTools } from '../../sources/support.js';
import { chart, from, INFRA, placements, pod } from '../../support/charts.js';
import { codesOf, enter, failureOf } from '../../support/library.js';
import { deployment, kustomization, podOf, stream, workload } from '../../support/objects.js';
import { commitAll, tools } from '../../support/project.js';

const pools = {
  general: {},
  infra: { labels: { pool: 'infra' }, taints: ['dedicated=infra:NoSchedule'] },
  disks: { labels: { disk: 'fast' } },
};
const object = (apiVersion, kind, name, rest) => ({ apiVersion, kind, metadata: { name }, ...rest });
const namespace = (note, text) => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name: 'shop', annotations: { [`scheduler.alpha.kubernetes.io/${note}`]: text } },
});
const required = (key, value) => ({
  nodeSelectorTerms: [{ matchExpressions: [{ key, operator: 'In', values: [value] }] }],
});
const volume = (key, value) =>
  object('v1', 'PersistentVolume', 'slab', {
    spec: { claimRef: { name: 'data', namespace: 'shop' }, nodeAffinity: { required: required(key, value) } },
  });
const policy = (resources) =>
  object('kyverno.io/v1', 'ClusterPolicy', 'spot', {
    spec: {
      rules: [
        { match: { any: [{ resources }] }, mutate: { patchStrategicMerge: { spec: { tolerations: [] } } } },
      ],
    },
  });
const web = deployment('shop/web', {
  runtimeClassName: 'walled',
  volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }],
});
const messagesOf = ({ findings }) => findings.map(({ message }) => message).join('\n');

describe.skipIf(lacksTools)('the cluster that a pod lands in', () => {
  const landing = (around, cluster = 'prod') =>
    enter({
      'apps/web.yaml': web,
      'base/around.yaml': around,
      'clusters/prod/apps.yaml': fluxKustomization('./apps'),
      [`clusters/${cluster}/base.yaml`]: fluxKustomization('./base', {}, 'base'),
      'tolerate.yaml': { pools, runOn: 'infra', components: { apps: { select: 'all' } } },
    });

  it.each([
    [
      object('node.k8s.io/v1', 'RuntimeClass', 'walled', {
        scheduling: { nodeSelector: { pool: 'walled' } },
      }),
      /pool=infra.*RuntimeClass walled has pool=walled/,
    ],
    [namespace('node-selector', 'pool=team'), /pool=infra.*pool=team, where PodNodeSelector is on/],
    [
      namespace('tolerationsWhitelist', '[{"operator": "Exists", "effect": "NoExecute"}]'),
      /tolerates dedicated=infra.*allows only/,
    ],
    [volume('pool', 'old'), /pool=infra.*pool=old of the volume slab/],
    [volume('disk', 'fast'), /pool=infra.*disk=fast of the volume slab/],
  ])('keeps a change from being written: %j', async (around, sides) => {
    const p = landing(around);
    const result = await generate();
    expect([result.ok, messagesOf(result), p.yaml('apps/web.yaml')]).toEqual([
      false,
      expect.stringMatching(sides),
      web,
    ]);
    landing(around, 'other');
    expect((await generate()).ok).toBe(true);
  });

  it.each([
    [policy({ kinds: ['Pod'] }), false],
    [policy({ kinds: ['Pod'], namespaces: ['ci-*'] }), true],
    [policy({ kinds: ['Service'] }), true],
    [volume('kubernetes.io/hostname', 'node-3'), false],
  ])('may be a doubt: %j', async (around, ok) => {
    const p = landing(around);
    expect([(await generate()).ok, podOf(p.yaml('apps/web.yaml')).tolerations]).toEqual([ok, [INFRA]]);
  });

  it('counts where the folder that holds it does not build', async () => {
    const p = landing(namespace('node-selector', 'pool=team')).write({
      'base/kustomization.yaml': { resources: ['around.yaml'], patches: [{ patch: 'no patch' }] },
      'tolerate.yaml': { pools, runOn: 'infra', components: { apps: { select: { path: 'apps' } } } },
    });
    expect(codesOf(await generate())).toContain('pool-clash');
    expect(p.yaml('apps/web.yaml')).toEqual(web);
  });

  it('counts in diff and in schedule', async () => {
    const p = landing(namespace('node-selector', 'pool=team'));
    commitAll(p);
    p.write({ 'apps/web.yaml': deployment('shop/web', { nodeSelector: { pool: 'infra' } }) });
    expect((await diff()).workloads).toMatchObject([{ effect: 'cannot be applied' }]);
    expect(messagesOf(await schedule())).toContain('the API server refuses its pods');
  });
});

describe('avoid', () => {
  const agent = (more) => workload('DaemonSet', 'agent', more);
  const termsOf = (spec) =>
    spec.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms;
  const NOT_INFRA = { key: 'pool', operator: 'NotIn', values: ['infra'] };
  const avoiding = (app, files, avoid = ['infra']) =>
    enter({ ...files, 'tolerate.yaml': { pools, components: { app: { ...app, avoid } } } });

  it("holds together with a DaemonSet's own affinity, and comes off again", async () => {
    const own = agent({
      affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: required('zone', 'a') } },
    });
    const app = { manifests: 'a.yaml', emit: 'in-place' };
    const p = avoiding(app, { 'a.yaml': own }, ['infra', 'disks']);
    expect((await generate()).ok).toBe(true);
    expect(termsOf(podOf(p.yaml('a.yaml')).affinity)).toEqual([
      {
        matchExpressions: [
          { key: 'zone', operator: 'In', values: ['a'] },
          NOT_INFRA,
          { key: 'disk', operator: 'NotIn', values: ['fast'] },
        ],
      },
    ]);
    p.write({ 'tolerate.yaml': { pools, components: { app: { ...app, avoid: [] } } } });
    await generate();
    expect(p.yaml('a.yaml')).toEqual(own);
  });

  it('refuses to leave a pod no node', async () => {
    avoiding({ manifests: 'a.yaml' }, { 'a.yaml': agent({ nodeSelector: { pool: 'infra' } }) });
    expect(codesOf(await failureOf(generate()))).toEqual(['pool-clash']);
  });

  it.skipIf(lacksTools)('reaches a kustomization and a chart', async () => {
    const p = avoiding({ kustomize: 'base', emit: 'overlay' }, kustomization('base', [agent()]));
    await generate();
    expect(termsOf(podOf(p.build('generated/app')[0]).affinity)).toEqual([{ matchExpressions: [NOT_INFRA] }]);
    const q = avoiding(
      { helm: 'agent' },
      chart('agent', {
        templates: { agent: pod('agent', from('.Values.affinity', 'affinity'), { kind: 'DaemonSet' }) },
      }),
    );
    await generate();
    const text = q.exec(tools.helm4, ['template', 'agent', '-f', 'generated/app/values.yaml']);
    expect(termsOf(placements(text, 'affinity').agent)).toEqual([{ matchExpressions: [NOT_INFRA] }]);
  });
});

describe('a pool from a file', () => {
  const taints = [{ key: 'dedicated', value: 'infra', effect: 'NoSchedule' }];
  const fromFile = (text) =>
    enter({
      'pool.yaml': text,
      'web.yaml': deployment('web'),
      'tolerate.yaml': {
        pools: { infra: { from: 'pool.yaml' } },
        components: { web: { manifests: 'web.yaml', runOn: 'infra' } },
      },
    });
  const nodePool = (name, list = taints) =>
    object('karpenter.sh/v1', 'NodePool', name, { spec: { template: { spec: { taints: list } } } });
  const CLASS = 'cloud.google.com/compute-class';

  it.each([
    [nodePool('infra'), { 'karpenter.sh/nodepool': 'infra' }, ['dedicated']],
    [
      object('eksctl.io/v1alpha5', 'ClusterConfig', 'demo', { nodeGroups: [{ name: 'infra', taints }] }),
      { 'alpha.eksctl.io/nodegroup-name': 'infra' },
      ['dedicated'],
    ],
    [object('cloud.google.com/v1', 'ComputeClass', 'infra'), { [CLASS]: 'infra' }, [CLASS]],
    [
      {
        apiVersion: 'v1',
        kind: 'Node',
        metadata: { name: 'n1', labels: { pool: 'infra', image: '7' } },
        spec: { taints },
      },
      { pool: 'infra' },
      ['dedicated'],
    ],
  ])('has the labels and taints of %j', async (described, nodeSelector, keys) => {
    fromFile(described);
    const [row] = (await explain()).workloads;
    expect([row.nodeSelector, row.tolerations.map(({ key }) => key)]).toEqual([nodeSelector, keys]);
  });

  it.each([
    [nodePool('infro'), /^tolerate.yaml:\d+:\d+: error: pool.yaml has no pool named "infra"\n.*infro/],
    [nodePool('infra', [{ key: 'a', effect: 'NoShedule' }]), /^pool.yaml:\d+:\d+: error:.*NoShedule/],
  ])('gets an error with its place', async (described, message) => {
    fromFile(described);
    expect((await failureOf(explain())).message).toMatch(message);
  });

  it('names a startup taint until a DaemonSet tolerates it', async () => {
    const pool = object('karpenter.sh/v1', 'NodePool', 'all', {
      spec: { template: { spec: { startupTaints: taints } } },
    });
    const auto = object('eksctl.io/v1alpha5', 'ClusterConfig', 'demo', { autoModeConfig: { enabled: true } });
    const p = enter({ 'pool.yaml': stream(pool, auto), 'a.yaml': workload('DaemonSet', 'net') });
    const look = () => schedule({ nodes: 'pool.yaml', manifests: 'a.yaml' });
    expect(messagesOf(await look())).toMatch(/misses pool "system"[^]*startup taint dedicated=infra/);
    p.write({ 'a.yaml': workload('DaemonSet', 'net', { tolerations: [INFRA] }) });
    expect(messagesOf(await look())).not.toContain('startup');
  });
});

describe('pods that are in no manifest', () => {
  const withWeb = (other) =>
    enter({
      'a.yaml': stream(deployment('web'), other),
      'tolerate.yaml': {
        tolerations: [INFRA],
        components: { app: { manifests: 'a.yaml', emit: 'in-place' } },
      },
    });
  const config = (text) => object('v1', 'ConfigMap', 'config', { data: { text } });
  const ray = (spec) =>
    object('ray.io/v1', 'RayJob', 'train', {
      spec: { rayClusterSpec: { headGroupSpec: { template: { spec: {} } } }, ...spec },
    });

  it.each([
    [config('alerts:\n  nodeSelector:\n    pool: old\n'), false],
    [config('[runners.kubernetes.node_tolerations]\n"a=b" = "NoSchedule"\n'), false],
    [config(JSON.stringify({ alerts: { tolerations: [INFRA] } })), true],
    [config('alerts:\n  tolerations: []\n  nodeSelector: {}\n'), true],
    [ray(), false],
    [ray({ submissionMode: 'HTTPMode' }), true],
  ])('are a doubt until they are placed: %j', async (other, ok) => {
    withWeb(other);
    expect((await generate()).ok).toBe(ok);
  });
});
