import { expect, it } from 'vitest';
import { generate, init, inject } from '../../src/index.js';
import { enter } from '../support/library.js';
import { deployment, stream } from '../support/objects.js';

const TAINT = 'dedicated=infra:NoSchedule';
const web = stream(deployment('web'));

it.each([
  { check: true },
  { check: true, write: true },
  { stdout: true },
  { write: false },
  { preview: true },
])('generate(%j) works out the files, and writes none', async (options) => {
  const p = enter({ 'web.yaml': web });
  const spec = { tolerations: [TAINT], components: { web: { manifests: 'web.yaml' } } };
  const { files, upToDate } = await generate({ spec, ...options });
  expect([files.length > 0, upToDate, p.exists('generated')]).toEqual([true, false, false]);
});

it.each([{ stdout: true }, { write: false }])('init(%j) writes no spec', async (options) => {
  const p = enter({ 'web.yaml': web });
  expect((await init(options)).text).toContain('web.yaml');
  expect(p.exists('tolerate.yaml')).toBe(false);
});

it.each(['toleration', 'tolerations'])('init and inject take "%s"', async (name) => {
  enter({ 'web.yaml': web });
  expect((await init({ [name]: [TAINT] })).text).toContain('dedicated');
  expect((await inject({ [name]: [TAINT], text: web })).output).toContain('key: dedicated');
});
