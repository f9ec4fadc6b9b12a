// Seeded pods and clusters, judged by a real API server with its plugins on, and a real scheduler.

import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { hasControlPlane, isDecided, startControlPlane } from '../../support/control-plane.js';
import { equal, exists, timed } from '../../support/objects.js';
import { scaled, SEED } from '../../support/seeds.js';
import { affinity, containers, deployment, expression, node, scheduleOn } from './support.js';

const numRuns = scaled(120);
const PLUGINS =
  '--enable-admission-plugins=PodNodeSelector,PodTolerationRestriction,ExtendedResourceToleration';
const GPU = 'example.com/gpu';
const NOTE = 'scheduler.alpha.kubernetes.io';

const NODES = Object.entries({ plain: undefined, infra: 'dedicated', walled: 'walled', gpu: GPU }).map(
  ([pool, key]) =>
    node(
      pool,
      { pool, 'kubernetes.io/hostname': pool, ...(key && { tainted: 'yes' }) },
      { taints: key ? [{ key, value: 'x', effect: 'NoSchedule' }] : [] },
    ),
);

const sometimes = (arbitrary) => fc.oneof(fc.constant(undefined), arbitrary);
const pool = fc.constantFrom(...NODES.map(({ metadata }) => metadata.name));
const selector = fc.oneof(fc.record({ pool }), fc.constant({ tainted: 'yes' }));
const entries = fc.subarray([
  exists('dedicated'),
  equal('walled', 'x'),
  { key: 'walled', value: 'x' },
  exists(GPU),
]);
const NODE_DOWN = ['not-ready', 'unreachable'].map((name) => timed(`node.kubernetes.io/${name}`, 300));
const allowed = fc
  .tuple(
    entries,
    fc.constantFrom([], NODE_DOWN, NODE_DOWN, [...NODE_DOWN, exists('node.kubernetes.io/memory-pressure')]),
  )
  .map((lists) => lists.flat());

const PAIRS = fc.record({
  own: fc.record({ tolerations: entries, nodeSelector: sometimes(sometimes(selector)) }),
  limits: sometimes(fc.constantFrom({ [GPU]: 1 }, { cpu: '1m' })),
  runtime: sometimes(fc.record({ nodeSelector: sometimes(selector), tolerations: entries })),
  forced: sometimes(sometimes(selector)),
  defaults: sometimes(entries),
  whitelist: sometimes(sometimes(allowed)),
  volume: sometimes(sometimes(pool)),
});

/** The objects of one pair, each with its path in the API, and the pod. */
function objectsOf({ own, limits, runtime, forced, defaults, whitelist, volume }, index) {
  const name = `pair-${index}`;
  const annotations = {
    [`${NOTE}/node-selector`]: forced && Object.entries(forced)[0].join('='),
    [`${NOTE}/defaultTolerations`]: JSON.stringify(defaults),
    [`${NOTE}/tolerationsWhitelist`]: JSON.stringify(whitelist),
  };
  const size = { storage: '1Gi' };
  const accessModes = ['ReadWriteOnce'];
  const required = affinity(expression('pool', 'In', volume)).affinity.nodeAffinity
    .requiredDuringSchedulingIgnoredDuringExecution;
  const around = [
    ['/api/v1/namespaces', { apiVersion: 'v1', kind: 'Namespace', metadata: { name, annotations } }],
    runtime && [
      '/apis/node.k8s.io/v1/runtimeclasses',
      {
        apiVersion: 'node.k8s.io/v1',
        kind: 'RuntimeClass',
        metadata: { name },
        handler: 'any',
        scheduling: runtime,
      },
    ],
    volume && [
      '/api/v1/persistentvolumes',
      {
        apiVersion: 'v1',
        kind: 'PersistentVolume',
        metadata: { name },
        spec: { capacity: size, accessModes, local: { path: '/data' }, nodeAffinity: { required } },
      },
    ],
    volume && [
      `/api/v1/namespaces/${name}/persistentvolumeclaims`,
      {
        apiVersion: 'v1',
        kind: 'PersistentVolumeClaim',
        metadata: {
          name: 'data',
          namespace: name,
          annotations: { 'pv.kubernetes.io/bind-completed': 'yes' },
        },
        spec: { volumeName: name, accessModes, resources: { requests: size } },
      },
    ],
  ].filter(Boolean);
  const spec = {
    ...own,
    containers: [{ ...containers[0], resources: { limits } }],
    runtimeClassName: runtime && name,
    volumes: volume && [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }],
  };
  return { name, around, pod: { apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace: name }, spec } };
}

