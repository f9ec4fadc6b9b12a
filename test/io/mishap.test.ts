import { chmodSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { generate } from '../../src/index.js';
import { chart, from, helmProject, INFRA, pod } from '../support/charts.js';
import { codesOf, enter, failureOf } from '../support/library.js';
import { deployment, kustomization } from '../support/objects.js';
import { tools } from '../support/project.js';

function script(p, lines) {
  p.write({ tool: ['#!/bin/sh', ...lines, ''].join('\n') });
  chmodSync(p.path('tool'), 0o755);
  return p.path('tool');
}

describe.each([
  ['KUSTOMIZE', { kustomize: 'base' }],
  ['HELMFILE', { helmfile: 'helmfile.yaml' }],
])('TOLERATE_%s', (name, app) => {
  it.skipIf(!tools.helm4).for([
    ['kill -KILL $$', 'killed by signal SIGKILL'],
    ['exit 143', 'killed by signal SIGTERM'],
    ['exit 1', 'exit code 1 and no message'],
    ['echo "fatal error: runtime: out of memory" >&2; exit 2', 'not its input: out of memory'],
  ])('ending in "%s" is not blamed on the input', async ([ending, cause], { onTestFinished }) => {
    const p = enter({
      ...kustomization('base', [deployment('web')]),
      'helmfile.yaml': { releases: [{ name: 'app', chart: './chart' }] },
      'tolerate.yaml': { use: ['arm64'], components: { app } },
    });
    vi.stubEnv(`TOLERATE_${name}`, script(p, [ending]));
    onTestFinished(() => void vi.unstubAllEnvs());
    const failure = await failureOf(generate());
    expect([failure.exitCode, codesOf(failure)]).toEqual([3, ['tool-failed']]);
    expect(failure.message).toContain(cause);
  });
});

describe.skipIf(!tools.helm4)('helm, failing for a while', () => {
  /** The real helm, except in the renders whose number passes the shell's `test`. */
  function unsteady(test, ending) {
    const templates = { web: pod('web', `${from('.Values.tolerations')}\nhostname: h{{ randNumeric 12 }}`) };
    const p = helmProject(chart('chart', { values: { tolerations: [] }, templates }));
    const TOLERATE_HELM = script(p, [
      `[ "$1" = template ] && echo >> count && [ "$(wc -l < count)" ${test} ] && { ${ending}; }`,
      `exec "${tools.helm4}" "$@"`,
    ]);
    return { p, first: p.run(['generate'], { env: { TOLERATE_HELM } }) };
  }
  const reset = 'echo "Error: connection reset by peer" >&2; exit 1';

  it.each([
    ['a signal', '-eq 2', 'kill -KILL $$', 'SIGKILL'],
    ['a full disk', '-eq 2', 'echo "Error: write x: no space left on device" >&2; exit 1', 'no space'],
    ['a cause that fails the plain render too', '-ge 2', reset, 'rendered before:\n    Error: connection'],
    ['a failed second look at what is random', '-eq 4', reset, 'rendered before:\n    Error: connection'],
  ])('ends the run on %s, and leaves no answer in the cache', (_, test, ending, cause) => {
    const { p, first } = unsteady(test, ending);
    expect([first.status, first.stderr]).toEqual([3, expect.stringContaining(cause)]);
    expect(p.run(['generate']).status).toBe(0);
    expect(p.values()).toEqual({ tolerations: [INFRA] });
  });

  it('is asked again after one failure that does not point into the chart', () => {
    const { p, first } = unsteady('-eq 2', reset);
    expect([first.status, p.values()]).toEqual([0, { tolerations: [INFRA] }]);
  });

  it('is reported as tool-failed', () => {
    const { p } = unsteady('-ge 2', reset);
    const env = { TOLERATE_HELM: p.path('tool'), GITHUB_ACTIONS: 'true' };
    expect(p.run(['generate'], { env }).stderr).toContain('title=tool-failed');
  });
});
