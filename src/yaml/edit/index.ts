// Changes values in a YAML or JSON document and leaves every other byte as it was.
//
// Edits become a tree (change). The text becomes an outline, by a scanner if it is plain block YAML or JSON and
// by the parser otherwise. Aliases that would spread the change are written out (sharing), and the change
// becomes splices of the text (block, flow). Comments say what was ours (marks), so that it can go again
// (withdrawal).

import { loadDocument } from '../load.js';
import type { RawDocument } from '../stream.js';
import { isRecord, type Edit } from './change.js';
import { applyEdits, anyRoute } from './editor.js';
import { isJson } from './layout.js';
import { withdrawMarks } from './withdrawal.js';

export type { Edit };

export interface EditOptions {
  /** Mark what we add with a `# tolerate` comment so that `withdraw` can take it out. Default: false. */
  mark?: boolean;
}

/**
 * The new text of one document. `value` is `loadDocument(document)`, if the caller has it. Throws an
 * InputError with the position in the stream if an edit cannot be made safely.
 */
export function editDocument(
  document: RawDocument,
  edits: readonly Edit[],
  options: EditOptions = {},
  value?: unknown,
): string {
  if (edits.length === 0) return document.text;
  const data = value === undefined ? loadDocument(document) : value;
  return applyEdits(document, edits, options.mark ?? false, data, anyRoute);
}

/** The document without anything that a marked edit added. */
export function withdraw(document: RawDocument): string {
  return withdrawMarks(document);
}

/** False where marks cannot be written (JSON). */
export function canMark(document: RawDocument): boolean {
  return !isJson(document);
}

/** True for a SOPS-encrypted document, given its loaded data. A chart's own `sops` settings have no MAC. */
export function isSops(value: unknown): boolean {
  if (!isRecord(value) || !isRecord(value.sops)) return false;
  return 'mac' in value.sops || 'lastmodified' in value.sops;
}
