import { join, posix } from 'node:path';
import { startOf, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { allOrFail } from '../../diagnostics/failure.js';
import { showPath } from '../../io/paths.js';
import { dataAt, textAt } from '../../kube/path.js';
import { isAnswer } from '../../repo/deployer.js';
import { unread } from '../../repo/field-table.js';
import { addTo, below, folderOf, type Repo } from '../../repo/repo.js';
import type { Candidate, Proposal } from '../../repo/scan/candidate.js';
import { isEditableValues } from '../../repo/scan/objects.js';
import type { Survey } from '../../repo/scan/survey.js';
import type { Context } from '../../repo/workspace.js';
import { RELEASE } from './index.js';
import { isInstalled } from './release.js';
import { buildState, type StateRelease } from './state.js';
import { environmentsIn, isHelmfile, readReleases, type TypedRelease } from './typed.js';

/** What may switch a release off in some environment. */
const CONDITION = /\{\{-?\s*if\b|\binstalled(?:Template)?:.*\{\{|\bcondition:/;

/** The releases of a helmfile, in the environments that install them. Only helmfile can tell those, where it is at hand. */
async function installedReleases(
  { repo, notices }: Survey,
  file: string,
  context: Context,
): Promise<TypedRelease[]> {
  const environments = CONDITION.test(repo.read(file) ?? '') ? environmentsIn(repo, file) : [];
  const states = new Map<string, StateRelease[]>();
  for (const environment of environments.length > 1 ? environments : []) {
    const source = { file: { path: join(repo.root, file) }, environment };
    await buildState(source, Object.assign(Object.create(context) as Context, { offline: true })).then(
      (releases) => states.set(environment, releases.filter(isInstalled)),
      (failure: unknown) => {
        if (!isAnswer(failure)) throw failure;
        const [{ code, message, fix }] = failure.diagnostics as [Diagnostic];
        if (code === 'needs-consent')
          notices.set(
            file,
            unread(
              `which environments install each release, since ${message}`,
              fix,
              startOf(showPath(source.file.path)),
            ),
          );
        if (code === 'no-release') states.set(environment, []);
      },
    );
  }
  return readReleases(
    repo,
    file,
    (name, environment) => states.get(environment)?.some((each) => each.name === name) ?? true,
  );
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

const helmfilesIn = ({ repo, charts, contents, inert }: Survey): string[] =>
  charts.otherFiles.filter(
    (file) => !inert.has(file) && !contents.get(file)?.objects.length && isHelmfile(repo, file),
  );

export const hasDeployers = (survey: Survey): boolean =>
  helmfilesIn(survey).some((file) => readReleases(survey.repo, file).length > 0);

export async function discover(survey: Survey, context: Context): Promise<Candidate[]> {
  const { repo, charts } = survey;
  const helmfiles = await allOrFail(
    helmfilesIn(survey).map((file) => installedReleases(survey, file, context)),
  );
  const readers = new Map<string, TypedRelease[]>();
  for (const release of helmfiles.flat()) for (const path of release.values) addTo(readers, path, release);
  const ofFlux = new Set(survey.ofKind('HelmRelease').map(({ data }) => textAt(data(), 'metadata', 'name')));

  return helmfiles.flatMap((siblings) =>
    siblings.flatMap((release): Candidate[] => {
      const { file, name, typed, environment = 'default', isOneOfMany } = release;
      // Its values are none, or a template that reads those of the HelmRelease.
      if (ofFlux.has(name) && release.values.every((path) => path.endsWith('.gotmpl')))
        return repo.passOver(file, 'bootstrap') ?? [];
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
