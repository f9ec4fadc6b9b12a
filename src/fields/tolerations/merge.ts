import type { Position } from '../../diagnostics/diagnostic.js';
import {
  covers,
  evictingPart,
  identityKey,
  isLasting,
  isTimed,
  matchesAllOf,
  matchKey,
  outlasts,
  type Toleration,
} from '../../kube/toleration.js';
import type { Layer } from '../../spec/model.js';
import { without } from '../multiset.js';
import { type Attempted, namesOf } from './removal.js';

export interface Entry {
  toleration: Toleration;
  /** Such as "the workload" or "set infra in environment prod". */
  origin: string;
  /** A layer added it. */
  ours: boolean;
  /** The key that named its pool. */
  key?: string;
  /** The least that a workload must have for this entry to be left out. Default: the entry itself. */
  needed?: Toleration;
  at?: Position;
}

/** What the layers make of one list. */
export interface MergedList {
  entries: Entry[];
  /** What the layers add, in order and with repeats. With `mustStay`, no wider entry will do in its place. */
  asked: { entry: Entry; mustStay: boolean }[];
  /** Entries of the workload that `mode: replace`, `remove` or an entry with another time limit took out. */
  removed: Toleration[];
  /** Entries of ours that were left out because the workload has a wider one. A pod may have them. */
  covered: Toleration[];
  removals: Attempted[];
  changed: boolean;
}

export const tolerationsOf = ({ entries }: MergedList): Toleration[] =>
  entries.map(({ toleration }) => toleration);

export const takesOut = (layers: readonly Layer[]): boolean =>
  layers.some(({ replace, remove }) => replace || remove?.length);

/** Eviction obeys the first matching entry, so two lists with the same entries can still differ. */
export function evictsAlike(one: readonly Toleration[], other: readonly Toleration[]): boolean {
  const limit = (list: readonly Toleration[], entry: Toleration): number | null =>
    list.find((each) => matchesAllOf(each, evictingPart(entry)))?.tolerationSeconds ?? null;
  return !one.some(isTimed) || one.every((entry) => limit(one, entry) === limit(other, entry));
}

function applyLayers(own: Entry[], layers: readonly Layer[]): { all: Entry[]; removals: Attempted[] } {
  const removals: Attempted[] = [];
  let list = own;
  for (const { name, replace, spares = [], remove = [], undoes = [], additions } of layers) {
    const among = list.map(({ toleration }) => toleration);
    removals.push(...remove.map((removal) => ({ removal, among })));
    const stays = ({ toleration, key = '' }: Entry): boolean =>
      !undoes.includes(key) && !remove.some((removal) => namesOf(toleration).includes(removal.name));
    const isSpared = ({ toleration, ours }: Entry): boolean => !ours && spares.includes(toleration.key ?? '');
    list = (replace ? list.filter(isSpared) : list).filter(stays);
    for (const { origin, tolerations, forKnownTaints, key, at } of additions) {
      const source = { origin: origin ? `${origin} in ${name}` : name, ours: true, key, ...(at && { at }) };
      for (const toleration of tolerations) {
        const needed = forKnownTaints ? { ...toleration, operator: 'Equal' } : toleration;
        list.push({ toleration, needed, ...source });
      }
    }
  }
  return { all: list, removals };
}

/** A timed entry takes the place of its twin, and goes in front of any wider entry. */
function withTimed(list: Entry[], entry: Entry): Entry[] {
  const first = list.findIndex(({ toleration }) => matchesAllOf(toleration, entry.toleration));
  if (first === -1) return [...list, entry];
  const key = matchKey(entry.toleration);
  const rest = list.slice(first).filter(({ toleration }) => matchKey(toleration) !== key);
  return [...list.slice(0, first), entry, ...rest];
}

