import type { Difference, Item } from '../../../fields/field.js';
import { FIELDS } from '../../../fields/index.js';
import { planOfList, TOLERATIONS } from '../../../fields/tolerations/index.js';
import { mergeList, takesOut } from '../../../fields/tolerations/merge.js';
import { describe } from '../../../kube/workload.js';
import { compareField } from '../../../prove/compare.js';
import type { Layer } from '../../../spec/model.js';
import type { Became, SideEffect, Trial } from '../../probe/questions.js';
import { FAILS_RENDER } from '../finder.js';
import { type FedList, slotIn } from '../reach.js';
import type { Task } from '../search.js';
import type { Solution } from '../solve.js';
import type { Setting } from './find.js';

export interface Objection {
  /** Reads on from the path. */
  reason: string;
  /** Empty where the render does not show which setting is to blame. */
  culprits: Setting[];
}

/** What a render with settings is held against. */
export interface Standard extends Task {
  /** The values for the pods alone. */
  plain: Solution;
}

// The lists that settings feed are planned and compared as those of pods are.

export const listsOf = ({ echoes }: Setting): FedList[] => echoes.flatMap(({ lists }) => lists);

/** What a list holds in a render that has these side effects. */
const heldIn = (effects: SideEffect[], { place, had }: { place: string; had: Item[] }): Item[] =>
  effects.flatMap(({ lists }) => lists).find((list) => list.place === place)?.now ?? had;

const differencesOf = (had: Item[], now: Item[], layers: readonly Layer[]): Difference[] =>
  TOLERATIONS.compare(planOfList(mergeList(had, layers)), had, now);

/** What a list lacks or should have lost. It may have more, from a value that it shares with a pod. */
export const shortfallOf = (list: FedList, effects: SideEffect[], layers: readonly Layer[]): Difference[] =>
  differencesOf(list.had, heldIn(effects, list), layers).filter(
    ({ code }) => code !== 'unwanted' && code !== 'doubled',
  );

function harmToPods({ plans, plain }: Standard, rendered: Became): Objection[] {
  return plans.flatMap(({ workload, slots }, index) => {
    const differencesIn = (all: Became): string[] =>
      slots.flatMap((plan) => {
        const slot = slotIn(all, index, plan.slot);
        if (!slot) return 'is gone';
        return FIELDS.flatMap((field) => compareField(plan, field, slot).map(({ text }) => text));
      });
    const known = differencesIn(plain.rendered);
    const harm = differencesIn(rendered).find((text) => !known.includes(text));
    return harm ? { reason: `also reaches ${describe(workload)}, which then ${harm}`, culprits: [] } : [];
  });
}

function harmIn(effect: SideEffect, settings: readonly Setting[], { layers, plain }: Standard): Objection[] {
  const { place, kind, lists, stray, dropsText } = effect;
  const feeding = settings.filter(({ echoes }) => echoes.some((echo) => echo.place === place));
  const isDeclared = feeding.length > 0 && feeding.every((each) => each.isDeclared);
  // The user vouches for a declared setting whose spelling cannot be read back. Only a loss still shows.
  if (isDeclared && kind === 'echo' && feeding.some((each) => listsOf(each).length === 0))
    return dropsText && !takesOut(layers)
      ? [{ reason: `takes something out of ${place}`, culprits: feeding }]
      : [];
  const isOwnObject = isDeclared && lists.length > 0 && /^(?:ConfigMap|Secret) /.test(place);
  if (kind === 'broken' || (kind === 'other' && !isOwnObject))
    return [{ reason: `also changes ${place}`, culprits: feeding }];
  const isKnown = plain.sideEffects.some((each) => each.stray === stray);
  if (kind === 'echo' && stray !== undefined && !isKnown) {
    const reason =
      stray === place ? 'would create that section, which may switch a feature on' : `also changes ${stray}`;
    return [{ reason, culprits: feeding.length === 1 ? feeding : [] }];
  }

  return lists.flatMap((list) => {
    const before = heldIn(plain.sideEffects, list);
    const known = differencesOf(list.had, before, layers).map(({ text }) => text);
    const harm = differencesOf(list.had, list.now, layers).find(
      ({ code, text }) => !known.includes(text) && !(isDeclared && code === 'doubled'),
    );
    const culprits = feeding.filter((each) => listsOf(each).some((own) => own.place === list.place));
    return harm ? { reason: `changes ${list.place}, which then ${harm.text}`, culprits } : [];
  });
}

/** Why a render with these settings cannot be used. Each must keep what it had, gain ours, and change nothing else. */
export function objectionsTo(trial: Trial, settings: readonly Setting[], standard: Standard): Objection[] {
  if (!trial.ok) return [{ reason: FAILS_RENDER, culprits: [] }];
  const unmet = settings.flatMap((setting) =>
    listsOf(setting).flatMap((list) =>
      shortfallOf(list, trial.sideEffects, standard.layers)
        // An entry that the template fixes is no reason to hold back what the user asked to have set.
        .filter(({ code }) => !(setting.isDeclared && code === 'not-removed'))
        .map(({ text }) => ({
          reason: `is not enough for ${list.place}, which then still ${text}`,
          culprits: [setting],
        })),
    ),
  );
  return [
    ...trial.sideEffects.flatMap((effect) => harmIn(effect, settings, standard)),
    ...harmToPods(standard, trial.workloads),
    ...unmet,
  ];
}
