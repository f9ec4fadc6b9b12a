import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { chart, from, INFRA, placements, pod } from './support/charts.js';
import { hasControlPlane, startControlPlane } from './support/control-plane.js';
import { kustomization } from './support/objects.js';
import { bin, project, tools } from './support/project.js';
import { root } from './support/tools.js';
import { deployment, succeed, TAINT } from './commands/init/support.js';

const WORKFLOW = join(root, 'examples/ci/github-actions.yaml');
const read = (file) => parse(readFileSync(file, 'utf8'));

function repoWithSpec() {
  const repo = project({ 'package.json': '{}', 'web/deployment.yaml': deployment('web') });
  succeed(repo, 'init', '-t', TAINT);
  return repo;
}

describe('the example workflow', () => {
  const { steps } = read(WORKFLOW).jobs.tolerations;

  /** Runs the steps as a runner does, until one fails. A link stands for the install, which needs the network. */
  function runSteps(repo) {
    const runner = project({ 'summary.md': '' });
    mkdirSync(repo.path('node_modules/.bin'), { recursive: true });
    symlinkSync(bin, repo.path('node_modules/.bin/tolerate'));
    const env = {
      ...process.env,
      GITHUB_ACTIONS: 'true',
      GITHUB_STEP_SUMMARY: runner.path('summary.md'),
      RUNNER_TEMP: runner.dir,
      npm_config_offline: 'true',
    };
    for (const { run } of steps.filter(({ run, id }) => run && id !== 'install')) {
      const { status, stderr } = spawnSync('bash', ['-e', '-c', run], {
        cwd: repo.dir,
        env,
        encoding: 'utf8',
      });
      if (status !== 0) return { runner, failure: stderr };
    }
    return { runner };
  }

  it.skipIf(!tools.actionlint)('passes actionlint', () => {
    expect(project().exec(tools.actionlint, [WORKFLOW])).toBe('');
  });

  it('annotates a stale file', () => {
    expect(runSteps(repoWithSpec()).failure).toMatch(/^::error file=web\/deployment.yaml,/m);
  });

  it('fills the summary, and the folder that it uploads', () => {
    const repo = repoWithSpec();
    succeed(repo, 'generate');
    const { runner, failure } = runSteps(repo);
    expect(failure).toBeUndefined();
    expect(runner.read('summary.md')).toMatch(/Deployment web.*ok/);
    const artifact = runner.snapshot(steps.at(-1).with.path.replace('${{ runner.temp }}/', ''));
    expect(placements(artifact['web.yaml'])).toEqual({ web: [INFRA] });
  });

  it.skipIf(!hasControlPlane || !tools.kubectl || !tools.kustomize || !tools.helm4)(
    'uploads what a real API server takes, and makes pods of',
    async () => {
      const labels = { app: 'web' };
      const template = { metadata: { labels }, spec: { containers: [{ name: 'main', image: 'web' }] } };
      const repo = project({
        'package.json': '{}',
        ...kustomization('base', [
          { ...deployment('web'), spec: { selector: { matchLabels: labels }, template } },
        ]),
        ...chart('charts/till', {
          templates: { till: pod('till', from('.Values.tolerations'), { kind: 'Pod' }) },
        }),
        'tolerate.yaml': {
          tolerations: [INFRA],
          components: { web: { kustomize: 'base' }, till: { helm: 'charts/till' } },
        },
      });
      succeed(repo, 'generate');
      const { runner, failure } = runSteps(repo);
      expect(failure).toBeUndefined();
      const cluster = await startControlPlane();
      onTestFinished(cluster.stop);
      cluster.kubectl(['apply', '--recursive', '-f', runner.path('tolerations')]);
      await cluster.run([]);
      const pods = await cluster.until('both pods', async () => {
        const found = await cluster.list('/api/v1/pods');
        return found.length === 2 && found;
      });
      for (const { spec } of pods) expect(spec.tolerations).toContainEqual(INFRA);
    },
  );
});

describe('the pre-commit hooks', () => {
  it('fail on a stale repo until the one that generates has run', () => {
    const repo = repoWithSpec();
    const hooks = new Map(read(join(root, '.pre-commit-hooks.yaml')).map(({ id, entry }) => [id, entry]));
    const run = (name) => repo.run(hooks.get(`tolerate-${name}`).split(' ').slice(1)).status;
    expect(['check', 'verify', 'generate', 'check', 'verify'].map(run)).toEqual([1, 1, 0, 0, 0]);
  });
});
