import { dirname, join, posix, resolve } from 'node:path';
import picomatch from 'picomatch';
import { TEMPLATE_ACTION } from '../../charts/placeholders.js';
import { badInput, collecting } from '../../diagnostics/failure.js';
import { LEDGER } from '../../io/ledger.js';
import { posixRelative, showPath } from '../../io/paths.js';
import { addTo } from '../../kube/memo.js';
import { selectorRequirements } from '../../kube/node-selection.js';
import { type Data, dataAt, isData, listAt, mapStrings, textAt } from '../../kube/path.js';
import type { Labels } from '../../kube/toleration.js';
import { describe } from '../../kube/workload.js';
import type { Resource } from '../../repo/objects.js';
import { withFolders } from '../../repo/path-globs.js';
import type { Repository } from '../../repo/repository.js';
import { loadStream } from '../../yaml/load.js';
import { evaluate, normalized, type ParameterSet } from './parameters.js';

const MAX_APPLICATIONS = 10_000;

/** The key by which a set of parameters stands for any number of Applications, which only the cluster knows. */
export const OPEN = '{open}';

/** What the generators of one ApplicationSet are read with. */
export interface Generating {
  set: Resource;
  /** Absent where git generators are not to be followed. */
  repository?: Repository;
  isOurs?(url: string): boolean;
  /** In place of the repository's own, as paths from its top. */
  only?: { files: string[]; folders: string[] };
}

const flattened = (data: unknown, prefix = ''): [string, string][] =>
  Object.entries(data as Data).flatMap(([key, value]): [string, string][] =>
    typeof value === 'object' && value !== null
      ? flattened(value, `${prefix}${key}.`)
      : [[prefix + key, String(value ?? '')]],
  );

const open = (): ParameterSet[] => [new Map([[OPEN, '']])];

function limited(amount: number, { set }: Generating): void {
  if (amount <= MAX_APPLICATIONS) return;
  const message = `${describe(set)} makes more than the limit of ${MAX_APPLICATIONS} Applications`;
  throw badInput('too-large', message, 'split it into several ApplicationSets', set.at);
}

function ofList(list: Data): ParameterSet[] {
  const text = textAt(list, 'elementsYaml') ?? '';
  const more = text.includes('{{')
    ? undefined
    : collecting([], () => loadStream(text, 'elementsYaml').flat());
  const elements = [...listAt(list, 'elements'), ...(more ?? [])].filter(isData);
  return [...elements.map((element) => new Map(flattened(element))), ...(more ? [] : open())];
}

/** Under the names of both of Argo CD's template languages. */
function ofPath(folder: string, prefix: string | undefined, filename?: string): [string, string][] {
  const path = prefix ? `${prefix}.path` : 'path';
  const names = Object.entries({ basename: posix.basename(folder), ...(filename && { filename }) });
  return [
    [path, folder],
    [`${path}.path`, folder],
    ...names.flatMap(([key, name]): [string, string][] => [
      [`${path}.${key}`, name],
      [`${path}.${key}Normalized`, normalized(name)],
    ]),
    ...folder.split('/').flatMap((part, index): [string, string][] => [
      [`${path}[${index}]`, part],
      [`${path}.segments.${index}`, part],
    ]),
  ];
}

function ofGit(git: Data, { set, repository, isOurs, only }: Generating): ParameterSet[] {
  const isFiles = listAt(git, 'directories').length === 0;
  const entries = listAt(git, isFiles ? 'files' : 'directories').filter(isData);
  if (!repository || !isOurs?.(textAt(git, 'repoURL') ?? '') || JSON.stringify(entries).includes('{{'))
    return open();
  const globs = (exclude: boolean): string[] =>
    entries
      .filter((entry) => (entry.exclude === true) === exclude)
      .map(({ path }) => posix.normalize(String(path)).replace(/\/$/, ''));
  // Files are chosen as git chooses them, where `*` also stands for a slash. Folders are chosen as in a shell.
  const options = {
    dot: true,
    nonegate: true,
    noext: true,
    nobrace: true,
    ...(isFiles ? { bash: true } : { noglobstar: true }),
  };
  const [includes, excludes] = [false, true].map((exclude) => picomatch(globs(exclude), options));
  const root =
    repository.rootFor(
      picomatch.scan(globs(false)[0] ?? '').base,
      dirname(set.origin?.path ?? repository.root),
    ) ?? repository.root;
  const paths = (isFiles ? (only?.files ?? [...repository.files]) : (only?.folders ?? repository.folders()))
    .map((path) => posixRelative(root, resolve(repository.root, path)))
    .filter((path) => !path.startsWith('..') && includes?.(path) && !excludes?.(path));
  const prefix = textAt(git, 'pathParamPrefix');
  if (!isFiles) return paths.map((path) => new Map(ofPath(path, prefix)));
  return paths.flatMap((path) => {
    const [content = {}] = loadStream(
      repository.context.files.read({ path: join(root, path) }),
      showPath(join(root, path)),
    );
    return [content]
      .flat()
      .filter(isData)
      .map(
        (each) => new Map([...flattened(each), ...ofPath(posix.dirname(path), prefix, posix.basename(path))]),
      );
  });
}

