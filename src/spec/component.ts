import type { FormName } from '../forms/name.js';
import { remembered } from '../kube/memo.js';
import { EVERY, getAt, isData, type Path } from '../kube/path.js';
import type { Cursor, OneOrMany } from './cursor.js';
import { type Definitions, readPattern } from './definitions.js';
import { readLayer, readRule } from './layer.js';
import type { DeclaredPath, HelmSettings, Layer, Rule, SourceKey } from './model.js';
import type { TypedComponent, TypedHelm } from './typed.js';

/** What the spec reader must know of a kind of source. */
export interface SourceKind {
  /** Its key in a component. */
  name: string;
  /** The forms that it can be written in. The first is its default. */
  forms: readonly [FormName, ...FormName[]];
  /** It has a chart, of which a `helm` key may say more. */
  hasChart?: true;
  /** Reads its key, where that names no file. The result is the `settings` of its `SourceKey`. */
  readKey?(typed: unknown, cursor: Cursor): unknown;
}

export type SourceKinds = readonly SourceKind[];

type TypedSource = OneOrMany<string> | { path: string; name?: string; environment?: string };

/** What one mention of a component says: at the top of the spec, or inside an environment. */
export interface Mention {
  typed: TypedComponent;
  cursor: Cursor;
  /** Absent for plain Helm, which is the source wherever `helm` stands alone. */
  source?: SourceKey;
  helm?: Partial<HelmSettings>;
  /** Its layer and rules, for an environment that has these sets and pools. */
  placing(definitions: Definitions): { layer: Layer; rules: Rule[] };
}

function readDeclaredPaths(typed: TypedHelm['paths'], list: Cursor): DeclaredPath[] {
  return list.items(typed, (entry, cursor) => {
    const { path: text, as } = typeof entry === 'string' ? { path: entry, as: undefined } : entry;
    const pattern = text === undefined ? undefined : readPattern(text, cursor);
    if (pattern?.includes(EVERY))
      cursor.fail('invalid-value', 'a values path cannot hold [*]', 'write one path for each item');
    // A wrong path is kept, so that the component is not also said to have none.
    return { path: (pattern ?? []) as Path, ...(as && { as }), at: cursor.at };
  });
}

function readHelm(typed: string | TypedHelm, cursor: Cursor): Partial<HelmSettings> {
  const helm = typeof typed === 'string' ? { chart: typed } : typed;
  const { chart, values, apiVersions, paths, stubs, ...plain } = helm;
  return {
    ...plain,
    ...(chart && { chart: { name: chart, at: cursor.in('chart').at } }),
    ...(apiVersions && { apiVersions: cursor.items(apiVersions, (version) => version) }),
    ...(paths && { paths: readDeclaredPaths(paths, cursor.in('paths')) }),
    ...(stubs && { stubs }),
    values: cursor.in('values').items(values, (file, item) => item.file(file)),
  };
}

function readSource(typed: TypedComponent, cursor: Cursor, kinds: SourceKinds): SourceKey | undefined {
  const given = kinds.filter(({ name }) => name !== 'helm' && getAt(typed, [name]));
  const sources = given.map(({ name: type, readKey }): SourceKey => {
    const key = getAt(typed, [type]) as TypedSource;
    if (readKey) return { type, paths: [], settings: readKey(key, cursor.in(type)) };
    if (!isData(key)) return { type, paths: cursor.in(type).items(key, (file, item) => item.file(file)) };
    const { path, ...rest } = key;
    return { type, paths: path === undefined ? [] : [cursor.in(type, 'path').file(path)], ...rest };
  });
  const names = [
    ...(typed.helm && given.some(({ hasChart }) => !hasChart) ? ['helm'] : []),
    ...given.map(({ name }) => name),
  ];
  if (names.length > 1) {
    const message = `a component has one source, and this has ${names.join(' and ')}`;
    cursor.fail('unknown-key', message, 'make a component of each', cursor.keyAt);
  }
  return sources[0];
}

export function readMention(
  name: string,
  typed: TypedComponent,
  cursor: Cursor,
  kinds: SourceKinds,
): Mention {
  const placings = new Map<Definitions, ReturnType<Mention['placing']>>();
  return {
    typed,
    cursor,
    source: readSource(typed, cursor, kinds),
    helm: typed.helm ? readHelm(typed.helm, cursor.in('helm')) : undefined,
    placing: (definitions) =>
      remembered(placings, definitions, () => ({
        layer: readLayer(name, typed, cursor, definitions),
        rules: cursor.in('workloads').items(typed.workloads, (rule, at) => readRule(rule, at, definitions)),
      })),
  };
}
