import type { Entry, MergedList } from '../../fields/tolerations/merge.js';
import type { Program } from '../../forms/admission.js';
import { admittedTolerations } from '../../kube/admission.js';
import {
  evictingPart,
  identityKey,
  isLasting,
  isTimed,
  matchesAllOf,
  matchKey,
  type Toleration,
} from '../../kube/toleration.js';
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

// This is `mergeList` for a list that only the cluster will see. In each condition, `t` is an entry of the pod's.

const OWN = 'variables.tolerations';
// Not a variable, which newer versions of Kyverno work out once for all mutations.
const NOW = 'object.spec.tolerations';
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
  const notLimited = timed
    .filter((each) => matchesAllOf(each, least) && matchKey(each) !== matchKey(toleration))
    .map((each) => `!(${isTwin(each)})`);
  return exists(OWN, 't', allOf(isAsWide(least), hasLimit(least), ...notLimited));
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

const isOutlastedBy = (entry: Toleration): string =>
  allOf(
    'has(t.tolerationSeconds)',
    has('key', entry.key ?? ''),
    ...(entry.operator === 'Exists' ? [] : [hasValue(entry)]),
  );

const indexOf = (condition: string): string => `${NOW}.map(t,\n  ${indented(condition)}).indexOf(true)`;
const pathTo = (index: string): string => `"/spec/tolerations/" + string(${index})`;

const removing = (condition: string, list = NOW): string =>
  `${list}.transformList(i, t,\n  ${indented(condition)}, i).transformList(gone, i,\n  JSONPatch{op: "remove", path: ${pathTo('i - gone')}})`;

/** Moves a timed entry in front of the first that is as wide, and in place of its twins. */
function promotion(entry: Toleration): string {
  const [own, deciding] = [indexOf(isSame(entry)), indexOf(isAsWide(entry))];
  const patches = joined(removing(isTwin(entry)), `[${add(pathTo(deciding), `${NOW}[${own}]`)}]`);
  // The index of an entry that the pod did not need is -1.
  return `${own} <=\n${deciding}\n? [] :\n${patches}`;
}

/** Puts an entry with no time limit in front of a wider one that has a limit. */
function lastingPromotion(entry: Toleration): string {
  const isDeciding = isAsWide(evictingPart(entry));
  const isLimited = allOf('has(t.tolerationSeconds)', `!(${isOutlastedBy(entry)})`);
  const patches = joined(removing(isSame(entry)), `[${add(pathTo(indexOf(isDeciding)), literal(entry))}]`);
  return `!${NOW}.filter(t,\n  ${indented(isDeciding)})[?0].optMap(t,\n  ${indented(isLimited)}).orValue(false)\n? [] :\n${patches}`;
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

export function tolerating({ asked }: MergedList): Program | undefined {
  if (asked.length === 0) return undefined;
  const entries = [...new Set(asked.map(({ entry }) => entry.toleration))];
  const [timed, lasting] = [entries.filter(isTimed), entries.filter(isLasting)];
  const own = specAt(['tolerations'], '[]');
  const isOutlasted =
    lasting.length > 0 &&
    allOf(anyOf(...lasting.map(isOutlastedBy)), ...timed.map((each) => `!(${isSame(each)})`));
  return {
    variables: { tolerations: isOutlasted ? `${own}.filter(t,\n  !(${indented(isOutlasted)}))` : own },
    mutations: [
      ...(isOutlasted ? [removing(isOutlasted, own)] : []),
      joined(...creating(['tolerations'], '[]'), ...additions(asked, timed)),
      ...timed.map(promotion),
      ...lasting.filter(({ key }) => key).map(lastingPromotion),
    ],
  };
}
