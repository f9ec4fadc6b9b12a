import { type Field, type Item, valueIn } from '../../fields/field.js';
import type { Slot, Workload } from '../../kube/workload.js';
import { sameSlot } from '../../prove/compare.js';
import { type Became, type Candidate, MARKER, type SideEffect, type Trial } from '../probe/questions.js';

/** What one slot shows while every candidate holds a marker. */
export interface SlotReach {
  /** The candidates whose markers arrive. One that a more specific path hides is not among them. */
  paths: Candidate[];
  /** What it has whatever those paths hold, such as entries fixed in the template. */
  fixed: Item[];
}

/** A list of tolerations outside any pod spec, which a candidate feeds. */
export interface FedList {
  place: string;
  /** What the plain render has there. */
  had: Item[];
  /** What it has whatever the candidates hold. */
  fixed: Item[];
  /** What the other candidates that feed it hold. */
  others: Item[];
}

/** A field outside any pod spec in which a marker shows. */
export interface Echo extends Pick<SideEffect, 'place' | 'kind' | 'isDump'> {
  isGarbled: boolean;
  /** Empty where the marker cannot be read back as a toleration. */
  lists: FedList[];
}

export interface Reach {
  /** Those that render, each in the spelling that does. */
  candidates: Candidate[];
  slots: Map<Slot, SlotReach>;
  echoes: Map<Candidate, Echo[]>;
}

/** What a slot of the workload with this index became. */
export const slotIn = (workloads: Became, index: number, slot: Slot): Slot | undefined =>
  sameSlot(workloads[index] ?? undefined, slot);

/** Whether a slot is gone, or its field has come to be of the wrong type. */
export const isWrecked = (before: Slot, now: Slot | undefined, { name }: Field): boolean =>
  !now || Boolean(now.fields[name]?.malformed && !before.fields[name]?.malformed);

export const itemsIn = (slot: Slot | undefined, field: Field): Item[] =>
  slot ? field.probing.items(valueIn(slot, field)) : [];

export const markerIn = ({ key }: Item): number =>
  String(key).startsWith(MARKER) ? Number(key?.slice(MARKER.length)) : -1;

function echoesOf(index: number, candidates: readonly Candidate[], effects: readonly SideEffect[]): Echo[] {
  const isOwn = (item: Item): boolean => markerIn(item) === index;
  const fedList = ({ place, had, now }: SideEffect['lists'][number]): FedList => ({
    place,
    had,
    fixed: now.filter((item) => markerIn(item) === -1),
    others: now.flatMap((item) => (isOwn(item) ? [] : (candidates[markerIn(item)]?.current ?? []))),
  });
  return effects
    .filter(({ markers }) => markers.includes(index))
    .map((effect) => ({
      ...effect,
      isGarbled: effect.garbled.includes(index),
      lists: effect.lists.filter(({ now }) => now.some(isOwn)).map(fedList),
    }));
}

/** Reads a trial in which each candidate holds the marker of its index. `plain` are the workloads without them. */
export function reachIn(trial: Trial, candidates: Candidate[], plain: Workload[], field: Field): Reach {
  const { workloads, sideEffects } = trial.ok ? trial : { workloads: [], sideEffects: [] };

  const reach: Reach = { candidates, slots: new Map(), echoes: new Map() };
  for (const [index, { slots }] of plain.entries()) {
    for (const slot of slots) {
      const items = itemsIn(slotIn(workloads, index, slot) ?? slot, field);
      const paths = [...new Set(items.flatMap((item) => candidates[markerIn(item)] ?? []))];
      reach.slots.set(slot, { paths, fixed: items.filter((item) => markerIn(item) === -1) });
    }
  }
  for (const [index, candidate] of candidates.entries()) {
    const echoes = echoesOf(index, candidates, sideEffects);
    if (echoes.length > 0) reach.echoes.set(candidate, echoes);
  }
  return reach;
}

/** Whether some path reaches this slot and no other. */
export const hasOwnPath = (slot: Slot, { slots }: Reach): boolean =>
  (slots.get(slot)?.paths ?? []).some(
    (path) => [...slots.values()].filter(({ paths }) => paths.includes(path)).length === 1,
  );
