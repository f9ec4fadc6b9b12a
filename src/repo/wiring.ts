import { join } from 'node:path';
import { shellLine } from '../diagnostics/format.js';
import { flagWords, type BuildFlags } from '../io/kustomize.js';
import { showPath, wayFrom } from '../io/paths.js';
import { printFlow } from '../yaml/print.js';
import type { Job } from './job.js';

export function componentWiring({ target: { via }, folder }: Job): string {
  if (!via)
    return `list it in the kustomization above the source: components: ${printFlow([showPath(folder)])}`;
  return `add to ${showPath(join(via.path, 'kustomization.yaml'))}: components: ${printFlow([wayFrom(via.path, folder)])}`;
}

export function overlayWiring({ target: { via }, folder }: Job, flags: BuildFlags = {}): string {
  if (via) {
    const entry = printFlow([wayFrom(via.path, folder)]);
    return `use it in place of the source in ${showPath(join(via.path, 'kustomization.yaml'))}: resources: ${entry}`;
  }
  const words = flagWords(flags);
  if (words.length === 0) return shellLine(['kubectl', 'apply', '-k', showPath(folder)]);
  return `${shellLine(['kustomize', 'build', ...words, showPath(folder)])} | kubectl apply -f -`;
}
