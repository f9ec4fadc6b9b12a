import { masked } from '../../charts/placeholders.js';
import type { Surroundings } from '../../charts/resource/reading.js';
import { error } from '../../diagnostics/diagnostic.js';
import { InputError } from '../../diagnostics/failure.js';
import { valuesEdits } from '../../forms/values-edits.js';
import { dataAt, type Data, type Path } from '../../kube/path.js';
import type { Assignment } from '../../kube/values.js';
import { describe } from '../../kube/workload.js';
import type { Found, Written } from '../../repo/objects.js';
import { canMark, editDocument, withdraw, type Edit } from '../../yaml/edit/index.js';
import type { RawDocument } from '../../yaml/stream.js';
import { inValuesString } from './application.js';
import { helmSourceOf, inlineOf } from './helm-source.js';
import { Template } from './template.js';

const asDocument = (text: string): RawDocument => ({ text, file: 'helm.values', line: 1 });

/** The values inside an Application: `valuesObject`, or the `values` string where that is in use. */
export class ApplicationValues {
  private readonly path: Path;
  private readonly inline: ReturnType<typeof inlineOf>;
  private readonly template: Template;

  constructor(
    private readonly found: Found,
    surroundings: Surroundings,
  ) {
    const source = helmSourceOf(found, surroundings);
    this.inline = inlineOf(source);
    this.path = [...source.path, 'helm', this.inline.key];
    this.template = new Template(found, surroundings.vars);
  }

  /** As typed, placeholders and all. */
  present(): Data {
    const { inline, template } = this;
    if (inline.key === 'valuesObject') return dataAt(inline.value);
    const text = template.withoutLogic(inline.text);
    return inValuesString(this.found, () => template.placeholders.read({ name: 'helm.values', text }));
  }

  /** In a string they change what they must, and keep the rest as typed. */
  edits(assignments: readonly Assignment[], mark = false): Edit[] {
    const { inline, path, found } = this;
    if (inline.key === 'valuesObject') return valuesEdits(assignments, this.present(), path);
    const edits = valuesEdits(assignments, this.present());
    if (edits.length === 0) return [];
    if (this.template.hasLogic(inline.text)) {
      const message = `helm.values of ${describe(found)} has template logic, so it cannot be edited safely`;
      throw new InputError(error('templated-values', message, 'use "emit: values"', found.at));
    }
    return [{ path, value: this.revised(inline.text, (string) => editDocument(string, edits, { mark })) }];
  }

  /**
   * The document with our entries marked inside the string, where they can be withdrawn whatever else the user
   * changes in it. Undefined unless that gives back the very same bytes, as with a `|` block.
   */
  markedInside(
    { document, within }: Written['origin'],
    assignments: readonly Assignment[],
  ): string | undefined {
    const { inline } = this;
    if (inline.key !== 'values' || !canMark(asDocument(inline.text))) return undefined;
    const path = [...within, ...this.path];
    const text = editDocument(
      document,
      this.edits(assignments, true).map((edit) => ({ ...edit, path })),
    );
    const back = editDocument({ ...document, text }, [{ path, value: inline.text }]);
    return back === document.text ? text : undefined;
  }

  /** The document without what is marked inside the string. */
  withdrawnInside({ document, within }: Written['origin']): string {
    const { inline } = this;
    if (inline.key !== 'values' || this.template.hasLogic(inline.text)) return document.text;
    const value = this.revised(inline.text, withdraw);
    return editDocument(document, value === inline.text ? [] : [{ path: [...within, ...this.path], value }]);
  }

  private revised(text: string, revise: (document: RawDocument) => string): string {
    const mask = masked(text, this.template.placeholders.pattern);
    return mask.unmask(inValuesString(this.found, () => revise(asDocument(mask.text))));
  }
}
