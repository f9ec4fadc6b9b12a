import type { Position } from '../../diagnostics/diagnostic.js';
import { badInput, collecting, type InputError } from '../../diagnostics/failure.js';
import type { YamlPath } from '../located.js';
import { positionIn, startOfContent, type RawDocument } from '../stream.js';
import type { Change } from './change.js';
import { frame } from './lines.js';
import { entryAt, type Entry, type Node } from './outline.js';
import { parseOutline } from './parser.js';
import { scanOutline } from './scanner.js';

/** The place of the entry at a path, or of its nearest ancestor that is written out. */
function placeOf(document: RawDocument, path: YamlPath): Position {
  const framed = { ...document, text: frame(document.text).text };
  let node: Node | undefined = scanOutline(framed.text) ?? collecting([], () => parseOutline(framed));
  let place = startOfContent(document);
  for (const step of path) {
    const entry = node && entryAt(node, step);
    if (entry) place = positionIn(framed, entry.start);
    node = entry?.value;
  }
  return place;
}

const nameOf = (path: YamlPath): string =>
  path
    .map((step, index) => (typeof step === 'number' ? `[${step}]` : index > 0 ? `.${step}` : step))
    .join('') || 'the document';

/** The data at `path` is not the kind of collection that an edit needs. */
export function wrongShape(document: RawDocument, path: YamlPath, needed: string): InputError {
  const message = `${nameOf(path)} cannot be edited, because it is not ${needed}`;
  return badInput('wrong-type', message, `make it ${needed}`, placeOf(document, path));
}

function firstPath(change: Change): YamlPath {
  const [first] = change.kind === 'inside' ? change.children : [];
  return first ? [first[0], ...firstPath(first[1])] : [];
}

export function unsafeEdit(document: RawDocument, change: Change): InputError {
  const path = firstPath(change);
  const message = `${nameOf(path)} cannot be edited without changing something else in the document`;
  const fix = 'write it and its parents as plain "key: value" lines, without tags, "?" keys or aliases';
  return badInput('cannot-edit', message, fix, placeOf(document, path));
}

export function contestedKey(document: RawDocument, entry: Entry): InputError {
  const message = `the merge key "<<" below ${entry.key} also sets it: kustomize takes this one, while kubectl and helm take the merged one`;
  const at = positionIn(document, entry.start);
  return badInput('cannot-edit', message, `move the "<<" line above ${entry.key}`, at);
}

export function entangled(document: RawDocument, offset: number): InputError {
  const message =
    'tolerate replaced this value, and it has since gained entries without a "# tolerate" comment, so the old one cannot be put back';
  const fix =
    'copy what you still need from the old value in the "# tolerate" comment, and delete the comment';
  return badInput('cannot-edit', message, fix, positionIn(document, offset));
}

export function unsafeWithdrawal(document: RawDocument, offset: number): InputError {
  const message =
    'the entries with a "# tolerate" comment cannot be taken out without changing something else in this document';
  const fix =
    'check that no YAML alias refers to one of them. Take them out by hand, or delete the comment to keep its entry';
  return badInput('cannot-edit', message, fix, positionIn(document, offset));
}
