import { expect, it } from 'vitest';
import { project } from '../support/project.js';

it('reports a failure that it does not expect as a bug, with exit code 4', () => {
  const p = project({
    'fault.cjs':
      "Array.prototype.findLast = Array.prototype.toSorted = () => { throw new Error('planted'); };",
  });
  p.write({ 'tolerate.yaml': { components: { app: { manifests: 'web.yaml' } } }, 'web.yaml': 'a: b' });
  const { status, stdout } = p.run(['audit', '--format', 'json'], {
    env: { NODE_OPTIONS: `--require ${p.path('fault.cjs')}` },
  });
  expect(JSON.parse(stdout).findings).toMatchObject([
    { code: 'bug', message: expect.stringContaining('planted') },
  ]);
  expect(status).toBe(4);
});
