import { dirname, join, resolve } from 'node:path';
import { masked, TEMPLATE_ACTION } from '../../charts/placeholders.js';
import { collecting } from '../../diagnostics/failure.js';
import type { Files } from '../../io/files.js';
import { findManifests } from '../../io/find-files.js';
import { physicalPath } from '../../io/paths.js';
import { type Data, dataAt, isData, listAt, mapStrings, stringsIn, textAt } from '../../kube/path.js';
import { patternAround, type Repository } from '../../repo/repository.js';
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
  /** Its own documents, after those of its bases. */
  state: unknown[];
  /** With what they inherit, and without those that are switched off. */
  releases: Data[];
  bases: string[];
  /** The files that it lists under `helmfiles`. */
  nested: string[];
  /** It takes no helmfile to tell what it installs. */
  isPlain: boolean;
}

function parseTyped(file: string, repository: Repository): TypedHelmfile | undefined {
  const documents = readDocuments(file, repository);
  if (!documents) return undefined;
  const pathsIn = (some: unknown[], key: string): string[] =>
    some
      .flatMap((document) => listAt(document, key))
      .map((entry) => resolve(dirname(file), textAt(entry, 'path') ?? String(entry)));
  const bases = pathsIn(documents, 'bases');
  const state = [...bases.flatMap((base) => readDocuments(base, repository) ?? []), ...documents];
  const inherits = documents.some((document) => textAt(document, 'defaultInherit'));
  const namespace = state.map((document) => textAt(document, 'namespace')).findLast(Boolean);
  const kubeContext = state
    .map((document) => textAt(document, 'helmDefaults', 'kubeContext'))
    .findLast(Boolean);
  const releases = state
    .flatMap((document) => listAt(document, 'releases'))
    .filter(isData)
    .map((own): Data => ({ kubeContext, ...withInherited(own, state), ...(namespace && { namespace }) }))
    .filter(
      (typed) =>
        textAt(typed, 'name') && (typed.chart ?? typed.inherit ?? inherits) && typed.installed !== false,
    );
  const listed = pathsIn(state, 'helmfiles');
  const nested = listed.flatMap((path) => matchesOf(path, repository.context.files)).map(physicalPath);
  const isPlain =
    listed.length === 0 &&
    ![file, ...bases].some((each) =>
      /\{\{|\b(?:condition|commonLabels|valuesTemplate):/m.test(repository.peek(each)),
    );
  return { state, releases, bases, nested: nested.filter((each) => each !== file), isPlain };
}

/** Undefined where it does not parse. */
export const readTyped = (file: string, repository: Repository): TypedHelmfile | undefined =>
  repository.context.once(['typed helmfile', file], () => parseTyped(file, repository));

/** The names that fit the `{{ .Environment.Name }}` in a path, for the files that nothing else names. */
function namedByFiles(file: string, state: unknown[], repository: Repository): string[] {
  const paths = stringsIn(state).map((text) => resolve(dirname(file), text));
  return paths.flatMap((path) => {
    const place = (path.match(TEMPLATE_ACTION) ?? []).findIndex((each) => each.includes('.Environment.Name'));
    const pattern = patternAround(path, TEMPLATE_ACTION);
    const others = place === -1 ? [] : [...repository.files].filter((each) => !paths.includes(each));
    return others.flatMap((each) => pattern.exec(each)?.[place + 1]?.match(/^[\w.-]+$/)?.[0] ?? []);
  });
}

function namesOf(root: string, repository: Repository): string[] {
  const files = new Set([root]);
  const names = new Set<string>();
  // A part that is handed its values needs no environment of its own.
  const isFed = readTyped(root, repository)?.state.some((document) =>
    listAt(document, 'helmfiles').some((entry) => isData(entry) && entry.values),
  );
  for (const file of files) {
    const { state = [], releases = [], nested = [] } = readTyped(file, repository) ?? {};
    for (const each of nested) files.add(each);
    const keys = state.flatMap((document) => Object.keys(dataAt(document, 'environments')));
    const fitting = namedByFiles(file, state, repository);
    const takesAny = names.size === 0 && keys.length > 0 && keys.every(isTemplated);
    const hasDefault =
      (keys.length === 0 && releases.length > 0 && !(isFed && names.size > 0)) || fitting.includes('default');
    for (const name of [...keys, ...(takesAny ? fitting : []), ...(hasDefault ? ['default'] : [])])
      if (!isTemplated(name)) names.add(name);
  }
  return names.size === 0 || names.has('default') ? [...new Set(['default', ...names])] : [...names];
}

/** The environments in which a helmfile, or one that it lists, is meant to be applied. `default` comes first. */
export const environmentsOf = (root: string, repository: Repository): string[] =>
  repository.context.once(['helmfile environments', root], () => namesOf(root, repository));

/** A text of a release, with what is known of one environment filled in. */
export function filledFor(text: string, release: Data, environment: string): string {
  const known: Data = {
    'Environment.Name': environment,
    'Release.Name': release.name,
    'Release.Namespace': release.namespace,
  };
  return text.replace(PARAMETER, (all, key) => textAt(known, key) ?? all);
}

export const isGlob = (path: string, files: Files): boolean => /[*?[]/.test(path) && !files.kindOf(path);

/** The files that an entry stands for. */
export const matchesOf = (path: string, files: Files): string[] =>
  isGlob(path, files) ? (collecting([], () => findManifests({ path }, files, /^/)) ?? []) : [path];

/** The files of a release's `values`, with those that a glob matches in its place. */
export const valuesPathsOf = (release: Data, environment: string, file: string, files: Files): string[] =>
  listAt(release, 'values')
    .filter((entry) => typeof entry === 'string')
    .map((entry) => (textAt(release, 'valuesPathPrefix') ?? '') + filledFor(entry, release, environment))
    .map((entry) => resolve(dirname(file), entry))
    .flatMap((path) => matchesOf(path, files));

/** A helmfile may have any name, so it is told by its list of releases or of other helmfiles, or by a base that has one. */
export function helmfilesAmong(files: Iterable<string>, repository: Repository): string[] {
  const lists = (file: string): boolean => /^\uFEFF?(?:releases|helmfiles):/m.test(repository.peek(file));
  const hasBases = (file: string): boolean => /^\uFEFF?bases:/m.test(repository.peek(file));
  return [...files]
    .filter((file) => /\.(?:ya?ml|gotmpl)$/.test(file))
    .filter((file) => lists(file) || (hasBases(file) && readTyped(file, repository)?.bases.some(lists)));
}

/** helmfile takes a kustomization or plain files in place of a chart. */
export const isFolderOfObjects = (chart: string, files: Files): boolean =>
  files.kindOf(chart) === 'folder' && !files.kindOf(join(chart, 'Chart.yaml'));

/** helmfile tells releases apart by their context, their namespace and their name. */
export const contextOf = (release: Data): string => textAt(release, 'kubeContext') ?? '';
