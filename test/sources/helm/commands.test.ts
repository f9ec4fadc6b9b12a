import { symlinkSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { chart, configMap, exists, from, helmProject, INFRA, placements, pod } from '../../support/charts.js';
import { bin, dedent, helms, project, tools } from '../../support/project.js';

const OWN = exists('own');
const specific = (name) => `(.Values.${name}.tolerations | default .Values.global.tolerations)`;
const both = (name) => `${from(specific(name))}\n${from(`.Values.${name}.nodeSelector`, 'nodeSelector')}`;
const twoPods = chart('chart', {
  values: {
    global: { tolerations: [] },
    web: { tolerations: [OWN], nodeSelector: { os: 'linux' } },
    agent: {},
  },
  templates: { web: pod('web', both('web')), agent: pod('agent', both('agent'), { kind: 'DaemonSet' }) },
});
const unreached = (options) =>
  chart('chart', { templates: { a: pod('a', from('.Values.tolerations')), b: pod('b', '', options) } });

function verdicts(repo) {
  const { status, stdout } = repo.run(['verify', '--format', 'json']);
  const rows = JSON.parse(stdout).workloads.map(({ name, status: verdict, details }) => [
    name,
    [verdict, ...details].join(': '),
  ]);
  return { status, ...Object.fromEntries(rows) };
}

describe.skipIf(!tools.helm4)('inspect', () => {
  it('shows paths, the paths that they hide, pods without one, and run-time settings', () => {
    const repo = helmProject({
      ...twoPods,
      'chart/templates/test.yaml': pod('test', '', { kind: 'Pod', hook: 'test' }),
      'chart/templates/config.yaml': configMap('config', '{{ toJson .Values.runner.tolerations | quote }}'),
      'mine.yaml': { runner: {} },
    });
    const { status, stdout, stderr } = repo.run(['inspect', 'chart', '-f', 'mine.yaml']);
    expect({ status, stdout }).toEqual({
      status: 0,
      stdout: dedent(`
        WORKLOAD                 VALUES PATH                  HAS NOW
        DaemonSet agent          agent.tolerations
                                   else global.tolerations
        Deployment web           web.tolerations              own:NoSchedule
        Pod test                 (none)
          hook: test
        (pods made at run time)  runner.tolerations, as list
      `),
    });
    expect(stderr).toContain('no value reaches Pod test');
  });
});

describe.skipIf(!tools.helm4)('verify', () => {
  it('names a pod that lacks, lost or kept a toleration', () => {
    const repo = helmProject(twoPods);
    expect(verdicts(repo)).toMatchObject({ status: 1, web: 'failed: its output is missing' });
    repo.run(['generate']);
    expect(verdicts(repo)).toEqual({ status: 0, web: 'ok', agent: 'ok' });
    repo.write({ 'generated/app/values.yaml': { web: { tolerations: [INFRA] } } });
    expect(verdicts(repo)).toEqual({
      status: 1,
      web: 'failed: lost own:NoSchedule',
      agent: 'failed: lacks dedicated=infra:NoSchedule',
    });
    repo.run(['generate']);
    repo.write({
      'tolerate.yaml': repo.read('tolerate.yaml').replace('    helm:', '    remove: [own]\n    helm:'),
    });
    expect(verdicts(repo)).toEqual({
      status: 1,
      web: 'failed: kept own:NoSchedule, which should be gone',
      agent: 'ok',
    });
  });

  it('only warns of a test Pod that no value reaches', () => {
    const repo = helmProject(unreached({ kind: 'Pod', hook: 'test' }));
    repo.run(['generate']);
    expect(verdicts(repo)).toEqual({
      status: 0,
      a: 'ok',
      b: 'unreached test: lacks dedicated=infra:NoSchedule',
    });
  });

  it('follows a Job whose name is random, and writes the same files each time', () => {
    const templates = {
      a: pod('migrate-{{ randAlphaNum 8 | lower }}', from('.Values.tolerations'), {
        kind: 'Job',
        hook: 'pre-install',
      }),
      b: pod('probe-{{ randAlphaNum 8 | lower }}', '', { kind: 'Pod', hook: 'test' }),
    };
    const repo = helmProject(chart('chart', { templates }));
    expect(repo.run(['generate']).stderr).toContain('no value reaches Pod probe-*. Its name is not fixed');
    expect(repo.run(['generate', '--check'], { env: { XDG_CACHE_HOME: repo.path('other') } }).status).toBe(0);
    expect(repo.run(['verify']).status).toBe(0);
  });

  it('takes our file among the values, and fails where a later one hides it', () => {
    const values = ['generated/app/values.yaml', 'late.yaml'];
    const repo = helmProject(
      { ...twoPods, 'late.yaml': { agent: { tolerations: [OWN] } } },
      { settings: { values } },
    );
    expect(repo.run(['generate']).stderr).toContain('no value reaches DaemonSet agent');
    expect(repo.run(['generate', '--check'])).toMatchObject({ status: 1, stdout: '' });
    expect(verdicts(repo)).toEqual({
      status: 1,
      web: 'ok',
      agent: 'failed: lacks dedicated=infra:NoSchedule',
    });
  });
});

describe.each(helms)('post-rendering with helm $major', ({ major, helm }) => {
  it.skipIf(!helm || !tools.kustomize)('counts with postRender, and for a hook only under Helm 4', () => {
    const statusWith = (options) => {
      const repo = helmProject(unreached(options), { helm, settings: { postRender: true } });
      repo.run(['generate']);
      return repo.run(['verify']).status;
    };
    expect([statusWith({}), statusWith({ kind: 'Job', hook: 'post-install' })]).toEqual([
      0,
      major === 4 ? 0 : 1,
    ]);
  });

  it.skipIf(!helm).each([{}, { kind: 'Job', hook: 'post-install' }])(
    'covers %o by the commands that generate prints',
    (options) => {
      const repo = helmProject(unreached(options), { helm });
      const commands = repo.run(['generate']).stderr.match(/(?<=^ {4})(?:HELM_PLUGINS=|helm ).*/gm);
      const links = project();
      symlinkSync(bin, links.path('tolerate'));
      const PATH = [links.dir, dirname(helm), process.env.PATH].join(delimiter);
      const env = { ...process.env, PATH, HELM_DATA_HOME: links.path('helm') };
      const outputs = commands.map((line) =>
        repo.exec('sh', ['-c', line.replace('upgrade --install', 'template')], { env }),
      );
      expect(placements(outputs.at(-1))).toEqual({ a: [INFRA], b: [INFRA] });
    },
  );
});

describe.skipIf(!tools.helm4)('runOn', () => {
  const spec = {
    tolerations: [],
    pools: { infra: { labels: { role: 'infra' }, taints: ['dedicated=infra:NoSchedule'] } },
    runOn: 'infra',
  };

  it("adds to a pod's selector, and leaves a DaemonSet everywhere", () => {
    const repo = helmProject(twoPods, { spec });
    repo.run(['generate']);
    expect(placements(repo.template(), 'nodeSelector')).toEqual({
      web: { os: 'linux', role: 'infra' },
      agent: {},
    });
    expect(placements(repo.template())).toEqual({ web: [OWN, INFRA], agent: [INFRA] });
    expect(repo.run(['verify']).status).toBe(0);
  });

  it('patches a Deployment whose selector also feeds a DaemonSet', () => {
    const shared = `${from('.Values.tolerations')}\n${from('.Values.nodeSelector', 'nodeSelector')}`;
    const templates = { web: pod('web', shared), agent: pod('agent', shared, { kind: 'DaemonSet' }) };
    const repo = helmProject(chart('chart', { templates }), { spec, settings: { postRender: true } });
    expect(repo.run(['generate']).stderr).toContain(
      'that it wants: nodeSelector is shared with pods for which the spec asks something else',
    );
    expect(repo.values()).toEqual({ tolerations: [INFRA] });
    expect(verdicts(repo)).toEqual({ status: 0, web: 'ok', agent: 'ok' });
  });

  it('refuses a clash with the selector in the values', () => {
    const repo = helmProject(
      { ...twoPods, 'mine.yaml': { web: { nodeSelector: { role: 'gpu' } } } },
      { spec },
    );
    expect(repo.run(['generate'])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/role=infra.*role=gpu/),
    });
  });
});

