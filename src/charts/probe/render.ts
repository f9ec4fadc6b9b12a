import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import type { KindTable } from '../../kube/kinds.js';
import { groupsOf, lazy } from '../../kube/memo.js';
import { dataAt, getAt, isData, type Path, startsWith } from '../../kube/path.js';
import { describe, type Identity, identityOf, identityText, objectsIn } from '../../kube/workload.js';
import { mayMakePods, workloadsOf } from '../../repo/documents.js';
import { loadDespiteDuplicates } from '../../repo/duplicate-keys.js';
import { contentStart, type RawDocument, splitStream } from '../../yaml/stream.js';
import { type Became, nameOf, type RenderedWorkload } from './questions.js';

/** One document of what `helm template` printed. */
export interface RenderedDocument {
  raw: RawDocument;
  template: string;
  workloads: RenderedWorkload[];
  /** Parses it at the first call. Of a key that is there twice helm takes the last; Kustomize and Flux refuse it. */
  load(): ReturnType<typeof loadDespiteDuplicates>;
}

export type Render = RenderedDocument[];

export function readRender(text: string, kinds: KindTable, findings: Diagnostic[] = []): Render {
  let template = '';
  return [...splitStream(text, 'helm template')].flatMap((raw) => {
    // Where a template starts with `---`, helm's `# Source:` line is a document of its own.
    template = /^# Source: (.*)/m.exec(raw.text)?.[1] ?? template;
    if (contentStart(raw) >= raw.text.length) return [];
    const load = lazy(() => loadDespiteDuplicates(raw, { readAs: 'helm' }));
    const workloads = mayMakePods(raw, kinds) ? workloadsOf(load().value, kinds, findings) : [];
    return { raw, template, load, workloads: workloads.map((each) => ({ ...each, template })) };
  });
}

export const workloadsInRender = (render: Render): RenderedWorkload[] =>
  render.flatMap(({ workloads }) => workloads);

/** A field outside every slot that differs between two renders. */
export interface Change {
  /** The document of the first render; absent for one that only the second has. */
  index?: number;
  object: string;
  path: Path;
  before?: unknown;
  after: unknown;
  /** It is a key that the second render has twice. */
  duplicate?: string;
  inWorkload?: boolean;
  /** What `path` leads into. */
  document: unknown;
}

export interface RenderDiff {
  workloads: Became;
  changes: Change[];
}

const identityIn = ({ load }: RenderedDocument): Identity => identityOf(dataAt(load().value));

const duplicatesIn = ({ load }: RenderedDocument): string[] => load().duplicates.map(nameOf);

/** From strict to loose. The last pairs objects whose names are random or hashed. */
const PAIRING_KEYS: ((document: RenderedDocument) => string)[] = [
  ({ raw }) => raw.text.trimEnd(),
  (document) => document.template + identityText(identityIn(document)),
  (document) => document.template + identityIn(document).kind,
];

const isEmpty = (value: unknown): boolean =>
  value === undefined || value === null || (typeof value === 'object' && Object.keys(value).length === 0);

/** A chart that ranges over `keys` prints the same items in another order each time. */
function isReordered(before: unknown, after: unknown): boolean {
  const sorted = (value: unknown): string | undefined => {
    const items = typeof value === 'string' ? value.split(/[\n,]/) : value;
    if (!Array.isArray(items)) return undefined;
    const texts = items.map((item) => JSON.stringify(item));
    return texts.sort().join();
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
  const [had, now] = [before.load().value, after?.load().value];
  const object = describe(identityIn(before));
  const about = { index, object, inWorkload: slots.length > 0, document: had };
  const known = duplicatesIn(before);
  const duplicates = after ? duplicatesIn(after).filter((key) => !known.includes(key)) : [];
  const paths = differingPaths(had, now, [], slots);
  return [
    ...paths.map((path) => ({ ...about, path, before: getAt(had, path), after: getAt(now, path) })),
    ...duplicates.map((duplicate) => ({ ...about, path: [], after: after?.raw.text, duplicate })),
  ];
}

export function diffRenders(before: Render, after: Render): RenderDiff {
  const pairs: (RenderedDocument | undefined)[] = [];
  let unpaired = after;
  for (const keyOf of PAIRING_KEYS) {
    const byKey = groupsOf(unpaired, keyOf);
    before.forEach((document, index) => (pairs[index] ??= byKey.get(keyOf(document))?.shift()));
    const paired = new Set(pairs);
    unpaired = unpaired.filter((document) => !paired.has(document));
  }
  const newcomers = unpaired.flatMap((each): Change[] => {
    const { value } = each.load();
    const object = describe(identityIn(each));
    return objectsIn(value).length > 0 ? [{ object, path: [], after: value, document: value }] : [];
  });
  return {
    workloads: before.flatMap(({ workloads }, index) =>
      workloads.map((_, item) => pairs[index]?.workloads[item] ?? null),
    ),
    changes: [...before.flatMap((document, index) => changesIn(document, pairs[index], index)), ...newcomers],
  };
}
