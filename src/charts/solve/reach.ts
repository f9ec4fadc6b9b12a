import { valueIn, type Field, type Item } from '../../fields/field.js';
import { formatPath, startsWith } from '../../kube/path.js';
import type { Assignment } from '../../kube/values.js';
import type { Slot } from '../../kube/workload.js';
import { sameSlot } from '../../prove/compare.js';
import { isGuess, MARKER, type Candidate, type ChartProbe, type Trial } from '../probe/questions.js';

/** What one slot shows while every candidate holds a marker. */
export interface SlotReach {
  /** The candidates whose markers arrive. One that a more specific path hides is not among them. */
  paths: Candidate[];
  /** What it has whatever those paths hold, such as entries fixed in the template. */
  fixed: Item[];
}

export interface Reach {
  slots: Map<Slot, SlotReach>;
  /** Candidates whose markers show up outside any pod spec. */
  echoes: Map<Candidate, { place: string; isGarbled: boolean }>;
}

const markerIn = ({ key }: Item): number =>
  String(key).startsWith(MARKER) ? Number(key?.slice(MARKER.length)) : -1;

/** Finds which path reaches which slot, with as few renders as the chart's broken paths allow. */
export class ReachFinder {
  /** Paths that fail the render, or put their value where no pod spec has it. */
  readonly broken = new Map<string, Candidate>();
  private readonly respelled = new Map<string, Candidate>();

  constructor(
    private readonly probe: ChartProbe,
    private readonly field: Field,
    /** Set in every render. */
    private readonly base: readonly Assignment[],
  ) {}

  private mark(candidates: readonly Candidate[]): Promise<Trial> {
    const markers = candidates.map(({ path, spelling }, index) => ({
      path,
      value: this.field.probing.spell([this.field.probing.marker(MARKER + index)], spelling, { path }),
    }));
    return this.probe.attempt([...markers, ...this.base], false);
  }

  /** The candidates that a trial shows to be at fault; undefined when it is sound. */
  private faults(trial: Trial, candidates: readonly Candidate[]): Candidate[] | undefined {
    const at = (indexes: number[]): Candidate[] => indexes.flatMap((index) => candidates[index] ?? []);
    if (!trial.ok) return at(trial.refused.length > 0 ? trial.refused : trial.suspects);
    const wrong = trial.sideEffects.filter(({ kind }) => kind === 'broken');
    const isDamaged = this.probe.workloads.some(({ slots }, index) =>
      slots.some((slot) => {
        const now = sameSlot(trial.workloads[index] ?? undefined, slot);
        if (!now || (now.fields[this.field.name]?.malformed && !slot.fields[this.field.name]?.malformed))
          return true;
        return itemsIn(now, this.field).some(
          (item) => markerIn(item) === -1 && JSON.stringify(item).includes(MARKER),
        );
      }),
    );
    return wrong.length > 0 || isDamaged ? at(wrong.flatMap(({ markers }) => markers)) : undefined;
  }

  /** A candidate that failed gets one more try, in its other spelling. */
  private respell(candidate: Candidate, worthTrying: boolean): Candidate[] {
    const key = formatPath(candidate.path);
    if (!worthTrying || this.respelled.has(key)) {
      this.broken.set(key, candidate);
      return [];
    }
    const other: Candidate = {
      ...candidate,
      spelling: candidate.spelling === 'list' ? candidate.stringSpelling : 'list',
    };
    this.respelled.set(key, other);
    return [other];
  }

  /** Adds to `sound` those of `batch` that render, halving the batch where helm's message names none. */
  private async admit(sound: Candidate[], batch: Candidate[]): Promise<Candidate[]> {
    if (batch.length === 0) return sound;
    const all = [...sound, ...batch];
    const trial = await this.mark(all);
    const faults = this.faults(trial, all)?.filter((each) => batch.includes(each));
    if (!faults) return all;
    const mayWantOther = (each: Candidate): boolean =>
      each.spelling !== 'list' ||
      (!trial.ok && trial.wantsString) ||
      (!isGuess(each) && (trial.ok || trial.refused.length === 0));
    const isCertain = batch.length === 1 || (!trial.ok && trial.refused.length > 0 && faults.length > 0);
    if (isCertain) {
      const guilty = batch.length === 1 ? batch : faults;
      return this.admit(
        sound,
        batch.flatMap((each) => (guilty.includes(each) ? this.respell(each, mayWantOther(each)) : each)),
      );
    }
    const isSplit = faults.length > 0 && faults.length < batch.length;
    const first = isSplit
      ? batch.filter((each) => !faults.includes(each))
      : batch.slice(0, batch.length >> 1);
    return this.admit(
      await this.admit(sound, first),
      batch.filter((each) => !first.includes(each)),
    );
  }

  async find(pool: readonly Candidate[]): Promise<Reach> {
    const usable = pool
      .filter(({ path }) => !this.broken.has(formatPath(path)))
      .filter(
        ({ path }, index, all) =>
          !all.slice(0, index).some((other) => startsWith(path, other.path) || startsWith(other.path, path)),
      )
      .map((each) => this.respelled.get(formatPath(each.path)) ?? each);
    const candidates = await this.admit([], usable);
    const trial = await this.mark(candidates);
    const { workloads, sideEffects } = trial.ok ? trial : { workloads: [], sideEffects: [] };

    const reach: Reach = { slots: new Map(), echoes: new Map() };
    for (const [index, { slots }] of this.probe.workloads.entries()) {
      for (const slot of slots) {
        const items = itemsIn(sameSlot(workloads[index] ?? undefined, slot) ?? slot, this.field);
        const paths = [...new Set(items.flatMap((item) => candidates[markerIn(item)] ?? []))];
        reach.slots.set(slot, { paths, fixed: items.filter((item) => markerIn(item) === -1) });
      }
    }
    for (const [index, candidate] of candidates.entries()) {
      const effect = sideEffects.find(({ markers }) => markers.includes(index));
      if (effect)
        reach.echoes.set(candidate, { place: effect.place, isGarbled: effect.garbled.includes(index) });
    }
    return reach;
  }
}

export const itemsIn = (slot: Slot, field: Field): Item[] => field.probing.items(valueIn(slot, field));