describe.skipIf(!tools.helm4)('emit: in-place', () => {
  const component = { emit: 'in-place' };

  it('adds marked lines to the last values file, and withdraws them', () => {
    const mine = '# Ours.\nagent:\n  tolerations:\n  - key: gpu # keep\n    operator: Exists\n';
    const repo = helmProject({ ...twoPods, 'mine.yaml': mine }, { component });
    repo.run(['generate']);
    expect(repo.read('mine.yaml').startsWith(mine)).toBe(true);
    expect(placements(repo.template())).toEqual({
      web: [OWN, INFRA],
      agent: [{ key: 'gpu', operator: 'Exists' }, INFRA],
    });
    expect([
      repo.run(['generate', '--check']).status,
      repo.run(['verify']).status,
      repo.exists('generated'),
    ]).toEqual([0, 0, false]);
    repo.write({ 'tolerate.yaml': { ...repo.yaml('tolerate.yaml'), tolerations: [] } });
    expect(repo.run(['verify']).status).toBe(1);
    repo.run(['generate']);
    expect(repo.read('mine.yaml')).toBe(mine);
  });

  it("edits a chart's own values.yaml once", () => {
    const repo = helmProject(twoPods, { component, settings: { values: ['chart/values.yaml'] } });
    expect(['generate', 'generate', 'verify'].map((command) => repo.run([command]).status)).toEqual([
      0, 0, 0,
    ]);
    expect(placements(repo.template())).toEqual({ web: [OWN, INFRA], agent: [INFRA] });
  });

  it('edits inside a list where it stands', () => {
    const templates = {
      all: `{{- range .Values.workers }}\n---\n${pod('{{ .name }}', from('.tolerations'))}{{- end }}`,
    };
    const repo = helmProject(
      { ...chart('chart', { templates }), 'mine.yaml': 'workers:\n  - name: a\n  - name: b\n' },
      { component },
    );
    repo.run(['generate']);
    expect(placements(repo.template())).toEqual({ a: [INFRA], b: [INFRA] });
  });

  it('refuses a SOPS file', () => {
    const repo = helmProject(
      { ...twoPods, 'mine.yaml': { token: 'ENC[x]', sops: { mac: 'ENC[y]' } } },
      { component },
    );
    expect(repo.run(['generate'])).toMatchObject({ status: 2, stderr: expect.stringContaining('SOPS') });
  });
});
