import { identityKey, type Toleration } from './toleration.js';

/** One item of a changed list: an item that was there, by its index, or a new one. */
export type ListItem = { keep: number } | { add: Toleration };

/** How to turn one list into another while keeping the items that they share, as they were written. */
export function listItems(before: readonly Toleration[], wanted: readonly Toleration[]): ListItem[] {
  const keys = before.map(identityKey);
  let next = 0;
  return wanted.map((toleration) => {
    const keep = next < keys.length ? keys.indexOf(identityKey(toleration), next) : -1;
    if (keep === -1) return { add: toleration };
    next = keep + 1;
    return { keep };
  });
}
