import { collecting } from '../../diagnostics/failure.js';
import { workloadsIn } from '../../fields/workloads.js';
import { isBuiltInGroup, type KindTable } from '../../kube/kinds.js';
import { isData, type Data } from '../../kube/path.js';
import { groupOf, identityOf, isListKind, objectsIn } from '../../kube/workload.js';
import { loadDocument, loadStream } from '../../yaml/load.js';
import { contentStart, peek, splitStream, type RawDocument } from '../../yaml/stream.js';
import { hidesKind } from '../documents.js';
import { isWrittenByTool } from '../generated.js';
import type { Repo } from '../repo.js';
import type { Survey } from './survey.js';

/** A Kubernetes object. Most are never parsed: their kind is all that matters. */
export interface Sighted {
  file: string;
  group: string;
  kind: string;
  /** Undefined when it does not parse. */
  data(): Data | undefined;
}

export interface Contents {
  objects: Sighted[];
  /** It has a document that is no Kubernetes object, or that does not parse. */
  hasStrays: boolean;
  isEncrypted: boolean;
}

/** Returns the test of whether a text plainly holds only objects that neither make, place nor deploy pods. Most do. */
export function inertTest(kinds: KindTable): (text: string) => boolean {
  const words = [...kinds.keys(), 'Kustomization', '\\w*(?:Repository|List)', 'ENC'].join('|');
  const tellingKind = new RegExp(`kind["']?\\s*:(?:(?! +[A-Z])| +(?:${words})\\b)`);
  return (text) => text.includes('\nkind:') && !text.includes('tolerations:') && !tellingKind.test(text);
}

/** The first document of a file that is meant to be a map. */
export function readMap(repo: Repo, file: string): Data | undefined {
  const text = repo.read(file);
  const documents = text === undefined ? undefined : collecting([], () => loadStream(text, file));
  const [value = {}] = documents ?? [null];
  return isData(value) ? value : repo.passOver(file, 'broken');
}

/** Whether a values file may be edited in place. */
export function isEditableValues(repo: Repo, file: string): boolean {
  const values = readMap(repo, file);
  return values !== undefined && !values.sops && !isWrittenByTool(repo.read(file) ?? '');
}

function readDocument(document: RawDocument, repo: Repo, contents: Contents): void {
  const { file, text } = document;
  const load = (): unknown => collecting([], () => loadDocument(document));
  const [kind, apiVersion] = [peek(document, 'kind'), peek(document, 'apiVersion')];
  if (kind && apiVersion && !isListKind(kind)) {
    let loaded: { value: unknown } | undefined;
    const data = (): Data | undefined => {
      const { value } = (loaded ??= { value: load() });
      return isData(value) ? value : repo.passOver(file, 'broken');
    };
    contents.objects.push({ file, kind, group: groupOf(apiVersion), data });
    return;
  }
  if (contentStart(document) === text.length) return;
  const value = text.includes('kind') && text.includes('apiVersion') ? load() : false;
  if (value === undefined) repo.passOver(file, 'broken');
  if (hidesKind(value)) repo.passOver(file, 'sops');
  const objects = objectsIn(value).filter(({ object }) => typeof object.kind === 'string');
  contents.hasStrays ||= objects.length === 0 && value !== null;
  for (const { object } of objects)
    contents.objects.push({ file, ...identityOf(object), data: () => object });
}

export function readContents(repo: Repo, file: string): Contents {
  const text = repo.read(file);
  const isEncrypted = text !== undefined && text.includes('ENC[') && /^\s*"?sops"?:/m.test(text);
  const contents: Contents = { objects: [], hasStrays: text === undefined, isEncrypted };
  for (const document of splitStream(text ?? '', file)) readDocument(document, repo, contents);
  return contents;
}

/** Whether a `manifests` source can read a file, and finds a pod to edit in it. */
export function canEdit(survey: Survey, file: string): boolean {
  const { repo, kinds, contents } = survey;
  const { objects, hasStrays, isEncrypted } = contents.get(file) as Contents;
  if (isEncrypted || hasStrays) return repo.passOver(file, isEncrypted ? 'sops' : 'broken') ?? false;
  const read = objects
    .filter((each) => survey.isWorkload(each) || !isBuiltInGroup(each.group))
    .map((each) => each.data());
  if (read.includes(undefined)) return false;
  const slots = workloadsIn(read, kinds).flatMap((workload) => workload.slots);
  if (slots.some(({ tolerations }) => tolerations.malformed)) repo.passOver(file, 'broken');
  else if (slots.length === 0) repo.passOver(file, 'no-pods');
  else return true;
  return false;
}
