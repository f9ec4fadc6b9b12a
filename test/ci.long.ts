import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import manifest from '../package.json' with { type: 'json' };
import { deployment, succeed, TAINT } from './commands/init/support.js';
import { withoutNode } from './support/built.js';
import { chart, from, INFRA, placements, pod } from './support/charts.js';
import { hasControlPlane, startControlPlane } from './support/control-plane.js';
import { action, githubRunner } from './support/github-runner.js';
import { kustomization } from './support/objects.js';
import { bin, commitAll, project, tools } from './support/project.js';
import { root } from './support/tools.js';

const textOf = (name) => readFileSync(join(root, name), 'utf8');
const workflow = textOf('examples/ci/github-actions.yaml');
const OUR_ACTION = 'OWNER/tolerate@main';

/** `npm ci` has put every package in npm's cache. */
const fromNpmCache = { ...process.env, npm_config_prefer_offline: 'true', npm_config_audit: 'false' };

function copyOfOurs(names) {
  const copy = project();
  for (const name of names) cpSync(join(root, name), copy.path(name), { recursive: true });
  return copy;
}

function repoWithSpec() {
  const repo = project({ 'web/deployment.yaml': deployment('web') });
  succeed(repo, 'init', '--each', '-t', TAINT);
  return repo;
}

async function runnerWithoutNode(repo) {
  const real = [tools.helm4, tools.kustomize].filter(Boolean);
  const env = await withoutNode('bash', 'cat', 'head', 'mktemp', 'rm', 'sed', 'tr', 'wc', ...real);
  return githubRunner(repo.dir, { env });
}

