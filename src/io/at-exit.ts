const pending = new Set<() => void>();

// Newest first: a child process ends before the folder that it writes to is removed.
const runPending = (): void => [...pending].reverse().forEach((run) => run());

/** Returns a function that runs `cleanUp`, once. If nobody has called it, the end of the process does. */
export function atExit(cleanUp: () => void): () => void {
  const run = (): void => {
    if (!pending.delete(run)) return;
    if (pending.size === 0) process.off('exit', runPending);
    cleanUp();
  };
  if (pending.size === 0) process.on('exit', runPending);
  pending.add(run);
  return run;
}
