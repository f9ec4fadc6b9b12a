import { error, type Diagnostic, type Position } from '../diagnostics/diagnostic.js';
import { positionIn, type RawDocument } from './stream.js';

/** What people do to YAML, recognised by the line on which a parser gave up. */
const causes = [
  {
    line: /^[ -]*\t/,
    message: 'this line is indented with a tab, which YAML forbids',
    fix: 'indent with spaces',
  },
  {
    line: /^```/,
    message: 'this is a Markdown code fence',
    fix: 'remove it, and the one that closes it',
  },
  {
    line: /^[ -]*\u00a0|:\u00a0/,
    message: 'this line has a no-break space where YAML needs a space, as text pasted from a web page does',
    fix: 'retype the spaces',
  },
  {
    line: /\{\{|\{%/,
    message: 'this looks like a template, not plain YAML',
    fix: 'render it first, or quote the value that holds the braces',
  },
];

/** A parser gives up some lines away from the marker, and for any of several reasons. */
export function mergeConflictIn(document: RawDocument): Diagnostic | undefined {
  const offset = document.text.search(/^(?:<{7} |={7}\r?$|>{7} )/m);
  const fix =
    'resolve the conflict. Where it is in lines that tolerate wrote, take either side and generate again';
  return offset === -1
    ? undefined
    : error('yaml-syntax', 'this is a merge conflict marker', fix, positionIn(document, offset));
}

export function syntaxError(reason: string, lineText: string, at: Position): Diagnostic {
  const cause = causes.find(({ line }) => line.test(lineText));
  if (cause) return error('yaml-syntax', cause.message, cause.fix, at);
  const fix = 'check the indentation, quotes and brackets on this line and the one before';
  return error('yaml-syntax', `this is not valid YAML: ${reason}`, fix, at);
}

export function duplicateKey(key: string, at: Position): Diagnostic {
  const message = `duplicate key "${key}": it appears twice in one mapping, so one of the two would be lost`;
  const fix = 'merge the two, or put "---" between them if they belong to different objects';
  return error('yaml-duplicate-key', message, fix, at);
}
