import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeEach, describe, expect, it } from 'vitest';
import { project } from './support/project.js';
import { root } from './support/tools.js';

const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

describe('the packed package', () => {
  let user;

  /** Laid out as npm would, with only the declared dependencies, but without the network. */
  beforeEach(() => {
    user = project({
      'package.json': '{"type": "module"}',
      'tolerate.yaml': 'components: {app: {helm: {paths: tolerations}, tolerations: "a=1:NoSchedule"}}',
    });
    const installed = user.path('node_modules/tolerate');
    mkdirSync(installed, { recursive: true });
    user.exec('npm', ['pack', '--ignore-scripts', '--pack-destination', user.dir], { cwd: root });
    user.exec('tar', ['xzf', `tolerate-${manifest.version}.tgz`, '--strip-components=1', '-C', installed]);
    for (const name of ['@types/node']) {
      mkdirSync(dirname(user.path(`node_modules/${name}`)), { recursive: true });
      symlinkSync(join(root, 'node_modules', name), user.path(`node_modules/${name}`));
    }
  });

  it('runs the main job', () => {
    user.exec(user.path(`node_modules/tolerate/${manifest.bin.tolerate}`), ['generate']);
    expect(user.yaml('generated/app/values.yaml')).toEqual({
      tolerations: [{ key: 'a', operator: 'Equal', value: '1', effect: 'NoSchedule' }],
    });
    expect(user.exists('node_modules/tolerate/helm-plugin/plugin.yaml')).toBe(true);
  });

  it("compiles and runs the manual's library example", () => {
    const [, example] = /```ts\n([^]*?)```/.exec(readFileSync(join(root, 'docs/library.md'), 'utf8'));
    user.write({ 'example.ts': example });
    const options = ['--strict', '--module', 'nodenext', '--target', 'es2023', '--types', 'node'];
    user.exec(process.execPath, [join(root, 'node_modules/typescript/bin/tsc'), ...options, 'example.ts']);
    expect(user.exec(process.execPath, ['example.js'])).toContain('| app | (no pod seen) | not checked |');
  });
});
