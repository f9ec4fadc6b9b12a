import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { WITH_HELM_PLUGIN } from '../../../src/io/helm-plugin.js';
import { bin, helms, project, tools } from '../../support/project.js';
import { ADD_INFRA, keysIn, OWN, workload } from './support.js';

const HOOK = workload('migrate', '', 'Job').replace(
  'spec:',
  '  annotations: {helm.sh/hook: pre-install}\nspec:',
);
const BY_SPEC = ['inject', '--spec=tolerate.yaml', '--component=app'];

/** A chart that has no values, and a helm that can find tolerate. */
function chartFor(helm) {
  const folder = project({
    'chart/Chart.yaml': { apiVersion: 'v2', name: 'app', version: '1.0.0' },
    'chart/templates/web.yaml': workload('web', OWN),
    'chart/templates/migrate.yaml': HOOK,
    'tolerate.yaml': { components: { app: { helm: 'chart', tolerations: ['dedicated=infra:NoSchedule'] } } },
  });
  mkdirSync(folder.path('bin'));
  symlinkSync(bin, folder.path('bin/tolerate'));
  const PATH = [folder.path('bin'), dirname(helm), process.env.PATH].join(delimiter);
  const env = { ...process.env, PATH, TOLERATE_HELM: helm, XDG_DATA_HOME: folder.path('my data') };
  return { folder, env };
}

/** Renders the chart through tolerate. The stderr of helm is a pipe, as in CI. */
function setUp({ helm, major }, installed = undefined) {
  const { folder, env } = chartFor(helm);
  if (installed) folder.exec('bash', ['-c', `helm plugin install ${installed}`], { env });
  const plugin = major === 4 && !installed ? WITH_HELM_PLUGIN : '';
  const throughPipe = ['-c', `set -o pipefail; { ${plugin} "$@" 2>&1 >&3 | cat >&2; } 3>&1`, 'bash'];
  return (...args) => {
    const flags = ['--post-renderer', 'tolerate', ...args.flatMap((each) => ['--post-renderer-args', each])];
    const command = [...throughPipe, helm, 'template', 'app', 'chart', ...flags];
    return spawnSync('bash', command, { cwd: folder.dir, env, encoding: 'utf8' });
  };
}

const [helm3, helm4] = helms;

describe.skipIf(!helm3.helm)('under Helm 3', () => {
  it('reaches all but hooks', () => {
    expect(keysIn(setUp(helm3)(...BY_SPEC).stdout)).toEqual({ web: ['own', 'dedicated'], migrate: [] });
  });
});

describe.skipIf(!helm4.helm)('under Helm 4', () => {
  it('reaches hooks too, and keeps the annotation by which helm knows each file', () => {
    const { stdout, stderr } = setUp(helm4)(...BY_SPEC);
    expect(keysIn(stdout)).toEqual({ web: ['own', 'dedicated'], migrate: ['dedicated'] });
    expect(stdout).toContain('# Source: app/templates/web.yaml');
    expect(stderr).toBe('');
  });

  it('runs when installed for good, and without the word "inject"', () => {
    const installed = '"$(tolerate helm-plugin)/tolerate"';
    expect(keysIn(setUp(helm4, installed)(...ADD_INFRA).stdout).web).toEqual(['own', 'dedicated']);
  });

  it.skipIf(!helm3.helm)('leaves both helms their other plugins', () => {
    const { folder, env } = chartFor(helm4.helm);
    folder.write({ 'greet/plugin.yaml': { name: 'greet', version: '1.0.0', command: 'echo greetings' } });
    folder.exec(helm3.helm, ['plugin', 'install', 'greet'], { env });
    const [advised] = folder.run(['generate'], { env }).stderr.match(/(?<=^ +)HELM_PLUGINS=.*/m);
    const shell = (line) => folder.exec('bash', ['-c', line], { env });
    expect(keysIn(shell(advised.replace('upgrade --install', 'template'))).migrate).toEqual(['dedicated']);
    expect(shell(advised.replace(/upgrade --install.*/, 'greet'))).toBe('greetings\n');
    expect(folder.exec(helm3.helm, ['greet'], { env })).toBe('greetings\n');
  });

  it.skipIf(!tools.helmfile)('serves helmfile, as generate advises', () => {
    const { folder, env } = chartFor(helm4.helm);
    folder.write({
      'helmfile.yaml': { releases: [{ name: 'app', chart: './chart' }] },
      'tolerate.yaml': {
        tolerations: ['dedicated=infra:NoSchedule'],
        components: { app: { helmfile: 'helmfile.yaml' } },
      },
    });
    const { stderr } = folder.run(['generate', '--wire'], { env });
    const [advised] = stderr.match(/HELM_PLUGINS=.*(?=helmfile apply)/);
    const output = folder.exec('bash', ['-c', `${advised} "$0" template`, tools.helmfile], { env });
    expect(keysIn(output)).toEqual({ web: ['own', 'dedicated'], migrate: ['dedicated'] });
  });
});

describe.each(helms)('the commands that generate prints for Helm $major', ({ helm, major }) => {
  it.skipIf(!helm)('cover the pods that no value reaches', () => {
    const { folder, env } = chartFor(helm);
    const printed = new Set(
      folder.run(['generate'], { env }).stderr.match(/(?<=^ +)(?:HELM_PLUGINS=|helm ).*/gm),
    );
    const outputs = [...printed].map((line) =>
      folder.exec('bash', ['-c', line.replace('upgrade --install', 'template')], { env }),
    );
    // Helm 3 needs a pipe for the hook.
    const whole =
      major === 3 ? outputs[[...printed].findIndex((line) => line.includes('|'))] : outputs.at(-1);
    expect(keysIn(whole)).toEqual({ web: ['own', 'dedicated'], migrate: ['dedicated'] });
  });
});
