import { getAt, isData, textAt, type Data, type Path } from '../../kube/path.js';
import { loadStream } from '../../yaml/load.js';
import { mergeValues } from '../values.js';

/** A chart's files, by their paths below its folder, with every packed subchart unpacked. */
export type ChartFiles = ReadonlyMap<string, Buffer>;

/** A chart, or one use of a subchart. */
export interface ChartPart {
  /** The values path under which its `.Values` lie. */
  prefix: Path;
  /** Its folder, as helm names it after `# Source:`. */
  source: string;
  /** A library has no pods: its templates read the values of the chart that includes them. */
  isLibrary: boolean;
  defaults: Data;
  defaultsText: string;
  schema: unknown;
  templates: Map<string, string>;
  /** The files of its crds/ folder, which helm installs and does not render. */
  crds: Buffer[];
}

export interface Dependency {
  name: string;
  alias?: string;
  repository?: string;
  version?: string;
}

const textOf = (files: ChartFiles, name: string): string => files.get(name)?.toString() ?? '';

/** A chart's own mistakes are for helm to report. */
export function dataOf(text: string): Data {
  try {
    return loadStream(text, 'chart', { readAs: 'helm', lastKeyWins: true })
      .filter(isData)
      .reduce(mergeValues, {});
  } catch {
    return {};
  }
}

export const versionIn = (chartYaml: string): string => textAt(dataOf(chartYaml), 'version') ?? '';

export function dependenciesOf(files: ChartFiles): Dependency[] {
  const listed = ['Chart.yaml', 'requirements.yaml'].flatMap(
    (name) => dataOf(textOf(files, name)).dependencies ?? [],
  );
  return listed.filter((each): each is Dependency => typeof getAt(each, ['name']) === 'string');
}

const below = (files: ChartFiles, folder: string): ChartFiles =>
  new Map(
    [...files]
      .filter(([name]) => name.startsWith(folder))
      .map(([name, bytes]) => [name.slice(folder.length), bytes]),
  );

/** The subcharts that are there, by the name in their Chart.yaml. */
function subchartsOf(files: ChartFiles): Map<string, ChartFiles> {
  const folders = [...files.keys()].flatMap((name) => /^charts\/[^/]+\/(?=Chart\.yaml$)/.exec(name) ?? []);
  return new Map(
    folders.map((folder) => [
      String(dataOf(textOf(files, `${folder}Chart.yaml`)).name),
      below(files, folder),
    ]),
  );
}

/** A chart and its subcharts, parents first. A subchart with two aliases is there twice. */
export function partsOf(files: ChartFiles, prefix: Path = [], parent = ''): ChartPart[] {
  const metadata = dataOf(textOf(files, 'Chart.yaml'));
  const source = parent === '' ? `${metadata.name}/` : `${parent}charts/${prefix.at(-1)}/`;
  const defaultsText = textOf(files, 'values.yaml');
  const templates = [...below(files, 'templates/')].map(
    ([name, bytes]) => [`${source}templates/${name}`, bytes.toString()] as const,
  );
  let schema: unknown;
  try {
    schema = JSON.parse(textOf(files, 'values.schema.json'));
  } catch {
    // It has none.
  }
  const dependencies = dependenciesOf(files);
  const subparts = [...subchartsOf(files)].flatMap(([name, subchart]) => {
    const keys = dependencies.filter((each) => each.name === name).map(({ alias }) => alias ?? name);
    return (keys.length > 0 ? keys : [name]).flatMap((key) => partsOf(subchart, [...prefix, key], source));
  });
  const isLibrary = metadata.type === 'library';
  return [
    {
      prefix,
      source,
      isLibrary,
      defaults: dataOf(defaultsText),
      defaultsText,
      schema,
      templates: new Map(templates),
      crds: [...below(files, 'crds/').values()],
    },
    ...subparts,
  ];
}

/** The values that the templates see: each chart's defaults under its parent's, and the user's on top. */
export function effectiveValues(parts: readonly ChartPart[], user: Data): Data {
  const nested = ({ prefix, defaults }: ChartPart): Data =>
    prefix.reduceRight((inner: Data, key) => ({ [key]: inner }), defaults);
  return [...parts.toReversed().map(nested), user].reduce(mergeValues, {});
}
