import { expect, it } from 'vitest';
import { nearMiss } from '../../src/plan/schedule/near-miss.js';

it.each([
  ['0950', 'the value is "0950", which Gt does not take for a number because of its leading zero'],
  ['high', 'the value is "high", which Gt does not take for a number'],
  ['850', 'the value is "850", not above 900'],
])('says why Gt 900 misses the value %s', (value, difference) => {
  const toleration = { key: 'uptime', operator: 'Gt', value: '900' };
  expect(nearMiss(toleration, [{ key: 'uptime', value, effect: 'NoSchedule' }]).difference).toBe(difference);
});
