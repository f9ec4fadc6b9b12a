import type { YamlPath } from '../located.js';

export type Item = { keep: number } | { add: unknown };

export type Edit =
  /**
   * The list at `path` becomes these items: `{keep: i}` is item i of the present (resolved) list, in
   * increasing order; items not kept are removed. Missing or null parents and list are created. An empty
   * result is written `[]`.
   */
  | { path: YamlPath; items: ({ keep: number } | { add: unknown })[] }
  /**
   * The value at `path` becomes `value` (any JSON data; a multi-line string is a literal block scalar where
   * the style allows). Missing parents are created.
   */
  | { path: YamlPath; value: unknown };

export type Step = string | number;

/** Edits gathered into a tree. `before` is the data there now: undefined when the key is missing. */
export type Change =
  | { kind: 'inside'; before: unknown; children: Map<Step, Change> }
  | { kind: 'items'; before: unknown; items: readonly Item[] }
  /** A `copy` repeats the user's own data, to end its sharing. */
  | { kind: 'value'; before: unknown; value: unknown; copy?: boolean };

/** The data at `path` is not the kind of collection that an edit needs. */
export class Obstacle extends Error {
  constructor(
    readonly path: YamlPath,
    readonly needed: string,
  ) {
    super(`expected ${needed}`);
  }
}

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export function sameData(a: unknown, b: unknown): boolean {
  if (a === b || Object.is(a, b)) return true;
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item, index) => sameData(item, b[index]));
  }
  if (!isRecord(a) || !isRecord(b)) return false;
  const keys = Object.keys(a).filter((key) => a[key] !== undefined);
  const others = Object.values(b).filter((value) => value !== undefined);
  return keys.length === others.length && keys.every((key) => sameData(a[key], childOf(b, key)));
}

const childOf = (parent: unknown, step: Step): unknown =>
  typeof parent === 'object' && parent !== null && Object.hasOwn(parent, step)
    ? (parent as Record<Step, unknown>)[step]
    : undefined;

/** The data that a change leaves. */
export function after(change: Change): unknown {
  if (change.kind === 'value') return change.value;
  const { before } = change;
  if (change.kind === 'items') {
    return change.items.map((item) => ('keep' in item ? listOf(before)[item.keep] : item.add));
  }
  const changed = [...change.children].map(([step, child]) => [step, after(child)]);
  if (Array.isArray(before)) return Object.assign([...before], Object.fromEntries(changed));
  return { ...(isRecord(before) ? before : {}), ...Object.fromEntries(changed) };
}

export function sameChange(a: Change | undefined, b: Change | undefined): boolean {
  if (!a || !b) return a === b;
  if (a.kind === 'value' && b.kind === 'value') return sameData(a.value, b.value);
  if (a.kind === 'items' && b.kind === 'items') return sameData(a.items, b.items);
  if (a.kind !== 'inside' || b.kind !== 'inside' || a.children.size !== b.children.size) return false;
  return [...a.children].every(([step, child]) => sameChange(child, b.children.get(step)));
}

function stepInto(parent: unknown, path: YamlPath, depth: number): Step {
  const step = path[depth] as Step;
  if (isRecord(parent)) return String(step);
  if (typeof step === 'number') {
    if (step in listOf(parent)) return step;
    throw new Obstacle(path.slice(0, depth), `a list with an item [${step}]`);
  }
  if (parent === null || parent === undefined) return step;
  throw new Obstacle(path.slice(0, depth), 'a mapping');
}

function leafChange(edit: Edit, before: unknown): Change {
  if (!('items' in edit)) return { kind: 'value', before, value: edit.value ?? null };
  if (!Array.isArray(before ?? [])) throw new Obstacle(edit.path, 'a list');
  let last = -1;
  for (const item of edit.items) {
    if (!('keep' in item)) continue;
    if (item.keep <= last || !(item.keep in listOf(before))) {
      throw new RangeError(`cannot keep item ${item.keep} of ${edit.path.join('.')}`);
    }
    last = item.keep;
  }
  return { kind: 'items', before, items: edit.items };
}