/** The second generator may use the parameters of the first, which win. */
function ofMatrix(matrix: Data, generating: Generating): ParameterSet[] {
  const [first, second] = listAt(matrix, 'generators');
  const fixed = JSON.stringify(second ?? {}).includes('{{') ? undefined : parametersOf(second, generating);
  const sets: ParameterSet[] = [];
  for (const one of parametersOf(first, generating)) {
    const filled = (): unknown =>
      mapStrings(second, (text) =>
        text.replace(TEMPLATE_ACTION, (action) => evaluate(action, one) ?? action),
      );
    for (const other of fixed ?? parametersOf(filled(), generating))
      limited(sets.push(new Map([...other, ...one])), generating);
  }
  return sets;
}

function ofMerge(merge: Data, generating: Generating): ParameterSet[] {
  const [base = [], ...rest] = listAt(merge, 'generators').map((each) => parametersOf(each, generating));
  const keys = listAt(merge, 'mergeKeys').map(String);
  const keyOf = (set: ParameterSet): string | undefined =>
    keys.every((key) => set.has(key)) ? JSON.stringify(keys.map((key) => set.get(key))) : undefined;
  const byKey = new Map<string | undefined, ParameterSet[]>();
  for (const other of rest.flat()) addTo(byKey, keyOf(other), other);
  const merged = (...sets: ParameterSet[]): ParameterSet => new Map(sets.flatMap((each) => [...each]));
  return base.flatMap((one) => {
    const known = keyOf(one) === undefined ? one : merged(one, ...(byKey.get(keyOf(one)) ?? []));
    // Where only the cluster knows a key, each override may or may not apply.
    const possible = keyOf(one) === undefined ? rest.flat() : (byKey.get(undefined) ?? []);
    return [known, ...possible.map((other) => merged(known, other))];
  });
}

function isSelected(set: ParameterSet, selector: Data): boolean {
  const requirements = [
    ...selectorRequirements(dataAt(selector, 'matchLabels') as Labels),
    ...listAt(selector, 'matchExpressions'),
  ];
  return requirements.every((each) => {
    const [value, operator] = [set.get(textAt(each, 'key') ?? ''), textAt(each, 'operator')];
    if (value === undefined) return set.has(OPEN) || operator === 'NotIn' || operator === 'DoesNotExist';
    return (
      operator === 'Exists' ||
      (operator !== 'DoesNotExist' &&
        listAt(each, 'values').map(String).includes(value) === (operator === 'In'))
    );
  });
}

const GENERATORS: Record<string, (settings: Data, generating: Generating) => ParameterSet[]> = {
  list: ofList,
  git: ofGit,
  matrix: ofMatrix,
  merge: ofMerge,
};

function parametersOf(generator: unknown, generating: Generating): ParameterSet[] {
  const sets = Object.entries(dataAt(generator))
    .filter(([name]) => name !== 'selector')
    .flatMap(([name, settings]) => {
      const values = flattened(dataAt(settings, 'values'), 'values.');
      const own = Object.hasOwn(GENERATORS, name)
        ? GENERATORS[name]?.(dataAt(settings), generating)
        : undefined;
      return (own ?? open()).map((set) => (values.length > 0 ? new Map([...set, ...values]) : set));
    });
  limited(sets.length, generating);
  return sets.filter((set) => isSelected(set, dataAt(generator, 'selector')));
}

/** One set of parameters for each Application, as far as the repository tells. */
export function parameterSets(generating: Generating): ParameterSet[] {
  const sets = listAt(generating.set.object, 'spec', 'generators').flatMap((each) =>
    parametersOf(each, generating),
  );
  limited(sets.length, generating);
  return sets;
}

/** Whether a git generator would make an Application of a file, or of a folder of ours, its files or a new folder above it. */
export function takesPath(generating: Required<Omit<Generating, 'only'>>, path: string): boolean {
  const { repository } = generating;
  const { context, root } = repository;
  const known = context.once(['known folders', root], () => new Set(repository.folders()));
  const isFile = context.files.kindOf(path) === 'file';
  const files = (
    isFile ? [path] : ['values.yaml', 'kustomization.yaml', LEDGER].map((name) => join(path, name))
  ).filter((each) => context.files.kindOf(each));
  const folders = isFile
    ? []
    : withFolders(posixRelative(root, path)).filter((each) => each !== '.' && !known.has(each));
  const amountWith = (only: Generating['only']): number => parameterSets({ ...generating, only }).length;
  return amountWith({ files, folders }) > amountWith({ files: [], folders: [] });
}
