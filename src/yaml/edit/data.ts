import { collecting } from '../../diagnostics/failure.js';
import { loadDocument } from '../load.js';
import { isRecord } from './change.js';
import { TOLERATION_KEYS } from './known-fields.js';
import { nextLine } from './lines.js';
import { memoized } from './memo.js';
import { isBlockScalar, type Node } from './outline.js';

/** A scalar or alias copied as typed: printed from its data, `0644` or `yes` would change meaning for Go. */
export class Verbatim {
  constructor(readonly text: string) {}
}

/** A copied mapping. Its keys are as typed, too. */
export type VerbatimMap = Map<string, unknown>;

/** The data of a text, or undefined if it does not load. */
export const tryLoad = (text: string, lastKeyWins = false): unknown =>
  collecting([], () => loadDocument({ text, file: '', line: 1 }, { lastKeyWins }));

const loaded = memoized<unknown>();

/** The data of a value's text, whose key or dash stands at `column`. Undefined if it holds an alias. */
export function loadValue(text: string, column = 0): unknown {
  const item = `${' '.repeat(column)}- ${text}`;
  return loaded(item, () => (tryLoad(item) as unknown[] | undefined)?.[0]);
}

function scalarOf(text: string, column?: number): unknown {
  const value = text.startsWith('*') ? undefined : loadValue(text, column);
  return value === undefined ? text : value;
}

/**
 * The data of a node as it is written: an alias stays `*name`, and `<<` stays a key. `instead` gives other
 * data for some nodes, or undefined to leave one out.
 */
export function dataOf(text: string, node: Node, instead?: ReadonlyMap<Node, unknown>): unknown {
  if (instead?.has(node)) return instead.get(node);
  if (node.kind === 'empty') return null;
  if (node.kind === 'scalar' || node.kind === 'alias') {
    const typed = text.slice(node.start, isBlockScalar(node) ? nextLine(text, node.end) : node.end);
    return scalarOf(node.tag ? `${node.tag} ${typed}` : typed, node.parentColumn);
  }
  const pairs = node.entries
    .map(({ key, value }) => [key, dataOf(text, value, instead)])
    .filter(([, data]) => data !== undefined);
  if (pairs.length === 0 && node.style === 'block') return null;
  return node.kind === 'list' ? pairs.map(([, data]) => data) : Object.fromEntries(pairs);
}

/** Plain data with its keys in one order, so that the same data prints the same. `first` leads that order. */
export function canonical(value: unknown, first: readonly string[] = TOLERATION_KEYS): unknown {
  const rankOf = (key: string): number => first.indexOf(key) + 1 || first.length + 1;
  if (value instanceof Verbatim) return scalarOf(value.text);
  if (Array.isArray(value)) return value.map((item) => canonical(item, first));
  if (!isRecord(value)) return value;
  const pairs =
    value instanceof Map
      ? [...(value as VerbatimMap)].map(([key, child]) => [String(scalarOf(key)), child] as const)
      : Object.entries(value);
  return Object.fromEntries(
    pairs
      .filter(([, child]) => child !== undefined)
      .sort(([a], [b]) => rankOf(a) - rankOf(b) || (a < b ? -1 : 1))
      .map(([key, child]) => [key, canonical(child, first)]),
  );
}
