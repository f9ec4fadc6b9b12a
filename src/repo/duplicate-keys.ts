import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { InputError } from '../diagnostics/failure.js';
import { startsWith, type Path } from '../kube/path.js';
import { loadDocument, type LoadOptions } from '../yaml/load.js';
import { parseLocated, type LocatedYaml } from '../yaml/located.js';
import type { RawDocument } from '../yaml/stream.js';

type Duplicates = LocatedYaml['duplicates'];

type Loaded = { value: unknown; duplicates: Duplicates };

const loadedAhead = new WeakMap<RawDocument, Loaded>();

/** For a first look at a document, which may be a List of many megabytes: its next reader gets the same data. */
export function loadAhead(document: RawDocument): unknown {
  const loaded = loadDespiteDuplicates(document);
  loadedAhead.set(document, loaded);
  return loaded.value;
}

/** Charts do render a label twice, and helm and kubectl take the last. */
export function loadDespiteDuplicates(document: RawDocument, options?: LoadOptions): Loaded {
  const ahead = !options && loadedAhead.get(document);
  if (ahead && loadedAhead.delete(document)) return ahead;
  try {
    return { value: loadDocument(document, options), duplicates: [] };
  } catch (failure) {
    if (!(failure instanceof InputError) || failure.diagnostics[0]?.code !== 'yaml-duplicate-key')
      throw failure;
    const value = loadDocument(document, { ...options, lastKeyWins: true });
    const { duplicates } = parseLocated(document.text, document.file, undefined, document.line);
    if (duplicates.length === 0) throw failure;
    return { value, duplicates };
  }
}

/** Two of these at the top of an object are two objects, of which the first would be passed over. */
const mayHideObject = (path: Path): boolean =>
  /^(?:kind|items)$/.test(String(path.at(-1))) &&
  path.slice(0, -1).every((step) => step === 'items' || typeof step === 'number');

/** A duplicate key is an error on the way to an edit or where it may hide a workload, and else a warning. */
export const judgeDuplicates = (duplicates: Duplicates, edits: readonly { path: Path }[]): Diagnostic[] =>
  duplicates.map(({ path, diagnostic }) =>
    mayHideObject(path) || edits.some((edit) => startsWith(edit.path, path))
      ? diagnostic
      : { ...diagnostic, severity: 'warning', fix: 'keep one of them; until then, the last counts' },
  );
