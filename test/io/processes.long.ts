import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, it, vi } from 'vitest';
import { generate } from '../../src/index.js';
import { enter } from '../support/library.js';
import { deployment, kustomization, stream } from '../support/objects.js';
import { bin, project, tools } from '../support/project.js';

const preload = `--require ${JSON.stringify(join(import.meta.dirname, 'fail-nth-write.cjs'))}`;
const values = { helm: { paths: ['tolerations'] } };

/** A generated tree, and a spec that updates, creates and removes files in it. */
async function halfway() {
  const p = enter({
    'web.yaml': stream(deployment('web')),
    'tolerate.yaml': { use: ['arm64'], components: { app: { manifests: 'web.yaml' }, old: values } },
    'generated/app/notes.md': 'mine',
  });
  await generate();
  const components = { app: { manifests: '.', emit: 'component' }, added: values };
  return p.write({ 'tolerate.yaml': { use: ['nvidia-gpu'], components } });
}

async function finished() {
  const p = await halfway();
  await generate();
  return p.snapshot();
}

const start = (p, args, env) =>
  spawn(process.execPath, [bin, ...args], { cwd: p.dir, env: { ...process.env, ...env } });

async function ending(child) {
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  return { status, stderr };
}

describe('a write', () => {
  /** Breaks the first call, then the second, and so on until a run gets through. Returns how many it broke. */
  async function atEachPoint(fault, check) {
    const after = await finished();
    for (let nth = 1; ; nth++) {
      const p = await halfway();
      const before = p.snapshot();
      const result = p.run(['generate'], { env: { NODE_OPTIONS: preload, FAULT: `${fault}:${nth}` } });
      if (result.status === 0) return nth - 1;
      check(result, { before, now: p.snapshot(), after });
      await generate();
      expect(p.snapshot()).toEqual(after);
    }
  }

  it('that is killed at any point leaves each file whole, and the next run repairs the tree', async () => {
    const points = await atEachPoint('kill', ({ status }, { before, now, after }) => {
      expect(status).toBe(null);
      // On the way, a ledger lists the old files and the new.
      for (const name of Object.keys({ ...before, ...after }))
        if (name.endsWith('.json')) expect(JSON.parse(now[name] ?? '{}')).toBeTypeOf('object');
        else expect([before[name], after[name]]).toContain(now[name]);
    });
    expect(points).toBeGreaterThan(10);
  });

  it('that meets a full disk at any point changes nothing', async () => {
    const points = await atEachPoint('full', ({ status, stderr }, { before, now }) => {
      expect([status, now]).toEqual([2, before]);
      expect(stderr).toMatch(
        /^(?:\S+ )?error: (?:app: )?cannot write (?:generated|a temporary).*no space left on device\n {2}fix: .*\n$/,
      );
    });
    expect(points).toBeGreaterThan(4);
  });
});

it('leaves a correct tree after several runs at once', async () => {
  const after = await finished();
  const p = await halfway();
  const endings = await Promise.all(Array.from({ length: 6 }, () => ending(start(p, ['generate']))));
  expect(endings.filter(({ status }) => status !== 0)).toEqual([]);
  expect(p.snapshot()).toEqual(after);
});

it('is quiet when the reader closes the pipe', async () => {
  const many = Array.from({ length: 600 }, (_, index) => deployment(`web-${index}`));
  const p = project({
    'web.yaml': stream(...many),
    'tolerate.yaml': 'components: {app: {manifests: web.yaml, use: arm64}}',
  });
  const child = start(p, ['generate', '--stdout']);
  child.stdout.destroy();
  expect(await ending(child)).toEqual({ status: 0, stderr: expect.stringMatching(/^600 workloads: .*\n$/) });
});

it.skipIf(!tools.kustomize)('ends kustomize on Ctrl-C, and leaves no temporary file', async () => {
  const p = project({
    ...kustomization('base', [deployment('web')], { components: ['../generated/app'] }),
    'slow/kustomization.yaml': '{resources: [../base], configMapGenerator: [{name: a, files: [pipe]}]}',
    'tolerate.yaml': 'components: {app: {kustomize: slow, emit: component}}',
    'tmp/.keep': '',
  });
  // kustomize waits for this pipe, and opening its other end waits for kustomize.
  p.exec('mkfifo', ['slow/pipe']);
  const child = start(p, ['generate'], { TMPDIR: p.path('tmp') });
  const pipe = await open(p.path('slow/pipe'), 'w');
  expect(readdirSync(p.path('tmp'))).toHaveLength(2);
  child.kill('SIGINT');
  expect(await ending(child)).toEqual({ status: 130, stderr: '' });
  await vi.waitFor(() => expect(pipe.write('\n')).rejects.toThrow('EPIPE'), 10_000);
  await pipe.close();
  expect(readdirSync(p.path('tmp'))).toEqual(['.keep']);
  expect(p.exists('generated')).toBe(false);
});
