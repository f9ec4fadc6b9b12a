import { distance } from 'fastest-levenshtein';
import { listed } from './format.js';

/** The name that `typed` is most likely a slip for. */
export function closest(typed: string, names: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestDistance = Math.min(3, Math.ceil(typed.length / 3)) + 1;
  for (const name of names) {
    const apart = distance(typed.toLowerCase(), name.toLowerCase());
    if (apart < bestDistance) [best, bestDistance] = [name, apart];
  }
  return best;
}

/** A fix for a wrong name: the near miss, if any, and the names that would be right. */
export function chooseFrom(typed: string, names: readonly string[]): string {
  const near = closest(typed, names);
  return `${near === undefined ? '' : `did you mean "${near}"? `}Choose from: ${listed(names)}`;
}
