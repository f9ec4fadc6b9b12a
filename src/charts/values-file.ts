import { error, startOf, type Diagnostic } from '../diagnostics/diagnostic.js';
import { InputError } from '../diagnostics/failure.js';
import { editInPlace, refuseSops } from '../forms/in-place.js';
import { valuesEdits } from '../forms/values-edits.js';
import { showPath } from '../io/paths.js';
import type { Inputs } from '../io/read.js';
import { getAt, type Data, type Path } from '../kube/path.js';
import { withWholeLists, type Assignment } from '../kube/values.js';
import { loadValues, type ValuesLayer } from './values.js';
import type { FileReference } from '../spec/model.js';
import { withdraw } from '../yaml/edit/index.js';
import { loadDocument } from '../yaml/load.js';
import { splitStream, type RawDocument } from '../yaml/stream.js';
import type { DocumentEdit } from '../repo/job.js';

/** A values file of the user's that is edited in place. */
export class EditedValuesFile {
  /** As it is on disk. */
  readonly written: ValuesLayer;
  /** Without what earlier runs added. */
  readonly own: ValuesLayer;
  private readonly values: Data;
  private readonly document: RawDocument;
  private readonly index: number;

  constructor(
    private readonly file: FileReference,
    inputs: Inputs,
  ) {
    const name = showPath(file.path);
    this.written = { name, text: inputs.read(file) };
    const documents = [...splitStream(this.written.text, name)];
    const filled = documents.filter((each) => loadDocument(each) !== null);
    if (filled.length > 1) {
      throw new InputError(
        error(
          'many-documents',
          'a values file to be edited in place must be one document',
          'merge them, or use "emit: values"',
          startOf(name),
        ),
      );
    }
    const last = filled[0] ?? documents.at(-1) ?? { text: '', file: name, line: 1 };
    refuseSops(last, loadDocument(last));
    this.index = Math.max(documents.indexOf(last), 0);
    this.document = { ...last, text: withdraw(last) };
    this.own = { name, text: documents.map((each) => (each === last ? this.document : each).text).join('') };
    this.values = loadValues([this.own]);
  }

  hasList(list: Path): boolean {
    return Array.isArray(getAt(this.values, list));
  }

  /** `allValues` has the lists that this file lacks, should a path lie in one. */
  edit(assignments: readonly Assignment[], allValues: Data, findings: Diagnostic[]): DocumentEdit {
    const isHere = ({ path }: Assignment): boolean =>
      this.hasList(
        path.slice(
          0,
          path.findIndex((step) => typeof step === 'number'),
        ),
      );
    const settable = [
      ...assignments.filter(isHere),
      ...withWholeLists(
        assignments.filter((each) => !isHere(each)),
        () => allValues,
      ),
    ];
    return {
      path: this.file.path,
      index: this.index,
      text: editInPlace(this.document, valuesEdits(settable, this.values), findings),
    };
  }
}
