import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { chart, configMap, exists, from, helmProject, INFRA, pod } from '../support/charts.js';
import { tools } from '../support/project.js';

/** A project whose helm is the real one, behind a script that counts its renders. */
function counted() {
  const repo = helmProject({
    ...chart('chart', {
      values: { tolerations: [], workers: [] },
      templates: {
        a: pod('a', `${from('.Values.tolerations')}\nhostname: {{ .Values.password }}`),
        config: configMap('config', '{{ toJson .Values.workers | quote }}'),
      },
    }),
    'mine.yaml': { password: 'hunter2', workers: [{ token: 'hunter3', tolerations: [] }] },
    'bin/helm': `#!/bin/sh\n[ "$1" = template ] && echo >> "$(dirname "$0")/log"\nexec "${tools.helm4}" "$@"\n`,
  });
  chmodSync(repo.path('bin/helm'), 0o755);
  const accept = ['run-time-setting', 'unreached'].map((code) => ({
    code,
    because: 'Only renders count here.',
  }));
  repo.write({ 'tolerate.yaml': { ...repo.yaml('tolerate.yaml'), accept } });
  const rendersOf = (...args) => {
    repo.write({ 'bin/log': '' });
    expect(repo.run(args, { env: { TOLERATE_HELM: repo.path('bin/helm') } })).toMatchObject({ status: 0 });
    return repo.read('bin/log').length;
  };
  return { ...repo, rendersOf };
}

describe.skipIf(!tools.helm4)('the cache', () => {
  it('makes a second run render nothing, and holds no value of the user', () => {
    const repo = counted();
    expect(repo.rendersOf('generate')).toBeGreaterThan(0);
    expect(repo.rendersOf('generate', '--check')).toBe(0);
    repo.rendersOf('inspect', 'chart', '-f', 'mine.yaml');
    const entries = Object.values(repo.snapshot('.cache/tolerate')).join();
    expect(entries.length).toBeGreaterThan(1000);
    expect(entries).not.toMatch(/hunter|Deployment/);
  });

  it('spares a second run the render of a chart of Applications too, until that changes', () => {
    const repo = counted();
    const application = (name) =>
      `apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: ${name}}\n`;
    repo.write(chart('apps', { templates: { app: application('a') } }));
    repo.rendersOf('generate');
    expect(repo.rendersOf('generate', '--check')).toBe(0);
    repo.write(chart('apps', { templates: { app: application('b') } }));
    expect(repo.rendersOf('generate', '--check')).toBe(1);
  });

  it('needs few renders for a chart that fails on many guesses', () => {
    const repo = counted();
    const files = Object.fromEntries([...'abcdefghijklmnop'].map((name) => [`${name}Files`, {}]));
    repo.write(
      chart('chart', {
        values: { parts: { web: { replicas: 1 }, ...files } },
        templates: {
          config:
            '{{ range $name, $part := omit .Values.parts "web" }}{{ range $part }}{{ $_ := trim . }}{{ end }}{{ end }}',
          a: `{{ range $part := pick .Values.parts "web" }}${pod('a', from('$part.tolerations'))}{{ end }}`,
          b: pod('b', '{{- /* It takes no tolerations. */}}'),
        },
      }),
    );
    expect(repo.rendersOf('generate')).toBeLessThanOrEqual(16);
    expect(repo.values()).toEqual({ parts: { web: { tolerations: [INFRA] } } });
  });

  it('is not needed to spare verify the search for values, where a chart has no settings', () => {
    const repo = counted();
    repo.write({
      'chart/templates/config.yaml': '',
      'mine.yaml': { password: 'a' },
      'tolerate.yaml': { ...repo.yaml('tolerate.yaml'), accept: [] },
    });
    repo.rendersOf('generate');
    rmSync(repo.path('.cache'), { recursive: true });
    // As it is, with markers, and with what is on disk.
    expect(repo.rendersOf('verify')).toBe(3);
  });

  it('never stands in for verify', () => {
    const repo = counted();
    repo.rendersOf('generate');
    repo.rendersOf('verify');
    expect(repo.rendersOf('verify')).toBe(1);
    repo.write({ 'generated/app/values.yaml': { tolerations: [INFRA], password: 'other' } });
    expect(repo.run(['verify']).stderr).toContain('change more than where pods run');
  });

  it.each([
    ['the chart', { 'chart/values.yaml': { tolerations: [exists('new')] } }],
    ['the values', { 'mine.yaml': { tolerations: [exists('new')] } }],
  ])('follows a change to %s', (_, change) => {
    const repo = counted();
    repo.rendersOf('generate');
    repo.write(change);
    repo.rendersOf('generate');
    expect(repo.values()).toEqual({ tolerations: [exists('new'), INFRA] });
  });

  it.each([
    ['cut short', (bytes) => bytes.subarray(0, 40)],
    ['altered in one bit', (bytes) => bytes.with(20, bytes[20] ^ 1)],
  ])('is only slower when %s', (_, damage) => {
    const repo = counted();
    repo.rendersOf('generate');
    for (const file of Object.keys(repo.snapshot('.cache')).map((name) => repo.path(`.cache/${name}`)))
      writeFileSync(file, damage(readFileSync(file)));
    expect(repo.rendersOf('generate', '--check')).toBeGreaterThan(1);
  });

  it('is done without where it cannot be written', () => {
    const repo = counted();
    expect(repo.run(['generate'], { env: { XDG_CACHE_HOME: repo.path('mine.yaml') } }).status).toBe(0);
    expect(repo.values()).toEqual({ tolerations: [INFRA] });
  });
});
