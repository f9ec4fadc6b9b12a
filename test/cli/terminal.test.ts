import { describe, expect, it } from 'vitest';
import { deployment, stream } from '../support/objects.js';
import { project } from '../support/project.js';

const TEXT = 'a\n  ::notice::mine\nb ##[group]mine';
const env = { GITHUB_ACTIONS: 'true' };

const start = () =>
  project({
    'web.yaml': stream(deployment('web', { nodeSelector: { zone: TEXT }, tolerations: [{ key: TEXT }] })),
    'tolerate.yaml': { pools: { all: {} }, use: ['arm64'], components: { app: { manifests: 'web.yaml' } } },
  });

describe('in GitHub Actions', () => {
  it.each(['schedule', 'explain', 'explain --format json', 'generate --check', 'inject --check web.yaml'])(
    "the user's text is no workflow command in the log of %s",
    (command) => {
      const { stdout, stderr } = start().run(command.split(' '), { env });
      // The runner reads one command a line, so our own annotations may hold anything.
      const log = `${stdout}${stderr}`.split('\n').filter((line) => !/^::\w+ .*title=/.test(line));
      expect(log.join('\n')).toContain('mine');
      expect(log.filter((line) => /^\s*::|##\[/.test(line))).toEqual([]);
    },
  );

  it('data keeps its meaning', () => {
    const p = start();
    const json = ['explain', '--format', 'json'];
    expect(JSON.parse(p.run(json, { env }).stdout).workloads[0].tolerations[0].key).toBe(TEXT);
    expect(p.run(['inject', 'web.yaml'], { env }).stdout).toContain('::notice::mine');
  });
});
