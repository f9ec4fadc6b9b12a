import { asGap, type Diagnostic, notice, type Position, warning } from '../diagnostics/diagnostic.js';
import { collecting } from '../diagnostics/failure.js';
import { readWorkload } from '../fields/workloads.js';
import { isBuiltInGroup, type KindTable } from '../kube/kinds.js';
import { type Data, getAt } from '../kube/path.js';
import { placesIn } from '../kube/pod-places.js';
import { describe, groupOf, identityOf, isListKind, objectsIn, type Workload } from '../kube/workload.js';
import { loadDocument } from '../yaml/load.js';
import { contentStart, peek, type RawDocument, splitStream } from '../yaml/stream.js';

/** False only where a document can be passed over unparsed: it is no workload, and nothing to warn of. */
export function mayMakePods(document: RawDocument, kinds: KindTable): boolean {
  const kind = peek(document, 'kind');
  if (kind === undefined || isListKind(kind)) return true;
  const groups = kinds.get(kind);
  if (!groups && !document.text.includes('tolerations')) return false;
  const apiVersion = peek(document, 'apiVersion');
  return apiVersion === undefined || groups?.has(groupOf(apiVersion)) || !isBuiltInGroup(groupOf(apiVersion));
}

/** SOPS encrypts `kind` too, unless it is told otherwise. */
export const hidesKind = (value: unknown): boolean => String(getAt(value, ['kind'])).startsWith('ENC[');

/** The input of a KRM function, if that is what a stream is. */
export function resourceListIn(text: string, file: string): RawDocument | undefined {
  if (!text.includes('ResourceList')) return undefined;
  const [document, second] = [...splitStream(text, file)].filter(
    (each) => contentStart(each) < each.text.length,
  );
  if (!document || second) return undefined;
  const kind = peek(document, 'kind') ?? collecting([], () => getAt(loadDocument(document), ['kind']));
  return kind === 'ResourceList' ? document : undefined;
}

/** Names an object that is not a workload, and yet is of a kind that makes pods. */
function noteUnreached(object: Data, kinds: KindTable, at: Position | undefined): Diagnostic[] {
  const identity = identityOf(object);
  const { group, kind } = identity;
  const row = kinds.get(kind)?.get(group);
  if (row?.source && row.pods.length === 0) {
    const message = `the pods of ${describe(identity)} come from a chart, so this component does not reach them`;
    const fix = `it needs a component of its own, with "${row.source}" as the source. "tolerate audit" tells whether it has one`;
    return [{ ...notice('release-not-read', message, fix, at), object: identity }];
  }
  if (row) {
    if (row.mayHaveNone || placesIn(object, row.pods).length > 0) return [];
    const places = row.pods.map((pod) => pod.when ?? pod.tolerations).join(' or ');
    const message = `${describe(identity)} has no ${places}, so any pods that it makes are not reached`;
    const fix =
      'add that field to the resource. If it points at another workload, give that workload a component';
    return [asGap(warning('no-pod-template', message, fix, at), identity)];
  }
  if (kinds.has(kind) && !object.apiVersion) {
    const message = `${describe(identity)} has no apiVersion, so it is left alone`;
    return [asGap(warning('no-api-version', message, 'add its apiVersion', at), identity)];
  }
  return [];
}

/** The workloads of a loaded document. Objects whose pods are out of reach are named in `findings`. */
export function workloadsOf(
  value: unknown,
  kinds: KindTable,
  findings: Diagnostic[],
  at?: Position,
): Workload[] {
  if (hidesKind(value)) {
    const message =
      'the kind of this object is encrypted with SOPS, so any pods that it makes are not reached';
    findings.push(asGap(warning('sops', message, 'if it is a workload, decrypt it first', at)));
  }
  const workloads: Workload[] = [];
  for (const { object, within } of objectsIn(value)) {
    const workload = readWorkload(object, within, kinds);
    if (workload && at) workload.at = at;
    if (workload) workloads.push(workload);
    else findings.push(...noteUnreached(object, kinds, at));
  }
  return workloads;
}

/** The workloads of what kustomize printed. */
export const workloadsOfBuild = (text: string, kinds: KindTable): Workload[] =>
  [...splitStream(text, 'kustomize build')]
    .filter((document) => mayMakePods(document, kinds))
    .flatMap((document) => workloadsOf(loadDocument(document), kinds, []));
