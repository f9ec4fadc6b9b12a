import { posix } from 'node:path';
import { mapStrings, masked, TEMPLATE_ACTION } from '../../charts/placeholders.js';
import { collecting } from '../../diagnostics/failure.js';
import { dataAt, isData, listAt, textAt, type Data } from '../../kube/path.js';
import { addTo, below, folderOf, type Repo } from '../../repo/repo.js';
import type { Candidate, Proposal } from '../../repo/scan/candidate.js';
import { isEditableValues } from '../../repo/scan/objects.js';
import type { Survey } from '../../repo/scan/survey.js';
import { loadStream } from '../../yaml/load.js';
import { RELEASE } from './index.js';

/** A release as it is typed. Only helmfile can evaluate its templates. */
interface TypedRelease {
  file: string;
  name: string;
  typed: Data;
  environment?: string;
  /** It is typed once and differs between environments. */
  isOneOfMany: boolean;
  /** The entries of `values` that are paths, resolved. */
  values: string[];
}

const ENVIRONMENT_NAME = /\{\{(?:`\{\{)?-?\s*\.Environment\.Name\s*-?(?:\}\}`)?\}\}/g;
const isTemplated = (text: string): boolean => text.includes('{{');

function readDocuments(repo: Repo, file: string): unknown[] {
  const mask = masked(repo.read(file) ?? '', TEMPLATE_ACTION);
  // Both branches of an `if` are read, and may set the same key.
  const documents = collecting([], () => loadStream(mask.text, file, { lastKeyWins: true }));
  return documents?.map((each) => mapStrings(each, mask.unmask)) ?? repo.passOver(file, 'broken') ?? [];
}

function environmentsOf(repo: Repo, file: string, documents: readonly unknown[]): string[] {
  const bases = documents
    .flatMap((document) => listAt(document, 'bases'))
    .map((base) => below(folderOf(file), String(base)))
    .flatMap((base) => (repo.files.has(base) ? readDocuments(repo, base) : []));
  const names = [...bases, ...documents].flatMap((document) => Object.keys(dataAt(document, 'environments')));
  return [...new Set(names)].filter((name) => !isTemplated(name));
}

export function readReleases(repo: Repo, file: string): TypedRelease[] {
  const documents = readDocuments(repo, file);
  const environments = environmentsOf(repo, file, documents);
  const all = documents.flatMap((document) => listAt(document, 'releases')).filter(isData);
  const inherits = documents.some((document) => textAt(document, 'defaultInherit'));
  return all.flatMap((typed) => {
    const name = textAt(typed, 'name');
    if (!name || !(typed.chart ?? typed.inherit ?? inherits) || typed.installed === false) return [];
    if (isTemplated(name)) return repo.passOver(file, 'templated') ?? [];
    const paths = listAt(typed, 'values').filter((entry) => typeof entry === 'string');
    const isOneOfMany = environments.length > 1 && paths.some((path) => path.search(ENVIRONMENT_NAME) !== -1);
    const one = environments.includes('default') ? 'default' : (environments[0] ?? 'default');
    return (isOneOfMany ? environments : [one]).map((environment) => ({
      file,
      name,
      typed,
      isOneOfMany,
      ...(environment !== 'default' && { environment }),
      values: paths.map((path) =>
        below(
          folderOf(file),
          path.replace(ENVIRONMENT_NAME, () => environment),
        ),
      ),
    }));
  });
}

const hasNamesake = ({ name, typed }: TypedRelease, siblings: readonly TypedRelease[]): boolean =>
  siblings.some((other) => other.name === name && other.typed !== typed);

function describe(
  repo: Repo,
  release: TypedRelease,
  siblings: TypedRelease[],
  readers: Map<string, TypedRelease[]>,
  copy: Proposal,
  component: string,
): Proposal {
  const { file, name, typed, environment, values } = release;
  const namespace = textAt(typed, 'namespace');

  const helmfile = {
    path: file,
    name: hasNamesake(release, siblings) && namespace ? `${namespace}/${name}` : name,
    ...(environment && { environment }),
  };
  const isAbsent = (path: string): boolean => !/\{\{|[*?[]|:/.test(path) && !repo.kindOf(path);
  const helm = { ...dataAt(copy.settings, 'helm'), ...(values.some(isAbsent) && { stubs: {} }) };
  const source = { helmfile, ...(Object.keys(helm).length > 0 && { helm }) };

  const last = values.findLast((path) => !path.endsWith('.gotmpl') && !isAbsent(path));
  const isOwn = last !== undefined && repo.files.has(last) && readers.get(last)?.length === 1;
  if (isOwn && isEditableValues(repo, last)) return { ...copy, settings: { ...source, emit: 'in-place' } };
  const entry = posix.relative(`/${folderOf(file)}`, `/generated/${component}/values.yaml`);
  return {
    ...copy,
    settings: source,
    isWirable: true,
    step: `add ${entry} last to the values of ${name} in ${file}`,
  };
}

/** A helmfile may have any name, so it is told by its list of releases. */
export const isHelmfile = (repo: Repo, file: string): boolean =>
  /\.(?:ya?ml|gotmpl)$/.test(file) && /^\uFEFF?releases:/m.test(repo.read(file) ?? '');

const helmfilesIn = ({ repo, charts, contents, inert }: Survey): TypedRelease[][] =>
  charts.otherFiles
    .filter((file) => !inert.has(file) && !contents.get(file)?.objects.length && isHelmfile(repo, file))
    .map((file) => readReleases(repo, file));

export const hasDeployers = (survey: Survey): boolean => helmfilesIn(survey).flat().length > 0;

export function discover(survey: Survey): Candidate[] {
  const { repo, charts } = survey;
  const helmfiles = helmfilesIn(survey);
  const readers = new Map<string, TypedRelease[]>();
  for (const release of helmfiles.flat()) for (const path of release.values) addTo(readers, path, release);
  const ofFlux = new Set(survey.ofKind('HelmRelease').map(({ data }) => textAt(data(), 'metadata', 'name')));

  return helmfiles.flatMap((siblings) =>
    siblings.flatMap((release): Candidate[] => {
      const { file, name, typed, environment = 'default', isOneOfMany } = release;
      if (ofFlux.has(name) && release.values.length === 0) return repo.passOver(file, 'bootstrap') ?? [];
      const chart = textAt(typed, 'chart') ?? '';
      const isLocal = chart !== '' && charts.claim(below(folderOf(file), chart));
      // A folder of objects is followed as a deployer's.
      if (chart !== '' && !isLocal && survey.deployersAt.has(below(folderOf(file), chart))) return [];
      const copy = isLocal ? { settings: {} } : charts.copyOf(chart, textAt(typed, 'version'));
      const home = isOneOfMany ? below(file, environment) : file;
      return [
        {
          name,
          home,
          paths: [file],
          release: {
            path: file,
            kind: RELEASE,
            name,
            ...(hasNamesake(release, siblings) && { namespace: textAt(typed, 'namespace') }),
            ...(isOneOfMany && { environment }),
          },
          describe: (choice) => describe(repo, release, siblings, readers, copy, choice.name),
        },
      ];
    }),
  );
}
