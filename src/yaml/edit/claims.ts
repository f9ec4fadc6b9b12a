import { dataOf } from './data.js';
import { isOwned } from './first-marks.js';
import { fingerprint, type Claim } from './marks.js';
import type { Entry, Node } from './outline.js';
import { writeFlow } from './writer.js';

/** Whether a node has the data that a claim names. */
function isClaimed(text: string, node: Node, { holds }: Claim): boolean {
  const data = dataOf(text, node);
  return (
    holds === undefined ||
    holds === fingerprint(data) ||
    isOwned(holds, text.slice(node.start, node.end), data, writeFlow)
  );
}

/** The claims that bear on each entry of a collection, with their paths from there on. */
export function claimsOn(text: string, node: Node, claims: readonly Claim[]): Map<Entry, Claim[]> {
  const found = new Map<Entry, Claim[]>();
  for (const claim of claims) {
    const [step, ...path] = claim.path;
    const fits = (entry: Entry): boolean =>
      path.length > 0 || (!found.has(entry) && isClaimed(text, entry.value, claim));
    const named = node.entries.find(({ key }, index) => String(key ?? index) === String(step));
    // An item moves when the user adds or removes one in front of it.
    const mayMove = node.kind === 'list' && path.length === 0 && claim.holds !== undefined;
    const entry = named && fits(named) ? named : mayMove ? node.entries.findLast(fits) : undefined;
    if (entry) found.set(entry, [...(found.get(entry) ?? []), { ...claim, path }]);
  }
  return found;
}
