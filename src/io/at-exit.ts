import { constants } from 'node:os';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const pending = new Set<() => void>();
let listening = false;

// Newest first: a child process ends before the folder that it writes to is removed.
const runPending = (): void => [...pending].reverse().forEach((run) => run());

function onSignal(signal: NodeJS.Signals): void {
  runPending();
  listen(false);
  // A program that uses tolerate as a library may handle the signal itself.
  if (process.listenerCount(signal) === 0) process.exit(128 + constants.signals[signal]);
}

/** Only while there is something to clean up: a handler keeps Ctrl-C from ending synchronous work. */
function listen(on: boolean): void {
  if (on === listening) return;
  listening = on;
  const method = on ? 'prependListener' : 'off';
  process[method]('exit', runPending);
  for (const signal of SIGNALS) process[method](signal, onSignal);
}

/** Returns a function that runs `cleanUp`, once. If nobody has called it, the end of the process does. */
export function atExit(cleanUp: () => void): () => void {
  const run = (): void => {
    if (!pending.delete(run)) return;
    cleanUp();
    // Not at once: a signal that came during synchronous work arrives in the next turn of the event loop.
    setImmediate(() => setImmediate(() => listen(pending.size > 0)));
  };
  listen(true);
  pending.add(run);
  return run;
}
