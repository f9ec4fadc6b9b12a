import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { badInput, collecting, InputError } from '../../diagnostics/failure.js';
import { valuesEdits } from '../../forms/values-edits.js';
import { type Data, dataAt, listAt, type Path } from '../../kube/path.js';
import type { Assignment } from '../../kube/values.js';
import { describe } from '../../kube/workload.js';
import type { Origin, Resource } from '../../repo/objects.js';
import { canMark, type Edit, editDocument, withdraw } from '../../yaml/edit/index.js';
import type { RawDocument } from '../../yaml/stream.js';
import { masked, valuesAsTyped } from '../placeholders.js';
import { withoutNulls } from '../values.js';
import type { Inline } from './controller.js';

const NOTHING = /(?!)/g;

const asDocument = (text: string): RawDocument => ({ text, file: 'values', line: 1 });

const nameOfField = (resource: Resource, { path }: Inline): string =>
  `${path.slice(-2).join('.')} of ${describe(resource)}`;

/** The edit that adds entries to a list of an object. */
export const appending = ({ object }: Resource, path: Path, entries: readonly Data[]): Edit => ({
  path,
  items: [...listAt(object, ...path).map((_, keep) => ({ keep })), ...entries.map((add) => ({ add }))],
});

/** The places of the nulls in a value, but for those inside a list. */
const nullsIn = (value: unknown, path: Path): Path[] =>
  value === null
    ? [path]
    : Object.entries(dataAt(value)).flatMap(([key, each]) => nullsIn(each, [...path, key]));

/** Mistakes in a string have no line of their own in the file. */
export function inString<T>(resource: Resource, inline: Inline, step: () => T): T {
  const problems: Diagnostic[] = [];
  const result = collecting(problems, step);
  if (problems.length === 0) return result as T;
  const placed = (each: Diagnostic): Diagnostic => ({
    ...each,
    message: `in line ${each.at?.line ?? 1} of ${nameOfField(resource, inline)}: ${each.message}`,
    at: resource.at,
  });
  throw new InputError(problems.map(placed));
}

/** The values inside an object, be they a mapping or a string. */
export class InlineValues {
  constructor(
    private readonly resource: Resource,
    private readonly inline: Inline,
  ) {}

  /** As typed, placeholders and all. */
  present(): Data {
    const { resource, inline } = this;
    const { path, text, placeholders = NOTHING, hasLogic } = inline;
    if (text === undefined) return dataAt(resource.object, ...path);
    if (hasLogic) return {};
    return inString(resource, inline, () => valuesAsTyped({ name: 'values', text }, placeholders));
  }

  /** In a string they change what they must, and keep the rest as typed. */
  edits(assignments: readonly Assignment[], mark = false): Edit[] {
    const { resource, inline } = this;
    if (inline.text === undefined) return this.mappingEdits(assignments);
    const edits = valuesEdits(assignments, this.present());
    if (edits.length === 0) return [];
    if (inline.hasLogic) {
      const message = `${nameOfField(resource, inline)} has template logic, so it cannot be edited safely`;
      throw badInput('cannot-edit', message, 'use "emit: values"', resource.at);
    }
    return [{ path: inline.path, value: this.revised((string) => editDocument(string, edits, { mark })) }];
  }

  /**
   * The document with our entries marked inside the string, where they can be withdrawn whatever else the user
   * changes in it. Undefined unless that gives back the very same bytes, as with a `|` block.
   */
  markedInside({ document, within }: Origin, assignments: readonly Assignment[]): string | undefined {
    const { text: typed } = this.inline;
    if (typed === undefined || !canMark(asDocument(typed))) return undefined;
    const path = [...within, ...this.inline.path];
    const edits = this.edits(assignments, true).map((edit) => ({ ...edit, path }));
    const text = editDocument(document, edits);
    return editDocument({ ...document, text }, [{ path, value: typed }]) === document.text ? text : undefined;
  }

  /** The document without what is marked inside the string. */
  withdrawnInside({ document, within }: Origin): string {
    const { path, text, hasLogic } = this.inline;
    const value = text === undefined || hasLogic ? text : this.revised(withdraw);
    return editDocument(document, value === text ? [] : [{ path: [...within, ...path], value }]);
  }

  private mappingEdits(assignments: readonly Assignment[]): Edit[] {
    const { path: place, unsets } = this.inline;
    if (!unsets) return valuesEdits(assignments, this.present(), place);
    const lasting = assignments
      .map(({ path, value }) => ({ path, value: withoutNulls(value) }))
      .filter(({ value }) => value !== null && JSON.stringify(value) !== '{}');
    const edits = valuesEdits(lasting, this.present(), place);
    const entries = assignments
      .flatMap(({ path, value }) => nullsIn(value, path))
      .map((key) => unsets.entry(key));
    return entries.length > 0 ? [...edits, appending(this.resource, unsets.path, entries)] : edits;
  }

  private revised(revise: (document: RawDocument) => string): string {
    const { resource, inline } = this;
    const mask = masked(inline.text ?? '', inline.placeholders ?? NOTHING);
    return mask.unmask(inString(resource, inline, () => revise(asDocument(mask.text))));
  }
}
