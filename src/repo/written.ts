import { collecting } from '../diagnostics/failure.js';
import { isBuiltInGroup, type KindTable } from '../kube/kinds.js';
import { remembered } from '../kube/memo.js';
import { groupOf } from '../kube/workload.js';
import { isSops } from '../yaml/edit/index.js';
import { contentStart, peek, type RawDocument } from '../yaml/stream.js';
import type { Context } from './context.js';
import { mayMakePods } from './documents.js';
import { isWrittenByTool } from './generated.js';
import { type Resource, resourcesOfFile } from './objects.js';
import { CRD } from './sightings.js';
import type { Reason } from './unit.js';

/** A file of objects, as it is written. */
export interface Written {
  /** Those of its documents that may make, place or deploy pods. */
  documents: RawDocument[];
  resources: Resource[];
  /** Why a `manifests` source could not read it. */
  fault?: Reason;
  /** Why it cannot be edited in place. */
  lock?: Reason;
}

export const mayMatter = (document: RawDocument, kinds: KindTable): boolean =>
  mayMakePods(document, kinds) || !isBuiltInGroup(groupOf(peek(document, 'apiVersion')));

function read(path: string, { files, kinds }: Context): Written {
  const text = files.peek(path);
  if (text === undefined) return { documents: [], resources: [], fault: 'unreadable' };
  if (!text.includes('kind') || !text.includes('apiVersion')) return { documents: [], resources: [] };
  const documents: RawDocument[] = [];
  const isWanted = (document: RawDocument): boolean => {
    const isCrd = peek(document, 'kind') === CRD;
    const matters = !isCrd && contentStart(document) < document.text.length && mayMatter(document, kinds);
    if (isCrd || matters) documents.push(document);
    return matters;
  };
  const all = collecting([], () => resourcesOfFile(path, text, isWanted));
  const resources = all?.filter(({ object }) => typeof object.kind === 'string') ?? [];
  const isBroken = !all || (resources.length > 0 && resources.length < all.length);
  const isEncrypted = resources.some(({ object }) => isSops(object));
  const lock = isEncrypted ? 'sops' : isWrittenByTool(text) ? 'tool-written' : undefined;
  return { documents, resources, fault: isBroken ? 'broken' : undefined, lock };
}

/** A base is read once, however many deployers take it. */
export function writtenIn(path: string, context: Context): Written {
  const known = context.once(['written'], () => new Map<string, Written>());
  return remembered(known, path, () => read(path, context));
}
