import { dirname, join } from 'node:path';
import { collecting } from '../../diagnostics/failure.js';
import { ancestorsOf, wayFrom } from '../../io/paths.js';
import { kindOf, readTextIfPresent } from '../../io/read.js';
import { dataAt, getAt } from '../../kube/path.js';
import { readKustomization } from '../../repo/kustomization.js';
import { editDocument } from '../../yaml/edit/index.js';
import { loadDocument, loadStream } from '../../yaml/load.js';
import { type RawDocument, splitStream } from '../../yaml/stream.js';
import { stringsAt } from './edit.js';

// A mark remembers the path that an overlay took the place of. Its source may have moved since.

/** The folder that the overlay in a folder is built from. */
function baseOf(folder: string): string | undefined {
  const file = join(folder, 'kustomization.yaml');
  const data = collecting([], () => loadStream(readTextIfPresent(file) ?? '', file)[0]);
  const [base] = readKustomization(file, dataAt(data)).resources;
  return base && kindOf(base) === 'folder' ? base : undefined;
}

/** `unwired` is the text of a file without the wiring of some folders. Where that brings back a dead path, this gives the live one. */
export function withLivePaths(wired: string, unwired: string, file: string, folders: string[]): string {
  const bases = folders.flatMap((folder) => [baseOf(folder) ?? []].flat().map((base) => ({ folder, base })));
  if (bases.length === 0) return unwired;
  const before = [...splitStream(wired, file)];
  const revise = (document: RawDocument, index: number): string => {
    const [had, has] = [before[index] ?? document, document].map((each) => loadDocument(each));
    const edits = stringsAt(had).flatMap(([path, ours]) => {
      const restored = getAt(has, path);
      if (typeof restored !== 'string' || restored === ours) return [];
      return bases.flatMap(({ folder, base }) => {
        // A kustomization counts from its own folder, and a deployer from one above it.
        const from = ancestorsOf(dirname(file)).find((each) => join(each, ours) === folder);
        if (!from || kindOf(join(from, restored))) return [];
        return { path, value: (restored.startsWith('./') ? './' : '') + wayFrom(from, base) };
      });
    });
    return editDocument(document, edits);
  };
  return [...splitStream(unwired, file)]
    .map((each, index) => collecting([], () => revise(each, index)) ?? each.text)
    .join('');
}
