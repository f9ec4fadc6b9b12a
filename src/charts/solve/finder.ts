import type { Field, Item } from '../../fields/field.js';
import { TOLERATIONS } from '../../fields/tolerations/index.js';
import { formatPath, startsWith } from '../../kube/path.js';
import type { Assignment } from '../../kube/values.js';
import type { Slot } from '../../kube/workload.js';
import type { ReleaseProbe } from '../probe/probe.js';
import { type Candidate, EVIDENCE, isGuess, MARKER, nameOf, type Trial } from '../probe/questions.js';
import { hasOwnPath, isWrecked, itemsIn, markerIn, type Reach, reachIn, slotIn } from './reach.js';

/** A path that is left out. */
export interface Broken {
  candidate: Candidate;
  /** Reads on from the path. */
  reason: string;
}

export const FAILS_RENDER = 'makes the chart fail to render';

/** How often a failing batch of guesses is halved, in all, before such a batch is given up whole. */
const MAX_HALVINGS = 3;

/** The higher, the likelier it is that the chart fails on it. */
const riskOf = ({ evidence, isLongShot }: Candidate): number =>
  2 * EVIDENCE.indexOf(evidence) + Number(isLongShot ?? false);

/** What a trial shows to be wrong with the candidate that has this marker. */
function reasonIn(trial: Trial, marker: number): string {
  if (!trial.ok) return trial.refused.length > 0 ? "is refused by the chart's schema" : FAILS_RENDER;
  const wrong = trial.sideEffects.filter(({ kind }) => kind === 'broken');
  const effect = wrong.find(({ markers }) => markers.includes(marker)) ?? wrong[0];
  if (!effect) return 'is rendered in a shape that is not valid in a pod spec';
  return effect.isDoubledKey
    ? `makes the chart render ${effect.place} twice`
    : `lands at ${effect.place}, which is not part of a pod spec`;
}

/** Finds which path reaches which slot, with as few renders as the chart's broken paths allow. */
export class ReachFinder {
  /** Paths that fail the render, or put their value where no pod spec has it. */
  private readonly broken = new Map<string, Broken>();
  /** Paths in their other spelling, each with why it failed in the first, which tells more than a second failure. */
  private readonly respelled = new Map<string, Broken>();
  /** Guesses in a batch that failed, which were not worth the renders to tell apart. */
  private readonly abandoned = new Set<string>();
  private halvings = 0;

  constructor(
    private readonly probe: ReleaseProbe,
    private readonly field: Field,
    /** Set in every render. */
    private readonly base: readonly Assignment[],
  ) {}

  private mark(candidates: readonly Candidate[]): Promise<Trial> {
    const { probe, field, base } = this;
    const markers = candidates.map(({ path, spelling }, index) => ({
      path,
      value: field.probing.spell([field.probing.marker(MARKER + index)], spelling, { path }),
    }));
    const isPlain = field === TOLERATIONS && base.length === 0 && markers.length > 0;
    return isPlain ? probe.markTolerations(markers) : probe.attempt([...markers, ...base], false);
  }

  /** The candidates that a trial shows to be at fault; undefined when it is sound. */
  private faults(trial: Trial, candidates: readonly Candidate[]): Candidate[] | undefined {
    const at = (indexes: number[]): Candidate[] => indexes.flatMap((index) => candidates[index] ?? []);
    if (!trial.ok) return at(trial.refused.length > 0 ? trial.refused : trial.suspects);
    const wrong = trial.sideEffects.filter(({ kind }) => kind === 'broken');
    const isGarbled = (item: Item): boolean => markerIn(item) === -1 && JSON.stringify(item).includes(MARKER);
    const isDamaged = this.probe.workloads.some(({ slots }, index) =>
      slots.some((slot) => {
        const now = slotIn(trial.workloads, index, slot);
        return isWrecked(slot, now, this.field) || itemsIn(now, this.field).some(isGarbled);
      }),
    );
    return wrong.length > 0 || isDamaged ? at(wrong.flatMap(({ markers }) => markers)) : undefined;
  }

