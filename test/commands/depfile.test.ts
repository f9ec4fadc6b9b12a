import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync, utimesSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { generate } from '../../src/index.js';
import { codesOf, enter, failureOf } from '../support/library.js';
import { deployment, kustomization, stream } from '../support/objects.js';
import { bin, tools } from '../support/project.js';
import { root } from '../support/tools.js';

const Makefile = 'tolerate.d:\n\t@echo run\n-include tolerate.d\n';
const spec = (app, top) => ({ 'tolerate.yaml': { ...top, components: { app } } });

/** What make prints: "run" when it would generate again. */
function make() {
  const { stdout, stderr } = spawnSync(tools.make, ['-s', 'tolerate.d'], { encoding: 'utf8' });
  return stdout.split('\n')[0] + stderr;
}

/** Whatever happens next is newer. */
function turnClocksBack() {
  for (const name of ['.', ...readdirSync('.', { recursive: true })]) utimesSync(name, 1000, 1000);
}

async function settled(files) {
  const p = enter({ Makefile, ...files });
  await generate({ depfile: 'tolerate.d' });
  expect(make()).toBe('');
  turnClocksBack();
  return p;
}

describe.skipIf(!tools.make)('make runs again', () => {
  it.each(['a b', 'a#b', 'a$b', 'a:b', 'a%b', 'a=b', 'a;b', 'a|b', 'a[1]', 'a(1)', 'a*', 'a\\b'])(
    'when %s.yaml changes or is deleted',
    async (stem) => {
      const name = `in/${stem}.yaml`;
      const p = await settled({ [name]: stream(deployment('web')), ...spec({ manifests: name }) });
      p.write({ [name]: stream(deployment('db')) });
      expect(make()).toBe('run');
      rmSync(name);
      expect(make()).toBe('run');
    },
  );

  it.each(['generated', '.'])('when a folder gains a manifest, with the output in %s', async (output) => {
    const p = await settled({
      'in/a.yaml': stream(deployment('a')),
      ...spec({ manifests: 'in' }, { output }),
    });
    p.write({ 'in/b.yaml': stream(deployment('b')) });
    expect(make()).toBe('run');
  });

  it
    .skipIf(!tools.kustomize)
    .each(['tolerate.yaml', 'from.yaml', 'mine/header.hbs', 'base/objects.yaml', 'top/kustomization.yaml'])(
    'when %s changes',
    async (name) => {
      const p = await settled({
        ...kustomization('base', [deployment('web')]),
        'top/kustomization.yaml': 'resources: [../base]',
        'from.yaml': stream(deployment('other')),
        'mine/header.hbs': '# Ours\n',
        ...spec({ kustomize: 'top', from: 'from.yaml' }, { templates: 'mine' }),
      });
      p.write({ [name]: p.read(name) });
      expect(make()).toBe('run');
    },
  );
});

it('does not write the depfile over an input', async () => {
  enter(spec({ helm: { paths: ['tolerations'] } }));
  expect(codesOf(await failureOf(generate({ depfile: 'tolerate.yaml' })))).toEqual(['usage']);
});

describe.skipIf(!tools.make)("the manual's Makefile", () => {
  const [, recipe] = /```make\n(.*?)```/s.exec(readFileSync(join(root, 'docs/ci.md'), 'utf8'));
  const VALUES = 'generated/app/values.yaml';
  const tolerating = (key) => spec({ helm: { paths: ['tolerations'] }, tolerations: [`${key}:NoSchedule`] });

  function upToDate() {
    const p = enter({
      Makefile: recipe,
      'bin/tolerate': '#!/bin/sh\nexec "$NODE" "$BIN" "$@"\n',
      ...tolerating('old'),
    });
    chmodSync('bin/tolerate', 0o755);
    const env = {
      ...process.env,
      NODE: process.execPath,
      BIN: bin,
      PATH: p.path('bin') + delimiter + process.env.PATH,
    };
    const run = (goals) => {
      const { status, stdout } = spawnSync(tools.make, goals.split(' ').filter(Boolean), {
        env,
        encoding: 'utf8',
      });
      return { passes: status === 0, generates: stdout.includes('--depfile') };
    };
    expect(run('')).toEqual({ passes: true, generates: true });
    turnClocksBack();
    return { p, run };
  }

  it.each([
    ['check', false, false],
    ['-j4 check generate', false, false],
    ['-j4 generate check', true, true],
  ])('on a stale tree, "make %s" passes: %s, and generates: %s', (goals, passes, generates) => {
    const { p, run } = upToDate();
    p.write(tolerating('new'));
    expect(run(goals)).toEqual({ passes, generates });
    expect(p.read(VALUES)).toContain(generates ? 'key: new' : 'key: old');
  });

  it.each([
    ['deleted', () => rmSync(VALUES)],
    ['deleted with its folder', () => rmSync('generated/app', { recursive: true })],
    ['edited', (p) => p.write({ [VALUES]: p.read(VALUES).replace('old', 'mine') })],
  ])('writes a file again that was %s', (_, spoil) => {
    const { p, run } = upToDate();
    spoil(p);
    expect(run('check').passes).toBe(false);
    expect(run('generate check')).toEqual({ passes: true, generates: true });
    expect(run('generate').generates).toBe(false);
  });

  it('comes to rest after a change that leaves the output as it was', () => {
    const { p, run } = upToDate();
    p.write(tolerating('old'));
    expect([run('generate').generates, run('generate').generates]).toEqual([true, false]);
  });
});

it.skipIf(!tools.make).each(['hosts.ini', 'host_vars/boss.yml', 'group_vars/k8s_cluster.yml'])(
  'make runs again when an inventory gains %s',
  async (name) => {
    const from = [{ kubespray: 'site', variable: 'cilium_operator_tolerations' }];
    const p = await settled({ 'site/group_vars/all.yml': 'a: 1', ...spec({ helm: { paths: ['a'] }, from }) });
    p.write({ [`site/${name}`]: '' });
    expect(make()).toBe('run');
  },
);
