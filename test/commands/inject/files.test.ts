import { chmodSync, lstatSync, statSync, symlinkSync } from 'node:fs';
import { expect, it } from 'vitest';
import { objectsOf, project } from '../../support/project.js';
import { ADD_INFRA, injected, keysIn, SERVICE, workload } from './support.js';

const inject = (folder, ...args) => folder.run(['inject', ...ADD_INFRA, ...args]);

it('keeps the documents of several files apart', () => {
  const files = {
    'a.json': JSON.stringify(objectsOf(workload('a'))[0]),
    'b.yaml': `\uFEFF${workload('b').trimEnd()}`,
    'empty.yaml': '',
    'c.yaml': `%YAML 1.1\n---\n${workload('c')}`,
    '010': `---\n${workload('d')}`,
  };
  const { stdout } = project(files).run(['inject', ...ADD_INFRA, ...Object.keys(files), '-'], {
    input: workload('e'),
  });
  expect(Object.entries(keysIn(stdout))).toEqual([...'abcde'].map((name) => [name, ['dedicated']]));
});

it('checks a folder, edits it, and then finds nothing to do', () => {
  const before = { 'a.yaml': workload('a'), 'notes.txt': workload('n'), 'sub/service.yml': SERVICE };
  const folder = project(before);
  const { mtimeMs } = statSync(folder.path('sub/service.yml'));

  const check = inject(folder, '--check', '--in-place', '.');
  expect(check.status).toBe(1);
  expect(check.stdout).toMatch(/^--- a\/a.yaml\n[^]*\n\+ {6}tolerations:\n/);
  expect(folder.snapshot()).toEqual(before);

  expect(inject(folder, '--in-place', '.')).toEqual({ status: 0, stdout: '', stderr: 'updated a.yaml\n' });
  expect(folder.snapshot()).toEqual({ ...before, 'a.yaml': injected('a') });
  expect(statSync(folder.path('sub/service.yml')).mtimeMs).toBe(mtimeMs);
  expect(inject(folder, '--check', '.')).toEqual({ status: 0, stdout: '', stderr: '2 files up to date\n' });
});

it('keeps modes and symlinks, and edits a file once under two names', () => {
  const folder = project({ 'real/a.yaml': workload('a') });
  chmodSync(folder.path('real/a.yaml'), 0o640);
  symlinkSync('real/a.yaml', folder.path('link.yaml'));
  expect(inject(folder, '--in-place', 'link.yaml', 'real').stderr).toBe('updated link.yaml\n');
  expect(lstatSync(folder.path('link.yaml')).isSymbolicLink()).toBe(true);
  expect(statSync(folder.path('real/a.yaml')).mode & 0o777).toBe(0o640);
  expect(folder.read('real/a.yaml')).toBe(injected('a'));
});

it('writes no file when one is broken', () => {
  const before = { 'a.yaml': workload('a'), 'b.yaml': workload('b', '      tolerations: [\n') };
  const folder = project(before);
  expect(inject(folder, '--in-place', '.').status).toBe(2);
  expect(folder.snapshot()).toEqual(before);
});

it('passes over generated files and encrypted secrets in a folder', () => {
  const folder = project({
    'a.yaml': workload('a'),
    'secret.yaml': 'kind: ENC[AES256_GCM,data:eA==,type:str]\nsops: {mac: x}\n',
    'tolerate.yaml': { components: { app: { manifests: 'a.yaml', use: 'arm64' } } },
  });
  folder.run(['generate']);
  const before = folder.snapshot();
  const { status, stderr } = inject(folder, '--in-place', '.');
  expect([status, stderr]).toEqual([0, expect.stringContaining('secret.yaml:1:1: warning')]);
  expect(folder.snapshot()).toEqual({ ...before, 'a.yaml': injected('a') });
});

it.each([
  [['--in-place'], 'standard input cannot be edited in place'],
  [['.'], '. is a folder'],
  [['b.yaml'], 'did you mean "a.yaml"?'],
  [['--spec', '-'], 'cannot both come from standard input'],
  [['--chek', 'a.yaml'], 'Unknown argument: chek'],
])('refuses %j', (args, message) => {
  const result = inject(project({ 'a.yaml': workload('a') }), ...args);
  expect(result).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});
