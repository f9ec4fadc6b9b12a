import { spawnSync } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { root } from '../test/support/tools.js';

/** NODE_* variables can slow Node's own start, which would flatter every ratio. */
const environment = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith('NODE_')),
);

export const tolerate = (...args) => [process.execPath, join(root, 'dist/tolerate.cjs'), ...args];

export function write(file, text) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}

/** Runs a command to its end, and returns its output and wall time. `stdout` may name a file to take it. */
export function run([program, ...args], { cwd, env, stdout, exitCodes = [0] } = {}) {
  const output = stdout ? openSync(stdout, 'w') : 'pipe';
  const start = performance.now();
  const result = spawnSync(program, args, {
    cwd,
    env: { ...environment, ...env },
    stdio: ['ignore', output, 'pipe'],
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const seconds = (performance.now() - start) / 1000;
  if (stdout) closeSync(output);
  if (exitCodes.includes(result.status)) return { ...result, seconds };
  throw new Error(`${program} ${args.join(' ')} exited with ${result.status}:\n${result.stderr}`);
}

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** The medians of pairs of figures, ours and the peer's. The ratio is taken pair by pair. */
export const summary = (pairs) => ({
  ours: median(pairs.map(([ours]) => ours)),
  peer: median(pairs.map(([, peer]) => peer)),
  ratio: median(pairs.map(([ours, peer]) => ours / peer)),
});

/** Times two steps in turn, after a warm-up of each. A step returns its seconds. */
export const sideBySide = (ours, peer, pairs = 5) =>
  summary(Array.from({ length: pairs + 1 }, () => [ours(), peer()]).slice(1));

/** The wall time of a Node command, and its peak resident memory in MB, without that of the programs it starts. */
export function measured([node, ...args], options, scratch) {
  const report = join(scratch, 'peak');
  const preload = join(root, 'bench/report-memory.cjs');
  const { seconds } = run([node, '--require', preload, ...args], {
    ...options,
    env: { ...options?.env, PEAK_MEMORY_FILE: report },
  });
  return { seconds, megabytes: (Number(readFileSync(report, 'utf8')) * 1024) / 1e6 };
}

export const peakMegabytes = (...args) => measured(...args).megabytes;
