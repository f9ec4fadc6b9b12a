import { collecting } from '../../diagnostics/failure.js';
import { loadDocument } from '../load.js';
import { sameData } from './change.js';
import { checksum } from './mark-syntax.js';
import { mayHaveMarks } from './marks.js';
import { withdraw } from './withdrawal.js';

/** A document's data with our entries and without them. To helm, quotes matter around `on` and `no`. */
function readings(text: string): unknown[] | undefined {
  const load = (each: string): unknown => loadDocument({ text: each, file: '', line: 1 }, { readAs: 'helm' });
  return collecting([], () => [text, withdraw({ text, file: '', line: 1 })].map(load));
}

const isMarkedText = (value: unknown): value is string => typeof value === 'string' && mayHaveMarks(value);

/** A bare `{{name}}` is no YAML. */
const withoutTemplates = (text: string): string =>
  text.replace(/\{\{.*?\}\}/g, (each) => `x${checksum(each)}`);

/** Whether two documents hold the same data, and the same part of it is ours. A string with marks is a document too. */
function areEquivalent(one: string, other: string): boolean {
  const [first, second] = [readings(one), readings(other)];
  const areAlike = (a: unknown, b: unknown): boolean =>
    isMarkedText(a) && isMarkedText(b) && areEquivalent(withoutTemplates(a), withoutTemplates(b));
  return first !== undefined && sameData(first, second, areAlike);
}

/**
 * The text to write for a document that was withdrawn and edited again. That is the text on disk where the two
 * differ only in form, so that a formatter's work is not undone.
 */
export function settled(onDisk: string, edited: string): string {
  return edited !== onDisk && mayHaveMarks(edited) && areEquivalent(onDisk, edited) ? onDisk : edited;
}