/** Adds an edit to a tree. Undefined, with the tree as it was, if the edit overlaps one that it holds. */
function withEdit(tree: Change | undefined, edit: Edit, before: unknown, depth: number): Change | undefined {
  if (depth === edit.path.length) return tree ? undefined : leafChange(edit, before);
  const parent = tree ?? { kind: 'inside', before, children: new Map<Step, Change>() };
  if (parent.kind !== 'inside') return undefined;
  const step = stepInto(before, edit.path, depth);
  const child = withEdit(parent.children.get(step), edit, childOf(before, step), depth + 1);
  if (child) parent.children.set(step, child);
  return child && parent;
}

/** The tree of the first edits that do not overlap, and the edits that must follow it. */
export function gather(edits: readonly Edit[], value: unknown): [Change | undefined, Edit[]] {
  let tree: Change | undefined;
  let taken = 0;
  for (const edit of edits) {
    const grown = withEdit(tree, edit, value, 0);
    if (!grown) break;
    tree = grown;
    taken++;
  }
  return [tree, edits.slice(taken)];
}

type Leaf = Exclude<Change, { kind: 'inside' }>;

/** Maps the leaves of a tree onto `before`, and drops those that change nothing. */
function rebased(
  change: Change,
  before: unknown,
  mapLeaf: (leaf: Leaf) => Leaf | undefined,
): Change | undefined {
  if (change.kind === 'inside') {
    const children = new Map<Step, Change>();
    for (const [step, child] of change.children) {
      const mapped = rebased(child, childOf(before, step), mapLeaf);
      if (mapped) children.set(step, mapped);
    }
    return children.size > 0 ? { kind: 'inside', before, children } : undefined;
  }
  const leaf = mapLeaf(change);
  if (!leaf) return undefined;
  const isIdle =
    leaf.kind === 'value'
      ? sameData(before, leaf.value)
      : Array.isArray(before) && before.length === leaf.items.length && leaf.items.every(isKept);
  return isIdle ? undefined : { ...leaf, before };
}

export const isKept = (item: Item): item is { keep: number } => 'keep' in item;

export function removes(change: Change): boolean {
  if (change.kind === 'inside') return [...change.children.values()].some(removes);
  return change.kind === 'items' && change.items.filter(isKept).length < listOf(change.before).length;
}

/** Splits a list's change into the step that adds and the step that removes, in the order asked for. */
function split(leaf: Leaf, removeFirst: boolean): [Leaf | undefined, Leaf | undefined] {
  if (leaf.kind === 'value' || !removes(leaf)) return removeFirst ? [undefined, leaf] : [leaf, undefined];
  const first: Item[] = [];
  const second: Item[] = [];
  let next = 0;
  const keepUpTo = (end: number): void => {
    while (!removeFirst && next < end) first.push({ keep: next++ });
  };
  for (const item of leaf.items) {
    if (isKept(item)) keepUpTo(item.keep);
    if (removeFirst && !isKept(item)) second.push(item);
    else second.push({ keep: first.push(item) - 1 });
    if (isKept(item)) next = item.keep + 1;
  }
  keepUpTo(listOf(leaf.before).length);
  return [
    { ...leaf, items: first },
    { ...leaf, items: second },
  ];
}

/** A change as successive ones, in each of which a list either gains items or loses them. */
export function phases(change: Change, removeFirst: boolean): Change[] {
  if (!removes(change)) {
    const only = rebased(change, change.before, (leaf) => leaf);
    return only ? [only] : [];
  }
  const first = rebased(change, change.before, (leaf) => split(leaf, removeFirst)[0]);
  const second = rebased(change, first ? after(first) : change.before, (leaf) => split(leaf, removeFirst)[1]);
  return [first, second].filter((phase) => phase !== undefined);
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
