import { valueIn, type Field, type Item } from '../../fields/field.js';
import type { Slot } from '../../kube/workload.js';
import { sameSlot } from '../../prove/compare.js';
import {
  MARKER,
  type Candidate,
  type RenderedWorkload,
  type SideEffect,
  type Trial,
} from '../probe/questions.js';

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
export interface Echo {
  place: string;
  kind: SideEffect['kind'];
  isGarbled: boolean;
  isDump: boolean;
  /** Empty where the marker cannot be read back as a toleration. */
  lists: FedList[];
}

export interface Reach {
  /** Those that render, each in the spelling that does. */
  candidates: Candidate[];
  slots: Map<Slot, SlotReach>;
  echoes: Map<Candidate, Echo[]>;
}

export const itemsIn = (slot: Slot, field: Field): Item[] => field.probing.items(valueIn(slot, field));

export const markerIn = ({ key }: Item): number =>
  String(key).startsWith(MARKER) ? Number(key?.slice(MARKER.length)) : -1;

function echoesOf(index: number, candidates: readonly Candidate[], effects: readonly SideEffect[]): Echo[] {
  return effects
    .filter(({ markers }) => markers.includes(index))
    .map(({ place, kind, garbled, isDump = false, lists }) => ({
      place,
      kind,
      isGarbled: garbled.includes(index),
      isDump,
      lists: lists
        .filter(({ now }) => now.some((item) => markerIn(item) === index))
        .map((list) => ({
          place: list.place,
          had: list.had,
          fixed: list.now.filter((item) => markerIn(item) === -1),
          others: list.now.flatMap((item) =>
            markerIn(item) === index ? [] : (candidates[markerIn(item)]?.current ?? []),
          ),
        })),
    }));
}

/** Reads a trial in which each candidate holds the marker of its index. `plain` are the workloads without them. */
export function reachIn(
  trial: Trial,
  candidates: Candidate[],
  plain: readonly RenderedWorkload[],
  field: Field,
): Reach {
  const { workloads, sideEffects } = trial.ok ? trial : { workloads: [], sideEffects: [] };

  const reach: Reach = { candidates, slots: new Map(), echoes: new Map() };
  for (const [index, { slots }] of plain.entries()) {
    for (const slot of slots) {
      const items = itemsIn(sameSlot(workloads[index] ?? undefined, slot) ?? slot, field);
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
