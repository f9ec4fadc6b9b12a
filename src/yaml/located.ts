import { isAlias, isMap, isScalar, isSeq, LineCounter } from 'yaml';
import type { Document, Node, ParsedNode, YAMLMap } from 'yaml';
import type { Diagnostic, Position } from '../diagnostics/diagnostic.js';
import { badInput, InputError } from '../diagnostics/failure.js';
import { type Locate, parseBounded, resolveAliases } from './bounded.js';
import { MAX_DEPTH, tooDeep } from './limits.js';
import { duplicateKey, mergeConflictIn, syntaxError } from './syntax-error.js';

export type YamlPath = readonly (string | number)[];

/** A file that a person wrote: its data, and where each part of it stands. */
export interface LocatedYaml {
  value: unknown;
  /** The place of the value at a path, or of its nearest ancestor. */
  at(path: YamlPath): Position;
  /** The place of the key at a path. */
  keyAt(path: YamlPath): Position;
  /** Keys that appear twice; `value` has the last. */
  duplicates: { path: YamlPath; diagnostic: Diagnostic }[];
  /** Values under a custom tag, such as `!vault`. */
  tagged: { path: YamlPath; tag: string }[];
}

/** Says where a bare `true` or `1.10` is a boolean or a number. Elsewhere it is the string as typed. */
export type IsTyped = (path: YamlPath) => boolean;

/** A value, and where it and its parts stand. */
interface Placed {
  value: unknown;
  offset: number;
  keyOffset?: number;
  children?: Map<string | number, Placed>;
}

function onlyDocument(text: string, lines: LineCounter, position: Locate): Document | undefined {
  const documents = parseBounded(text, lines, position);
  // Later syntax errors are mostly echoes of the first.
  const [problem] = documents.flatMap((document) => document.errors);
  if (problem) {
    const [offset] = problem.pos;
    const lineText = text.split('\n')[lines.linePos(offset).line - 1] ?? '';
    const conflict = mergeConflictIn({ text, ...position(0) });
    throw new InputError(conflict ?? syntaxError(problem.message, lineText, position(offset)));
  }
  const [first, second] = documents.filter(({ contents }) => !isScalar(contents) || contents.value !== null);
  if (!second) return first;
  const message = 'a second document starts here, and this file holds one';
  throw badInput('yaml-syntax', message, 'remove the "---"', position(second.range[0]));
}

/** Parses a file of one document. Throws an InputError when it is not YAML. */
export function parseLocated(
  source: string,
  file: string,
  isTyped: IsTyped = () => true,
  firstLine = 1,
): LocatedYaml {
  const text = source.replace(/^\uFEFF/, '').replace(/\r(?!\n)/g, '\n');
  const lines = new LineCounter();
  const position = (offset: number): Position => {
    const { line, col } = lines.linePos(offset);
    return { file, line: Math.max(line, 1) + firstLine - 1, column: Math.max(col, 1) };
  };
  const document = onlyDocument(text, lines, position);
  const aliases = document && text.includes('*') ? resolveAliases(document, position) : undefined;
  const duplicates: LocatedYaml['duplicates'] = [];
  const tagged: LocatedYaml['tagged'] = [];

  function read(node: unknown, path: YamlPath, depth: number): Placed {
    const offset = (node as ParsedNode | null | undefined)?.range[0] ?? 0;
    if (depth > MAX_DEPTH) throw tooDeep(position(offset));
    if (isAlias(node)) {
      const target = aliases?.get(node);
      if (target) return read(target, path, depth + 1);
      const fix = `define &${node.source} above this line, or quote the value`;
      throw badInput('yaml-syntax', `*${node.source} is an alias with no anchor`, fix, position(offset));
    }
    const tag = (node as Node | null | undefined)?.tag;
    if (tag?.startsWith('!')) tagged.push({ path, tag });
    if (isMap(node)) return readMap(node, path, depth, offset);
    if (isSeq(node)) {
      const items = node.items.map((item, index) => read(item, [...path, index], depth + 1));
      return { value: items.map(({ value }) => value), offset, children: new Map(items.entries()) };
    }
    if (!isScalar(node) || node.value === null) return { value: null, offset };
    const keepsType = typeof node.value !== 'object' && isTyped(path);
    return { value: keepsType ? node.value : node.source, offset };
  }

  function readMap(node: YAMLMap, path: YamlPath, depth: number, offset: number): Placed {
    const children = new Map<string | number, Placed>();
    const ownKeys = new Set<string>();
    for (const pair of node.items) {
      const { value: keyValue, offset: keyOffset } = read(pair.key, path, depth + 1);
      const key = isScalar(pair.key) ? (pair.key.source ?? '') : JSON.stringify(keyValue);
      if (key === '<<') {
        for (const merged of isSeq(pair.value) ? pair.value.items : [pair.value]) {
          for (const [name, child] of read(merged, path, depth + 1).children ?? [])
            if (!children.has(name)) children.set(name, child);
        }
        continue;
      }
      const childPath = [...path, key];
      if (ownKeys.has(key))
        duplicates.push({ path: childPath, diagnostic: duplicateKey(key, position(keyOffset)) });
      ownKeys.add(key);
      const child = read(pair.value, childPath, depth + 1);
      children.set(key, { ...child, keyOffset, ...(child.value === null && { offset: keyOffset }) });
    }
    const entries = [...children].map(([key, { value }]) => [key, value]);
    return { value: Object.fromEntries(entries), offset, children };
  }

  const top = read(document?.contents, [], 0);
  const find = (path: YamlPath): Placed => {
    let place = top;
    for (const step of path) {
      const child = place.children?.get(step) ?? place.children?.get(Number(step));
      if (!child) break;
      place = child;
    }
    return place;
  };
  return {
    value: top.value,
    at: (path) => position(find(path).offset),
    keyAt: (path) => position(find(path).keyOffset ?? find(path).offset),
    duplicates,
    tagged,
  };
}
