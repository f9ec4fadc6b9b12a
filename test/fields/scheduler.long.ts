import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { explain, generate } from '../../src/index.js';
import { generateNodes, podSpec, sample } from '../commands/schedule/generators.js';
import { pod } from '../commands/schedule/support.js';
import { hasControlPlane, startControlPlane, tryOnEachNode } from '../support/control-plane.js';
import { enter } from '../support/library.js';
import { exists, stream } from '../support/objects.js';
import { tools } from '../support/project.js';
import { SEED } from '../support/seeds.js';

const ZONE = 'example.com/zone';
const TAINT = { key: 'dedicated', effect: 'NoSchedule' };

const pools = Object.fromEntries(
  ['web', 'db'].flatMap((tier) =>
    ['a', 'b'].map((zone) => [`${tier}-${zone}`, { labels: { tier, [ZONE]: zone }, taints: [TAINT] }]),
  ),
);
const poolNames = Object.keys(pools);

/** Three nodes of each pool, and four of none. */
const nodes = generateNodes(16, SEED).map(({ metadata, ...node }, index) => {
  const pool = index < 12 && pools[poolNames[index % 4]];
  const labels = { ...metadata.labels, ...(pool ? pool.labels : { tier: '' }) };
  return { ...node, metadata: { ...metadata, labels }, ...(pool && { spec: { taints: [TAINT] } }) };
});

const request = fc.record(
  {
    runOn: fc.subarray(poolNames, { minLength: 1 }),
    prefer: fc.constantFrom(...poolNames),
    nodeSelector: fc.constantFrom({ tier: null }, { tier: null, [ZONE]: null }, { cores: null }),
  },
  { requiredKeys: ['runOn'] },
);

/** The pod as it was, but for the keys that the spec takes out, and allowed on the pools. */
function unpinned(spec, { nodeSelector = {} }) {
  const kept = Object.entries(spec.nodeSelector ?? {}).filter(([key]) => !(key in nodeSelector));
  return {
    ...spec,
    nodeSelector: Object.fromEntries(kept),
    tolerations: [...spec.tolerations, exists(TAINT.key)],
  };
}

const isIn = (names) => (node) =>
  names.some((name) =>
    Object.entries(pools[name].labels).every(([key, value]) => node.metadata.labels[key] === value),
  );

/** For each pod, the nodes to which the real scheduler binds it. */
async function nodesThatFit(pods) {
  const cluster = await startControlPlane();
  onTestFinished(cluster.stop);
  await cluster.run(nodes);
  return tryOnEachNode(cluster, pods, nodes);
}

it.skipIf(!hasControlPlane || !tools.kustomize)(
  'leaves a pod exactly the nodes that both it and the spec allow, and refuses only where there are none',
  async () => {
    const cases = sample(fc.tuple(podSpec, request), 24, SEED).map(([spec, asked], index) => ({
      name: `p${index}`,
      spec,
      asked,
    }));
    const filesFor = (some) => ({
      'pods.yaml': stream(...some.map(({ name, spec }) => pod(name, spec))),
      'tolerate.yaml': {
        pools,
        components: {
          app: {
            manifests: 'pods.yaml',
            workloads: some.map(({ name, asked }) => ({ match: { name }, ...asked })),
          },
        },
      },
    });
    const p = enter(filesFor(cases));
    const { diagnostics = [] } = await explain().catch((failure) => failure);
    const refusals = diagnostics.filter(({ code }) => code === 'pool-clash');
    p.write(
      filesFor(
        cases.filter(({ name }) => !refusals.some(({ message }) => message.startsWith(`Pod ${name} `))),
      ),
    );
    await generate();

    const before = cases.map(({ name, spec, asked }) => pod(`was-${name}`, unpinned(spec, asked)));
    const fitting = await nodesThatFit([...p.build('generated/app'), ...before]);
    const namesOf = (some) => some.map(({ metadata }) => metadata.name).join();
    const expected = cases.map(({ name, asked }) =>
      namesOf(fitting(`was-${name}`).filter(isIn(asked.runOn))),
    );
    expect(cases.map(({ name }) => namesOf(fitting(name)))).toEqual(expected);
    expect(expected.filter(Boolean).length).toBeGreaterThan(cases.length / 4);
  },
);
