import { dirname, resolve } from 'node:path';
import { badInput } from '../diagnostics/failure.js';
import { ancestorsOf, isWithin, showPath } from '../io/paths.js';
import type { FileChange } from '../io/writer.js';

/** make has no escape for some characters that holds on both sides of a rule. A wildcard stands in for those. */
const escape = (path: string): string =>
  showPath(path)
    .replace(/[ #:]/g, '\\$&')
    .replace(/[\t\n;=|*[()]|\\(?![ #:])/g, '?')
    .replaceAll('$', '$$$$');

/** Only in a target does `%` start a pattern. */
const asTarget = (escaped: string): string => escaped.replaceAll('%', '\\%');

const rule = (targets: readonly string[], prerequisites: readonly string[]): string =>
  [`${targets.map(asTarget).join(' ')}:`, ...prerequisites].join(' \\\n  ');

/**
 * Rules that put the depfile out of date when an input or an output is changed or deleted. Each input gets an
 * empty rule, so that deleting one does not stop make.
 */
export function depfileChange(
  name: string,
  changes: readonly FileChange[],
  inputs: ReadonlySet<string>,
): FileChange {
  const depfile = resolve(name);
  if (inputs.has(depfile) || changes.some(({ file }) => file === depfile)) {
    const message = `the depfile would overwrite ${showPath(depfile)}, which this run reads or writes`;
    throw badInput('usage', message, 'name another file, such as tolerate.d');
  }
  // What we write, and the folders that change with it, would never be up to date.
  const touched = new Set(
    changes.flatMap(({ file, root }) => ancestorsOf(file).filter((path) => root && isWithin(path, root))),
  ).add(dirname(depfile));
  const self = escape(depfile);
  const written = changes.flatMap(({ file, root, after }) => (root && after !== null ? escape(file) : []));
  const read = [...inputs].flatMap((path) => (touched.has(path) ? [] : escape(path))).sort();
  const rules = [
    rule([self, ...written], read),
    rule([self], written),
    ...read.map((path) => rule([path], [])),
  ];
  // Always written: its time tells make when the last run was, since unchanged files keep theirs.
  return { file: depfile, before: null, after: `${rules.join('\n')}\n`, root: depfile };
}
