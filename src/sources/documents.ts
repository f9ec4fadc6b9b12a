import type { Diagnostic, Position } from '../diagnostics/diagnostic.js';
import { isBuiltInGroup, type KindTable } from '../kube/kinds.js';
import { groupOf, isListKind, objectsIn, readWorkload, type Workload } from '../kube/workload.js';
import { loadDocument } from '../yaml/load.js';
import { peek, splitStream, type RawDocument } from '../yaml/stream.js';
import { noteUnreached, RELEASE_KINDS } from './unreached.js';

/** False only where a document can be passed over unparsed: it is no workload, and nothing to warn of. */
export function mayMakePods(document: RawDocument, kinds: KindTable): boolean {
  const kind = peek(document, 'kind');
  if (kind === undefined || isListKind(kind)) return true;
  const groups = kinds.get(kind);
  if (!groups && !RELEASE_KINDS.has(kind) && !document.text.includes('tolerations')) return false;
  const apiVersion = peek(document, 'apiVersion');
  return apiVersion === undefined || groups?.has(groupOf(apiVersion)) || !isBuiltInGroup(groupOf(apiVersion));
}

/** The workloads of a loaded document. Objects whose pods are out of reach are named in `findings`. */
export function workloadsOf(
  value: unknown,
  kinds: KindTable,
  findings: Diagnostic[],
  at?: Position,
): Workload[] {
  return objectsIn(value).flatMap(({ object, within }) => {
    const workload = readWorkload(object, within, kinds);
    if (!workload) findings.push(...noteUnreached(object, kinds, at));
    else if (at) workload.at = at;
    return workload ?? [];
  });
}

/** The workloads of what kustomize printed. */
export const workloadsOfBuild = (text: string, kinds: KindTable, findings: Diagnostic[] = []): Workload[] =>
  [...splitStream(text, 'kustomize build')]
    .filter((document) => mayMakePods(document, kinds))
    .flatMap((document) => workloadsOf(loadDocument(document), kinds, findings));