describe('the Action', () => {
  async function runAction(repo, inputs = {}) {
    const { temp, hasFailed, log } = (await runnerWithoutNode(repo)).runAction({ install: false, ...inputs });
    const summary = temp.read('summary');
    return { hasFailed, log, summary, verdicts: summary.match(/(?<=^### .*: )\w+$/gm) };
  }

  it('builds tolerate with the Node that is there, and leaves it on PATH', () => {
    const repo = repoWithSpec();
    succeed(repo, 'generate');
    const clone = copyOfOurs(
      readdirSync(root).filter((name) => !/^(?:\.git|\.tools|dist|node_modules)$/.test(name)),
    );
    const runner = githubRunner(repo.dir, { env: fromNpmCache, actionPath: clone.dir }).runAction();
    runner.shell('[[ $(command -v tolerate) == "$RUNNER_TEMP"/* ]]');
    expect([runner.hasFailed, runner.used], runner.log).toEqual([false, ['actions/cache@v4']]);
    expect(runner.temp.read('summary')).toMatch(/files: passed[^]*Deployment web.*ok[^]*repository: passed/);
  });

  it('asks for Node where there is none, and checks nothing when the install fails', async () => {
    const { used, hasFailed, temp } = (await runnerWithoutNode(project())).runAction();
    expect([used, hasFailed, temp.read('summary')]).toEqual([['actions/setup-node@v4'], true, '']);
  });

  it('reports and annotates a stale file, a wrong pod and an uncovered one in the same run', async () => {
    const repo = repoWithSpec().write({ 'jobs/late.yaml': deployment('late') });
    const { hasFailed, log, summary, verdicts } = await runAction(repo);
    expect([hasFailed, verdicts]).toEqual([true, ['failed', 'failed', 'failed']]);
    expect(summary).toMatch(/^ {4}\+.*key: dedicated[^]*Deployment web.*failed[^]*late/m);
    expect(summary).not.toContain('::error');
    expect(log).toMatch(/^::error file=web\/deployment.yaml,.*title=stale/m);
    expect(log).toMatch(/^::\w+ file=jobs\/late.yaml,/m);
  });

  it('takes a spec, environments, strict and audit', async () => {
    const spec = "it's $(touch hacked)/my spec.yaml";
    const repo = project({
      [spec]: {
        tolerations: [TAINT],
        components: { app: { helm: { paths: 'tolerations' } } },
        environments: { prod: {}, test: {} },
      },
    });
    succeed(repo, 'generate', spec, '--env=prod');
    const inputs = { spec, env: 'prod', audit: false };
    expect(await runAction(repo, inputs)).toMatchObject({ hasFailed: false, verdicts: ['passed', 'passed'] });
    expect((await runAction(repo, { ...inputs, strict: true })).verdicts).toEqual(['passed', 'failed']);
    expect(repo.exists('hacked')).toBe(false);
  });

  it('fetches the base of a pull request, and shows which pods change', () => {
    const origin = project({ 'web/deployment.yaml': deployment('web') });
    commitAll(origin);
    const base = origin.exec('git', ['rev-parse', 'HEAD']).trim();
    succeed(origin, 'init', '-t', TAINT);
    succeed(origin, 'generate');
    commitAll(origin);
    const clone = project();
    clone.exec('git', ['clone', '-q', '--depth=1', `file://${origin.dir}`, '.']);
    const runner = githubRunner(clone.dir, { base });
    runner.shell(
      `mkdir "$RUNNER_TEMP/bin"; ln -s ${bin} "$RUNNER_TEMP/bin/tolerate"; echo "$RUNNER_TEMP/bin" >>"$GITHUB_PATH"`,
    );
    const { hasFailed, log, temp } = runner.runAction({ install: false });
    expect(hasFailed, log).toBe(false);
    expect(temp.read('summary')).toMatch(/Pods that change: passed[^]*Deployment web.*dedicated.*restarts/);
  });

  it('says in the summary why a command could not finish', async () => {
    const { summary } = await runAction(project());
    expect(summary.match(/^ {4}error: tolerate.yaml does not exist/gm)).toHaveLength(3);
  });

  it('cuts a summary short that GitHub would drop', () => {
    const runner = githubRunner(root);
    runner.shell('bash action/report.sh Long text seq 100000');
    expect(runner.temp.read('summary').length).toBeLessThan(2 ** 20 / 3);
    expect(runner.temp.read('summary')).toMatch(/The rest is in the log.\s*$/);
  });

  it('puts no expression into a script, and has each input in the manual', () => {
    for (const { run = '' } of action.runs.steps) expect(run).not.toContain('${{');
    for (const name of Object.keys(action.inputs)) expect(textOf('docs/ci.md')).toContain(`| \`${name}\` |`);
  });
});

describe('the example workflow', () => {
  const { steps } = parse(workflow).jobs.tolerations;

  async function runWorkflow(repo) {
    const runner = await runnerWithoutNode(repo);
    for (const step of steps) {
      if (step.uses === OUR_ACTION) runner.runAction({ ...step.with, install: false });
      else if (step.run) runner.shell(step.run);
    }
    return runner;
  }

  // actionlint reads an action only by a local path, and checks steps only in a workflow.
  it.skipIf(!tools.actionlint)("passes actionlint, and so do the Action's steps", () => {
    const inputs = Object.fromEntries(Object.keys(action.inputs).map((name) => [name, { type: 'string' }]));
    const repo = project({
      '.git/HEAD': '',
      'action.yml': textOf('action.yml'),
      '.github/workflows/example.yaml': workflow,
      '.github/workflows/local.yaml': workflow.replace(OUR_ACTION, './'),
      '.github/workflows/steps.yaml': {
        on: { workflow_call: { inputs } },
        jobs: { action: { 'runs-on': 'ubuntu-24.04', steps: action.runs.steps } },
      },
    });
    const { status, stdout } = spawnSync(tools.actionlint, { cwd: repo.dir, encoding: 'utf8' });
    expect([stdout, status]).toEqual(['', 0]);
  });

  it('fills the folder that it uploads', async () => {
    const repo = repoWithSpec();
    succeed(repo, 'generate');
    const { temp, hasFailed, log } = await runWorkflow(repo);
    expect(hasFailed, log).toBe(false);
    const artifact = temp.snapshot(steps.at(-1).with.path.replace('${{ runner.temp }}/', ''));
    expect(placements(artifact['web.yaml'])).toEqual({ web: [INFRA] });
  });

  it.skipIf(!hasControlPlane || !tools.kubectl || !tools.kustomize || !tools.helm4)(
    'uploads what a real API server takes, and makes pods of',
    async () => {
      const labels = { app: 'web' };
      const template = { metadata: { labels }, spec: { containers: [{ name: 'main', image: 'web' }] } };
      const repo = project({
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
      const { temp, hasFailed, log } = await runWorkflow(repo);
      expect(hasFailed, log).toBe(false);
      const cluster = await startControlPlane();
      onTestFinished(cluster.stop);
      cluster.kubectl(['apply', '--recursive', '-f', temp.path('tolerations')]);
      await cluster.run([]);
      const pods = await cluster.until('both pods', async () => {
        const found = await cluster.list('/api/v1/pods');
        return found.length === 2 && found;
      });
      for (const { spec } of pods) expect(spec.tolerations).toContainEqual(INFRA);
    },
  );
});

it.skipIf(!tools.preCommit || !tools.oldPreCommit).each(['preCommit', 'oldPreCommit'])(
  '%s installs the hooks, which fail until the repo is in order',
  (name) => {
    // pre-commit would build twice, which takes a minute. What matters to it is that the build prints something.
    const hooks = copyOfOurs(['.npmrc', '.pre-commit-hooks.yaml', 'dist/tolerate.cjs', 'dist/cli.cjs']).write(
      {
        'package.json': JSON.stringify({
          ...manifest,
          devDependencies: {},
          scripts: { prepare: 'echo building' },
        }),
      },
    );
    const repo = repoWithSpec();
    for (const each of [hooks, repo]) commitAll(each);
    const order = ['check', 'verify', 'generate', 'check', 'verify', 'audit'].map((name) => ({
      id: `tolerate-${name}`,
    }));
    repo.write({
      '.pre-commit-config.yaml': {
        default_language_version: { node: 'system' },
        repos: [{ repo: hooks.dir, rev: hooks.exec('git', ['rev-parse', 'HEAD']).trim(), hooks: order }],
      },
    });
    const env = { ...fromNpmCache, PRE_COMMIT_HOME: project().dir };
    const { stdout } = spawnSync(tools[name], ['run', '--all-files'], {
      cwd: repo.dir,
      env,
      encoding: 'utf8',
    });
    // The hook that generates stops the commit because it has edited a file.
    expect(stdout.match(/(?<=\.{3})(?:Passed|Failed)$/gm)?.join(), stdout).toBe(
      'Failed,Failed,Failed,Passed,Passed,Passed',
    );
  },
);
