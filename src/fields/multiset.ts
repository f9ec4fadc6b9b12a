import { identityKey, type Toleration } from '../kube/toleration.js';

/** The entries of `from` that are left once each entry of `taken` has cancelled one that means the same. */
export function without(from: readonly Toleration[], taken: readonly Toleration[]): Toleration[] {
  const counts = new Map<string, number>();
  for (const key of taken.map(identityKey)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return from.filter((entry) => {
    const key = identityKey(entry);
    const left = counts.get(key) ?? 0;
    counts.set(key, left - 1);
    return left <= 0;
  });
}

export const common = (one: readonly Toleration[], other: readonly Toleration[]): Toleration[] =>
  without(one, without(one, other));
