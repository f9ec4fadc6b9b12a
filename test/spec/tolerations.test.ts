import fc from 'fast-check';
import { expect, it } from 'vitest';
import { explain, InputError } from '../../src/index.js';
import { EVERY, formatPath, parsePattern } from '../../src/kube/path.js';
import { formatToleration } from '../../src/kube/toleration.js';
import { tolerationProblems } from '../../src/kube/validation.js';
import { codesOf, failureOf } from '../support/library.js';
import { equal, exists } from '../support/objects.js';

const read = (entry) =>
  explain({ text: `components: {app: {helm: {paths: [t]}}}\ntolerations:\n  - ${entry}` });
const textOf = (...pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 7 }).map((list) => list.join(''));

it.each([
  ['a=b:NoExecute', equal('a', 'b', 'NoExecute')],
  ['example.com/a:NoSchedule', exists('example.com/a')],
  ['a=b:*', { key: 'a', operator: 'Equal', value: 'b' }],
  ['a:*', { key: 'a', operator: 'Exists' }],
  ['a=:NoSchedule', equal('a', '')],
  ['{key: a}', { key: 'a' }],
  ['{key: a, value: , effect: null}', { key: 'a' }],
  ['{key: 1, value: true}', { key: '1', value: 'true' }],
  ['{key: a, value: 1.10}', { key: 'a', value: '1.10' }],
  ['{key: a, value: 010}', { key: 'a', value: '010' }],
  ['{key: a, value: 2024-01-01}', { key: 'a', value: '2024-01-01' }],
  [
    '{key: a, effect: NoExecute, tolerationSeconds: -1}',
    { key: 'a', effect: 'NoExecute', tolerationSeconds: -1 },
  ],
])('reads %s', async (entry, toleration) => {
  expect((await read(entry)).workloads[0].tolerations).toEqual([toleration]);
});

it.each([
  ['{key: a, operator: Gt, value: 5}', 'invalid-toleration'],
  ['{key: a, operator: Gt, value: 9223372036854775807}', 'invalid-toleration'],
  ['a=${TIER}:NoSchedule', 'placeholder'],
  ['a=${TIER:=gold}:NoSchedule', 'placeholder'],
])('lets %s pass with a warning', async (entry, code) => {
  expect(codesOf(await read(entry))).toContain(code);
});

it('refuses a number beyond 64 bits', async () => {
  const failure = await failureOf(read('{key: a, operator: Gt, value: 9223372036854775808}'));
  expect(codesOf(failure)).toEqual(['invalid-value']);
});

it('gives any taint string a diagnostic, or the valid toleration that it spells', async () => {
  const piece = textOf('a', 'a', 'B1', '/', '.', '-', '=', ':', '*', ' ', '\n', '"', '${', '}', 'é');
  const taint = fc
    .tuple(piece, fc.constantFrom('', ':NoSchedule', ':NoExecute', ':*'))
    .map((parts) => parts.join(''));
  const property = fc.asyncProperty(taint, async (text) => {
    const outcome = await read(JSON.stringify(text)).catch((failure) => failure);
    if (outcome instanceof InputError) return outcome.diagnostics.every(({ at }) => at.line === 3);
    const [toleration] = outcome.workloads[0].tolerations;
    expect(formatToleration(toleration)).toBe(text);
    expect(tolerationProblems(toleration).filter(({ conditional }) => !conditional)).toEqual([]);
  });
  await fc.assert(property, { seed: 3, numRuns: 600 });
});

it('reads every path that it prints', () => {
  const key = textOf('a', '.', '[', ']', '"', "'", '\\', '*', ' ', '\n', '0');
  const path = fc.tuple(key, fc.array(fc.oneof(key, fc.nat(99), fc.constant(EVERY))));
  const property = fc.property(path, ([first, rest]) => {
    expect(parsePattern(formatPath([first, ...rest]))).toEqual([first, ...rest]);
  });
  fc.assert(property, { seed: 4, numRuns: 1000 });
});

it('gives any values path a diagnostic, or the place that it spells', async () => {
  const path = textOf('a', 'a', '__proto__', '.', '.b', '[', ']', '[0]', '[*]', '["x.y"]', '"', '\\', ' ');
  const property = fc.asyncProperty(path, async (text) => {
    const spec = JSON.stringify({ components: { app: { helm: { paths: [text] } } } });
    const outcome = await explain({ text: spec }).catch((failure) => failure);
    if (!(outcome instanceof InputError))
      expect(parsePattern(outcome.workloads[0].path)).toEqual(parsePattern(text));
  });
  await fc.assert(property, { seed: 5, numRuns: 400 });
});
