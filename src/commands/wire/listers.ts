import { basename, dirname, join, posix, resolve } from 'node:path';
import { type Diagnostic, error, startOf } from '../../diagnostics/diagnostic.js';
import { collecting } from '../../diagnostics/failure.js';
import { ancestorsOf, showPath } from '../../io/paths.js';
import { kindOf } from '../../io/read.js';
import type { FileChange } from '../../io/writer.js';
import { listAt } from '../../kube/path.js';
import { componentFolderAbove, whyNotEditable } from '../../repo/generated.js';
import { KUSTOMIZATION_NAMES } from '../../repo/kustomization.js';
import type { Edit } from '../../yaml/edit/change.js';
import { editDocument } from '../../yaml/edit/index.js';
import { loadDocument } from '../../yaml/load.js';
import { type RawDocument, splitStream } from '../../yaml/stream.js';
import type { Run } from '../run.js';
import type { Edited } from './edit.js';
import { wirableFiles } from './marks.js';

// Output may be listed without a mark: by hand, or because a tool has dropped the comments of the file.

const KEYS = ['components', 'transformers'];

/** What a string leads to, of some physical paths. Only a kustomization is sure to count from its own folder. */
function meantBy(text: string, file: string, paths: readonly string[]): string | undefined {
  const entry = text.replace(/^[^=/]*=|^\$[\w-]+\//, '');
  const tail = posix.join('/', entry, '.').replace(/\/$/, '');
  const mayCountFromElsewhere = !KUSTOMIZATION_NAMES.includes(basename(file)) && tail.lastIndexOf('/') > 0;
  const isAnother = (path: string): boolean =>
    ancestorsOf(dirname(file)).some((folder) => join(folder, tail) !== path && kindOf(join(folder, tail)));
  return paths.find(
    (path) =>
      path === resolve(dirname(file), entry) ||
      (mayCountFromElsewhere && path.endsWith(tail) && !isAnother(path)),
  );
}

/** A kustomization without the Components and transformers in some folders, which add nothing but our patches. */
function unlisted(text: string, file: string, folders: readonly string[]): string {
  const revise = (document: RawDocument): string => {
    const data = loadDocument(document);
    const edits = KEYS.flatMap((key): Edit[] => {
      const all = listAt(data, key);
      const items = all.flatMap((entry, keep) => (meantBy(String(entry), file, folders) ? [] : { keep }));
      if (items.length === all.length) return [];
      return [items.length > 0 ? { path: [key], items } : { path: [key], value: undefined }];
    });
    return editDocument(document, edits);
  };
  return collecting([], () => [...splitStream(text, showPath(file))].map(revise).join('')) ?? text;
}

/**
 * Looks for what lists the generated files that are to be deleted. With `mayEdit`, takes it out of kustomizations.
 * Returns, for each folder that is still listed and so must stay, the file that lists it.
 */
export function unlist(
  run: Run,
  generated: FileChange[],
  edited: Edited,
  mayEdit: boolean,
): Map<string, string> {
  const gone = generated.flatMap(({ file, before, after }) =>
    before !== null && after === null ? run.files.physical(file) : [],
  );
  const folders = gone.filter((file) => KUSTOMIZATION_NAMES.includes(basename(file))).map(dirname);
  const paths = [...folders, ...gone];
  const names = [...new Set(gone.map((file) => basename(dirname(file))))];
  const kept = new Map<string, string>();
  for (const file of paths.length > 0 ? wirableFiles(run) : []) {
    const before = run.files.onDisk.peek(file) ?? '';
    const text = edited.get(file)?.after ?? before;
    if (!names.some((name) => text.includes(name)) || file === run.files.physical(run.spec.file)) continue;
    const isEditable = mayEdit && KUSTOMIZATION_NAMES.includes(basename(file)) && !whyNotEditable(file, run);
    const after = isEditable ? unlisted(text, file, folders) : text;
    if (after !== text) edited.set(file, { file, before, after });
    for (const word of after.replace(/(?<!\S)#.*/g, '').match(/[^\s"',[\]{}]+/g) ?? []) {
      const path = meantBy(word, file, paths);
      if (path) kept.set(componentFolderAbove(folders.includes(path) ? path : dirname(path)), file);
    }
  }
  return kept;
}

export const stillListed = ([folder, file]: [string, string]): Diagnostic =>
  error(
    'stale',
    `${showPath(folder)} has output that is no longer generated, and is kept since this file still names it`,
    'take it out of this file, and generate again',
    startOf(showPath(file)),
  );
