import { expect, it } from 'vitest';
import { effectOf } from '../../src/kube/effect.js';

const deployment = { group: 'apps', kind: 'Deployment' };
const valid = { key: 'dedicated', operator: 'Equal', value: 'infra', effect: 'NoSchedule' };

it('a valid toleration restarts the pods', () => {
  expect(effectOf(deployment, {}, { tolerations: [valid] })).toBe('restarts');
});

it.each(Object.keys(valid))('a toleration whose %s is not a string cannot be applied', (field) => {
  expect(effectOf(deployment, {}, { tolerations: [{ ...valid, [field]: 5 }] })).toBe('cannot be applied');
});
