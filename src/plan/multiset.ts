/** The items of `from` that are left once each item of `taken` has cancelled one equal to it. */
export function subtract<T>(from: readonly T[], taken: readonly T[], keyOf: (item: T) => string): T[] {
  const counts = new Map<string, number>();
  for (const key of taken.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return from.filter((item) => {
    const key = keyOf(item);
    const left = counts.get(key) ?? 0;
    counts.set(key, left - 1);
    return left <= 0;
  });
}
