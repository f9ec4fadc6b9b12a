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

/** Times two steps in turn, after a warm-up of each. A step returns its seconds. The ratio is taken pair by pair. */
export function sideBySide(ours, peer, pairs = 5) {
  const times = Array.from({ length: pairs + 1 }, () => [ours(), peer()]).slice(1);
  return {
    ours: median(times.map(([seconds]) => seconds)),
    peer: median(times.map(([, seconds]) => seconds)),
    ratio: median(times.map(([one, other]) => one / other)),
  };
}

/** The peak resident memory of a Node command, in MB. */
export function peakMegabytes([node, ...args], options, scratch) {
  const report = join(scratch, 'peak');
  const preload = join(root, 'bench/report-memory.cjs');
  run([node, '--require', preload, ...args], {
    ...options,
    env: { ...options?.env, PEAK_MEMORY_FILE: report },
  });
  return (Number(readFileSync(report, 'utf8')) * 1024) / 1e6;
}