async function clusterWith(nodes, objects) {
  const cluster = await startControlPlane([PLUGINS]);
  onTestFinished(cluster.stop);
  for (const [path, object] of objects) await cluster.create(path, object);
  await cluster.run(nodes, { [GPU]: '1000' });
  return cluster;
}

const decided = (cluster) =>
  cluster.until('the scheduler', async () => {
    const pods = await cluster.list('/api/v1/pods');
    return pods.every(isDecided) && pods;
  });

it.skipIf(!hasControlPlane)(
  'admits and schedules each pod as the real ones do',
  { timeout: 600_000 },
  async () => {
    const pairs = fc.sample(PAIRS, { seed: SEED, numRuns, unbiased: true }).map(objectsOf);
    const cluster = await clusterWith(
      NODES,
      pairs.flatMap(({ around }) => around),
    );
    const refused = new Set();
    for (const { name, pod } of pairs) {
      const copies = NODES.map(({ metadata }) => ({
        metadata: { name: metadata.name },
        spec: { ...pod.spec, ...affinity(expression('kubernetes.io/hostname', 'In', metadata.name)) },
      }));
      await Promise.all(
        copies.map((copy) =>
          cluster.create(`/api/v1/namespaces/${name}/pods`, copy).catch(() => refused.add(name)),
        ),
      );
    }
    const bound = (await decided(cluster)).filter(({ spec }) => spec.nodeName);
    const real = pairs.map(({ name }) => [
      name,
      refused.has(name),
      bound.flatMap(({ metadata }) => (metadata.namespace === name ? metadata.name : [])).sort(),
    ]);

    const ours = scheduleOn(
      NODES,
      pairs.flatMap(({ around, pod }) => [...around.map(([, object]) => object), pod]),
    );
    const isRefused = (name) =>
      ours.messages('nowhere-to-run').some((text) => text.startsWith(`Pod ${name}/${name}: the API server`));
    expect(pairs.map(({ name }) => [name, isRefused(name), ours.nodesOf(name)])).toEqual(real);
    expect([refused.size > numRuns / 20, bound.length > numRuns / 2]).toEqual([true, true]);
  },
);

it.skipIf(!hasControlPlane)('names the hard spreads that leave replicas Pending', async () => {
  const options = [1, 2].flatMap((replicas) =>
    [undefined, 'Honor'].flatMap((nodeTaintsPolicy) =>
      [undefined, 'Ignore'].flatMap((nodeAffinityPolicy) =>
        [undefined, { pool: 'plain' }].map((nodeSelector) => ({
          replicas,
          nodeTaintsPolicy,
          nodeAffinityPolicy,
          nodeSelector,
        })),
      ),
    ),
  );
  const workloads = options.map(({ replicas, nodeSelector, ...policies }, index) => {
    const app = `app-${index}`;
    const spread = {
      maxSkew: 1,
      topologyKey: 'kubernetes.io/hostname',
      whenUnsatisfiable: 'DoNotSchedule',
      labelSelector: { matchLabels: { app } },
      ...policies,
    };
    const object = deployment(app, { nodeSelector, topologySpreadConstraints: [spread] });
    return { ...object, spec: { ...object.spec, replicas } };
  });
  const cluster = await clusterWith(
    NODES,
    workloads.map((each) => ['/apis/apps/v1/namespaces/default/deployments', each]),
  );
  await cluster.until('all pods', async () => (await cluster.list('/api/v1/pods')).length === 24);
  const pending = (await decided(cluster)).flatMap(({ metadata, spec }) =>
    spec.nodeName ? [] : metadata.labels.app,
  );
  const named = scheduleOn(NODES, workloads)
    .messages('taint-blocks')
    .join()
    .match(/app-\d+/g);
  expect(named.sort()).toEqual(pending.sort());
});
