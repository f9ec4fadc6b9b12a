/** Kustomize has written before Node has started. An idle pipe must still get the usage error. */
const PATIENCE_MS = 500;

/** The first text on standard input, which stays there to be read. Empty if none comes in time. */
function peekStdin(milliseconds: number): Promise<string> {
  const { stdin } = process;
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      stdin.off('readable', finish).off('error', finish);
      const chunk = stdin.read() as Buffer | null;
      if (chunk) stdin.unshift(chunk);
      resolve(chunk?.toString() ?? '');
    };
    const timer = setTimeout(finish, milliseconds);
    stdin.on('readable', finish).on('error', finish).on('end', finish);
  });
}

/** Whether a KRM function's input waits on standard input. If not, standard input is given up. */
export async function isResourceListWaiting(): Promise<boolean> {
  if (process.stdin.isTTY) return false;
  const start = await peekStdin(PATIENCE_MS);
  const isWaiting = /\bkind"?: *["']?ResourceList\b|\bapiVersion"?: *["']?config\.kubernetes\.io\//.test(
    start,
  );
  if (!isWaiting) process.stdin.destroy();
  return isWaiting;
}
