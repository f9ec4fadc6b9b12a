import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { main } from '../../src/cli/main.js';
import { endProgress, showProgress, startProgress } from '../../src/cli/progress.js';
import { generate } from '../../src/index.js';
import { chartServer } from '../support/chart-server.js';
import { deployment, stream } from '../support/objects.js';
import { project, tools } from '../support/project.js';

describe('the display', () => {
  let written;
  const { isTTY } = process.stderr;
  beforeEach(() => {
    written = '';
    vi.spyOn(process.stderr, 'write').mockImplementation((text) => Boolean((written += text)));
    vi.spyOn(process.stdout, 'write').mockReturnValue(true);
    vi.stubEnv('TERM', 'xterm');
  });
  afterEach(() => {
    process.stderr.isTTY = isTTY;
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
    vi.useRealTimers();
  });

  async function onTerminal(...args) {
    const p = project({
      'web.yaml': stream(deployment('web')),
      'tolerate.yaml': { use: ['arm64'], components: { app: { manifests: 'web.yaml' } } },
    });
    process.stderr.isTTY = true;
    await main([...args, p.path('tolerate.yaml')]);
    return written;
  }

  it('is one line on a terminal, which is cleared before a message', async () => {
    const text = await onTerminal('generate');
    expect(text).toContain('\r\x1b[K[0/1] app');
    expect(text).toContain('[1/1]\r\x1b[Kcreated ');
  });

  it.each([
    ['generate', '--quiet'],
    ['explain', '--format', 'json'],
  ])('is off for %s %s', async (...args) => {
    expect(await onTerminal(...args)).not.toContain('[0/1]');
  });

  it('adds a line to a log after ten seconds, and then one in thirty, though nothing moves', () => {
    vi.useFakeTimers();
    process.stderr.isTTY = false;
    startProgress();
    showProgress({ done: 0, total: 9, active: ['a', 'b'], waitingFor: ['downloading web'] });
    vi.advanceTimersByTime(9_000);
    expect(written).toBe('');
    vi.advanceTimersByTime(2_000);
    showProgress({ done: 3, total: 9, active: ['d', 'e'] });
    vi.advanceTimersByTime(30_000);
    endProgress();
    vi.advanceTimersByTime(60_000);
    expect(written).toBe('still working: [0/9] downloading web\nstill working: [3/9] d, e\n');
  });
});

it.skipIf(!tools.helm4)('progress names the walk and each download', async () => {
  const server = await chartServer();
  server.publish('1.0.0');
  const helm = { chart: 'web', repo: server.url, version: '1.0.0' };
  const p = project({ 'tolerate.yaml': { use: ['arm64'], components: { web: { helm } } } });
  const seen = [];
  await generate({ spec: p.path('tolerate.yaml'), onProgress: (progress) => seen.push(progress) });
  expect([...new Set(seen.flatMap(({ waitingFor }) => waitingFor))]).toEqual([
    'finding what the repository deploys',
    'downloading the chart web',
  ]);
  expect(seen.at(-1)).toEqual({ done: 1, total: 1, active: [], waitingFor: [] });
});
