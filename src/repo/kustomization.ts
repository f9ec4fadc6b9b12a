import { dirname, isAbsolute, join, resolve } from 'node:path';
import type { Files } from '../io/files.js';
import { physicalPath, showPath } from '../io/paths.js';
import { remembered } from '../kube/memo.js';
import { type Data, dataAt, isData, listAt, textAt } from '../kube/path.js';
import { loadStream } from '../yaml/load.js';
import type { Context } from './context.js';

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export const kustomizationIn = (folder: string, files: Files): string | undefined =>
  KUSTOMIZATION_NAMES.map((name) => join(folder, name)).find((file) => files.kindOf(file) === 'file');

/** An entry of configMapGenerator or secretGenerator. */
export interface GeneratorEntry {
  kind: 'ConfigMap' | 'Secret';
  name: string | null;
  namespace: string | null;
  /** Paths, by key. */
  files: Map<string, string>;
  literals: Map<string, string>;
  /** Paths of files of `key=value` lines. */
  envs: string[];
}

/** One kustomization file. Its paths count from wherever `file` does. */
export interface Kustomization {
  file: string;
  folder: string;
  data: Data;
  resources: string[];
  components: string[];
  transformers: string[];
  /** Those of its resources and Components that read like an address. */
  remotes: string[];
  patches: { file?: string; text?: string; target?: Data }[];
  generators: GeneratorEntry[];
  /** Where `helmCharts` looks for charts, if there are any. */
  chartHome?: string;
}

export const REMOTE = /^(?:[a-z+]+:\/\/|git(?:@|::)|[\w-]+(?:\.[\w-]+)+[/:].+\/)/;
const PATCH_KEYS = ['patches', 'patchesStrategicMerge', 'patchesJson6902', 'transformers'];
const GENERATOR_KEYS = { ConfigMap: 'configMapGenerator', Secret: 'secretGenerator' } as const;

const isPath = (entry: unknown): entry is string => typeof entry === 'string' && !entry.includes('\n');

/** `key=value`, or a file that is its own key. */
const pairOf = (entry: string): [string, string] => [
  /^[^=]+(?==)|[^/]*$/.exec(entry)?.[0] ?? '',
  entry.slice(entry.indexOf('=') + 1),
];

const mapOf = (entries: string[], read: (value: string) => string): Map<string, string> =>
  new Map(entries.map(pairOf).map(([key, value]) => [key, read(value)]));

const unquoted = (text: string): string => text.replace(/^(["'])(.*)\1$/s, '$2');

export function readKustomization(file: string, data: Data): Kustomization {
  const folder = dirname(file);
  const pathOf = (entry: string): string =>
    (isAbsolute(entry) ? entry : join(folder, entry)).replace(/(?<=.)\/$/, '');
  const entries = (...keys: string[]): string[] => keys.flatMap((key) => listAt(data, key)).filter(isPath);
  const patches = PATCH_KEYS.flatMap((key) => listAt(data, key)).map((patch) => {
    const path = isData(patch) ? patch.path : patch;
    const target = isData(patch) && isData(patch.target) ? patch.target : undefined;
    return isPath(path)
      ? { file: pathOf(path), target }
      : { text: textAt(patch, 'patch') ?? textAt(patch), target };
  });
  const generators = (['ConfigMap', 'Secret'] as const).flatMap((kind) =>
    listAt(data, GENERATOR_KEYS[kind]).map((generator) => ({
      kind,
      name: textAt(generator, 'name') ?? null,
      namespace: textAt(data, 'namespace') ?? textAt(generator, 'namespace') ?? null,
      files: mapOf(listAt(generator, 'files').filter(isPath), pathOf),
      literals: mapOf(listAt(generator, 'literals').map(String), unquoted),
      envs: listAt(generator, 'envs').filter(isPath).map(pathOf),
    })),
  );
  const usesHelm = Boolean(data.helmCharts ?? data.helmChartInflationGenerator);
  return {
    file,
    folder,
    data,
    resources: entries('resources', 'bases').map(pathOf),
    components: entries('components').map(pathOf),
    transformers: entries('transformers').map(pathOf),
    remotes: entries('resources', 'bases', 'components')
      .filter((entry) => REMOTE.test(entry))
      .map(pathOf),
    patches,
    generators,
    ...(usesHelm && { chartHome: pathOf(textAt(data, 'helmGlobals', 'chartHome') ?? 'charts') }),
  };
}

/** Each text of a kustomization is parsed once in a run. */
export function parseKustomization(
  file: string,
  text: string,
  context: Pick<Context, 'once'>,
): Kustomization {
  const known = context.once(['parsed', file], () => new Map<string, Kustomization>());
  return remembered(known, text, () =>
    readKustomization(file, dataAt(loadStream(text, showPath(file), { readAs: 'helm' })[0])),
  );
}

/** The physical paths of the values files of one entry of `helmCharts`. */
export const valuesFilesOf = (chart: unknown, folder: string): string[] =>
  [textAt(chart, 'valuesFile') ?? [], listAt(chart, 'additionalValuesFiles')]
    .flat()
    .map((entry) => physicalPath(resolve(folder, String(entry))));
