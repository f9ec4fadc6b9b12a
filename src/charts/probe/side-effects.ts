import { FIELDS } from '../../fields/index.js';
import { formatPath, isData } from '../../kube/path.js';
import { type Contents, contentsOf, MENTIONS_TOLERATIONS } from './contents.js';
import { FIELD_NAMES, MARKER, type SideEffect } from './questions.js';
import type { Change } from './render.js';

const MARKERS = new RegExp(`${MARKER.replaceAll('.', '\\.')}(\\d+)`, 'g');
const PLACEMENT_WORDS = new RegExp(
  `tolerat|\\b(?:No|PreferNo)(?:Schedule|Execute)\\b|${FIELD_NAMES.source}`,
  'i',
);
const HASH = /[0-9a-f]{5,}/g;

/** A map of this name only says where pods go. Any other that a resource gains may switch a feature on. */
const PLACEMENT_PARENT = /placement|schedul|affinity|pod|template|^spec$|^all$|tolerat/i;

/** The share of their keys that a map and a chart's values have in common, if the one is a copy of the other. */
const COPY_OVERLAP = 0.7;

const markersIn = (text: string): number[] => [
  ...new Set([...text.matchAll(MARKERS)].map(([, number]) => Number(number))),
];

const textOf = (value: unknown): string =>
  typeof value === 'string' ? value : (JSON.stringify(value) ?? '');

const wordsOf = (value: unknown): string[] => textOf(value).match(/(?!null\b)\b\w[\w./-]*/g) ?? [];

function decoded(value: unknown): unknown {
  if (typeof value === 'string') return Buffer.from(value, 'base64').toString();
  if (!isData(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, decoded(child)]));
}

function kindOf(change: Change, before: string, after: string): SideEffect['kind'] {
  if (change.duplicate !== undefined) return 'broken';
  const isHashed = typeof change.before === 'string' && before.replace(HASH, '') === after.replace(HASH, '');
  if (isHashed && /[0-9a-f]{5,}/.test(before)) return 'checksum';
  // A whole object that comes or goes is never just an echo.
  if (change.path.length === 0 || !PLACEMENT_WORDS.test(`${formatPath(change.path)} ${before} ${after}`))
    return 'other';
  // A built-in workload has these keys in one place only. A custom resource may have more pods than we know.
  const isMisplaced = change.inWorkload && FIELDS.some(({ name }) => name === change.path.at(-1));
  return isMisplaced && /^(?:Pod|\w*Set|Deployment|(?:Cron)?Job) /.test(change.object) ? 'broken' : 'echo';
}

/** The first place in a changed field where something other than tolerations comes or goes. */
function strayIn({ object, path, before, after }: Change, had: Contents, now: Contents): string | undefined {
  const onlyIn = (one: Contents, other: Contents): Contents['rest'] => {
    const known = new Set(other.rest.map((each) => JSON.stringify(each)));
    return one.rest.filter((each) => !known.has(JSON.stringify(each)));
  };
  const gained = onlyIn(now, had).filter(
    ({ place, value }) => !MENTIONS_TOLERATIONS.test(`${place} ${value}`),
  );
  const [stray] = [...onlyIn(had, now), ...gained];
  const isNewPart =
    !/^(?:ConfigMap|Secret) /.test(object) &&
    (before ?? undefined) === undefined &&
    isData(after) &&
    !PLACEMENT_PARENT.test(String(path.at(-1)));
  return stray?.place ?? (isNewPart ? formatPath(path) : undefined);
}

const isCopyOf = (keys: readonly string[], map: object): boolean => {
  const shared = keys.filter((key) => key in map).length;
  return shared > 1 && shared / new Set([...keys, ...Object.keys(map)]).size >= COPY_OVERLAP;
};

/**
 * Says what kind of change this is, and keeps nothing of its values but tolerations. `valuesKeys` has the top
 * keys of the values of the chart, and of each subchart.
 */
export function classify(change: Change, valuesKeys: readonly (readonly string[])[]): SideEffect {
  const { object, path, duplicate, document } = change;
  const isEncoded = object.startsWith('Secret ') && path[0] === 'data';
  const [before, after] = [change.before, change.after].map((value) => (isEncoded ? decoded(value) : value));
  const effect: SideEffect = {
    place: `${object} ${duplicate ?? formatPath(path)}`.trim(),
    kind: kindOf(change, textOf(before), textOf(after)),
    markers: markersIn(textOf(after)),
    garbled: (textOf(after).match(/map\[[^\]]*/g) ?? []).flatMap(markersIn),
    lists: [],
    ...(duplicate !== undefined && { isDoubledKey: true }),
  };
  if (effect.kind !== 'echo' && !(effect.kind === 'other' && path.length === 0)) return effect;

  const [had, now] = [contentsOf(before, path, document), contentsOf(after, path, document)];
  if (now.maps.some((map) => valuesKeys.some((keys) => isCopyOf(keys, map))))
    return { ...effect, isDump: true };
  const stray = strayIn(change, had, now);
  const kept = new Set(wordsOf(after));
  return {
    ...effect,
    lists: [...new Set([...had.lists.keys(), ...now.lists.keys()])]
      .map((at) => ({ place: `${object} ${at}`, had: had.lists.get(at) ?? [], now: now.lists.get(at) ?? [] }))
      .filter((list) => JSON.stringify(list.had) !== JSON.stringify(list.now)),
    ...(stray !== undefined && { stray: `${object} ${stray}` }),
    ...(wordsOf(before).some((word) => !kept.has(word)) && { dropsText: true }),
  };
}
