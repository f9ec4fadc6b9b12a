import { canonical, dataOf } from './data.js';
import { TOLERATION_KEYS } from './known-fields.js';
import { checksum, fingerprint, type Claim } from './marks.js';
import type { Entry, Node } from './outline.js';
import { writeFlow } from './writer.js';

const textSumOf = (text: string): string => checksum(text.replace(/\s/g, ''));

const ordersOf = (keys: readonly string[]): string[][] =>
  keys.length === 0
    ? [[]]
    : keys.flatMap((key) => ordersOf(keys.filter((other) => other !== key)).map((rest) => [key, ...rest]));

/** Whether a node has the data that a claim names. */
function isClaimed(text: string, node: Node, { holds, textSum }: Claim): boolean {
  const data = dataOf(text, node);
  if (textSum === undefined) return holds === undefined || holds === fingerprint(data);
  // This sum is of the text that we wrote. If a formatter has been at it, the data gives that text again,
  // in one of the orders that a spec may have a toleration's fields in.
  return (
    [text.slice(node.start, node.end), writeFlow(data)].some((each) => textSumOf(each) === textSum) ||
    ordersOf(TOLERATION_KEYS).some((order) => textSumOf(writeFlow(canonical(data, order))) === textSum)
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
    const mayMove = node.kind === 'list' && path.length === 0 && (claim.holds ?? claim.textSum) !== undefined;
    const entry = named && fits(named) ? named : mayMove ? node.entries.findLast(fits) : undefined;
    if (entry) found.set(entry, [...(found.get(entry) ?? []), { ...claim, path }]);
  }
  return found;
}
