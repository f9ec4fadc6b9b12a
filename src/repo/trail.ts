// Kustomize renames and moves objects. To follow one through a build, the copy that is built gets keys of ours
// at the top of the object, where no transformer looks. They are taken off again before anything reads the result.

import { collecting } from '../diagnostics/failure.js';
import { digest } from '../io/cache.js';
import { showPath } from '../io/paths.js';
import { isBuiltInGroup } from '../kube/kinds.js';
import { type Data, isData } from '../kube/path.js';
import { groupOf, objectsIn } from '../kube/workload.js';
import { editDocument } from '../yaml/edit/index.js';
import { loadDocument } from '../yaml/load.js';
import { peek, type RawDocument, splitStream } from '../yaml/stream.js';
import type { Context } from './context.js';
import { mayMakePods } from './documents.js';
import { type Origin, type Resource, resourceOf } from './objects.js';

const PREFIX = 'tolerate-trail-';
const ORIGIN = `${PREFIX}origin`;
const TRAIL_KEYS = /^tolerate-trail-.*\n(?:(?: .*)?\n)*/gm;

/** The places where objects are written, by what their marked copies say. */
export type Origins = Map<unknown, Origin>;

function isFollowed(document: RawDocument, { followsAll, kinds }: Context): boolean {
  const apiVersion = peek(document, 'apiVersion');
  return (
    followsAll ||
    (apiVersion !== undefined && !isBuiltInGroup(groupOf(apiVersion))) ||
    mayMakePods(document, kinds)
  );
}

/** Has each object of a file say where it is written. A document that cannot be edited is left for kustomize to judge. */
export function markFile(path: string, text: string, origins: Origins, context: Context): string {
  // The same in every build, so that the file is marked once for them all.
  const name = digest([path]).slice(0, 16);
  const texts = [...splitStream(text, showPath(path))].map((document, index) => {
    const mark = (): string => {
      const value = loadDocument(document);
      const edits = objectsIn(value).map(({ within }, item) => {
        const id = `at-${name}-${index}-${item}`;
        origins.set(id, { path, index, document, within });
        return { path: [...within, ORIGIN], value: id };
      });
      return editDocument(document, edits, {}, value);
    };
    return (isFollowed(document, context) && collecting([], mark)) || document.text;
  });
  return texts.join('');
}

/** The keys that one build is given, and the way to read them back. */
export class Trail {
  private readonly folders: ReadonlySet<string>[] = [];

  constructor(private readonly origins: Origins) {}

  /** A patch that takes note of these parts of each object of some kinds, as they are in some folders. */
  stamp(folders: readonly string[], kinds: readonly string[], parts: readonly string[]): Data {
    const path = `/${PREFIX}${this.folders.push(new Set(folders)) - 1}`;
    const copies = parts.map((part) => ({ op: 'copy', from: `/${part}`, path: `${path}/${part}` }));
    return {
      target: { kind: `(${kinds.join('|')})` },
      patch: JSON.stringify([{ op: 'add', path, value: {} }, ...copies]),
    };
  }

  /** An object that kustomize printed. */
  read(built: Data): Resource {
    const entries = Object.entries(built);
    const stamps = entries.flatMap(([key, parts]) => {
      const folders = key.startsWith(PREFIX) && this.folders[Number(key.slice(PREFIX.length))];
      return folders && isData(parts) ? { folders, parts } : [];
    });
    const object = Object.fromEntries(entries.filter(([key]) => !key.startsWith(PREFIX)));
    return { ...resourceOf(object, this.origins.get(built[ORIGIN])), stamps };
  }
}

export const withoutTrail = (text: string): string => text.replace(TRAIL_KEYS, '');

/** An object as it was in a folder. Undefined if it did not pass there. */
export function asStamped(resource: Resource, folder: string): Resource | undefined {
  const stamp = resource.stamps?.find(({ folders }) => folders.has(folder))?.parts;
  return stamp && { ...resource, ...resourceOf({ ...resource.object, ...stamp }, resource.origin) };
}

/** The folders in which a build took note of an object. */
export const stampedIn = ({ stamps = [] }: Resource): string[] =>
  stamps.flatMap(({ folders }) => [...folders]);
