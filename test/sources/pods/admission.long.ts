import { isDeepStrictEqual } from 'node:util';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { inject } from '../../../src/commands/inject.js';
import { selectorRequirements } from '../../../src/kube/node-selection.js';
import { sample } from '../../commands/schedule/generators.js';
import { affinity } from '../../commands/schedule/support.js';
import { hasControlPlane } from '../../support/control-plane.js';
import { equal, exists, podOf, stream, timed, workload } from '../../support/objects.js';
import { objectsOf, tools } from '../../support/project.js';
import { scaled, SEED } from '../../support/seeds.js';
import { layer, placement, POOLS } from './generators.js';
import { applyKyverno, generatePolicies, OF_DAEMON_SET, pod, startAdmission } from './support.js';

const SPECS = scaled(4);

let cluster;
beforeAll(async () => {
  if (hasControlPlane) cluster = await startAdmission();
});
afterAll(() => cluster?.stop());

const placed = ({ tolerations = [], nodeSelector = {}, affinity }) => ({
  tolerations,
  nodeSelector,
  affinity,
});

/** What `inject` makes of pods. It stops at one that rules its pool out, which a policy treats like a DaemonSet's. */
async function injected(component, pods, clashes = '') {
  const objects = pods.map(({ metadata: { name, ownerReferences }, spec }) =>
    workload(
      ownerReferences || clashes.includes(`Deployment ${name} `) ? 'DaemonSet' : 'Deployment',
      name,
      spec,
    ),
  );
  return inject({ component, text: stream(...objects) }).then(
    ({ output }) => objectsOf(output).map((each) => placed(podOf(each))),
    (failure) => {
      if (clashes || failure.diagnostics.some(({ code }) => !code.endsWith('-clash'))) throw failure;
      return injected(component, pods, failure.message);
    },
  );
}

it.skipIf(!hasControlPlane || !tools.kyverno)(
  'takes in namespaces by a wildcard, and keeps their pods off a pool',
  async () => {
    const top = { pools: { spot: { labels: { pool: 'spot' } } } };
    const layers = { 'wild-one': { pods: { namespaces: 'wild-*' }, avoid: 'spot' } };
    const pods = [
      ['free', 'wild-one'],
      ['bound', 'wild-one', { nodeSelector: { pool: 'spot' } }],
      ['tame', 'default'],
    ].map(([name, namespace, spec]) => pod(name, spec, { namespace }));
    await cluster.install(await generatePolicies('policy', layers, top), ['wild-one']);
    const wanted = affinity({
      matchExpressions: [{ key: 'pool', operator: 'NotIn', values: ['spot'] }],
    }).affinity;
    for (const admitted of [
      await cluster.admit(pods),
      applyKyverno(await generatePolicies('kyverno', layers, top), 'wild-one', pods),
    ])
      expect(admitted.map(({ spec }) => spec.affinity)).toEqual([wanted, undefined, undefined]);
  },
);

/** A policy is refused that tolerates every NoExecute taint, unless it names the API server's own two as well. */
function honourable(layer) {
  const isWide = layer.tolerations.some(({ key, effect }) => !key && effect === 'NoExecute');
  const own = ['not-ready', 'unreachable'].map((name) => `node.kubernetes.io/${name}:NoExecute`);
  return isWide ? { ...layer, tolerations: [...layer.tolerations, ...own] } : layer;
}

const FORMS = [
  {
    emit: 'policy',
    isMissing: !hasControlPlane,
    podsPerSpec: 25,
    install: (p, components) => cluster.install(p, components),
    // The API server adds its own entries before a policy sees the pod.
    asSeen: (pods) =>
      cluster.admit(pods.map((each) => ({ ...each, metadata: { ...each.metadata, namespace: 'default' } }))),
    admit: (p, component, pods) => cluster.admit(pods),
  },
  // Kyverno compiles the policy again for each pod.
  {
    emit: 'kyverno',
    isMissing: !tools.kyverno,
    podsPerSpec: 5,
    install() {},
    asSeen: (pods) => pods,
    admit: applyKyverno,
  },
];

