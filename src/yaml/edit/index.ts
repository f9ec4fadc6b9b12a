// Changes values in a YAML or JSON document and leaves every other byte as it was.
//
// Edits become a tree (change). The text becomes an outline, by a scanner or, where that gives up, by the parser.
// Aliases that would spread the change are written out (sharing), the change becomes splices of the text (block,
// flow), and the result must hold the intended data (read-back). Comments say what is ours (marks), so that it
// can go again (withdrawal).

import { loadDocument } from '../load.js';
import type { RawDocument } from '../stream.js';
import { isRecord, type Edit } from './change.js';
import { applyEdits } from './editor.js';
import { areEquivalent } from './equivalence.js';
import { isJson } from './layout.js';
import { mayHaveMarks } from './marks.js';
import { withdrawMarks } from './withdrawal.js';

export { addWiring, wiredIn, withdrawWiring, type Wired } from './wired.js';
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
  return applyEdits(document, edits, options.mark ?? false, data);
}

/** The document without anything that a marked edit added. */
export function withdraw(document: RawDocument): string {
  return withdrawMarks(document);
}

/**
 * The text to write for a document that was withdrawn and edited again. That is the text on disk where the two
 * differ only in form, so that a formatter's work is not undone.
 */
export function settled(onDisk: string, edited: string): string {
  return edited !== onDisk && mayHaveMarks(edited) && areEquivalent(onDisk, edited) ? onDisk : edited;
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
