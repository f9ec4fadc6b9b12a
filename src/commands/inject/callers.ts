// How inject knows that helm or kustomize is running it.
import { warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { callingHelm, writeBesideHelm } from '../../io/calling-helm.js';
import { peekStdin } from '../../io/stdin-start.js';

/** Kustomize has written before Node has started. An idle pipe must still get the usage error. */
const PATIENCE_MS = 500;

export const hooksOutOfReach: Diagnostic = warning(
  'hooks-out-of-reach',
  'Helm 3 hides hooks from a post-renderer, so any hook Jobs and Pods of this chart get no tolerations here',
  'set theirs in the values ("tolerate generate" finds the paths), or use Helm 4',
);

/** Helm 4 annotates each object that it sends, and so can be told apart. */
export const isRenderOfHelm3 = (stream: string): boolean =>
  stream.startsWith('---\n# Source: ') && !stream.includes('postrenderer.helm.sh/postrender-filename');

/**
 * A way to reach the user of the helm that runs us, if one does. Helm 3 discards a post-renderer's stderr unless
 * it fails, and Helm 4 discards it always.
 */
export function helmMessenger(): ((text: string) => void) | undefined {
  const helm = callingHelm();
  return helm === undefined ? undefined : (text) => writeBesideHelm(helm, text);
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
