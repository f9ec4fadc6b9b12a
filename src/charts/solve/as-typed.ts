import type { Item } from '../../fields/field.js';
import { common, without } from '../../fields/multiset.js';
import { identityKey } from '../../kube/toleration.js';
import type { Candidate } from '../probe/questions.js';
import type { Demand } from './choice.js';

const isSame = (typed: Item, rendered: Item): boolean => identityKey(typed) === identityKey(rendered);

/** A chart may fill in the fields that an entry leaves out, and expand the templates in the others. */
const mayRenderAs = (typed: Item, rendered: Item): boolean =>
  Object.entries(typed).every(
    ([field, value]) =>
      !value || String(value).includes('{{') || String(value) === String(rendered[field as keyof Item]),
  );

/** What each typed entry renders as, where that can be told. */
function rendersOf(typed: readonly Item[], rendered: readonly Item[]): (Item | undefined)[] {
  const left = [...rendered];
  const take = (entry: Item, fits: typeof isSame): Item | undefined => {
    const index = left.findIndex((each) => fits(entry, each));
    return index === -1 ? undefined : left.splice(index, 1)[0];
  };
  const same = typed.map((entry) => take(entry, isSame));
  return typed.map((entry, index) => same[index] ?? take(entry, mayRenderAs));
}

/**
 * A list chosen from what pods show, with the entries that its path holds already as they are typed there, in
 * their order. One of those goes only if a pod must lose it. The proof finds any that is now there twice.
 */
export function asTyped(chosen: readonly Item[], path: Candidate, fed: readonly Demand[]): Item[] {
  const unwanted = fed.flatMap(({ had, wanted }) =>
    had.filter((item) => common([item], wanted).length === 0),
  );
  const isReplaced = fed.some(({ had, wanted }) => had.length > 0 && common(had, wanted).length === 0);
  const renders = rendersOf(path.current, fed[0]?.had ?? []);
  const staying = path.current
    .map((typed, index) => ({ typed, render: renders[index], place: -1 }))
    .filter(({ render }) => (render ? without([render], unwanted).length > 0 : !isReplaced));
  const added = [...chosen.entries()].filter(([place, item]) => {
    const own = staying.find((each) => each.place === -1 && each.render && isSame(each.render, item));
    if (own) own.place = place;
    return !own;
  });
  const addedBefore = (end: number): Item[] =>
    added.splice(0, added.filter(([place]) => place < end).length).map(([, item]) => item);
  return [...staying.flatMap(({ typed, place }) => [...addedBefore(place), typed]), ...addedBefore(Infinity)];
}
