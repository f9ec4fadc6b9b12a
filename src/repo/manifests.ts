import { error, notice, startOf, type Diagnostic } from '../diagnostics/diagnostic.js';
import { collecting, throwOnErrors } from '../diagnostics/failure.js';
import { findManifests } from '../io/find-files.js';
import { physicalPath, showPath } from '../io/paths.js';
import { kindOf } from '../io/read.js';
import { groupOf, objectsIn, type Workload } from '../kube/workload.js';
import type { FileReference } from '../spec/model.js';
import { loadDocument } from '../yaml/load.js';
import { splitStream, startOfContent, type RawDocument } from '../yaml/stream.js';
import type { Context } from './workspace.js';
import { mayMakePods, workloadsOf } from './documents.js';
import { isGenerated } from './generated.js';

export interface ManifestDocument {
  raw: RawDocument;
  workloads: Workload[];
}

export interface ManifestFile {
  path: string;
  text: string;
  documents: ManifestDocument[];
}

export interface Manifests {
  files: ManifestFile[];
  workloads: Workload[];
  findings: Diagnostic[];
}

/** Gives the text in which a document is to be read. */
export type Revise = (document: RawDocument) => string;

const KUSTOMIZE_GROUP = 'kustomize.config.k8s.io';

const holdsObjects = (value: unknown): boolean =>
  typeof value === 'object' &&
  objectsIn(value).every(
    ({ object }) => typeof object.kind === 'string' && groupOf(object.apiVersion) !== KUSTOMIZE_GROUP,
  );

function readFile(
  path: string,
  isNamed: boolean,
  context: Context,
  findings: Diagnostic[],
  revise?: Revise,
): ManifestFile[] {
  const text = context.inputs.read({ path });
  const documents: ManifestDocument[] = [];
  const strays: RawDocument[] = [];
  let objects = 0;
  for (const written of splitStream(text, showPath(path))) {
    const raw = revise ? { ...written, text: revise(written) } : written;
    const workloads: Workload[] = [];
    documents.push({ raw, workloads });
    if (!mayMakePods(raw, context.kinds) && !raw.text.includes(KUSTOMIZE_GROUP)) {
      objects++;
      continue;
    }
    const value = loadDocument(raw);
    if (value === null) continue;
    if (holdsObjects(value)) objects++;
    else strays.push(raw);
    workloads.push(...workloadsOf(value, context.kinds, findings, startOfContent(raw)));
  }
  if (!strays[0]) return objects > 0 ? [{ path, text, documents }] : [];
  if (objects > 0 || isNamed) {
    const fix = 'give it a "kind", or take it out. For a kustomization, use a "kustomize" source';
    findings.push(
      error('not-an-object', 'this document is not a Kubernetes object', fix, startOfContent(strays[0])),
    );
  } else {
    const fix = 'narrow "manifests" to leave it out';
    const message = 'this file holds no Kubernetes object, and was passed over';
    findings.push(notice('file-passed-over', message, fix, startOf(showPath(path))));
  }
  return [];
}

/** Reads plain manifests. Our own output is passed over where a folder or glob takes it in. */
export function loadManifests(
  patterns: readonly FileReference[],
  context: Context,
  revise?: Revise,
): Manifests {
  const findings: Diagnostic[] = [];
  const seen = new Set<string>();
  const files = patterns.flatMap((pattern) =>
    (collecting(findings, () => findManifests(pattern, context.inputs)) ?? []).flatMap((path) => {
      const physical = physicalPath(path);
      const isNamed = path === pattern.path;
      // Another run may just have removed a generated file, and then the ledger that listed it.
      const isOurs = !isNamed && (isGenerated(physical, context) || kindOf(path) === undefined);
      if (seen.has(physical) || isOurs) return [];
      seen.add(physical);
      return collecting(findings, () => readFile(path, isNamed, context, findings, revise)) ?? [];
    }),
  );
  throwOnErrors(findings);
  return {
    files,
    workloads: files.flatMap(({ documents }) => documents.flatMap(({ workloads }) => workloads)),
    findings,
  };
}
