import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { withoutNode } from './support/built.js';
import { chart, from, INFRA, placements, pod } from './support/charts.js';
import { helms, project, tools } from './support/project.js';
import { root } from './support/tools.js';

const TAINT = 'dedicated=infra:NoSchedule';
const real = [tools.helm4, tools.kustomize, tools.helmfile];
const WITHOUT_SPEC = ['ci', 'Makefile', 'README.md', 'tutorial'];
const examples = readdirSync(join(root, 'examples')).filter((name) => !WITHOUT_SPEC.includes(name));

function copyOf(name) {
  const copy = project();
  const filter = (path) => basename(path) !== 'generated';
  cpSync(join(root, 'examples', name), copy.dir, { recursive: true, filter });
  return copy;
}

/** Runs a line of shell on a machine without Node. */
async function shellIn(repo, ...programs) {
  const env = await withoutNode('sh', ...programs);
  return (line) => {
    const { status, stdout, stderr } = spawnSync('sh', ['-c', line], {
      cwd: repo.dir,
      env,
      encoding: 'utf8',
    });
    return { status, stdout, stderr };
  };
}

describe.skipIf(!real.every(Boolean))('the standalone file', () => {
  it.each(examples)('writes and says what the package does, for the example %s', async (name) => {
    const [ours, theirs] = [copyOf(name), copyOf(name)];
    const shell = await shellIn(ours, ...real);
    // One starts its how-to page with a pod that is not checked, and the other has no plan yet.
    const status = { operator: 1, terraform: 2 }[name] ?? 0;
    expect(shell('tolerate generate .')).toEqual({ ...theirs.run(['generate', '.']), status });
    expect(ours.snapshot()).toEqual(theirs.snapshot());
    expect(shell('tolerate verify .')).toMatchObject({ status });
  });

  it('runs every command, with no Node in reach', async () => {
    const repo = project({
      ...chart('charts/web', { templates: { web: pod('web', from('.Values.tolerations')) } }),
      'nodes.yaml': { apiVersion: 'v1', kind: 'Node', metadata: { name: 'one' } },
      'plain/agent.yaml': pod('agent'),
    });
    const shell = await shellIn(repo, ...real);
    expect(shell('command -v node').stdout).toBe('');
    const uses = {
      init: [`-t ${TAINT} --stdout`, 'select: all'],
      generate: ['--stdout', 'key: dedicated'],
      verify: ['', 'Deployment web'],
      diff: ['--help', '--base'],
      audit: ['--format json', '"uncovered": []'],
      render: ['', 'kind: Deployment'],
      explain: ['', TAINT],
      inspect: ['charts/web', 'tolerations'],
      inject: [`-t ${TAINT} <plain/agent.yaml`, 'key: dedicated'],
      schedule: ['--nodes nodes.yaml --format html', '<html'],
      sets: ['', 'control-plane'],
      'helm-plugin': ['', 'helm-plugins'],
      completion: ['', 'tolerate --get-yargs-completions'],
    };
    const [, list] = /^Commands:\n([^]*?)\n\n/m.exec(shell('tolerate --help').stdout);
    expect(list.match(/(?<=^ {2}tolerate )[\w-]+/gm).sort()).toEqual(Object.keys(uses).sort());
    expect(shell(`tolerate init -t ${TAINT} && tolerate generate`).status).toBe(0);
    for (const [command, [args, printed]] of Object.entries(uses))
      expect(shell(`tolerate ${command} ${args}`), command).toMatchObject({
        status: 0,
        stdout: expect.stringContaining(printed),
      });
  });

  it('reads a packed chart and overridden templates', async () => {
    const repo = project({
      ...chart('web', { templates: { web: pod('web', from('.Values.tolerations')) } }),
      'layout/header.hbs': '# Ours, for {{component}}.\n',
      'tolerate.yaml': {
        templates: 'layout',
        tolerations: [TAINT],
        components: { web: { helm: 'web.tgz' } },
      },
    });
    repo.exec('tar', ['czf', 'web.tgz', 'web']);
    expect((await shellIn(repo, tools.helm4))('tolerate generate').status).toBe(0);
    expect(repo.read('generated/web/values.yaml')).toContain('# Ours, for web.\n');
    expect(repo.yaml('generated/web/values.yaml')).toEqual({ tolerations: [INFRA] });
  });

  it.for(helms)(
    'is a post-renderer of Helm $major, by the command that it prints',
    async ({ helm }, { skip }) => {
      skip(!helm);
      const repo = project({
        ...chart('web', { templates: { web: pod('web') } }),
        'tolerate.yaml': { tolerations: [TAINT], components: { web: { helm: 'web' } } },
      });
      const shell = await shellIn(repo, helm, tools.kustomize);
      const [advised] = shell('tolerate generate').stderr.match(/(?<=^ {4})\S.* --post-renderer .*/m);
      expect(placements(shell(advised.replace('upgrade --install', 'template')).stdout)).toEqual({
        web: [INFRA],
      });
    },
  );

  it.each(['args: [inject]', ''])('is a KRM function, with %j', async (args) => {
    const annotations = { 'config.kubernetes.io/function': `exec: {path: tolerate, ${args}}` };
    const repo = project({
      'web.yaml': pod('web'),
      'kustomization.yaml': { resources: ['web.yaml'], transformers: ['tolerations.yaml'] },
      'tolerations.yaml': {
        apiVersion: 'tolerate/v1',
        kind: 'Tolerate',
        metadata: { name: 'tolerations', annotations },
        spec: { tolerations: [TAINT] },
      },
    });
    const shell = await shellIn(repo, tools.kustomize);
    expect(placements(shell('kustomize build --enable-alpha-plugins --enable-exec').stdout)).toEqual({
      web: [INFRA],
    });
  });
});
