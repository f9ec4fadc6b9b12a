import { type Diagnostic, error, type Position, warning } from '../../diagnostics/diagnostic.js';
import { formatPosition } from '../../diagnostics/format.js';
import { remembered } from '../../kube/memo.js';
import { formatPath } from '../../kube/path.js';
import {
  formatToleration,
  identityKey,
  isTolerationField,
  isTolerationList,
  type Toleration,
} from '../../kube/toleration.js';
import { describe, type Slot, type Workload } from '../../kube/workload.js';
import type { Layer } from '../../spec/model.js';
import {
  difference,
  type Difference,
  doubtAbout,
  type Field,
  type FieldPlan,
  type Request,
} from '../field.js';
import { without } from '../multiset.js';
import { evictsAlike, type MergedList, mergeList, tolerationsOf } from './merge.js';
import { read } from './read.js';
import { spell } from './spelling.js';

export type TolerationsPlan = FieldPlan<Toleration[]> & MergedList;

export const planOfList = (list: MergedList): TolerationsPlan => ({ ...list, wanted: tolerationsOf(list) });

function hiding(workload: Workload, hides: Required<Slot>['hides'], at?: Position): Diagnostic {
  const message = `${describe(workload)} gets a list of its own, so its pods no longer get the tolerations of ${hides.place}`;
  if (hides.isAmbiguous) {
    const fix = 'copy the right ones into this resource, or give it a rule with "skip: true"';
    const cause = `${message}, and the repository has several of those that differ`;
    return error('hides-outer-list', cause, fix, at);
  }
  const fix = 'if that list has tolerations, repeat them in the spec';
  return doubtAbout(workload, warning('hides-outer-list', `${message}, which was not found`, fix, at));
}

// Most workloads of a large source start from the same list and meet the same layers.
const plans = new WeakMap<readonly Layer[], Map<string, TolerationsPlan>>();

function plan({ workload, slot, layers, at, findings }: Request, had: Toleration[]): TolerationsPlan {
  const origin = had === slot.defaults ? "the operator's default" : undefined;
  const known = remembered(plans, layers, () => new Map<string, TolerationsPlan>());
  const merged = remembered(known, JSON.stringify([had, origin]), () =>
    planOfList(mergeList(had, layers, origin)),
  );
  if (slot.hides && had.length === 0 && merged.changed) findings.push(hiding(workload, slot.hides, at));
  if (merged.entries.length > 0 || !slot.defaults?.length) return merged;
  const message = `${describe(workload)}: its operator reads an empty ${formatPath(slot.tolerations.path)} as its own default list`;
  findings.push(doubtAbout(workload, warning('defaults-return', message, 'leave one entry in the list', at)));
  return origin ? planOfList(mergeList(had, [], origin)) : merged;
}

const among = (list: readonly Toleration[]): ((entry: Toleration) => boolean) => {
  const keys = new Set(list.map(identityKey));
  return (entry) => keys.has(identityKey(entry));
};

function compare(plan: TolerationsPlan, had: Toleration[], actual: Toleration[]): Difference[] {
  const { wanted, covered } = plan;
  const [wasThere, isWanted] = [among(had), among(wanted)];
  const absent = without(wanted, actual).map((entry) =>
    difference(wasThere(entry) ? 'lost' : 'missing', formatToleration(entry)),
  );
  const surplus = without(actual, [...wanted, ...covered]).map((entry) => {
    const code = isWanted(entry) ? 'doubled' : wasThere(entry) ? 'not-removed' : 'unwanted';
    return difference(code, formatToleration(entry));
  });
  if (absent.length + surplus.length > 0 || evictsAlike(wanted, actual)) return [...absent, ...surplus];
  const text =
    'has a toleration after a wider one with another tolerationSeconds, and the wider one decides when the pod is evicted';
  return [{ code: 'misordered', text }];
}

export const isTolerationShaped = (value: unknown): value is Toleration[] =>
  isTolerationList(value) && value.every((entry) => Object.keys(entry).every(isTolerationField));

type Explained = { tolerations: Toleration[]; origins: string[]; removed: Toleration[] };

export const TOLERATIONS: Field<Toleration[], TolerationsPlan> = {
  name: 'tolerations',
  needsPath: true,
  shape: 'a list of mappings',
  isValue: isTolerationList,
  valueOf: (held, slot) => (held?.length ? held : (slot?.defaults ?? [])),
  keys: ['mode', 'remove', 'use', 'from', 'allowOn', 'runOn', 'prefer', 'tolerations'],
  read,
  plan,
  compare,
  probing: {
    names: /tolerations|toleration\b/i,
    mayReplace: Array.isArray,
    items: (list) => list,
    replaced: (present) => (isTolerationShaped(present) ? present : []),
    optional: ({ covered }) => covered,
    marker: (key) => ({ key, operator: 'Equal', value: 'probe', effect: 'NoSchedule' }),
    spell: (items, as) => spell(items, as),
  },
  explain: ({ wanted, entries, removed }): Explained => ({
    tolerations: wanted,
    origins: entries.map(({ origin, at }) => (at ? `${origin} (${formatPosition(at)})` : origin)),
    removed,
  }),
  lines: ({ tolerations, origins, removed }: Explained) => [
    ...tolerations.map((each, index): [string, string] => [formatToleration(each), origins[index] ?? '']),
    ...(tolerations.length === 0 ? [['(none)', ''] as [string, string]] : []),
    ...removed.map((each): [string, string] => [`(${formatToleration(each)})`, 'removed']),
  ],
};
