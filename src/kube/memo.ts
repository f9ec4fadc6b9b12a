interface Memo<Key, Value> {
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

/** The value that a Map or WeakMap holds for a key, which is made when it is first asked for. */
export function remembered<Key, Value>(memo: Memo<Key, Value>, key: Key, make: () => Value): Value {
  let value = memo.get(key);
  if (value === undefined) memo.set(key, (value = make()));
  return value;
}

export function addTo<Key, Value>(groups: Map<Key, Value[]>, key: Key, value: Value): void {
  if (!groups.get(key)?.push(value)) groups.set(key, [value]);
}

export function groupsOf<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) addTo(groups, keyOf(item), item);
  return groups;
}

/** A function that does its work at the first call. */
export function lazy<Value>(make: () => Value): () => Value {
  const memo = new Map<null, Value>();
  return () => remembered(memo, null, make);
}
