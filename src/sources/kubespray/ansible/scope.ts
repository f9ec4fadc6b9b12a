import { asDoubt, type Diagnostic, notice, type Position, startOf } from '../../../diagnostics/diagnostic.js';
import { badInput, collecting } from '../../../diagnostics/failure.js';
import { lazy } from '../../../kube/memo.js';
import { getAt, isData, type Path } from '../../../kube/path.js';
import { type LocatedYaml, parseLocated } from '../../../yaml/located.js';

/** A parsed file of an inventory. Its scalars are the strings as typed. */
export interface Document extends LocatedYaml {
  /** Whether the scalar at a path has no quotes, so that Ansible may take it for a boolean or a number. */
  isBare(path: Path): boolean;
}

/** A variable or a part of one, and where it is written. */
export interface Value {
  data: unknown;
  document: Document;
  path: Path;
}

/** Variables that are set in one place. `keys` may name more than `get` finds. */
export interface Scope {
  keys(): Iterable<string>;
  get(name: string): Value | undefined;
}

export function parseDocument(text: string, file: string): Document {
  const yaml = parseLocated(text, file, (path) => path.at(-1) === 'tolerationSeconds');
  const lines = lazy(() => text.replace(/^\uFEFF/, '').split(/\r\n?|\n/));
  const isBare = (path: Path): boolean => {
    const { line, column } = yaml.at(path);
    return !/["'|>]/.test(lines()[line - 1]?.[column - 1] ?? '');
  };
  return { ...yaml, isBare };
}

/** A value that is not written in YAML, and so has one place for all its parts. */
export const valueAt = (data: unknown, at: Position): Value => ({
  data,
  document: { value: data, at: () => at, keyAt: () => at, duplicates: [], tagged: [], isBare: () => false },
  path: [],
});

/** The entries of the mapping at a path. */
export function entriesAt(document: Document, path: Path): Map<string, Value> {
  const mapping = getAt(document.value, path);
  const entries = Object.entries(isData(mapping) ? mapping : {});
  return new Map(entries.map(([name, data]) => [name, { data, document, path: [...path, name] }]));
}

/** A file of variables. Most have no bearing on tolerations, so one is parsed only once a word of it is asked for. */
export function varsFileScope(text: string, file: string, diagnostics: Diagnostic[]): Scope {
  if (text.startsWith('$ANSIBLE_VAULT')) {
    const fix = 'keep toleration variables in a file that is not encrypted';
    const finding = notice(
      'vault-file',
      'this file is encrypted with Ansible Vault, so its variables were not read',
      fix,
      startOf(file),
    );
    diagnostics.push(asDoubt(finding));
    return new Map();
  }
  const words = new Set(text.replace(/^[ \t]*#.*/gm, '').match(/[\w-]+/g));
  const parse = (): Scope => {
    const document = parseDocument(text, file);
    if (isData(document.value ?? {})) return entriesAt(document, []);
    const fix = 'write each variable as "name: value"';
    throw badInput('wrong-type', 'a file of variables must be a mapping', fix, document.at([]));
  };
  const variables = lazy((): Scope => collecting(diagnostics, parse) ?? new Map());
  return { keys: () => words, get: (name) => (words.has(name) ? variables().get(name) : undefined) };
}
