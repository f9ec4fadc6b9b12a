// Runs the built command again and again in one thread, since starting Node takes longer than most runs do.
// Each run evaluates the bundle anew, so that it shares no state with the one before.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { PassThrough } from 'node:stream';
import { isMainThread, MessageChannel, receiveMessageOnPort, Worker, workerData } from 'node:worker_threads';

const PATIENCE_MS = 170_000;

function serve({ bin, port, done }) {
  const require = createRequire(bin);
  const { script } = require(bin);
  // Packages in the bundle patch these.
  const { emit, cwd, reallyExit } = process;
  const listeners = () =>
    process.eventNames().flatMap((name) => process.listeners(name).map((f) => [name, f]));

  async function run({ args, env }) {
    const result = { stdout: '', stderr: '' };
    const before = new Set(listeners().map(([, listener]) => listener));
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, env);
    for (const name of ['stdout', 'stderr']) process[name].write = (text) => Boolean((result[name] += text));
    Object.defineProperty(process, 'stdin', { value: new PassThrough().end(), configurable: true });
    process.exitCode = 0;
    await script
      .runInThisContext()(require, join(dirname(bin), 'cli.cjs'))
      .main(args);
    Object.assign(process, { emit, cwd, reallyExit });
    for (const [name, listener] of listeners().filter(([, each]) => !before.has(each))) {
      if (name === 'exit') listener();
      process.off(name, listener);
    }
    return { status: process.exitCode, ...result };
  }

  const answer = (result) => {
    port.postMessage(result);
    Atomics.store(done, 0, 1);
    Atomics.notify(done, 0);
  };
  process.on('uncaughtException', (crash) => answer({ crash }));
  port.on('message', (request) => run(request).then(answer));
}

let thread;

function start(bin) {
  const { port1, port2: port } = new MessageChannel();
  const done = new Int32Array(new SharedArrayBuffer(4));
  const options = { workerData: { bin, port, done }, transferList: [port], execArgv: [] };
  const worker = new Worker(new URL(import.meta.url), options);
  worker.unref();
  return { worker, port: port1, done };
}

/** Gives what `spawnSync` would for this command, with nothing on its standard input. */
export function runInThread(bin, args, { cwd, env }) {
  const { worker, port, done } = (thread ??= start(bin));
  const left = process.cwd();
  process.chdir(cwd);
  Atomics.store(done, 0, 0);
  port.postMessage({ args, env: JSON.parse(JSON.stringify(env)) });
  Atomics.wait(done, 0, 0, PATIENCE_MS);
  process.chdir(left);
  const result = receiveMessageOnPort(port)?.message ?? { crash: new Error('the command did not end') };
  if (!result.crash) return result;
  thread = void worker.terminate();
  throw result.crash;
}

if (!isMainThread) serve(workerData);
