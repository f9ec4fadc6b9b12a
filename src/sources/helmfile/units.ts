import { dirname, join, resolve } from 'node:path';
import { startOf } from '../../diagnostics/diagnostic.js';
import { posixRelative, showPath } from '../../io/paths.js';
import { groupsOf, remembered } from '../../kube/memo.js';
import { type Data, dataAt, isData, listAt, textAt } from '../../kube/path.js';
import { clusterNames } from '../../repo/clusters.js';
import { unread } from '../../repo/field-table.js';
import { isOurFolder } from '../../repo/generated.js';
import { doubtOf, type Scope, type Unit, unitAt } from '../../repo/unit.js';
import { RELEASE } from './index.js';
import { type Applied, appliedIn } from './installed.js';
import { contextOf, filledFor, isTemplated, valuesPathsOf } from './typed.js';

/** A release in one environment. */
interface Found {
  /** The helmfile that is applied, which may only list the `file` that has it. */
  root: string;
  file: string;
  environment: string;
  release: Data;
  name: string;
  namespace?: string;
  values: string[];
  /** The environments that give it these files, each with the labels that it has there. */
  environments: [string, Data][];
}

/** Environments that give a release the same files share one unit. */
function foundIn(applied: readonly Applied[], { job: { run } }: Scope): Found[] {
  const found = new Map<string, Found>();
  for (const { root, environment, releases } of applied) {
    for (const { file, release } of releases) {
      const [name, namespace] = [String(release.name), textAt(release, 'namespace')];
      const paths = valuesPathsOf(release, environment, file, run.files);
      const values = paths.filter((path) => !isOurFolder(dirname(path), run));
      const key = JSON.stringify([root, name, namespace, values, contextOf(release)]);
      const first = { root, file, environment, release, name, namespace, values, environments: [] };
      remembered(found, key, (): Found => first).environments.push([environment, dataAt(release, 'labels')]);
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
  const { root, file, environment, name, namespace, values, release } = found;
  const { files } = scope.repository.context;
  const context = contextOf(release);
  const namesakes = all.filter((each) => each !== found && each.root === root && each.name === name);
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
  const later = values.slice(values.indexOf(last ?? '') + 1).map((path) => files.peek(path));
  const inline = listAt(release, 'values').slice(
    listAt(release, 'values').findIndex((each) => !isData(each)),
  );
  const isOutranked = JSON.stringify([later, inline.filter(isData)]).includes('olerations');
  const qualifiers = needsContext ? [context, namespace] : needsNamespace && namespace ? [namespace] : [];
  const source = { path: scope.way(root), name: [...qualifiers, name].join('/') };
  const settings = {
    helmfile: environment === 'default' ? source : { ...source, environment },
    ...(values.some(isAbsent) && { helm: { stubs: {} } }),
    // An edit of a file that other releases read would reach those too, and later values may hide it.
    emit: last && (readers.get(last)?.length !== 1 || isOutranked) ? 'values' : 'auto',
  };
  const isInManyRoots = all.some((each) => each.file === file && each.name === name && each.root !== root);
  const home = join(
    isInManyRoots ? root : file,
    isOneOfMany ? environment : '',
    ...qualifiers.map((each) => each ?? ''),
  );
  const settingsIn = (environment: string): Data => ({
    ...settings,
    helmfile: { ...source, environment },
    emit: 'values',
  });
  const at = { file: showPath(file), line: lineOf(name, scope.repository.peek(file)), column: 1 };
  return found.environments.map(([each, labels]) => ({
    ...unitAt(file, RELEASE),
    ...declared,
    at,
    cluster: each === 'default' ? (needsContext && context) || cluster : each,
    placed: { namespace, labels },
    values: values.map((path) => files.physical(path)),
    apart: { name, home: file, settings: settingsIn(each) },
    release: declared,
    tells: 'all',
    installs: files.physical(
      resolve(dirname(file), filledFor(textAt(release, 'chart') ?? '.', release, each)),
    ),
    proposal: { name, home, settings },
    ...(isTemplated(name) && { doubt: doubtOf('templated'), proposal: undefined }),
  }));
}

/** Adds a unit for each release of each helmfile. */
export async function gather(units: Unit[], scope: Scope): Promise<Unit[]> {
  const { repository, folder, deployers } = scope;
  const applied = await appliedIn(folder, repository);
  const all = foundIn(applied, scope);
  const paths = all.flatMap(({ values }) => values);
  const readers = groupsOf(paths, String);
  const ofFlux = new Set(repository.ofKind('HelmRelease').map(({ name }) => name));
  // A folder of objects is followed as a deployer's.
  const folders = new Set(deployers.flatMap(({ path, isOpaque }) => (isOpaque ? [] : path)));
  const stemOf = (file: string): string =>
    posixRelative(repository.root, file).replace(/(?:\/?helmfile)?(?:\.(?:ya?ml|gotmpl))+$/, '') || '.';
  const clusters = clusterNames(all.map(({ root }) => stemOf(root)));
  // The values of these are none, or a template that reads those of the HelmRelease.
  const bootstraps = new Set(
    all.filter(({ name, values }) => ofFlux.has(name) && values.every((path) => path.endsWith('.gotmpl'))),
  );
  const own = all.flatMap((found) => {
    const isBootstrap = bootstraps.has(found);
    if (isBootstrap) scope.passOver(found.file, 'bootstrap');
    const some = unitsOf(found, all, readers, clusters.get(stemOf(found.root)), scope);
    return some.filter(({ installs = '' }) => !isBootstrap && !folders.has(installs));
  });
  const doubts = applied.flatMap(({ root, environment, failure }): Unit | [] => {
    if (!failure) return [];
    const typed = all.filter((each) => each.root === root);
    if (typed.length > 0 && typed.every((each) => bootstraps.has(each))) return [];
    const cause = `what it installs in the environment ${environment}, since ${failure.message}`;
    scope.job.findings.push(unread(cause, failure.fix, startOf(showPath(root))));
    const cluster = environment === 'default' ? clusters.get(stemOf(root)) : environment;
    return { ...unitAt(root, 'deployer'), cluster, doubt: doubtOf('broken', cause, failure.fix) };
  });
  return [...units, ...own, ...doubts];
}
