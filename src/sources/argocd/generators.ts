import { dirname, join, posix, resolve } from 'node:path';
import picomatch from 'picomatch';
import { badInput, collecting } from '../../diagnostics/failure.js';
import { LEDGER } from '../../io/ledger.js';
import { posixRelative, showPath } from '../../io/paths.js';
import { isHidden } from '../../io/walk.js';
import { groupsOf } from '../../kube/memo.js';
import { selectorRequirements } from '../../kube/node-selection.js';
import { type Data, dataAt, isData, listAt, textAt } from '../../kube/path.js';
import type { Labels } from '../../kube/toleration.js';
import { describe } from '../../kube/workload.js';
import { isGenerated } from '../../repo/generated.js';
import type { Resource } from '../../repo/objects.js';
import { withFolders } from '../../repo/path-globs.js';
import type { Repository } from '../../repo/repository.js';
import { isMainLine } from '../../repo/revisions.js';
import { loadStream } from '../../yaml/load.js';
import { filledWith, OPEN, type ParameterSet, parametersIn, withResults } from './parameters.js';
import { isGoTemplate, whoseIs } from './written.js';

const MAX_APPLICATIONS = 10_000;

/** Files and folders, as paths from the top of the repository. */
type Listing = { files: string[]; folders: string[] };

/** What the generators of one ApplicationSet are read with. */
interface Generating {
  set: Resource;
  repository: Repository;
  /** In place of the repository's own. */
  listing?: Listing;
}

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
  return [...elements.map((element) => new Map(parametersIn(element))), ...(more ? [] : open())];
}

/** As Argo CD makes a name fit for DNS. */
const normalized = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[^-a-z0-9.]/g, '-')
    .slice(0, 253)
    .replace(/^[-.]+|[-.]+$/g, '');

/** Under the names of both of Argo CD's template languages. */
function ofPath(folder: string, prefix: string | undefined, filename?: string): [string, string][] {
  const path = [...(prefix ? [prefix] : []), 'path'];
  const [basename, segments] = [posix.basename(folder), folder.split('/')];
  const ofFolder = { path: folder, segments, basename, basenameNormalized: normalized(basename) };
  const ofFile = filename && { filename, filenameNormalized: normalized(filename) };
  return [
    [path.join('.'), folder],
    ...segments.map((part, index): [string, string] => [`${path.join('.')}[${index}]`, part]),
    ...parametersIn({ ...ofFolder, ...ofFile }, path),
  ];
}

/** Files are chosen as `git ls-files` does: any run of stars also stands for slashes, and a folder for all below it. */
function matcherOf(glob: string, isFiles: boolean): (path: string) => boolean {
  const plain = posix.normalize(glob).replace(/\/$/, '');
  const options = { dot: true, nonegate: true, noext: true, nobrace: true };
  const isMatch = picomatch(plain.replace(/\*+/g, '*'), { ...options, bash: isFiles, noglobstar: !isFiles });
  return (path) => isMatch(path) || (isFiles && path.startsWith(`${plain}/`));
}

const listingOf = ({ context, root }: Repository): Listing =>
  context.once(['git generator', root], () => {
    const files = context.files
      .list(root)
      .files.filter((name) => !isGenerated(join(root, name), context) && !name.endsWith(LEDGER));
    const folders = new Set(files.flatMap((name) => withFolders(posix.dirname(name))));
    return { files, folders: [...folders].filter((each) => !isHidden(each)).sort() };
  });

