import { spawnSync } from 'node:child_process';
import { chmodSync, chownSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { deployment, stream } from '../support/objects.js';
import { bin, project } from '../support/project.js';

const FILES = { 'a.yaml': stream(deployment('a')), 'b.yaml': stream(deployment('b')) };
const INJECT = ['inject', '-i', '--use', 'arm64', 'a.yaml', 'b.yaml'];
const withSpec = (components, files) =>
  project({ ...FILES, ...files, 'tolerate.yaml': { use: ['arm64'], components } });
const inPlace = { app: { manifests: ['a.yaml', 'b.yaml'], emit: 'in-place' } };
const modeOf = (p, name) => statSync(p.path(name)).mode & 0o777;

const atRename = (AT_RENAME) => ({
  env: { AT_RENAME, NODE_OPTIONS: `--require ${JSON.stringify(join(import.meta.dirname, 'at-rename.cjs'))}` },
});

describe('a file that is saved while others are being written', () => {
  it('stops inject, which puts the others back', () => {
    const p = project(FILES);
    const { status, stderr } = p.run(INJECT, atRename('save:a.yaml:b.yaml'));
    expect([status, stderr]).toEqual([2, expect.stringContaining('b.yaml changed while')]);
    expect(p.snapshot()).toEqual({ ...FILES, 'b.yaml': `${FILES['b.yaml']}# saved meanwhile\n` });
  });

  it('is read again by generate', () => {
    const p = withSpec(inPlace);
    expect(p.run(['generate'], atRename('save:a.yaml:b.yaml')).status).toBe(0);
    expect(p.read('b.yaml')).toMatch(/arm64[^]*# saved meanwhile/);
  });
});

describe('a rename that fails', () => {
  it('undoes all that came before it', () => {
    const p = withSpec({ old: { manifests: 'a.yaml' } });
    chmodSync(p.path('a.yaml'), 0o600);
    p.run(['generate']);
    p.write({
      'tolerate.yaml': { use: ['arm64'], components: { ...inPlace, added: { manifests: 'b.yaml' } } },
    });
    const before = p.snapshot();
    const { status, stderr } = p.run(['generate'], atRename(`EIO:${p.path('b.yaml')}`));
    expect([status, stderr]).toEqual([2, expect.stringContaining('cannot write b.yaml: EIO')]);
    expect(p.snapshot()).toEqual(before);
    expect(modeOf(p, 'generated/old/resources/a.yaml')).toBe(0o600);
    expect(p.exists('generated/added')).toBe(false);
  });

  it('gives way to a plain write where the file is a mount point', () => {
    const [p, plain] = [project(FILES), project(FILES)];
    expect([p.run(INJECT, atRename('EBUSY:b.yaml')).status, plain.run(INJECT).status]).toEqual([0, 0]);
    expect(p.snapshot()).toEqual(plain.snapshot());
  });
});

it('removes what a killed first run had staged for a component that is gone', () => {
  const p = withSpec({ old: { manifests: 'a.yaml' } });
  expect(p.run(['generate'], atRename('kill:.tolerate.json')).status).toBe(null);
  expect(Object.keys(p.snapshot('generated/old'))).toHaveLength(3);
  p.write({ 'tolerate.yaml': { use: ['arm64'], components: inPlace } }).run(['generate']);
  expect(p.exists('generated/old')).toBe(false);
});

it.each([[INJECT], [['generate']]])('names an unusable temporary folder in %j', (args) => {
  const p = withSpec(inPlace);
  const { status, stderr } = p.run(args, { env: { TMPDIR: p.path('missing') } });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/temporary file: ENOENT.*\n.*TMPDIR/)]);
  expect(p.snapshot()).toMatchObject(FILES);
});

it.each([
  'inject --use arm64 many.yaml > out',
  'inject -i --use arm64 many.yaml',
  'generate',
  'explain > out',
])('fails when "%s" can write only a part', (command) => {
  const many = stream(...Array.from({ length: 200 }, (_, index) => deployment(`web-${index}`)));
  const p = withSpec({ app: { manifests: 'many.yaml' } }, { 'many.yaml': many });
  const script = `ulimit -f 4; "$0" "$1" ${command}`;
  const { status, stderr } = spawnSync('sh', ['-c', script, process.execPath, bin], { cwd: p.dir });
  expect([status, String(stderr)]).toEqual([2, expect.stringMatching(/cannot write.*EFBIG/)]);
  expect([p.read('many.yaml'), p.exists('generated')]).toEqual([many, false]);
});

describe('permissions', () => {
  it.skipIf(process.getuid() !== 0)('of an edited or a generated file stay, with its owner', () => {
    const p = withSpec({ ...inPlace, chart: { helm: { paths: ['tolerations'] } } });
    p.run(['generate']);
    const names = ['a.yaml', 'generated/chart/values.yaml'];
    for (const name of names) {
      chownSync(p.path(name), 4321, 4322);
      chmodSync(p.path(name), 0o640);
    }
    p.write({ 'tolerate.yaml': p.read('tolerate.yaml').replace('arm64', 'nvidia-gpu') }).run(['generate']);
    for (const name of names) {
      expect(p.read(name)).toContain('nvidia');
      expect(statSync(p.path(name))).toMatchObject({ uid: 4321, gid: 4322, mode: 0o100640 });
    }
  });

  it('of a copy follow its original, also when only they have changed', () => {
    const p = withSpec({ app: { manifests: ['a.yaml', 'b.yaml'] } });
    chmodSync(p.path('a.yaml'), 0o600);
    p.run(['generate']);
    const modes = () => ['a', 'b'].map((name) => modeOf(p, `generated/app/resources/${name}.yaml`));
    expect(modes()).toEqual([0o600, modeOf(p, 'b.yaml')]);
    chmodSync(p.path('b.yaml'), 0o600);
    expect(p.run(['generate', '--check']).status).toBe(0);
    p.run(['generate']);
    expect(modes()).toEqual([0o600, 0o600]);
  });

  it('of values follow the values that they may repeat', () => {
    const helm = { paths: ['workers[0].tolerations'], values: ['mine.yaml'] };
    const p = withSpec({ app: { helm } }, { 'mine.yaml': { workers: [{ token: 'hunter2' }] } });
    chmodSync(p.path('mine.yaml'), 0o600);
    p.run(['generate']);
    expect(p.read('generated/app/values.yaml')).toContain('hunter2');
    expect(modeOf(p, 'generated/app/values.yaml')).toBe(0o600);
  });
});
