import { isAlias, isMap, isScalar, isSeq, LineCounter } from 'yaml';
import type { Document, Node, ParsedNode, YAMLMap } from 'yaml';
import type { Diagnostic, Position } from '../diagnostics/diagnostic.js';
import { badInput, InputError } from '../diagnostics/failure.js';
import { parseBounded, resolveAliases } from './bounded.js';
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

interface Place {
  offset: number;
  keyOffset?: number;
  children?: Map<string | number, Place>;
}

type Read = [value: unknown, place: Place];

function onlyDocument(
  text: string,
  lines: LineCounter,
  position: (offset: number) => Position,
): Document | undefined {
  const documents = parseBounded(text, lines, position);
  // Later syntax errors are mostly echoes of the first.
  const [problem] = documents.flatMap((document) => document.errors);
  if (problem) {
    const at = position(problem.pos[0]);
    throw new InputError(
      mergeConflictIn({ text, ...position(0) }) ??
        syntaxError(problem.message, text.split('\n')[lines.linePos(problem.pos[0]).line - 1] ?? '', at),
    );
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

  function read(node: unknown, path: YamlPath, depth: number): Read {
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
      const children = new Map(items.map(([, place], index) => [index, place]));
      return [items.map(([value]) => value), { offset, children }];
    }
    if (!isScalar(node) || node.value === null) return [null, { offset }];
    const keepsType = typeof node.value !== 'object' && isTyped(path);
    return [keepsType ? node.value : node.source, { offset }];
  }

  function readMap(node: YAMLMap, path: YamlPath, depth: number, offset: number): Read {
    const values = new Map<string, unknown>();
    const children = new Map<string | number, Place>();
    const ownKeys = new Set<string>();
    for (const pair of node.items) {
      const [keyValue, { offset: keyOffset }] = read(pair.key, path, depth + 1);
      const key = isScalar(pair.key) ? (pair.key.source ?? '') : JSON.stringify(keyValue);
      if (key === '<<') {
        for (const merged of isSeq(pair.value) ? pair.value.items : [pair.value]) {
          const [value, place] = read(merged, path, depth + 1);
          for (const [name, child] of place.children ?? []) {
            if (children.has(name)) continue;
            values.set(String(name), (value as Record<string, unknown>)[name]);
            children.set(name, child);
          }
        }
        continue;
      }
      const childPath = [...path, key];
      if (ownKeys.has(key))
        duplicates.push({ path: childPath, diagnostic: duplicateKey(key, position(keyOffset)) });
      ownKeys.add(key);
      const [value, place] = read(pair.value, childPath, depth + 1);
      values.set(key, value);
      children.set(key, { ...place, keyOffset, ...(value === null && { offset: keyOffset }) });
    }
    return [Object.fromEntries(values), { offset, children }];
  }

  const [value, top] = read(document?.contents, [], 0);
  const find = (path: YamlPath): Place => {
    let place = top;
    for (const step of path) {
      const child = place.children?.get(step) ?? place.children?.get(Number(step));
      if (!child) break;
      place = child;
    }
    return place;
  };
  return {
    value,
    at: (path) => position(find(path).offset),
    keyAt: (path) => position(find(path).keyOffset ?? find(path).offset),
    duplicates,
    tagged,
  };
}
