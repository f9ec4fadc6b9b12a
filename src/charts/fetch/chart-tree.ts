import { type Data, getAt, isData, type Path, textAt, withAt } from '../../kube/path.js';
import { loadStream } from '../../yaml/load.js';
import { mergeValues } from '../values.js';

/** A chart's files, by their paths below its folder. */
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

export const textOf = (files: ChartFiles, name: string): string => files.get(name)?.toString() ?? '';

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

/** What the text of a Chart.yaml calls its chart. */
export function nameAndVersionIn(chartYaml: string): { name?: string; version: string } {
  const metadata = dataOf(chartYaml);
  return { name: textAt(metadata, 'name'), version: textAt(metadata, 'version') ?? '' };
}

export const versionIn = (files: ChartFiles): string => nameAndVersionIn(textOf(files, 'Chart.yaml')).version;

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

/** The subcharts that are there. `place` is the folder or archive of one, from the top of the chart. */
export const subchartsIn = (files: ChartFiles): { name?: string; version: string; place: string }[] =>
  [...files.keys()].flatMap((file) => {
    const place = /^charts\/[^/]+(?=\/Chart\.yaml$)/.exec(file)?.[0];
    return place ? { ...nameAndVersionIn(textOf(files, file)), place } : [];
  });

/** An unpacked chart and its subcharts, parents first. A subchart with two aliases is there twice. */
export function partsOf(files: ChartFiles, prefix: Path = [], parent = ''): ChartPart[] {
  const metadata = dataOf(textOf(files, 'Chart.yaml'));
  const source = parent === '' ? `${metadata.name}/` : `${parent}charts/${prefix.at(-1)}/`;
  const defaultsText = textOf(files, 'values.yaml');
  const templates = new Map<string, string>();
  for (const [name, bytes] of below(files, 'templates/'))
    templates.set(`${source}templates/${name}`, String(bytes));
  let schema: unknown;
  try {
    schema = JSON.parse(textOf(files, 'values.schema.json'));
  } catch {
    // It has none.
  }
  const dependencies = dependenciesOf(files);
  const places = new Map(subchartsIn(files).map(({ name = '', place }) => [name, place]));
  const subparts = [...places].flatMap(([name, place]) => {
    const subchart = below(files, `${place}/`);
    const keys = dependencies.filter((each) => each.name === name).map(({ alias }) => alias ?? name);
    return (keys.length > 0 ? keys : [name]).flatMap((key) => partsOf(subchart, [...prefix, key], source));
  });
  const isLibrary = metadata.type === 'library';
  const defaults = dataOf(defaultsText);
  const crds = [...below(files, 'crds/').values()];
  return [{ prefix, source, isLibrary, defaults, defaultsText, schema, templates, crds }, ...subparts];
}

/** The text of every template of a chart and its subcharts, by its name. */
export const templatesOf = (parts: readonly ChartPart[]): Map<string, string> =>
  new Map(parts.flatMap(({ templates }) => [...templates]));

/** The values that the templates see: each chart's defaults under its parent's, and the user's on top. */
export function effectiveValues(parts: readonly ChartPart[], user: Data): Data {
  const defaults = parts.toReversed().map(({ prefix, defaults }) => withAt({}, prefix, defaults) as Data);
  return [...defaults, user].reduce(mergeValues, {});
}