/** An entry with no time limit takes the place of earlier timed ones for its taint, unless a later twin has a limit again. */
function withoutOutlasted(all: readonly Entry[]): Entry[] {
  const stands = ({ toleration, ours }: Entry, index: number): boolean =>
    ours &&
    isLasting(toleration) &&
    !all
      .slice(index)
      .some((each) => isTimed(each.toleration) && matchKey(each.toleration) === matchKey(toleration));
  // An entry that is asked for again afterwards keeps its place.
  const lastPlaceOf = (toleration: Toleration): number =>
    all.findLastIndex((each) => identityKey(each.toleration) === identityKey(toleration));
  return all.filter(
    ({ toleration }) =>
      !isTimed(toleration) ||
      !all.some(
        (later, place) =>
          outlasts(later.toleration, toleration) && place > lastPlaceOf(toleration) && stands(later, place),
      ),
  );
}

/** An entry with no time limit goes in front of a wider one that has a limit. */
function withLasting(list: Entry[], entry: Entry): Entry[] {
  const { toleration } = entry;
  const first = list.findIndex((each) => matchesAllOf(each.toleration, evictingPart(toleration)));
  const deciding = list[first]?.toleration;
  if (!deciding || !isTimed(deciding) || outlasts(toleration, deciding)) return list;
  return list
    .filter((each) => identityKey(each.toleration) !== identityKey(toleration))
    .toSpliced(first, 0, entry);
}

/** The one place where a workload's list meets the layers. Merging the result again adds and drops nothing. */
export function mergeList(
  had: readonly Toleration[],
  layers: readonly Layer[],
  ownOrigin = 'the workload',
): MergedList {
  const own = had.map((toleration) => ({ toleration, origin: ownOrigin, ours: false }));
  const { all: layered, removals } = applyLayers(own, layers);
  const all = withoutOutlasted(layered);
  const hadKeys = new Set(had.map(identityKey));
  const covered: Toleration[] = [];
  let entries = all.filter(({ ours }) => !ours);
  const added = all.filter(({ ours }) => ours);
  const timed = added.filter(({ toleration }) => isTimed(toleration));
  const lastTwin = (entry: Entry): Entry =>
    timed.findLast(
      (twin) =>
        matchKey(twin.toleration) === matchKey(entry.toleration) && all.indexOf(twin) > all.indexOf(entry),
    ) ?? entry;
  // An entry that a timed twin is about to replace covers nothing.
  const isKept = (entry: Entry): boolean =>
    !entry.ours && identityKey(lastTwin(entry).toleration) === identityKey(entry.toleration);
  // A wider entry with another limit goes in front of the one that would cover it.
  const isOvertaken = (entry: Toleration): boolean =>
    isTimed(entry) &&
    added.some(({ toleration }) =>
      isTimed(toleration)
        ? matchesAllOf(toleration, entry) && !covers(toleration, entry)
        : outlasts(toleration, entry),
    );
  const asked = added.map(lastTwin).map((entry) => ({
    entry,
    // One that was removed and added back stays, or a second run would take it out.
    mustStay: hadKeys.has(identityKey(entry.toleration)) || isOvertaken(entry.toleration),
  }));
  for (const { entry, mustStay } of asked) {
    const { toleration, needed = toleration } = entry;
    const key = identityKey(toleration);
    const matching = entries.filter((each) => matchesAllOf(each.toleration, toleration));
    const deciding = isTimed(toleration) ? matching.slice(0, 1) : entries;
    if (deciding.some((each) => identityKey(each.toleration) === key)) continue;
    if (!mustStay && deciding.some((each) => isKept(each) && covers(each.toleration, needed))) {
      covered.push(toleration);
    } else {
      entries = isTimed(toleration) ? withTimed(entries, entry) : [...entries, entry];
    }
  }
  for (const { entry } of asked) if (isLasting(entry.toleration)) entries = withLasting(entries, entry);
  const wanted = entries.map(({ toleration }) => toleration);
  const removed = without(had, wanted);
  const changed = removed.length > 0 || wanted.length !== had.length || !evictsAlike(wanted, had);
  const leftOut = covered.filter((each) => !wanted.includes(each));
  return { entries, asked, removed, covered: leftOut, removals, changed };
}