  /** A candidate that failed gets one more try, in its other spelling. */
  private respell(candidate: Candidate, worthTrying: boolean, reason: string): Candidate[] {
    const key = nameOf(candidate);
    const first = this.respelled.get(key);
    if (first || !worthTrying) {
      this.broken.set(key, { candidate, reason: first?.reason ?? reason });
      return [];
    }
    const spelling = candidate.spelling === 'list' ? candidate.stringSpelling : 'list';
    const other: Candidate = { ...candidate, spelling };
    this.respelled.set(key, { candidate: other, reason });
    return [other];
  }

  /** The part of a failing batch to try first. Undefined where the batch is not worth more renders. */
  private saferPart(batch: Candidate[], suspects: readonly Candidate[]): Candidate[] | undefined {
    const highest = Math.max(...batch.map(riskOf));
    const parts = [
      batch.filter((each) => !suspects.includes(each)),
      batch.filter((each) => riskOf(each) < highest),
    ];
    const safer = parts.find(({ length }) => length > 0 && length < batch.length);
    if (safer) return safer;
    if (batch.every(isGuess) && ++this.halvings > MAX_HALVINGS) return undefined;
    return batch.slice(0, batch.length >> 1);
  }

  private abandon(sound: Candidate[], guesses: readonly Candidate[]): Candidate[] {
    for (const { path } of guesses) this.abandoned.add(formatPath(path));
    return sound;
  }

  /** Adds to `sound` those of `batch` that render. */
  private async admit(sound: Candidate[], batch: Candidate[], lacking: Slot[]): Promise<Candidate[]> {
    if (batch.length === 0) return sound;
    const all = [...sound, ...batch];
    const trial = await this.mark(all);
    const faults = this.faults(trial, all)?.filter((each) => batch.includes(each));
    if (!faults) return all;
    const mayWantOther = (each: Candidate): boolean =>
      each.spelling !== 'list' ||
      (!trial.ok && trial.wantsString) ||
      (!isGuess(each) && (trial.ok || trial.refused.length === 0));
    const isPinpointed = trial.ok
      ? !trial.sideEffects.some(({ isDoubledKey }) => isDoubledKey)
      : trial.refused.length > 0;
    if (batch.length === 1 || (isPinpointed && faults.length > 0)) {
      const guilty = batch.length === 1 ? batch : faults;
      const next = batch.flatMap((each) =>
        guilty.includes(each)
          ? this.respell(each, mayWantOther(each), reasonIn(trial, all.indexOf(each)))
          : each,
      );
      return this.admit(sound, next, lacking);
    }
    const first = this.saferPart(batch, faults);
    if (!first) return this.abandon(sound, batch);
    const admitted = await this.admit(sound, first, lacking);
    const rest = batch.filter((each) => !first.includes(each));
    const reach = await this.reachOf(admitted);
    const isEnough =
      lacking.length > 0 && lacking.every((slot) => hasOwnPath(slot, reach)) && rest.every(isGuess);
    return isEnough ? this.abandon(admitted, rest) : this.admit(admitted, rest, lacking);
  }

  /** Where the chart fails on some guesses, they are sifted only until each of `lacking` has a path of its own. */
  async find(pool: readonly Candidate[], lacking: Slot[] = []): Promise<Reach> {
    const usable = pool
      .filter(({ path }) => !this.broken.has(formatPath(path)) && !this.abandoned.has(formatPath(path)))
      .filter(
        ({ path }, index, all) =>
          !all.slice(0, index).some((other) => startsWith(path, other.path) || startsWith(other.path, path)),
      )
      .map((each) => this.respelled.get(nameOf(each))?.candidate ?? each)
      .sort((a, b) => riskOf(a) - riskOf(b));
    return this.reachOf(await this.admit([], usable, lacking));
  }

  private async reachOf(candidates: Candidate[]): Promise<Reach> {
    return reachIn(await this.mark(candidates), candidates, this.probe.workloads, this.field);
  }

  /** The broken paths that are the chart's fault. A guess that no template reads is ours. */
  get faulty(): Broken[] {
    return [...this.broken.values()].filter(({ candidate }) => !isGuess(candidate) || candidate.readBy);
  }

  /** Every path that was given up. */
  get failing(): string[] {
    return [...this.broken.keys(), ...this.abandoned];
  }
}
