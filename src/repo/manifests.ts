import { type Diagnostic, error, notice, startOf } from '../diagnostics/diagnostic.js';
import { collecting, throwOnErrors } from '../diagnostics/failure.js';
import { findManifests } from '../io/find-files.js';
import { physicalPath, showPath } from '../io/paths.js';
import { isRegularFile } from '../io/read.js';
import { type KindRow, type KindTable, withRows } from '../kube/kinds.js';
import { groupOf, objectsIn, type Workload } from '../kube/workload.js';
import type { FileReference } from '../spec/model.js';
import { loadDocument } from '../yaml/load.js';
import { type RawDocument, splitStream, startOfContent } from '../yaml/stream.js';
import type { Context } from './context.js';
import { mayMakePods, workloadsOf } from './documents.js';
import { isGenerated, isRendered } from './generated.js';
import { findRunTimePods } from './run-time-pods.js';

export interface ManifestFile {
  path: string;
  text: string;
  documents: { raw: RawDocument; workloads: Workload[] }[];
  /** The spec names it, and not just a folder or glob that takes it in. */
  isNamed: boolean;
}

export interface Manifests {
  files: ManifestFile[];
  workloads: Workload[];
  findings: Diagnostic[];
  learned: KindRow[];
}

const KUSTOMIZE_GROUP = 'kustomize.config.k8s.io';

const holdsObjects = (value: unknown): boolean =>
  typeof value === 'object' &&
  objectsIn(value).every(
    ({ object }) => typeof object.kind === 'string' && groupOf(object.apiVersion) !== KUSTOMIZE_GROUP,
  );

/** Fills in the workloads of a file's documents. False for a file that is to be left out. */
function readWorkloads(file: ManifestFile, kinds: KindTable, findings: Diagnostic[]): boolean {
  const strays: RawDocument[] = [];
  let objects = 0;
  for (const { raw, workloads } of file.documents) {
    if (!mayMakePods(raw, kinds) && !raw.text.includes(KUSTOMIZE_GROUP)) {
      objects++;
      continue;
    }
    const value = loadDocument(raw);
    if (value === null) continue;
    if (holdsObjects(value)) objects++;
    else strays.push(raw);
    workloads.push(...workloadsOf(value, kinds, findings, startOfContent(raw)));
  }
  if (!strays[0]) return objects > 0;
  if (objects > 0 || file.isNamed) {
    const fix = 'give it a "kind", or take it out. For a kustomization, use a "kustomize" source';
    findings.push(
      error('not-an-object', 'this document is not a Kubernetes object', fix, startOfContent(strays[0])),
    );
  } else {
    const fix = 'narrow "manifests" to leave it out';
    const message = 'this file holds no Kubernetes object, and was passed over';
    findings.push(notice('not-an-object', message, fix, startOf(showPath(file.path))));
  }
  return false;
}

/** Another run may just have removed a generated file, and then the ledger that listed it. */
const isOurs = (path: string, physical: string, context: Context): boolean =>
  isGenerated(physical, context) ||
  isRendered(physical, context) ||
  !isRegularFile(path) ||
  context.files.changeAt(physical) === null;

/** Reads plain manifests, each document as `revise` gives it. Our own output is passed over where a folder or glob takes it in. */
export function loadManifests(
  patterns: readonly FileReference[],
  context: Context,
  revise?: (document: RawDocument) => string,
): Manifests {
  const findings: Diagnostic[] = [];
  const seen = new Set<string>();
  function open(path: string, isNamed: boolean): ManifestFile {
    const text = context.files.read({ path });
    const documents = [...splitStream(text, showPath(path))].map((raw) => ({
      raw: revise ? { ...raw, text: revise(raw) } : raw,
      workloads: [],
    }));
    return { path, text, documents, isNamed };
  }
  const opened = patterns.flatMap((pattern) =>
    (collecting(findings, () => findManifests(pattern, context.files)) ?? []).flatMap((path) => {
      const physical = physicalPath(path);
      const isNamed = path === pattern.path;
      if ((!isNamed && isOurs(path, physical, context)) || seen.has(physical)) return [];
      seen.add(physical);
      return collecting(findings, () => open(path, isNamed)) ?? [];
    }),
  );
  const raws = opened.flatMap(({ documents }) => documents.map(({ raw }) => raw));
  const { learned, findings: unreached } = findRunTimePods(raws, context);
  const kinds = withRows(context.kinds, learned);
  const files = opened.filter((file) => collecting(findings, () => readWorkloads(file, kinds, findings)));
  throwOnErrors(findings);
  const workloads = files.flatMap(({ documents }) => documents.flatMap((each) => each.workloads));
  return { files, workloads, findings: [...findings, ...unreached], learned };
}
