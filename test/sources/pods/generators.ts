import fc from 'fast-check';
import { timed } from '../../support/objects.js';

const oneOf = fc.constantFrom;
const sometimes = (arbitrary) => fc.oneof(fc.constant(undefined), fc.constant(undefined), arbitrary);

export const POOLS = {
  fast: { labels: { 'example.com/pool': 'fast', cores: '16' }, taints: ['a=1:NoSchedule', 'b:NoExecute'] },
  slow: { labels: { 'example.com/pool': 'slow', spot: 'true' }, taints: ['a:NoSchedule'] },
  spare: { labels: { 'example.com/pool': 'spare', spot: 'true' } },
};

const NOT_READY = 'node.kubernetes.io/not-ready';
const key = oneOf('a', 'a', 'b');
const matcher = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.record({ key, operator: oneOf(undefined, 'Equal'), value: oneOf(undefined, '1') }),
  },
  { weight: 3, arbitrary: fc.record({ key, operator: oneOf('Exists') }) },
  { weight: 1, arbitrary: oneOf({ operator: 'Exists' }) },
);
const effect = fc.oneof(
  fc.record({ effect: oneOf(undefined, 'NoSchedule', 'NoSchedule') }),
  fc.record({ effect: oneOf('NoExecute'), tolerationSeconds: oneOf(undefined, 0, 60) }),
);
const toleration = fc.oneof(
  { weight: 9, arbitrary: fc.tuple(matcher, effect).map((parts) => Object.assign({}, ...parts)) },
  { weight: 1, arbitrary: oneOf(timed(NOT_READY, 30), timed(NOT_READY, 300)) },
);

export const layer = fc.record({
  tolerations: fc.array(toleration, { minLength: 1, maxLength: 5 }),
  allowOn: sometimes(oneOf('fast', 'slow')),
  runOn: oneOf(undefined, 'fast', 'slow', ['fast', 'slow'], ['slow', 'spare']),
  prefer: sometimes(oneOf('fast', 'slow')),
  nodeSelector: sometimes(oneOf({ disk: 'ssd' })),
});

const LABELS = { 'example.com/pool': ['fast', 'slow'], cores: ['16', '4'], spot: ['true'], zone: ['x'] };
const label = oneOf(...Object.keys(LABELS));
const requirement = fc.oneof(
  label.chain((name) =>
    fc.record({
      key: oneOf(name),
      operator: oneOf('In', 'NotIn'),
      values: fc.subarray(LABELS[name], { minLength: 1 }),
    }),
  ),
  fc.record({ key: label, operator: oneOf('Exists', 'DoesNotExist') }),
  fc.record({ key: label, operator: oneOf('Gt', 'Lt'), values: oneOf(['8'], ['20']) }),
);
const terms = fc.array(
  fc.record({ matchExpressions: fc.array(requirement, { minLength: 1, maxLength: 2 }) }),
  {
    minLength: 1,
    maxLength: 2,
  },
);

export const placement = fc.record({
  tolerations: fc.option(fc.array(toleration, { maxLength: 5 }), { nil: undefined }),
  nodeSelector: sometimes(label.chain((name) => oneOf(...LABELS[name]).map((value) => ({ [name]: value })))),
  affinity: sometimes(
    terms.map((nodeSelectorTerms) => ({
      nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
    })),
  ),
});
