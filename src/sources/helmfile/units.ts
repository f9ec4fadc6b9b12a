import { dirname, join, resolve } from 'node:path';
import { type Diagnostic, startOf } from '../../diagnostics/diagnostic.js';
import { allOrFail } from '../../diagnostics/failure.js';
import { physicalPath, posixRelative, showPath } from '../../io/paths.js';
import { groupsOf, remembered } from '../../kube/memo.js';
import { type Data, textAt } from '../../kube/path.js';
import { clusterNames } from '../../repo/clusters.js';
import type { Context } from '../../repo/context.js';
import { isAnswer } from '../../repo/deployer.js';
import { unread } from '../../repo/field-table.js';
import { isOurFolder } from '../../repo/generated.js';
import { doubtOf, type Scope, type Unit, unitAt } from '../../repo/unit.js';
import { chartHolding } from '../../repo/world.js';
import { RELEASE } from './index.js';
import { isInstalled } from './release.js';
import { buildState } from './state.js';
import { contextOf, helmfilesAmong, isTemplated, readTyped, valuesPathsOf } from './typed.js';

/** A release in one environment. */
interface Found {
  file: string;
  environment: string;
  release: Data;
  name: string;
  namespace?: string;
  values: string[];
  /** The environments that give it these files. */
  environments: string[];
}

/** The releases that helmfile installs in an environment. Undefined where it is not at hand, or cannot tell. */
async function installedIn(file: string, environment: string, { job }: Scope): Promise<Data[] | undefined> {
  try {
    const offline = Object.assign(Object.create(job.run) as Context, { offline: true });
    const all = await buildState({ file: { path: file }, environment }, offline);
    return all.flatMap((each) =>
      isInstalled(each) && physicalPath(each.file) === file ? [each.release] : [],
    );
  } catch (failure) {
    if (!isAnswer(failure)) throw failure;
    const [{ code, message, fix }] = failure.diagnostics as [Diagnostic];
    const cause = `which environments install each release, since ${message}`;
    if (code === 'needs-consent') job.findings.push(unread(cause, fix, startOf(showPath(file))));
    return code === 'wrong-source' ? [] : undefined;
  }
}

/** Undefined where the file does not parse. */
async function releasesOf(file: string, scope: Scope): Promise<Found[] | undefined> {
  const typed = readTyped(file, scope.repository);
  if (!typed) return undefined;
  const sorted = typed.environments.toSorted((a, b) => Number(b === 'default') - Number(a === 'default'));
  const names = sorted.length > 0 ? sorted : ['default'];
  const needsHelmfile = names.length > 1 || typed.releases.some(({ name }) => isTemplated(String(name)));
  const installed = needsHelmfile ? await allOrFail(names.map((each) => installedIn(file, each, scope))) : [];
  // Environments that give a release the same files share one unit.
  const found = new Map<string, Found>();
  for (const [index, environment] of names.entries()) {
    for (const release of installed[index] ?? typed.releases) {
      const [name, namespace] = [String(release.name), textAt(release, 'namespace')];
      const paths = valuesPathsOf(release, environment, file);
      const values = paths.filter((path) => !isOurFolder(dirname(path), scope.job.run));
      const key = JSON.stringify([name, namespace, values, contextOf(release)]);
      const first = (): Found => ({ file, environment, release, name, namespace, values, environments: [] });
      remembered(found, key, first).environments.push(environment);
    }
  }
  return [...found.values()];
}

