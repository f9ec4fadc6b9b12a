import { after, childOf, isKept, isKeyRemoval, isRecord, listOf, sameData } from './change.js';
import type { Change, Item, Step } from './change.js';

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
  return !leaf || isIdle(leaf, before) ? undefined : { ...leaf, before };
}

function someLeaf(change: Change, test: (leaf: Leaf) => boolean): boolean {
  if (change.kind !== 'inside') return test(change);
  for (const child of change.children.values()) if (someLeaf(child, test)) return true;
  return false;
}

const isIdle = (leaf: Leaf, before: unknown): boolean =>
  leaf.kind === 'value'
    ? sameData(before, leaf.value)
    : Array.isArray(before) && before.length === leaf.items.length && leaf.items.every(isKept);

/** Whether a change takes items out of a list. */
export const removes = (change: Change): boolean =>
  someLeaf(
    change,
    (leaf) => leaf.kind === 'items' && leaf.items.filter(isKept).length < listOf(leaf.before).length,
  );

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

/** Whether every part of a change adds or replaces something, as in most. */
function isOnePhase(change: Change): boolean {
  if (change.kind !== 'inside')
    return !removes(change) && !isKeyRemoval(change) && !isIdle(change, change.before);
  for (const child of change.children.values()) if (!isOnePhase(child)) return false;
  return change.children.size > 0;
}

/** A change as successive ones: in two of them a list either gains items or loses them, and then keys go. */
export function phases(change: Change, removeFirst: boolean): Change[] {
  if (isOnePhase(change)) return [change];
  const parts = [
    (leaf: Leaf) => (isKeyRemoval(leaf) ? undefined : split(leaf, removeFirst)[0]),
    (leaf: Leaf) => (isKeyRemoval(leaf) ? undefined : split(leaf, removeFirst)[1]),
    (leaf: Leaf) => (isKeyRemoval(leaf) ? leaf : undefined),
  ];
  return parts.reduce((done: Change[], part) => {
    const last = done.at(-1);
    const phase = rebased(change, last ? after(last) : change.before, part);
    return phase ? [...done, phase] : done;
  }, []);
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
  const inside = (children: [Step, Change][]): Change => ({
    kind: 'inside',
    before,
    children: new Map(children.map(([step, child]) => [step, narrowed(child, typeof step === 'string')])),
  });
  if (change.kind !== 'value') return change.kind === 'inside' ? inside([...change.children]) : change;
  const { value } = change;
  const byStep = (steps: Step[]): Change =>
    inside(
      steps.map((step) => [
        step,
        { kind: 'value', before: childOf(before, step), value: childOf(value, step) },
      ]),
    );
  if (Array.isArray(before) && Array.isArray(value) && before.length > 0) {
    const items = grown(before, value);
    if (items) return { kind: 'items', before, items };
    return before.length === value.length ? byStep([...before.keys()]) : change;
  }
  if (!isRecord(before) || !isRecord(value)) return change;
  const keys = Object.keys({ ...before, ...value });
  return hasKey || keys.every((key) => childOf(value, key) !== undefined) ? byStep(keys) : change;
}
