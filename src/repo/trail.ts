// Kustomize renames and moves objects. To follow one through a build, the copy that is built gets keys of ours
// at the top of the object, where no transformer looks. They are taken off again before anything reads the result.

import { collecting } from '../diagnostics/failure.js';
import { showPath } from '../io/paths.js';
import { isBuiltInGroup } from '../kube/kinds.js';
import { dataAt, isData, type Data } from '../kube/path.js';
import { groupOf, objectsIn } from '../kube/workload.js';
import { editDocument } from '../yaml/edit/index.js';
import { loadDocument } from '../yaml/load.js';
import { peek, splitStream, type RawDocument } from '../yaml/stream.js';
import { mayMakePods } from './documents.js';
import { resourceOf, type Origin, type Resource } from './objects.js';
import type { Context } from './workspace.js';

const PREFIX = 'tolerate-trail-';
const ORIGIN = `${PREFIX}origin`;
const TRAIL_KEYS = /^tolerate-trail-.*\n(?:(?: .*)?\n)*/gm;

/** The keys that one build is given, and the way to read them back. */
export class Trail {
  private readonly origins: Origin[] = [];
  private readonly folders: string[] = [];

  constructor(private readonly context: Context) {}

  private isFollowed(document: RawDocument): boolean {
    const apiVersion = peek(document, 'apiVersion');
    const { followsAll, kinds } = this.context;
    return (
      followsAll ||
      (apiVersion !== undefined && !isBuiltInGroup(groupOf(apiVersion))) ||
      mayMakePods(document, kinds)
    );
  }

  /** A file in which each object says where it is written. One that cannot be edited is left for kustomize to judge. */
  markFile(path: string, text: string): string {
    const texts = [...splitStream(text, showPath(path))].map((document, index) => {
      const mark = (): string => {
        const value = loadDocument(document);
        const edits = objectsIn(value).map(({ within }) => ({
          path: [...within, ORIGIN],
          value: this.origins.push({ path, index, document, within }) - 1,
        }));
        return editDocument(document, edits, {}, value);
      };
      return (this.isFollowed(document) && collecting([], mark)) || document.text;
    });
    return texts.join('');
  }

  /** A patch that takes note of these parts of each object of some kinds, as they are in a folder. */
  stamp(folder: string, kinds: readonly string[], parts: readonly string[]): Data {
    const path = `/${PREFIX}${this.folders.push(folder) - 1}`;
    const copies = parts.map((part) => ({ op: 'copy', from: `/${part}`, path: `${path}/${part}` }));
    return {
      target: { kind: `(${kinds.join('|')})` },
      patch: JSON.stringify([{ op: 'add', path, value: {} }, ...copies]),
    };
  }

  /** An object that kustomize printed. */
  read(built: Data): Resource {
    const entries = Object.entries(built);
    const stamps = this.folders.flatMap((folder, index): [string, Data][] =>
      isData(built[PREFIX + index]) ? [[folder, dataAt(built, PREFIX + index)]] : [],
    );
    const object = Object.fromEntries(entries.filter(([key]) => !key.startsWith(PREFIX)));
    return { ...resourceOf(object, this.origins[Number(built[ORIGIN])]), stamps: new Map(stamps) };
  }
}

export const withoutTrail = (text: string): string => text.replace(TRAIL_KEYS, '');

/** An object as it was in a folder. Undefined if it did not pass there. */
export function asStamped(resource: Resource, folder: string): Resource | undefined {
  const stamp = resource.stamps?.get(folder);
  return stamp && { ...resource, ...resourceOf({ ...resource.object, ...stamp }, resource.origin) };
}
