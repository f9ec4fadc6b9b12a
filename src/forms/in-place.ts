import { type Diagnostic, holding, warning } from '../diagnostics/diagnostic.js';
import { badInput } from '../diagnostics/failure.js';
import { type Data, isData, type Path } from '../kube/path.js';
import type { FieldChange, WorkloadChange } from '../plan/model.js';
import { canMark, type Edit, editDocument, isSops } from '../yaml/edit/index.js';
import { loadDocument } from '../yaml/load.js';
import { type RawDocument, startOfContent } from '../yaml/stream.js';
import { assignmentOf, valuesEdits } from './values-edits.js';

/** A map is set key by key, so that a key which the user adds to it later is not withdrawn with ours. */
function editsOfField(field: FieldChange, within: Path): Edit[] {
  const { path, value } = assignmentOf(field);
  const present = field.value ?? (isData(value) && Object.keys(value).length > 0 ? {} : undefined);
  return valuesEdits([{ path: [], value }], present as Data, [...within, ...path]);
}

/** The edits that make these changes in the document that holds their workloads. */
export const editsOf = (changes: readonly WorkloadChange[]): Edit[] =>
  changes.flatMap(({ workload, fields }) => fields.flatMap((field) => editsOfField(field, workload.within)));

export function refuseSops(document: RawDocument, value: unknown): void {
  if (!isSops(value)) return;
  const message = 'this document is encrypted with SOPS, and an edit would break its checksum';
  const fix = 'decrypt it first, or add the tolerations with a patch: an "emit" other than "in-place"';
  throw badInput('sops', message, fix, startOfContent(document));
}

/** Edits a document of the user's, from which our earlier entries are withdrawn, and marks the new ones. */
export function editInPlace(document: RawDocument, edits: readonly Edit[], findings: Diagnostic[]): string {
  if (edits.length === 0) return document.text;
  const value = loadDocument(document);
  refuseSops(document, value);
  const mark = canMark(document);
  if (!mark) {
    const message =
      'JSON has no comments, so these entries cannot be marked, and a later run will not remove them';
    const fix = 'use another "emit", or save the file as YAML';
    findings.push(holding(warning('cannot-mark', message, fix, startOfContent(document))));
  }
  return editDocument(document, edits, { mark }, value);
}
