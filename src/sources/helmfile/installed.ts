import { basename } from 'node:path';
import type { Diagnostic } from '../../diagnostics/diagnostic.js';
import { allOrFail } from '../../diagnostics/failure.js';
import { physicalPath } from '../../io/paths.js';
import { type Data, dataAt } from '../../kube/path.js';
import { isAnswer } from '../../repo/deployer.js';
import { repositoryOf } from '../../repo/deployers.js';
import { type Job } from '../../repo/job.js';
import type { Repository } from '../../repo/repository.js';
import { chartHolding } from '../../repo/world.js';
import { type HelmfileRelease, isInstalled, releasesOf } from './release.js';
import { type StateRelease, withBases } from './state.js';
import { environmentsOf, helmfilesAmong, readTyped } from './typed.js';

// Which helmfiles people apply, and what each installs. Wherever a template may decide that, helmfile is asked.

/** One helmfile in one environment. */
export interface Applied {
  root: string;
  environment: string;
  /** Each with the helmfile that has it, which may be one that the root lists. */
  releases: { file: string; release: Data }[];
  /** The files that it reads in. */
  parts: string[];
  /** Why its releases are only those that are typed. */
  failure?: Diagnostic;
}

/** Those that helmfile prints, since a template may make them. */
const environmentsIn = (all: readonly StateRelease[]): string[] => [
  ...new Set(all.flatMap(({ state }) => Object.keys(dataAt(state, 'environments')))),
];

/** All environments of the helmfile that a job's release is applied with. */
export function environmentsOfSource(job: Job, { source, chosen, all }: HelmfileRelease): string[] {
  const root = job.run.files.kindOf(source.file.path) === 'file' ? source.file.path : chosen.file;
  return [...environmentsOf(physicalPath(root), repositoryOf(job)), ...environmentsIn(all)];
}

async function appliedOf(root: string, repository: Repository): Promise<Applied[]> {
  const { releases: typed = [], isPlain } = readTyped(root, repository) ?? {};
  const asTyped = { root, releases: typed.map((release) => ({ file: root, release })), parts: [] };
  const names = new Set(environmentsOf(root, repository));
  // Other files have a list of releases too.
  const isHelmfile =
    isPlain === undefined ||
    typed.length > 0 ||
    /helmfile|\.gotmpl$/.test(repository.peek(root) + basename(root));
  if (!isHelmfile || (isPlain && names.size === 1))
    return [...names].map((environment) => ({ ...asTyped, environment }));
  async function built(environment: string): Promise<Applied> {
    try {
      const all = await releasesOf({ file: { path: root }, environment }, repository.context);
      for (const name of environmentsIn(all)) names.add(name);
      const releases = all.filter(isInstalled).map(({ file, release, state, namespace }) => ({
        file: physicalPath(file),
        release: {
          ...release,
          namespace,
          labels: { ...dataAt(release, 'labels'), ...dataAt(state, 'commonLabels') },
        },
      }));
      return { root, environment, releases, parts: all.flatMap(withBases) };
    } catch (failure) {
      if (!isAnswer(failure)) throw failure;
      const [first] = failure.diagnostics;
      return {
        ...asTyped,
        environment,
        ...(first?.code === 'wrong-source' ? { releases: [] } : { failure: first }),
      };
    }
  }
  const all: Applied[] = [];
  while (all.length < names.size) all.push(...(await allOrFail([...names].slice(all.length).map(built))));
  return all;
}

async function findApplied(folder: string, repository: Repository): Promise<Applied[]> {
  const files = helmfilesAmong(repository.filesBelow(folder), repository).filter(
    (file) => !chartHolding(file, repository),
  );
  const isInUse = (file: string): boolean => !repository.context.ignores(file);
  const typed = files.filter(isInUse).flatMap((file) => readTyped(file, repository) ?? []);
  const parts = new Set(typed.flatMap(({ bases, nested }) => [...bases, ...nested]));
  const roots = files.filter((file) => !parts.has(file));
  const all = (await allOrFail(roots.map((root) => appliedOf(root, repository)))).flat();
  const built = new Set(
    all.flatMap(({ root, parts }) => (isInUse(root) ? parts.filter((each) => each !== root) : [])),
  );
  // The parts of an ignored helmfile are roots themselves.
  const isOwn = (root: string, file: string): boolean => isInUse(root) || !isInUse(file);
  return all
    .filter(({ root }) => !built.has(root))
    .map((each) => ({ ...each, releases: each.releases.filter(({ file }) => isOwn(each.root, file)) }));
}

/** The helmfiles below a folder that no other reads in. One that does may pass values, and choose the environment. */
export const appliedIn = (folder: string, repository: Repository): Promise<Applied[]> =>
  repository.context.once(['applied helmfiles', repository.root, folder], () =>
    findApplied(folder, repository),
  );
