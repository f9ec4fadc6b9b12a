import { type Diagnostic, warning } from '../../diagnostics/diagnostic.js';
import { chooseFrom } from '../../diagnostics/suggest.js';
import { remembered } from '../../kube/memo.js';
import { formatToleration, type Toleration } from '../../kube/toleration.js';
import type { Removal } from '../../spec/model.js';

/** What `remove` may call an entry: its key, or its string as `explain` prints it, with or without a limit. */
export const namesOf = (toleration: Toleration): string[] => [
  String(toleration.key ?? ''),
  formatToleration({ ...toleration, tolerationSeconds: undefined }),
  formatToleration(toleration),
];

/** Equal for one entry of the spec, whichever target has it. */
export const placeOfRemoval = ({ name, at }: Removal): string => JSON.stringify([name, at]);

export interface IdleRemoval {
  removal: Removal;
  /** What it could have named. */
  names: Set<string>;
}

/** The entries of `remove` that took nothing out of any of these lists. */
export function idleRemovals(lists: readonly { removals: Attempted[] }[]): IdleRemoval[] {
  const byPlace = new Map<string, IdleRemoval>();
  // Slots that start alike share one merge.
  for (const { removal, among } of [...new Set(lists.map(({ removals }) => removals))].flat()) {
    const seen = remembered(byPlace, placeOfRemoval(removal), () => ({ removal, names: new Set<string>() }));
    for (const name of among.flatMap(namesOf)) seen.names.add(name);
  }
  return [...byPlace.values()].filter(({ removal, names }) => !names.has(removal.name));
}

/** No error, since an edit in place leaves nothing for the next run to remove. */
export function idleRemovalWarning({ removal: { name, at }, names }: IdleRemoval, where = ''): Diagnostic {
  const isString = (text: string): boolean => /[=:]/.test(text);
  const alike = [...names].filter((each) => each !== '' && isString(each) === isString(name));
  const choice = alike.length > 0 ? `${chooseFrom(name, alike)}. If` : 'check the spelling. If';
  const message = `${JSON.stringify(name)} under "remove" matches no toleration${where}`;
  return warning('matches-nothing', message, `${choice} it has done its work, delete it`, at);
}

/** An entry of a `remove`, with the list that it met. */
export interface Attempted {
  removal: Removal;
  among: Toleration[];
}
