import type { Entry, MergedList } from '../../fields/tolerations/merge.js';
import { admittedTolerations } from '../../kube/admission.js';
import { identityKey, isTimed, matchesAllOf, matchKey, type Toleration } from '../../kube/toleration.js';
import {
  add,
  allOf,
  anyOf,
  creating,
  exists,
  indented,
  IS_DAEMON,
  isAmong,
  joined,
  literal,
  pointer,
  specAt,
  unless,
} from './cel.js';
import type { Mutator } from './mutator.js';

// This is `mergeList` for a list that only the cluster will see. In each condition, `t` is an entry of the pod's.

const OWN = 'variables.tolerations';
const DEFAULTS = admittedTolerations([], {});

const has = (field: string, ...values: string[]): string => isAmong(`t.?${field}.orValue("")`, values);

const hasValue = ({ operator, value = '' }: Toleration): string =>
  operator === 'Exists'
    ? has('operator', 'Exists')
    : allOf(has('operator', '', 'Equal'), has('value', value));

const hasLimit = (entry: Toleration): string =>
  isTimed(entry)
    ? `t.?tolerationSeconds == optional.of(${entry.tolerationSeconds})`
    : '!has(t.tolerationSeconds)';

const isTwin = (entry: Toleration): string =>
  allOf(has('key', entry.key ?? ''), has('effect', entry.effect ?? ''), hasValue(entry));

const isSame = (entry: Toleration): string => allOf(isTwin(entry), hasLimit(entry));

const isAsWide = (entry: Toleration): string =>
  allOf(
    has('key', '', entry.key ?? ''),
    has('effect', '', entry.effect ?? ''),
    anyOf(...new Set([has('operator', 'Exists'), hasValue(entry)])),
  );

/** When the pod has no need of an entry without a time limit. */
function hasUntimed({ toleration, needed: least = toleration }: Entry, timed: Toleration[]): string {
  // An entry that is about to get a limit covers nothing.
  const limited = timed.filter(
    (each) => matchesAllOf(each, least) && matchKey(each) !== matchKey(toleration),
  );
  return exists(
    OWN,
    't',
    allOf(isAsWide(least), hasLimit(least), ...limited.map((each) => `!(${isTwin(each)})`)),
  );
}

/** When the pod has no need of an entry with a time limit. Eviction obeys the first entry that matches. */
function hasTimed(entry: Toleration, mustStay: boolean): string {
  const first = `${OWN}.filter(t,\n  ${indented(isAsWide(entry))})[?0]`;
  // The DaemonSet controller lifts these limits, so that a node's agents outlast its troubles.
  const isLifted = DEFAULTS.some((each) => matchKey(each) === matchKey(entry));
  const lifted = exists(OWN, 't', isSame({ ...entry, tolerationSeconds: undefined }));
  return anyOf(
    exists(OWN, 't', isSame(entry)),
    ...(mustStay ? [] : [`${first}.optMap(t, ${hasLimit(entry)}).orValue(false)`]),
    ...(isLifted ? [allOf(IS_DAEMON, lifted)] : []),
  );
}

/** Moves a timed entry in front of the first that is as wide, and in place of its twins. */
function promotion(entry: Toleration, all: Toleration[]): string {
  // Not a variable, which newer versions of Kyverno work out once for all mutations.
  const list = 'object.spec.tolerations';
  const indexOf = (condition: string): string => `${list}.map(t,\n  ${indented(condition)}).indexOf(true)`;
  const wantsBoth = all.some((each) => !isTimed(each) && matchKey(each) === matchKey(entry));
  const goes = allOf(isTwin(entry), ...(wantsBoth ? ['has(t.tolerationSeconds)'] : []));
  const pathTo = (index: string): string => `"/spec/tolerations/" + string(${index})`;
  const twins = `${list}.transformList(i, t,\n  ${indented(goes)}, i)`;
  const patches = joined(
    `${twins}.transformList(gone, i,\n  JSONPatch{op: "remove", path: ${pathTo('i - gone')}})`,
    `[${add(pathTo(indexOf(isAsWide(entry))), `${list}[${indexOf(isSame(entry))}]`)}]`,
  );
  // The index of an entry that the pod did not need is -1.
  return `${indexOf(isSame(entry))} <=\n${indexOf(isAsWide(entry))}\n? [] :\n${patches}`;
}

/** Appends each entry that the pod needs. Of two that are the same, the second is for pods that the first passed over. */
function additions(asked: MergedList['asked'], timed: Toleration[]): string[] {
  const tried = new Map<string, string[]>();
  return asked.flatMap(({ entry, mustStay }) => {
    const { toleration } = entry;
    const isThere = isTimed(toleration) ? hasTimed(toleration, mustStay) : hasUntimed(entry, timed);
    const earlier = tried.get(identityKey(toleration)) ?? [];
    if (earlier.includes(isThere)) return [];
    tried.set(identityKey(toleration), [...earlier, isThere]);
    const condition = anyOf(isThere, ...earlier.map((each) => `!${each}`));
    return unless(condition, add(pointer('tolerations', '-'), literal(toleration)));
  });
}

export const TOLERATING: Mutator = {
  fields: ['tolerations'],
  program({ plan }) {
    const { asked, wanted } = plan.fields.tolerations;
    if (asked.length === 0) return undefined;
    const timed = [...new Set(asked.map(({ entry }) => entry.toleration).filter(isTimed))];
    return {
      variables: { tolerations: specAt(['tolerations'], '[]') },
      mutations: [
        joined(...creating(['tolerations'], '[]'), ...additions(asked, timed)),
        ...timed.map((entry) => promotion(entry, wanted)),
      ],
    };
  },
};
