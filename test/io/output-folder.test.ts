import { mkdirSync, renameSync, rmSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, it } from 'vitest';
import { generate } from '../../src/index.js';
import { codesOf, enter, failureOf } from '../support/library.js';
import { deployment, stream } from '../support/objects.js';

const LEDGER = 'generated/app/.tolerate.json';
const source = { manifests: ['web.yaml'] };
const spec = (more) => ({ 'tolerate.yaml': { use: ['arm64'], components: { app: source }, ...more } });
const start = (more) =>
  enter({ 'web.yaml': stream(deployment('web')), 'outside/keep.yaml': 'mine', ...spec(), ...more });

async function expectRefusal(p, code) {
  const before = p.snapshot();
  expect(codesOf(await failureOf(generate()))).toEqual([code]);
  expect(p.snapshot()).toEqual(before);
}

it('records which spec wrote which files', async () => {
  const p = start();
  await generate();
  expect(p.yaml(LEDGER)).toEqual({
    version: 1,
    spec: '../../tolerate.yaml',
    component: 'app',
    environment: null,
    files: ['kustomization.yaml', 'resources/web.yaml'],
  });
});

it('keeps the time of an unchanged file', async () => {
  const p = start();
  await generate();
  utimesSync('generated/app/resources/web.yaml', 1, 1);
  p.write(spec({ use: ['everything'] }));
  expect((await generate()).upToDate).toBe(false);
  expect(statSync('generated/app/resources/web.yaml').mtimeMs).toBe(1000);
});

it("removes what is no longer generated, and none of the user's files", async () => {
  const p = start(spec({ components: { app: source, old: source } }));
  await generate();
  p.write({
    'generated/old/notes.md': 'mine',
    ...spec({ components: { app: { ...source, emit: 'component' } } }),
  });
  await generate();
  expect(Object.keys(p.snapshot('generated'))).toEqual([
    'app/.tolerate.json',
    'app/kustomization.yaml',
    'old/notes.md',
  ]);
  expect(p.exists('generated/app/resources')).toBe(false);
});

it('touches only what --env and --component select', async () => {
  const environments = { dev: {}, prod: {} };
  const p = start(spec({ environments, components: { app: source, other: source, old: source } }));
  await generate();
  const before = p.snapshot('generated');
  p.write(spec({ environments, use: ['everything'], components: { app: source, other: source } }));
  await generate({ env: 'prod', component: 'app' });
  const after = p.snapshot('generated');
  expect(Object.keys(before).filter((name) => before[name] !== after[name])).toEqual([
    'prod/app/kustomization.yaml',
  ]);
});

it('does not replace a file that it did not write', async () => {
  await expectRefusal(start({ 'generated/app/kustomization.yaml': 'mine' }), 'not-ours');
});

it("leaves another spec's folders alone, and follows a spec that was renamed", async () => {
  const p = start({ 'other.yaml': { use: ['arm64'], components: { other: source } } });
  await generate({ spec: 'other.yaml' });
  await generate();
  expect(p.exists('generated/other/kustomization.yaml')).toBe(true);
  p.write(spec({ components: { other: source } }));
  await expectRefusal(p, 'not-ours');
  renameSync('other.yaml', 'tolerate.yaml');
  await generate();
  expect(p.yaml('generated/other/.tolerate.json').spec).toBe('../../tolerate.yaml');
});

describe('a symlink in the output folder', () => {
  it.each([
    ['app', 'outside'],
    ['app/resources', 'outside'],
    ['app/kustomization.yaml', 'outside/keep.yaml'],
    ['app/kustomization.yaml', 'outside/new.yaml'],
    ['app/.tolerate.json', 'outside/keep.yaml'],
  ])('at %s to %s is not written through', async (link, to) => {
    const p = start();
    mkdirSync(dirname(`generated/${link}`), { recursive: true });
    symlinkSync(p.path(to), `generated/${link}`);
    await expectRefusal(p, 'not-ours');
  });

  it('is not deleted through', async () => {
    const p = start({ 'outside/web.yaml': 'mine' });
    await generate();
    rmSync('generated/app/resources', { recursive: true });
    symlinkSync(p.path('outside'), 'generated/app/resources');
    await expectRefusal(p.write(spec({ components: {} })), 'not-ours');
  });
});

describe('an edited .tolerate.json', () => {
  const ledger = (more) => JSON.stringify({ version: 1, spec: '../../tolerate.yaml', files: [], ...more });

  it.each([
    ledger({ files: ['../../outside/keep.yaml'] }),
    ledger({ files: ['resources/../../../web.yaml'] }),
    ledger({ files: ['/outside/keep.yaml'] }),
    ledger({ files: [null] }),
    ledger({ files: 'kustomization.yaml' }),
    ledger({ version: 2 }),
    '{',
    'null',
  ])('is refused: %s', async (text) => {
    await expectRefusal(start({ [LEDGER]: text }), 'bad-ledger');
  });

  it('is repaired when it lists itself', async () => {
    const p = start({ [LEDGER]: ledger({ files: ['.tolerate.json'] }) });
    const { files } = await generate();
    expect(files.filter(({ isLedger }) => isLedger)).toMatchObject([
      { status: 'updated', after: p.read(LEDGER) },
    ]);
  });
});

describe('a generated file that has become a source', () => {
  const copy = 'generated/app/resources/web.yaml';

  it.each([
    ['edited in place', { app: { manifests: copy, emit: 'in-place' } }],
    ['read by another component', { site: { manifests: copy } }],
  ])('is kept when it is %s', async (_, components) => {
    const p = start();
    await generate();
    p.write(spec({ components }));
    const before = p.snapshot();
    expect(codesOf(await failureOf(generate()))).toContain('not-ours');
    expect(p.snapshot()).toEqual(before);
  });

  it('is kept when it is copied onto itself', async () => {
    const p = start();
    await generate();
    const before = p.read(copy);
    p.write(spec({ components: { app: { manifests: copy } } }));
    await generate();
    expect(p.read(copy)).toBe(before);
  });
});
