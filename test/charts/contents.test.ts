import { expect, it } from 'vitest';
import { contentsOf } from '../../src/charts/probe/contents.js';
import { INFRA } from '../support/charts.js';

const JSON_LIST = JSON.stringify([INFRA]);

it.each([
  ['data', { job: { tolerations: [INFRA] } }, 'job.tolerations'],
  [
    'a variable',
    {
      env: [
        { name: 'A', value: '1' },
        { name: 'JOBS', value: JSON_LIST },
      ],
    },
    'env.JOBS.value',
  ],
  ['a flag', { args: ['run', `--tolerations=${JSON_LIST}`] }, 'args.--tolerations'],
  ['a taint in a flag', { args: ['--allow=dedicated=infra:NoSchedule'] }, 'args.--allow'],
  ['YAML in YAML', { file: `pod: |\n  tolerations: ${JSON_LIST}\n` }, 'file.pod.tolerations'],
  ['lines of properties', { file: `size=2\njob.tolerations = '${JSON_LIST}'\n` }, 'file["job.tolerations"]'],
])('reads a list from %s', (_, value, place) => {
  expect([...contentsOf(value, [], value).lists]).toEqual([[place, [INFRA]]]);
});

it('takes no address, time or node requirement for a toleration', () => {
  const value = { host: 'db:', at: '12:30', matchExpressions: [{ key: 'zone', operator: 'Exists' }] };
  expect(contentsOf(value, [], value).lists.size).toBe(0);
});
