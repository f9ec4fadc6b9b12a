import type { RenderedWorkload } from './questions.js';
import { getAt, isData, startsWith, type Path } from '../../kube/path.js';
import { describe, identityOf, identityText, objectsIn, type Identity } from '../../kube/workload.js';
import type { Render, RenderedDocument } from './render.js';

/** A field outside every slot that differs between two renders. */
export interface Change {
  /** The document of the first render; absent for one that only the second has. */
  index?: number;
  object: string;
  path: Path;
  before: unknown;
  after: unknown;
  /** It is a key that the second render has twice. */
  duplicate?: string;
  inWorkload: boolean;
  /** What `path` leads into. */
  document: unknown;
}

export interface RenderDiff {
  /** What each workload of the first render became. */
  workloads: (RenderedWorkload | null)[];
  changes: Change[];
}

const identityIn = ({ value }: RenderedDocument): Identity => identityOf(isData(value) ? value : {});

/** From strict to loose. The last pairs objects whose names are random or hashed. */
const PAIRING_KEYS: ((document: RenderedDocument) => string)[] = [
  ({ raw }) => raw.text.trimEnd(),
  (document) => document.template + identityText(identityIn(document)),
  (document) => document.template + identityIn(document).kind,
];

function pairDocuments(
  before: Render,
  after: Render,
): { pairs: (RenderedDocument | undefined)[]; added: Render } {
  const pairs = before.map((): RenderedDocument | undefined => undefined);
  let free = after;
  for (const keyOf of PAIRING_KEYS) {
    const byKey = new Map<string, Render>();
    for (const document of free)
      byKey.set(keyOf(document), [...(byKey.get(keyOf(document)) ?? []), document]);
    before.forEach((document, index) => (pairs[index] ??= byKey.get(keyOf(document))?.shift()));
    const left = new Set([...byKey.values()].flat());
    free = free.filter((document) => left.has(document));
  }
  return { pairs, added: free };
}

const isEmpty = (value: unknown): boolean =>
  value === undefined || value === null || (typeof value === 'object' && Object.keys(value).length === 0);

/** A chart that ranges over `keys` prints the same items in another order each time. */
function isReordered(before: unknown, after: unknown): boolean {
  const sorted = (value: unknown): string | undefined => {
    const items = typeof value === 'string' ? value.split(/[\n,]/) : value;
    return Array.isArray(items)
      ? items
          .map((item) => JSON.stringify(item))
          .sort()
          .join()
      : undefined;
  };
  return sorted(before) !== undefined && sorted(before) === sorted(after);
}

function differingPaths(before: unknown, after: unknown, path: Path, slots: readonly Path[]): Path[] {
  if (before === after || slots.some((slot) => slot.length === path.length && startsWith(path, slot)))
    return [];
  if ((isEmpty(before) && isEmpty(after)) || isReordered(before, after)) return [];
  const leadsToSlot = slots.some((slot) => startsWith(slot, path));
  if (String(path.at(-1)).toLowerCase().endsWith('tolerations') && Array.isArray(after)) return [path];
  let keys: (string | number)[];
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length)
    keys = [...before.keys()];
  else if ([before, after].every((each) => isData(each) || (leadsToSlot && isEmpty(each))))
    keys = [...new Set([before, after].flatMap((each) => Object.keys(each ?? {})))];
  else return [path];
  return keys.flatMap((key) =>
    differingPaths(getAt(before, [key]), getAt(after, [key]), [...path, key], slots),
  );
}

function changesIn(before: RenderedDocument, after: RenderedDocument | undefined, index: number): Change[] {
  if (before.raw.text.trimEnd() === after?.raw.text.trimEnd()) return [];
  const slots = before.workloads.flatMap(({ within, slots: own }) =>
    own.flatMap(({ fields, lacks = [] }) =>
      [...Object.values(fields), ...lacks].map((held) => [...within, ...(held?.path ?? [])]),
    ),
  );
  const about = {
    index,
    object: describe(identityIn(before)),
    inWorkload: slots.length > 0,
    document: before.value,
  };
  const known = before.duplicates();
  const duplicates = (after?.duplicates() ?? []).filter((key) => !known.includes(key));
  return [
    ...differingPaths(before.value, after?.value, [], slots).map((path) => ({
      ...about,
      path,
      before: getAt(before.value, path),
      after: getAt(after?.value, path),
    })),
    ...duplicates.map((duplicate) => ({
      ...about,
      path: [],
      before: undefined,
      after: after?.raw.text,
      duplicate,
    })),
  ];
}

export function diffRenders(before: Render, after: Render): RenderDiff {
  const { pairs, added } = pairDocuments(before, after);
  const newcomers = added
    .filter(({ value }) => objectsIn(value).length > 0)
    .map((document) => ({
      object: describe(identityIn(document)),
      path: [],
      before: undefined,
      after: document.value,
      inWorkload: false,
      document: document.value,
    }));
  return {
    workloads: before.flatMap(({ workloads }, index) =>
      workloads.map((_, item) => pairs[index]?.workloads[item] ?? null),
    ),
    changes: [...before.flatMap((document, index) => changesIn(document, pairs[index], index)), ...newcomers],
  };
}
