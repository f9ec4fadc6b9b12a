// Turns edits into successive changes, each of which can be made in the text at once.

import type { YamlPath } from '../located.js';
import type { RawDocument } from '../stream.js';
import { after, childOf, inside, isKept, isKeyRemoval, isRecord, listOf, sameData } from './change.js';
import type { Change, Edit, Item, Step } from './change.js';
import { wrongShape } from './refusal.js';

type Leaf = Exclude<Change, { kind: 'inside' }>;

function stepInto(document: RawDocument, parent: unknown, path: YamlPath, depth: number): Step {
  const step = path[depth] as Step;
  if (isRecord(parent)) return String(step);
  const fits = typeof step === 'number' ? step in listOf(parent) : parent === null || parent === undefined;
  if (fits) return step;
  const needed = typeof step === 'number' ? `a list with an item [${step}]` : 'a mapping';
  throw wrongShape(document, path.slice(0, depth), needed);
}

function leafOf(document: RawDocument, edit: Edit, before: unknown): Leaf {
  if (!('items' in edit)) {
    const isKey = typeof edit.path.at(-1) === 'string';
    return { kind: 'value', before, value: isKey ? edit.value : (edit.value ?? null) };
  }
  if (!Array.isArray(before ?? [])) throw wrongShape(document, edit.path, 'a list');
  let last = -1;
  for (const { keep } of edit.items.filter(isKept)) {
    if (keep <= last || !(keep in listOf(before)))
      throw new RangeError(`cannot keep item ${keep} of ${edit.path.join('.')}`);
    last = keep;
  }
  return { kind: 'items', before, items: edit.items };
}

/** Edits gathered into trees. An edit that overlaps an earlier one starts the next tree. */
export function* gather(document: RawDocument, edits: readonly Edit[], data: unknown): Generator<Change> {
  /** Undefined, with the tree as it was, if the edit overlaps one that it holds. */
  function withEdit(tree: Change | undefined, edit: Edit, before: unknown, depth = 0): Change | undefined {
    if (depth === edit.path.length) return tree ? undefined : leafOf(document, edit, before);
    const parent = tree ?? { kind: 'inside', before, children: new Map<Step, Change>() };
    if (parent.kind !== 'inside') return undefined;
    const step = stepInto(document, before, edit.path, depth);
    const child = withEdit(parent.children.get(step), edit, childOf(before, step), depth + 1);
    if (child) parent.children.set(step, child);
    return child && parent;
  }
  let tree: Change | undefined;
  for (const edit of edits) {
    const grown = withEdit(tree, edit, tree ? tree.before : data);
    if (tree && !grown) yield tree;
    tree = grown ?? withEdit(undefined, edit, tree && after(tree));
  }
  if (tree) yield tree;
}

/** What of a leaf belongs to one phase. */
type Part = (leaf: Leaf) => Leaf | undefined;

/** Maps the leaves of a tree onto `before`, and drops those that change nothing. */
function rebased(change: Change, before: unknown, part: Part): Change | undefined {
  if (change.kind === 'inside') {
    const children = new Map<Step, Change>();
    for (const [step, child] of change.children) {
      const mapped = rebased(child, childOf(before, step), part);
      if (mapped) children.set(step, mapped);
    }
    return inside(children, before);
  }
  const leaf = part(change);
  return !leaf || isIdle(leaf, before) ? undefined : { ...leaf, before };
}

const isIdle = (leaf: Leaf, before: unknown): boolean =>
  leaf.kind === 'value'
    ? sameData(before, leaf.value)
    : Array.isArray(before) && before.length === leaf.items.length && leaf.items.every(isKept);

/** Whether a change takes items out of a list. */
export const removes = (change: Change): boolean =>
  change.kind === 'inside'
    ? [...change.children.values()].some(removes)
    : change.kind === 'items' && change.items.filter(isKept).length < listOf(change.before).length;

/** A leaf's part in each phase. A list gains items and loses them in the order asked for, and keys go last. */
function split(leaf: Leaf, removeFirst: boolean): (Leaf | undefined)[] {
  if (isKeyRemoval(leaf)) return [undefined, undefined, leaf];
  if (leaf.kind === 'value' || !removes(leaf)) return removeFirst ? [undefined, leaf] : [leaf];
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
  return [first, second].map((items) => ({ ...leaf, items }));
}

/** Whether every part of a change adds or replaces something, as in most. */
function isOnePhase(change: Change): boolean {
  if (change.kind !== 'inside')
    return !removes(change) && !isKeyRemoval(change) && !isIdle(change, change.before);
  return change.children.size > 0 && [...change.children.values()].every(isOnePhase);
}

/** A change as successive ones, in none of which a collection both gains entries and loses them. */
export function phases(change: Change, removeFirst: boolean): Change[] {
  if (isOnePhase(change)) return [change];
  const done: Change[] = [];
  for (const index of [0, 1, 2]) {
    const last = done.at(-1);
    const before = last ? after(last) : change.before;
    const phase = rebased(change, before, (leaf) => split(leaf, removeFirst)[index]);
    if (phase) done.push(phase);
  }
  return done;
}

/** The items that make one list into another by adding alone. Undefined if that is not enough. */
function grown(before: readonly unknown[], wanted: readonly unknown[]): Item[] | undefined {
  let next = 0;
  const items = wanted.map((add) =>
    next < before.length && sameData(before[next], add) ? { keep: next++ } : { add },
  );
  return next === before.length ? items : undefined;
}

/**
 * The same change, reaching into the collections that it replaces, so that what they share stays the user's.
 * `hasKey` is whether it lies under a key, on whose line a removal can be recorded.
 */
export function narrowed(change: Change, hasKey = false): Change {
  const { before } = change;
  const within = (children: [Step, Change][]): Change => ({
    kind: 'inside',
    before,
    children: new Map(children.map(([step, child]) => [step, narrowed(child, typeof step === 'string')])),
  });
  if (change.kind !== 'value') return change.kind === 'inside' ? within([...change.children]) : change;
  const { value } = change;
  const leafAt = (step: Step): Leaf => ({
    kind: 'value',
    before: childOf(before, step),
    value: childOf(value, step),
  });
  const byStep = (steps: Step[]): Change => within(steps.map((step) => [step, leafAt(step)]));
  if (Array.isArray(before) && Array.isArray(value) && before.length > 0) {
    const items = grown(before, value);
    if (items) return { kind: 'items', before, items };
    return before.length === value.length ? byStep([...before.keys()]) : change;
  }
  if (!isRecord(before) || !isRecord(value)) return change;
  const keys = Object.keys({ ...before, ...value });
  return hasKey || keys.every((key) => childOf(value, key) !== undefined) ? byStep(keys) : change;
}