/** The line that names a release, or the first if a template does. */
function lineOf(name: string, text: string): number {
  const lines = text.split('\n');
  const start = lines.findIndex((line) => /^\uFEFF?releases:/.test(line));
  const isOwn = (line: string): boolean => /(?<![\w.-])name: +["']?([\w.-]+)/.exec(line)?.[1] === name;
  return lines.findIndex((line, index) => index >= start && isOwn(line)) + 1 || 1;
}

/** One unit for each environment. `cluster` is what the default one is called. */
function unitsOf(
  found: Found,
  all: readonly Found[],
  readers: ReadonlyMap<string, unknown[]>,
  cluster: string | undefined,
  scope: Scope,
): Unit[] {
  const { file, environment, name, namespace, values, release } = found;
  const { files } = scope.repository.context;
  const context = contextOf(release);
  const namesakes = all.filter((each) => each !== found && each.file === file && each.name === name);
  const beside = namesakes.filter((each) => each.environment === environment);
  const needsNamespace = beside.length > 0;
  const needsContext = beside.some((each) => each.namespace === namespace);
  const isOneOfMany = namesakes.some((each) => each.environment !== environment);
  const declared = {
    path: file,
    kind: RELEASE,
    name,
    ...(needsNamespace && { namespace }),
    ...(isOneOfMany && { environment }),
    ...(needsContext && { context }),
  };
  const isAbsent = (path: string): boolean => !/\{\{|[*?[]|:/.test(path) && !files.kindOf(path);
  const last = values.findLast((path) => !path.endsWith('.gotmpl') && !isAbsent(path));
  const qualifiers = needsContext ? [context, namespace] : needsNamespace && namespace ? [namespace] : [];
  const source = { path: scope.way(file), name: [...qualifiers, name].join('/') };
  const settings = {
    helmfile: environment === 'default' ? source : { ...source, environment },
    ...(values.some(isAbsent) && { helm: { stubs: {} } }),
    // An edit of a file that other releases read would reach those too.
    emit: last && readers.get(last)?.length !== 1 ? 'values' : 'auto',
  };
  const home = join(file, isOneOfMany ? environment : '', needsContext ? context : '');
  const settingsIn = (environment: string): Data => ({
    ...settings,
    helmfile: { ...source, environment },
    emit: 'values',
  });
  const at = { file: showPath(file), line: lineOf(name, scope.repository.peek(file)), column: 1 };
  return found.environments.map((each) => ({
    ...unitAt(file, RELEASE),
    ...declared,
    at,
    cluster: each === 'default' ? (needsContext && context) || cluster : each,
    placed: { namespace },
    values: values.map((path) => files.physical(path)),
    apart: { name, home: file, settings: settingsIn(each) },
    release: declared,
    tells: 'all',
    installs: files.physical(resolve(dirname(file), textAt(release, 'chart') ?? '.')),
    proposal: { name, home, settings },
    ...(isTemplated(name) && { doubt: doubtOf('templated'), proposal: undefined }),
  }));
}

/** Adds a unit for each release of each helmfile. */
export async function gather(units: Unit[], scope: Scope): Promise<Unit[]> {
  const { repository, folder, deployers } = scope;
  const files = helmfilesAmong(repository.filesBelow(folder), repository).filter(
    (file) => !chartHolding(file, repository),
  );
  const byFile = await allOrFail(files.map((file) => releasesOf(file, scope)));
  const all = byFile.flatMap((some) => some ?? []);
  const paths = all.flatMap(({ values }) => values);
  const readers = groupsOf(paths, String);
  const ofFlux = new Set(repository.ofKind('HelmRelease').map(({ name }) => name));
  // A folder of objects is followed as a deployer's.
  const folders = new Set(deployers.flatMap(({ path, isOpaque }) => (isOpaque ? [] : path)));
  const stemOf = (file: string): string =>
    posixRelative(repository.root, file).replace(/(?:\/?helmfile)?(?:\.(?:ya?ml|gotmpl))+$/, '') || '.';
  const clusters = clusterNames(all.map(({ file }) => stemOf(file)));
  const own = all.flatMap((found) => {
    // Its values are none, or a template that reads those of the HelmRelease.
    const isBootstrap = ofFlux.has(found.name) && found.values.every((path) => path.endsWith('.gotmpl'));
    if (isBootstrap) scope.passOver(found.file, 'bootstrap');
    const some = unitsOf(found, all, readers, clusters.get(stemOf(found.file)), scope);
    return some.filter(({ installs = '' }) => !isBootstrap && !folders.has(installs));
  });
  const broken = files.filter((_, index) => !byFile[index]);
  return [...units, ...own, ...broken.map((file) => ({ ...unitAt(file, 'file'), doubt: doubtOf('broken') }))];
}
