import type { YamlPath } from '../located.js';
import type { Entry, Node } from './outline.js';

export type Item = { keep: number } | { add: unknown };

export const isKept = (item: Item): item is { keep: number } => 'keep' in item;

export type Edit =
  /**
   * The list at `path` becomes these items: `{keep: i}` is item i of the present (resolved) list, in
   * increasing order; items not kept are removed for good. Missing or null parents and list are created. An empty
   * result is written `[]`.
   */
  | { path: YamlPath; items: Item[] }
  /**
   * The value at `path` becomes `value` (any JSON data; a multi-line string is a literal block scalar where
   * the style allows). Missing parents are created. `undefined` removes the key; with marks, only from a
   * mapping that lies under a key, on whose line the removal is recorded.
   */
  | { path: YamlPath; value: unknown };

export type Step = string | number;

/** Edits gathered into a tree. `before` is the data there now: undefined when the key is missing. */
export type Change =
  | { kind: 'inside'; before: unknown; children: Map<Step, Change> }
  | { kind: 'items'; before: unknown; items: readonly Item[] }
  /** A `copy` repeats the user's own data, to end its sharing. */
  | { kind: 'value'; before: unknown; value: unknown; copy?: boolean };

export const inside = (children: Map<Step, Change>, before?: unknown): Change | undefined =>
  children.size > 0 ? { kind: 'inside', before, children } : undefined;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** `areAlike` may accept parts that differ. */
export function sameData(a: unknown, b: unknown, areAlike?: (a: unknown, b: unknown) => boolean): boolean {
  if (a === b || Object.is(a, b) || areAlike?.(a, b)) return true;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => sameData(item, b[index], areAlike));
  }
  if (!isRecord(a) || !isRecord(b)) return false;
  let unmatched = 0;
  for (const key of Object.keys(a)) {
    if (a[key] === undefined) continue;
    if (!sameData(a[key], childOf(b, key), areAlike)) return false;
    unmatched++;
  }
  for (const key of Object.keys(b)) if (b[key] !== undefined) unmatched--;
  return unmatched === 0;
}

export const childOf = (parent: unknown, step: Step): unknown =>
  typeof parent === 'object' && parent !== null && Object.hasOwn(parent, step)
    ? (parent as Record<Step, unknown>)[step]
    : undefined;

export const isKeyRemoval = (change: Change): boolean =>
  change.kind === 'value' && change.value === undefined;

export const isCopy = (change: Change): boolean => change.kind === 'value' && change.copy === true;

/** The entries of a mapping whose keys a change removes. */
export function removedEntries(map: Node, change: Change): Entry[] {
  if (change.kind !== 'inside' || map.kind !== 'map') return [];
  return map.entries.filter(({ key }) => {
    const child = change.children.get(key as string);
    return child && isKeyRemoval(child);
  });
}

/** The data that a change leaves. */
export function after(change: Change): unknown {
  if (change.kind === 'value') return change.value;
  const { before } = change;
  if (change.kind === 'items') {
    return change.items.map((item) => ('keep' in item ? listOf(before)[item.keep] : item.add));
  }
  const entries = Array.isArray(before) ? before.entries() : Object.entries(before ?? {});
  const data = new Map<Step, unknown>(entries);
  for (const [step, child] of change.children) {
    if (isKeyRemoval(child)) data.delete(step);
    else data.set(step, after(child));
  }
  return Array.isArray(before) ? [...data.values()] : Object.fromEntries(data);
}

export function sameChange(a: Change | undefined, b: Change | undefined): boolean {
  if (!a || !b) return a === b;
  if (a.kind === 'value' && b.kind === 'value') return sameData(a.value, b.value);
  if (a.kind === 'items' && b.kind === 'items') return sameData(a.items, b.items);
  if (a.kind !== 'inside' || b.kind !== 'inside' || a.children.size !== b.children.size) return false;
  return [...a.children].every(([step, child]) => sameChange(child, b.children.get(step)));
}

/** The values to add, by the index of the present item that they go before. */
export function additions(items: readonly Item[]): Map<number, unknown[]> {
  const groups = new Map<number, unknown[]>();
  let index = 0;
  for (const item of items) {
    if (isKept(item)) index = item.keep + 1;
    else groups.set(index, [...(groups.get(index) ?? []), item.add]);
  }
  return groups;
}

export const keptIndexes = (items: readonly Item[]): Set<number> =>
  new Set(items.filter(isKept).map(({ keep }) => keep));
