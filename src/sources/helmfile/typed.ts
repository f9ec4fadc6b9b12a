import { masked, TEMPLATE_ACTION } from '../../charts/placeholders.js';
import { collecting } from '../../diagnostics/failure.js';
import { dataAt, isData, listAt, mapStrings, textAt, type Data } from '../../kube/path.js';
import { below, folderOf, type Repo } from '../../repo/repo.js';
import { loadStream } from '../../yaml/load.js';

/** A release as it is typed. Only helmfile can evaluate its templates. */
export interface TypedRelease {
  file: string;
  name: string;
  typed: Data;
  environment?: string;
  /** It is typed once and differs between environments. */
  isOneOfMany: boolean;
  /** The entries of `values` that are paths, resolved. */
  values: string[];
}

/** The parameters that are known without helmfile, as they are or quoted for a second pass. */
const PARAMETER = /\{\{(?: *`\{\{)?-?\s*\.(Environment\.Name|Release\.Name(?:space)?)\s*-?(?:\}\}` *)?\}\}/g;
const isTemplated = (text: string): boolean => text.includes('{{');

function readDocuments(repo: Repo, file: string): unknown[] {
  const mask = masked(repo.read(file) ?? '', TEMPLATE_ACTION);
  // Both branches of an `if` are read, and may set the same key.
  const documents = collecting([], () => loadStream(mask.text, file, { lastKeyWins: true }));
  return documents?.map((each) => mapStrings(each, mask.unmask)) ?? repo.passOver(file, 'broken') ?? [];
}

const environmentsOf = (state: readonly unknown[]): string[] =>
  [...new Set(state.flatMap((document) => Object.keys(dataAt(document, 'environments'))))].filter(
    (name) => !isTemplated(name),
  );

/** A helmfile's documents, after those of its bases. */
function withBases(repo: Repo, file: string, documents: readonly unknown[]): unknown[] {
  const bases = documents
    .flatMap((document) => listAt(document, 'bases'))
    .map((base) => below(folderOf(file), String(base)))
    .flatMap((base) => (repo.files.has(base) ? readDocuments(repo, base) : []));
  return [...bases, ...documents];
}

/** A release with what it takes from `templates`. */
function withInherited(own: Data, state: readonly unknown[]): Data {
  const defaults = state.flatMap((document) => textAt(document, 'defaultInherit') ?? []);
  const inherited = [...defaults.map((template) => ({ template })), ...listAt(own, 'inherit')].flatMap(
    (entry) =>
      state
        .flatMap((document) => Object.entries(dataAt(document, 'templates', textAt(entry, 'template') ?? '')))
        .filter(([key]) => !listAt(entry, 'except').includes(key)),
  );
  return { ...Object.fromEntries(inherited), ...own };
}

/** `isOn` tells whether a release is installed in an environment. */
export function readReleases(
  repo: Repo,
  file: string,
  isOn: (name: string, environment: string) => boolean = () => true,
): TypedRelease[] {
  const documents = readDocuments(repo, file);
  const state = withBases(repo, file, documents);
  const environments = environmentsOf(state);
  const all = documents.flatMap((document) => listAt(document, 'releases')).filter(isData);
  const inherits = documents.some((document) => textAt(document, 'defaultInherit'));
  return all.flatMap((own) => {
    const typed = withInherited(own, state);
    const name = textAt(typed, 'name');
    if (!name || !(typed.chart ?? typed.inherit ?? inherits) || typed.installed === false) return [];
    if (isTemplated(name)) return repo.passOver(file, 'templated') ?? [];
    const paths = listAt(typed, 'values').filter((entry) => typeof entry === 'string');
    const isOneOfMany = environments.length > 1 && paths.some((path) => path.includes('.Environment.Name'));
    const on = environments.filter((environment) => isOn(name, environment));
    const some = on.length > 0 ? on : environments;
    const one = some.includes('default') ? 'default' : (some[0] ?? 'default');
    return (isOneOfMany ? some : [one]).map((environment) => {
      const known: Data = {
        'Environment.Name': environment,
        'Release.Name': name,
        'Release.Namespace': typed.namespace,
      };
      const filled = (path: string): string =>
        path.replace(PARAMETER, (all, key) => textAt(known, key) ?? all);
      return {
        file,
        name,
        typed,
        isOneOfMany,
        ...(environment !== 'default' && { environment }),
        values: paths.map((path) => below(folderOf(file), filled(path))),
      };
    });
  });
}

/** A helmfile may have any name, so it is told by its list of releases. */
export const isHelmfile = (repo: Repo, file: string): boolean =>
  /\.(?:ya?ml|gotmpl)$/.test(file) && /^\uFEFF?releases:/m.test(repo.read(file) ?? '');

export const environmentsIn = (repo: Repo, file: string): string[] =>
  environmentsOf(withBases(repo, file, readDocuments(repo, file)));
