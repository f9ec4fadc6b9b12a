import type { Difference, Item } from '../../../fields/field.js';
import { common, without } from '../../../fields/multiset.js';
import { planOfList, TOLERATIONS } from '../../../fields/tolerations/index.js';
import { mergeList } from '../../../fields/tolerations/merge.js';
import type { Layer } from '../../../spec/model.js';
import type { SideEffect } from '../../probe/questions.js';
import type { FedList } from '../reach.js';
import type { Setting } from './find.js';

// The lists that settings feed are planned and compared as those of pods are.

export const listsOf = ({ echoes }: Setting): FedList[] => echoes.flatMap(({ lists }) => lists);

/** What a list holds in a render that has these side effects. */
export const heldIn = (
  effects: readonly SideEffect[],
  { place, had }: Pick<FedList, 'place' | 'had'>,
): Item[] => effects.flatMap(({ lists }) => lists).find((list) => list.place === place)?.now ?? had;

export const differencesOf = (had: Item[], now: Item[], layers: readonly Layer[]): Difference[] =>
  TOLERATIONS.compare(planOfList(mergeList(had, layers)), had, now);

/** What a list lacks or should have lost. It may have more, from a value that it shares with a pod. */
export const shortfallOf = (
  list: FedList,
  effects: readonly SideEffect[],
  layers: readonly Layer[],
): Difference[] =>
  differencesOf(list.had, heldIn(effects, list), layers).filter(
    ({ code }) => code !== 'unwanted' && code !== 'doubled',
  );

/** The entries to give a setting: those typed there, or else those that it would hide, and ours. */
export function entriesFor(setting: Setting, typed: Item[], layers: readonly Layer[]): Item[] {
  const lists = listsOf(setting);
  const inherited = lists
    .map(({ had, fixed, others }) => without(had, [...fixed, ...others]))
    .reduce((all: Item[], hidden) => [...all, ...without(hidden, all)], []);
  const comesAnyway = (entry: Item): boolean =>
    lists.length > 0 && lists.every(({ fixed, others }) => common([entry], [...fixed, ...others]).length > 0);
  return mergeList(typed.length > 0 ? typed : inherited, layers)
    .entries.filter(({ ours, toleration }) => !ours || !comesAnyway(toleration))
    .map(({ toleration }) => toleration);
}