function ofGit(git: Data, { set, repository, listing }: Generating): ParameterSet[] {
  const isFiles = listAt(git, 'directories').length === 0;
  const entries = listAt(git, isFiles ? 'files' : 'directories').filter(isData);
  const [url = '', revision = ''] = [textAt(git, 'repoURL'), textAt(git, 'revision')];
  const isHere = isMainLine(revision, repository, [revision]) && whoseIs(url, repository) !== 'theirs';
  if (!isHere || JSON.stringify(entries).includes('{{')) return open();
  const globs = (exclude: boolean): string[] =>
    entries.filter((entry) => (entry.exclude === true) === exclude).map(({ path }) => String(path));
  const includes = globs(false).map((glob) => matcherOf(glob, isFiles));
  const excludes = globs(true).map((glob) => matcherOf(glob, isFiles));
  const { base } = picomatch.scan(globs(false)[0] ?? '');
  const root = repository.rootFor(base, dirname(set.origin?.path ?? repository.root)) ?? repository.root;
  const paths = (listing ?? listingOf(repository))[isFiles ? 'files' : 'folders']
    .map((path) => posixRelative(root, resolve(repository.root, path)))
    .filter((path) => !path.startsWith('..') && includes.some((each) => each(path)))
    .filter((path) => !excludes.some((each) => each(path)));
  const prefix = textAt(git, 'pathParamPrefix');
  if (!isFiles) return paths.map((path) => new Map(ofPath(path, prefix)));
  return paths.flatMap((path) => {
    const file = join(root, path);
    const [content = {}] = loadStream(repository.context.files.read({ path: file }), showPath(file));
    const ofFile = ofPath(posix.dirname(path), prefix, posix.basename(path));
    const items = [content].flat().filter(isData);
    return items.map((each) => new Map([...parametersIn(each), ...ofFile]));
  });
}

const prepared = (sets: ParameterSet[], value: unknown, { set }: Generating): ParameterSet[] =>
  isGoTemplate(set) ? withResults(sets, value) : sets;

/** The second generator may use the parameters of the first, which win. */
function ofMatrix(matrix: Data, generating: Generating): ParameterSet[] {
  const [first, second] = listAt(matrix, 'generators');
  const fixed = JSON.stringify(second ?? {}).includes('{{') ? undefined : parametersOf(second, generating);
  const sets: ParameterSet[] = [];
  for (const one of prepared(parametersOf(first, generating), second, generating))
    for (const other of fixed ?? parametersOf(filledWith(second, one), generating))
      limited(sets.push(new Map([...other, ...one])), generating);
  return sets;
}

function ofMerge(merge: Data, generating: Generating): ParameterSet[] {
  const [base = [], ...rest] = listAt(merge, 'generators').map((each) => parametersOf(each, generating));
  const keys = listAt(merge, 'mergeKeys').map(String);
  const keyOf = (set: ParameterSet): string | undefined =>
    keys.every((key) => set.has(key)) ? JSON.stringify(keys.map((key) => set.get(key))) : undefined;
  const byKey = groupsOf(rest.flat(), keyOf);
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
    if (operator === 'Exists' || operator === 'DoesNotExist') return operator === 'Exists';
    return listAt(each, 'values').map(String).includes(value) === (operator === 'In');
  });
}

/** Only the cluster knows what the others make. */
const GENERATORS = new Map(Object.entries({ list: ofList, git: ofGit, matrix: ofMatrix, merge: ofMerge }));

function parametersOf(generator: unknown, generating: Generating): ParameterSet[] {
  const sets = Object.entries(dataAt(generator))
    .filter(([name]) => name !== 'selector')
    .flatMap(([name, settings]) => {
      const values = dataAt(settings, 'values');
      const own = GENERATORS.get(name)?.(dataAt(settings), generating) ?? open();
      // A generator's values may use its other parameters.
      return prepared(own, values, generating).map(
        (set) => new Map([...set, ...parametersIn(filledWith(values, set), ['values'])]),
      );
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
export function takesPath(set: Resource, repository: Repository, path: string): boolean {
  const { context, root } = repository;
  const known = context.once(['known folders', root], () => new Set(listingOf(repository).folders));
  const isFile = context.files.kindOf(path) === 'file';
  const inside = ['values.yaml', 'kustomization.yaml', LEDGER].map((name) => join(path, name));
  const files = isFile ? [path] : inside.filter((each) => context.files.kindOf(each));
  const above = isFile ? [] : withFolders(posixRelative(root, path));
  const folders = above.filter((each) => each !== '.' && !known.has(each));
  const amountWith = (listing: Listing): number => parameterSets({ set, repository, listing }).length;
  return amountWith({ files, folders }) > amountWith({ files: [], folders: [] });
}
