import { dirname, join, resolve } from 'node:path';
import { masked, TEMPLATE_ACTION } from '../../charts/placeholders.js';
import { collecting } from '../../diagnostics/failure.js';
import type { Files } from '../../io/files.js';
import { dataAt, isData, listAt, mapStrings, textAt, type Data } from '../../kube/path.js';
import type { Repository } from '../../repo/repository.js';
import { loadStream } from '../../yaml/load.js';

// A helmfile as it is typed. Only helmfile can evaluate its templates.

/** The parameters that are known without helmfile, as they are or quoted for a second pass. */
const PARAMETER = /\{\{(?: *`\{\{)?-?\s*\.(Environment\.Name|Release\.Name(?:space)?)\s*-?(?:\}\}` *)?\}\}/g;
export const isTemplated = (text: string): boolean => text.includes('{{');

function readDocuments(file: string, repository: Repository): unknown[] | undefined {
  const mask = masked(repository.peek(file), TEMPLATE_ACTION);
  // Both branches of an `if` are read, and may set the same key.
  return collecting([], () => loadStream(mask.text, file, { lastKeyWins: true }))?.map((each) =>
    mapStrings(each, mask.unmask),
  );
}

const environmentsOf = (state: readonly unknown[]): string[] =>
  [...new Set(state.flatMap((document) => Object.keys(dataAt(document, 'environments'))))].filter(
    (name) => !isTemplated(name),
  );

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

interface TypedHelmfile {
  environments: string[];
  /** With what they inherit, and without those that are switched off. */
  releases: Data[];
}

/** Undefined where it does not parse. */
export function readTyped(file: string, repository: Repository): TypedHelmfile | undefined {
  const documents = readDocuments(file, repository);
  if (!documents) return undefined;
  const bases = documents
    .flatMap((document) => listAt(document, 'bases'))
    .flatMap((base) => readDocuments(resolve(dirname(file), String(base)), repository) ?? []);
  const state = [...bases, ...documents];
  const inherits = documents.some((document) => textAt(document, 'defaultInherit'));
  const releases = documents
    .flatMap((document) => listAt(document, 'releases'))
    .filter(isData)
    .map((own) => withInherited(own, state))
    .filter(
      (typed) =>
        textAt(typed, 'name') && (typed.chart ?? typed.inherit ?? inherits) && typed.installed !== false,
    );
  return { environments: environmentsOf(state), releases };
}

/** The entries of a release's `values` that are paths, with what is known of one environment filled in. */
export function valuesPathsOf(release: Data, environment: string, file: string): string[] {
  const known: Data = {
    'Environment.Name': environment,
    'Release.Name': release.name,
    'Release.Namespace': release.namespace,
  };
  return listAt(release, 'values')
    .filter((entry) => typeof entry === 'string')
    .map((entry) => entry.replace(PARAMETER, (all, key) => textAt(known, key) ?? all))
    .map((entry) => resolve(dirname(file), entry));
}

/** A helmfile may have any name, so it is told by its list of releases. */
export const helmfilesAmong = (files: Iterable<string>, repository: Repository): string[] =>
  [...files].filter(
    (file) => /\.(?:ya?ml|gotmpl)$/.test(file) && /^\uFEFF?releases:/m.test(repository.peek(file)),
  );

/** helmfile takes a kustomization or plain files in place of a chart. */
export const isFolderOfObjects = (chart: string, files: Files): boolean =>
  files.kindOf(chart) === 'folder' && !files.kindOf(join(chart, 'Chart.yaml'));

/** helmfile tells releases apart by their context, their namespace and their name. */
export const contextOf = (release: Data): string => textAt(release, 'kubeContext') ?? '';
