import type { Position } from '../diagnostics/diagnostic.js';
import { EVERY, type Path } from '../kube/path.js';
import type { Cursor } from './cursor.js';
import { readPattern, type Definitions } from './definitions.js';
import { hasLayerKey, readLayer, readRule } from './layer.js';
import type { DeclaredPath, FileReference, Form, HelmSettings, Layer, Rule, Source } from './model.js';
import type { TypedComponent, TypedHelm } from './typed.js';

/** What one mention of a component says: at the top of the spec, or inside an environment. */
export interface Mention {
  /** Absent for plain Helm, which is the source wherever `helm` stands alone. */
  source?: Source;
  helm?: Partial<HelmSettings>;
  emit?: { form: Form; at: Position };
  output?: FileReference;
  via?: FileReference;
  environments?: { name: string; cursor: Cursor }[];
  layer: Layer;
  rules: Rule[];
  hasLayerKey: boolean;
  cursor: Cursor;
}

const RELEASE_TYPES = ['flux', 'argocd', 'helmfile'] as const;

function readDeclaredPaths(typed: TypedHelm['paths'], list: Cursor): DeclaredPath[] {
  return list.items(typed, (entry, cursor) => {
    const { path: text, as } = typeof entry === 'string' ? { path: entry, as: undefined } : entry;
    const pattern = text === undefined ? undefined : readPattern(text, cursor);
    if (pattern?.includes(EVERY))
      cursor.fail('invalid-path', 'a values path cannot hold [*]', 'write one path for each item');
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

function readSource(typed: TypedComponent, cursor: Cursor): Source | undefined {
  const sources: Source[] = [];
  if (typed.kustomize)
    sources.push({ type: 'kustomize', folder: cursor.in('kustomize').file(typed.kustomize) });
  if (typed.manifests) {
    const patterns = cursor.in('manifests').items(typed.manifests, (file, item) => item.file(file));
    sources.push({ type: 'manifests', patterns });
  }
  const names: string[] = sources.map(({ type }) => type);
  if (names.length > 0 && typed.helm) names.unshift('helm');
  for (const type of RELEASE_TYPES) {
    const release = typed[type];
    const { path, ...rest } = typeof release === 'string' ? { path: release } : (release ?? {});
    if (path === undefined) continue;
    sources.push({ type, file: cursor.in(type, 'path').file(path), ...rest });
    names.push(type);
  }
  if (names.length > 1) {
    const message = `a component has one source, and this has ${names.join(' and ')}`;
    cursor.fail('many-sources', message, 'make a component of each', cursor.keyAt);
  }
  return sources[0];
}

export function readMention(
  name: string,
  typed: TypedComponent,
  cursor: Cursor,
  definitions: Definitions,
): Mention {
  const source = readSource(typed, cursor);
  const rules = cursor.in('workloads').items(typed.workloads, (rule, item) => ({ rule, item }));
  return {
    ...(source && { source }),
    ...(typed.helm && { helm: readHelm(typed.helm, cursor.in('helm')) }),
    ...(typed.emit && { emit: { form: typed.emit, at: cursor.in('emit').at } }),
    ...(typed.output && { output: cursor.in('output').file(typed.output) }),
    ...(typed.via && { via: cursor.in('via').file(typed.via) }),
    ...(typed.environments && {
      environments: cursor
        .in('environments')
        .items(typed.environments, (each, item) => ({ name: each, cursor: item })),
    }),
    layer: readLayer(name, typed, cursor, definitions),
    rules: rules.map(({ rule, item }) => readRule(rule, item, definitions)),
    hasLayerKey: hasLayerKey(typed) || rules.some(({ rule }) => hasLayerKey(rule)),
    cursor,
  };
}
