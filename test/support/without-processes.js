import childProcess from 'node:child_process';
import { syncBuiltinESMExports } from 'node:module';
import workerThreads from 'node:worker_threads';
import { afterEach, beforeEach } from 'vitest';

// For `npm run test:quick`: a test is skipped at the moment when it, or the code under test, would start a process.

let running;
beforeEach((context) => void (running = context));
afterEach(() => void (running = undefined));

function refuse() {
  running?.skip('it starts a process');
  throw new Error('Outside a test, start a process only where a guard on `tools` has passed.');
}

for (const name of ['exec', 'execFile', 'execFileSync', 'execSync', 'fork', 'spawn', 'spawnSync'])
  childProcess[name] = refuse;
// The built command runs in a thread.
workerThreads.Worker = refuse;
syncBuiltinESMExports();
