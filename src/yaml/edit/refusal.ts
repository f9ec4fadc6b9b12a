import { error, type Position } from '../../diagnostics/diagnostic.js';
import { collecting, InputError } from '../../diagnostics/failure.js';
import type { YamlPath } from '../located.js';
import { positionIn, startOfContent, type RawDocument } from '../stream.js';
import type { Change, Obstacle } from './change.js';
import { frame } from './lines.js';
import { entryAt } from './outline.js';
import { parseOutline } from './parser.js';
import { scanOutline } from './scanner.js';

/** The place of the entry at a path, or of its nearest ancestor that is written out. */
function placeOf(document: RawDocument, path: YamlPath): Position {
  const framed = { ...document, text: frame(document.text).text };
  let node = collecting([], () => parseOutline(framed)) ?? scanOutline(framed.text);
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

export function wrongShape(document: RawDocument, { path, needed }: Obstacle): InputError {
  const message = `${nameOf(path)} cannot be edited, because it is not ${needed}`;
  return new InputError(error('yaml-wrong-shape', message, `make it ${needed}`, placeOf(document, path)));
}

function firstPath(change: Change): YamlPath {
  const [first] = change.kind === 'inside' ? change.children : [];
  return first ? [first[0], ...firstPath(first[1])] : [];
}

export function unsafeEdit(document: RawDocument, change: Change): InputError {
  const path = firstPath(change);
  const message = `${nameOf(path)} cannot be edited without changing something else in the document`;
  const fix = 'write it and its parents as plain "key: value" lines, without tags, "?" keys or aliases';
  return new InputError(error('yaml-not-editable', message, fix, placeOf(document, path)));
}