for (const { emit, isMissing, podsPerSpec, install, asSeen, admit } of FORMS) {
  describe.skipIf(isMissing)(`emit: ${emit}`, () => {
    async function installed(layers) {
      const p = await generatePolicies(emit, layers, { pools: POOLS });
      await install(p, Object.keys(layers));
      return p;
    }

    async function specsAfter(component, given, pods) {
      const p = await installed({ [component]: given });
      return (await admit(p, component, pods)).map(({ spec }) => spec);
    }

    it('gives generated pods what inject gives them, and nothing more the second time', async () => {
      const layers = Object.fromEntries(
        sample(layer, SPECS, SEED).map((each, index) => [`s${index}`, honourable(each)]),
      );
      const p = await installed(layers);
      const outcomes = new Set();
      for (const [index, name] of Object.keys(layers).entries()) {
        const pods = sample(placement, podsPerSpec, SEED * 1000 + index).map((spec, number) =>
          pod(`${name}/p${number}`, spec, number % 5 === 0 && OF_DAEMON_SET),
        );
        const seen = await asSeen(pods);
        const wanted = await injected(name, seen);
        const again = wanted.map((spec, number) =>
          pod(`${name}/q${number}`, spec, number % 5 === 0 && OF_DAEMON_SET),
        );
        const got = (await admit(p, name, [...pods, ...again])).map(({ spec }) => placed(spec));
        for (const [number, each] of wanted.entries()) {
          const had = placed(seen[number].spec);
          const story = JSON.stringify({ layer: layers[name], had });
          expect.soft(got[number], story).toEqual(each);
          expect.soft(got[number + pods.length], `again: ${story}`).toEqual(each);
          outcomes.add(
            isDeepStrictEqual({ ...each, tolerations: [] }, { ...had, tolerations: [] }) ? 'free' : 'pinned',
          );
        }
      }
      expect([...outcomes].sort()).toEqual(['free', 'pinned']);
    });

    it('pins no pod that has its node already, and changes none that it does not choose', async () => {
      const labels = { 'example.com/role': 'job' };
      const matchFields = [{ key: 'metadata.name', operator: 'In', values: ['one'] }];
      const specs = await specsAfter('chosen', { pods: { labels }, runOn: 'slow' }, [
        pod('chosen/plain', {}, { labels }),
        pod('chosen/daemon', {}, { labels, ...OF_DAEMON_SET }),
        pod('chosen/bound', { nodeName: 'one' }, { labels }),
        pod('chosen/aimed', affinity({ matchFields }), { labels }),
        pod('chosen/unlabelled'),
        pod('default/elsewhere', {}, { labels }),
      ]);
      const tolerates = ({ tolerations = [] }) => tolerations.some(({ key }) => key === 'a');
      expect(specs.map(tolerates)).toEqual([true, true, true, true, false, false]);
      expect(specs.map(({ nodeSelector }) => nodeSelector)).toEqual([POOLS.slow.labels, ...Array(5)]);
    });

    it('lifts the time limit on a taint that is tolerated without one', async () => {
      const [key, any] = [
        'node.kubernetes.io/unreachable',
        { operator: 'Exists', effect: 'NoExecute', tolerationSeconds: 9 },
      ];
      const specs = await specsAfter('lifted', { tolerations: [`${key}:NoExecute`] }, [
        pod('lifted/plain'),
        pod('lifted/twin', { tolerations: [timed(key, 30)] }),
        pod('lifted/wider', { tolerations: [any] }),
      ]);
      const deciding = ({ tolerations }) => tolerations.find((each) => !each.key || each.key === key);
      expect(specs.map(deciding)).toEqual(Array(3).fill(exists(key, 'NoExecute')));
    });

    it('leaves the selection of a pod that it would strand', async () => {
      const requiring = (...matchExpressions) => affinity({ matchExpressions });
      const inPool = (...values) => ({ key: 'example.com/pool', operator: 'In', values });
      const preferredDuringSchedulingIgnoredDuringExecution = [
        { weight: 5, preference: { matchExpressions: selectorRequirements(POOLS.slow.labels) } },
      ];
      const own = [
        { nodeSelector: { disk: 'hdd' } },
        requiring(inPool('spare')),
        requiring({ key: 'disk', operator: 'DoesNotExist' }),
        { affinity: { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution } } },
      ];
      const pods = own.map((spec, index) => pod(`strand/p${index}`, spec));
      const given = { runOn: ['fast', 'slow'], prefer: 'slow', nodeSelector: { disk: 'ssd' } };
      const specs = await specsAfter('strand', given, pods);
      const selection = ({ nodeSelector, affinity }) => ({ nodeSelector, affinity });
      expect(specs.slice(0, 3).map(selection)).toEqual(own.slice(0, 3));
      expect(placed(specs[3])).toEqual((await injected('strand', await asSeen(pods.slice(3))))[0]);
    });

    it('draws a pod to a pool that it is not kept on', async () => {
      const [spec] = await specsAfter('drawn', { prefer: 'spare' }, [pod('drawn/plain')]);
      const preference = { matchExpressions: selectorRequirements(POOLS.spare.labels) };
      expect(spec.affinity.nodeAffinity).toEqual({
        preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, preference }],
      });
    });

    it("changes the limit of a node's troubles, but not for a DaemonSet's pod", async () => {
      const [down, gone] = ['not-ready', 'unreachable'].map((name) => `node.kubernetes.io/${name}`);
      const lifted = [exists(down, 'NoExecute'), exists(gone, 'NoExecute')];
      const [plain, daemon] = await specsAfter('limits', { tolerations: [timed(down, 30)] }, [
        pod('limits/plain', { tolerations: [timed(down, 300), timed(gone, 300)] }),
        pod('limits/daemon', { tolerations: lifted }, OF_DAEMON_SET),
      ]);
      expect(plain.tolerations).toEqual([timed(down, 30), timed(gone, 300)]);
      expect(daemon.tolerations).toEqual(lifted);
    });

    it('keeps text as text, and the longest limit whole', async () => {
      const tolerations = [equal('object.spec', 'true'), equal('null', '1.10'), timed('a', 2 ** 53 - 1)];
      const [spec] = await specsAfter('123', { tolerations }, [pod('123/plain')]);
      expect(spec.tolerations.slice(-3)).toEqual(tolerations);
    });

    it('does nothing once it is skipped', async () => {
      const pods = [pod('skipped/plain')];
      const p = await installed({ skipped: { runOn: 'fast', skip: true }, unskipped: { runOn: 'fast' } });
      const [{ spec }] = await admit(p, 'skipped', pods);
      expect(placed(spec)).toEqual(placed((await asSeen(pods))[0].spec));
    });
  });
}
