import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readdirSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { templateArguments } from '../../src/io/helm.js';
import { chart, exists, from, helmProject, INFRA, placements, pod } from '../support/charts.js';
import { bin, tools } from '../support/project.js';

const simple = chart('chart', {
  values: { tolerations: [exists('own')] },
  templates: { a: pod('a', from('.Values.tolerations')) },
});
const endless = chart('chart', {
  templates: { a: '{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}' },
});
const NO_HELM = { env: { TOLERATE_HELM: '', PATH: '' } };

function expectFailure(repo, status, message, options) {
  expect(repo.run(['generate'], options)).toMatchObject({ status, stderr: expect.stringMatching(message) });
  expect(repo.exists('generated')).toBe(false);
}

describe('without helm', () => {
  it('a chart is exit 3, with the fix', () => {
    expectFailure(
      helmProject(simple),
      3,
      /helm was not found on PATH\n {2}fix: install helm, or set TOLERATE_HELM/,
      NO_HELM,
    );
  });

  it('declared paths do not stand in for a chart that is named', () => {
    const repo = helmProject(simple, { settings: { paths: ['tolerations'] } });
    expectFailure(repo, 3, /helm was not found/, NO_HELM);
  });

  it.skipIf(!tools.helm4)('declared paths do not replace what probing wrote', () => {
    const repo = helmProject(simple, { settings: { paths: ['tolerations'] } });
    repo.run(['generate']);
    expect(repo.run(['generate'], NO_HELM).status).toBe(3);
  });

  it("an empty list is written only by replace, since it wipes the chart's own", () => {
    const valuesWith = (layer) => {
      const repo = helmProject({}, { settings: { chart: undefined, paths: 'tolerations' }, spec: layer });
      repo.run(['generate'], NO_HELM);
      return repo.exists('generated/app') && repo.values();
    };
    expect(valuesWith({ tolerations: [] })).toBe(false);
    expect(valuesWith({ tolerations: [], mode: 'replace' })).toEqual({ tolerations: [] });
  });

  it('a chart that is not there is bad input', () => {
    expectFailure(
      helmProject(simple, { settings: { chart: 'chrt' } }),
      2,
      /tolerate.yaml:\d+:\d+: .*chrt does not exist\n.*did you mean "chart"/,
      NO_HELM,
    );
  });
});

describe.skipIf(!tools.helm4)('with helm', () => {
  const needsSecret = chart('chart', {
    templates: {
      a: pod('a', `${from('.Values.tolerations')}\nhostname: {{ required "give me a token" .Values.token }}`),
    },
  });

  it("a chart that does not render is exit 3, with helm's message", () => {
    expectFailure(helmProject(needsSecret), 3, /give me a token[^]*helm\.stubs/);
  });

  it('stubs make it render, and stay out of the output', () => {
    const repo = helmProject(needsSecret, { settings: { stubs: { token: 'x' } } });
    expect(repo.run(['generate']).status).toBe(0);
    expect(repo.values()).toEqual({ tolerations: [INFRA] });
  });

  it('a broken values file is bad input, with its line', () => {
    expectFailure(helmProject({ ...simple, 'mine.yaml': 'a:\n\tb: 1\n' }), 2, /^mine.yaml:2:1: .*tab/);
  });

  it('a render that hangs is exit 3', () => {
    expectFailure(helmProject(endless), 3, /helm template timed out/, { env: { TOLERATE_TIMEOUT: '3' } });
  });

  it('Ctrl-C ends helm and leaves no temporary file', async () => {
    const script = `#!/bin/sh\n[ "$1" = template ] && echo $$ > "$(dirname "$0")/pid"\nexec "${tools.helm4}" "$@"\n`;
    const repo = helmProject({ ...endless, 'bin/helm': script });
    chmodSync(repo.path('bin/helm'), 0o755);
    mkdirSync(repo.path('tmp'));
    const env = { ...process.env, TOLERATE_HELM: repo.path('bin/helm'), TMPDIR: repo.path('tmp') };
    const child = spawn(process.execPath, [bin, 'generate'], { cwd: repo.dir, env });
    await vi.waitFor(() => expect(repo.read('bin/pid')).toMatch(/\n/), 60_000);
    child.kill('SIGINT');
    await once(child, 'exit');
    expect(readdirSync(repo.path('tmp'))).toEqual([]);
    const state = () =>
      repo.exec('sh', ['-c', `ps -o stat= -p ${repo.read('bin/pid').trim()} || true`]).trim();
    await vi.waitFor(() => expect(state()).toMatch(/^(Z.*)?$/), 10_000);
  });

  it('names and values stay text', () => {
    const odd = { key: 'odd', value: '{{ fail "run" }}\n"' };
    const files = Object.entries(simple).map(([name, text]) => [name.replace('chart', '--debug, "x"'), text]);
    const repo = helmProject(
      { ...Object.fromEntries(files), '-a,b.yaml': { tolerations: [odd] } },
      { settings: { chart: '--debug, "x"', values: ['-a,b.yaml'] } },
    );
    expect(repo.run(['generate']).stderr).toContain(`helm upgrade --install app './--debug, "x"'`);
    expect(
      placements(repo.exec(tools.helm4, ['template', './--debug, "x"', '-f', 'generated/app/values.yaml'])),
    ).toEqual({ a: [odd, INFRA] });
    expectFailure(helmProject(simple, { settings: { release: '--help' } }), 3, /release name/);
  });
});

describe("helm's arguments", () => {
  it('put every name after "--"', () => {
    const request = {
      release: '-r',
      chart: '-c',
      namespace: '-n',
      kubeVersion: '1',
      apiVersions: [],
      valuesFiles: ['/a,b'],
      flags: [],
      upgrade: true,
    };
    expect(templateArguments(request)).toEqual([
      'template',
      '--namespace=-n',
      '--kube-version=1',
      '--values',
      '"/a,b"',
      '--is-upgrade',
      '--',
      '-r',
      '-c',
    ]);
  });
});
