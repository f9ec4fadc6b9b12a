import fc from 'fast-check';
import { affinity, node } from './support.js';

const oneOf = fc.constantFrom;
const sometimes = (arbitrary, weight = 1) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: 3 }, { arbitrary, weight });

/** Plain data without absent fields, and the same for the same seed. */
export const sample = (arbitrary, numRuns, seed) =>
  JSON.parse(JSON.stringify(fc.sample(arbitrary, { numRuns, seed, unbiased: true })));

const LABELS = { tier: ['web', 'db', ''], 'example.com/zone': ['a', 'b'], cores: ['2', '08', '16', 'many'] };
const taintKey = oneOf(
  ...['dedicated', 'dedicated', 'example.com/gpu'],
  ...['not-ready', 'unschedulable', 'disk-pressure', 'network-unavailable'].map(
    (name) => `node.kubernetes.io/${name}`,
  ),
);
const taintValue = oneOf(undefined, 'web', 'db');
const EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'];

const labels = (weight) =>
  fc.record(
    Object.fromEntries(
      Object.entries(LABELS).map(([key, values]) => [key, sometimes(oneOf(...values), weight)]),
    ),
  );

const nodeFields = fc.record({
  labels: labels(9),
  taints: fc.uniqueArray(fc.record({ key: taintKey, value: taintValue, effect: oneOf(...EFFECTS) }), {
    maxLength: 2,
    selector: ({ key, effect }) => key + effect,
  }),
  unschedulable: sometimes(fc.constant(true)),
});

export const generateNodes = (amount, seed) =>
  sample(nodeFields, amount, seed).map(({ labels, ...spec }, index) =>
    node(`n${index}`, { ...labels, 'kubernetes.io/hostname': `n${index}` }, spec),
  );

const anyEffect = oneOf(undefined, ...EFFECTS);
const toleration = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({
      key: taintKey,
      operator: oneOf(undefined, 'Equal'),
      value: taintValue,
      effect: anyEffect,
    }),
  },
  { weight: 4, arbitrary: fc.record({ key: taintKey, operator: oneOf('Exists'), effect: anyEffect }) },
  { weight: 1, arbitrary: fc.record({ operator: oneOf('Exists'), effect: anyEffect }) },
);

const nodeName = oneOf('n0', 'n1', 'n2');
const expression = oneOf(...Object.entries({ ...LABELS, 'kubernetes.io/hostname': ['n3', 'n4'] })).chain(
  ([key, values]) =>
    fc.oneof(
      fc.record({
        key: oneOf(key),
        operator: oneOf('In', 'NotIn'),
        values: fc.subarray(values, { minLength: 1 }),
      }),
      fc.record({ key: oneOf(key), operator: oneOf('Exists', 'DoesNotExist') }),
      fc.record({
        key: oneOf('cores'),
        operator: oneOf('Gt', 'Lt'),
        values: fc.tuple(oneOf('2', '8', '10')),
      }),
    ),
);
const field = fc.record({
  key: oneOf('metadata.name'),
  operator: oneOf('In', 'NotIn'),
  values: fc.tuple(nodeName),
});
const term = fc.record({
  matchExpressions: fc.array(expression, { maxLength: 2 }),
  matchFields: sometimes(fc.tuple(field)),
});

const podFields = {
  tolerations: fc.array(toleration, { maxLength: 4 }),
  nodeSelector: sometimes(labels(1), 2),
  affinity: sometimes(
    fc.array(term, { minLength: 1, maxLength: 2 }).map((terms) => affinity(...terms).affinity),
    3,
  ),
  hostNetwork: fc.boolean(),
};
export const podSpec = fc.record(podFields);
export const daemonSpec = fc.record({ ...podFields, nodeName: sometimes(nodeName) });

/** Mostly right, so that one mistake at a time decides the verdict. */
const mostly = (right, wrong) =>
  fc.oneof({ arbitrary: oneOf(...right), weight: 4 }, { arbitrary: wrong, weight: 1 });
const scrap = fc.oneof(
  fc.string({ unit: oneOf(...'aZ9-_./ =é\n'), maxLength: 5 }),
  oneOf(
    ...[63, 64].map((length) => 'a'.repeat(length)),
    ...[253, 254].map((length) => `${'a'.repeat(length)}/b`),
  ),
);
const roughFields = {
  key: mostly(['a', 'example.com/a', 'A_b.c', undefined], scrap),
  value: mostly([undefined, '', 'true', 'A-1'], scrap),
  effect: mostly([...EFFECTS, 'NoExecute', undefined], oneOf('', 'noschedule', 'NoExecute ', '*')),
};
export const roughTaint = fc.record(roughFields);
export const roughToleration = fc.record({
  ...roughFields,
  operator: mostly([undefined, 'Equal', 'Exists'], oneOf('', 'exists', 'In')),
  tolerationSeconds: mostly([undefined], oneOf(0, -1, 300, 1.5)),
});
