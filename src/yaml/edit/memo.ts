const MEMO_SIZE = 1000;

/** A small cache. A run prints and reads back the same few values again and again, at most of its cost. */
export function memoized<Result>(): (key: unknown, compute: () => Result) => Result {
  const memo = new Map<unknown, Result>();
  return (key, compute) => {
    const known = memo.get(key);
    if (known !== undefined) return known;
    if (memo.size === MEMO_SIZE) memo.clear();
    const result = compute();
    memo.set(key, result);
    return result;
  };
}
