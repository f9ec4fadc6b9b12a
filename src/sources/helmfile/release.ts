import { dirname, resolve } from 'node:path';
import type { ChartReference, Release } from '../../charts/release.js';
import { chooseRelease } from '../../charts/resource/choice.js';
import { setFileFlags } from '../../charts/unread-values.js';
import { badInput } from '../../diagnostics/failure.js';
import { listed } from '../../diagnostics/format.js';
import type { ChartRepository } from '../../io/helm-settings.js';
import { physicalPath } from '../../io/paths.js';
import { type Data, getAt, listAt, textAt } from '../../kube/path.js';
import type { Context } from '../../repo/context.js';
import { valuesFileOf } from '../../repo/job.js';
import { type Declaration, fullName } from '../../repo/objects.js';
import type { SourceKey, Target } from '../../spec/model.js';
import { RELEASE } from './index.js';
import { buildState, emptyFiles, type HelmfileKey, type StateRelease } from './state.js';
import { contextOf } from './typed.js';

/** Another release that the lines of one make. */
export interface Twin {
  name: string;
  environment: string;
  /** The target that has it, unless that has failed. */
  target?: Target;
}

/** The release that a source names, and all others of its helmfile. */
export interface HelmfileRelease {
  source: SourceKey & HelmfileKey;
  chosen: StateRelease;
  all: StateRelease[];
  twins?: Twin[];
  /** Without its values files. */
  described: Partial<Release> & { name: string; declared: Declaration[] };
}

type Choice = Omit<HelmfileRelease, 'described'>;

export function isInstalled({ release, state }: StateRelease): boolean {
  const condition = textAt(release, 'condition')?.split('.');
  return (
    release.installed !== false &&
    (!condition || condition.join() === 'true' || getAt(state.renderedvalues, condition) === true)
  );
}

/** A helmfile's `repositories`. Credentials that it leaves out come from variables such as `MY_REPO_USERNAME`. */
const repositoriesOf = ({ state, file }: StateRelease): ChartRepository[] =>
  listAt(state, 'repositories').map((entry) => {
    const [name = '', url = ''] = [textAt(entry, 'name'), textAt(entry, 'url')];
    const isOn = (key: string): boolean => textAt(entry, key) === 'true';
    const [username, password] = ['username', 'password'].map(
      (key) => textAt(entry, key) || process.env[`${name}_${key}`.toUpperCase().replaceAll('-', '_')],
    );
    const [caFile, certFile, keyFile] = ['caFile', 'certFile', 'keyFile'].map(
      (key) => textAt(entry, key) && resolve(dirname(file), textAt(entry, key) ?? ''),
    );
    return {
      name,
      url: isOn('oci') ? url.replace(/^(?:oci:\/\/)?/, 'oci://') : url,
      ...{ username, password, caFile, certFile, keyFile },
      insecure_skip_tls_verify: isOn('skipTLSVerify'),
      pass_credentials_all: isOn('passCredentials'),
      plainHttp: isOn('plainHttp'),
    };
  });

/** The chart of a release, or of one of its dependencies. Undefined for one that only helmfile can fetch, such as `git::...`. */
export function chartOf(
  user: unknown,
  { source, chosen, all }: Choice,
  context: Context,
): ChartReference | undefined {
  const { at } = source.file;
  const name = textAt(user, 'chart') ?? '';
  const isDevel = getAt(user, ['devel']) ?? chosen.defaults.devel;
  const version = textAt(user, 'version') ?? (isDevel === true ? '>0.0.0-0' : undefined);
  const path = resolve(dirname(chosen.file), name);
  if (name === '' || name.includes('::')) return undefined;
  const ofEachState = new Map([chosen, ...all].map((each) => [each.state, each]));
  const repositories = [...ofEachState.values()].flatMap(repositoriesOf);
  if (/^[./]/.test(name) || context.files.kindOf(path)) return { path, repositories, at };
  const [alias, ...rest] = name.split('/');
  const repository = repositories.find((each) => each.name === alias);
  if (!repository) return { name, version, repositories, at };
  const repo = repository.url;
  return { name: rest.join('/'), repo, version, repositories: [repository, ...repositories], at };
}

const escaped = (text: unknown): string => String(text ?? '').replace(/[{},]/g, '\\$&');

/** As helmfile hands `set` and `setString` to helm. */
function setFlags({ release, file }: StateRelease, context: Context): string[] {
  const flagsOf = (entry: Data, flag: string): string[] => {
    const [name, items] = [escaped(entry.name), listAt(entry, 'values')];
    if (textAt(entry, 'value')) return [`${flag}=${name}=${escaped(entry.value)}`];
    if (entry.file) return setFileFlags(name, { path: resolve(dirname(file), String(entry.file)) }, context);
    return items.length > 0 ? [`${flag}=${name}={${items.map(escaped).join(',')}}`] : [];
  };
  return [
    ...listAt(release, 'set').flatMap((entry) => flagsOf(entry as Data, '--set')),
    ...listAt(release, 'setString').flatMap((entry) => flagsOf(entry as Data, '--set-string')),
  ];
}

const SYNC_SET = /(?<!\S)(--set(?:-string|-json|-literal)?)[= ]([^\s"']+)(?!\S)/g;
const SYNC_VALUES =
  /(?<!\S)(?:-f|--(?:values|set\S*?|post-renderer|re(?:use|set-then-reuse)-values))(?![\w-])/g;

/** `syncArgs` go to `helm upgrade`, and not to `helm template`. `unread` are those that may change values in another way. */
export function syncFlags({ defaults }: StateRelease): { flags: string[]; unread: string[] } {
  const line = [defaults.syncArgs ?? []].flat().join(' ');
  return {
    flags: [...line.matchAll(SYNC_SET)].map(([, flag, value]) => `${flag}=${value}`),
    unread: line.replace(SYNC_SET, '').match(SYNC_VALUES) ?? [],
  };
}

/** A helmfile, and the files that it is rendered from. */
function stateFilesOf({ file, state }: StateRelease, source: HelmfileKey, context: Context): string[] {
  const ofEnvironment = listAt(state, 'environments', source.environment ?? 'default', 'values');
  const named = [...listAt(state, 'bases'), ...listAt(state, 'values'), ...ofEnvironment];
  const paths = named.flatMap((entry) => (typeof entry === 'string' ? resolve(dirname(file), entry) : []));
  return [file, ...paths.filter((path) => context.files.kindOf(path) === 'file')];
}

/** All releases of a helmfile, and of those that it lists. */
export const releasesOf = (source: HelmfileKey, context: Context): Promise<StateRelease[]> =>
  context.once(['helmfile', source.file.path, source.environment], () => {
    // helmfile reads the values of a release with dependencies, and ours may not be written yet.
    const ours = [...context.outputFolders()].map(valuesFileOf);
    const standIns = emptyFiles(ours.filter((path) => !context.files.kindOf(path)));
    return buildState(source, context, { standIns });
  });

export async function readHelmfile(source: Choice['source'], context: Context): Promise<HelmfileRelease> {
  const all = await releasesOf(source, context);
  for (const path of all.flatMap((each) => stateFilesOf(each, source, context))) context.files.dependOn(path);
  // One that is switched off counts only when it is named, and has no twin that is on.
  const [, kubeContext, name = source.name] = /^(.+)\/([^/]*\/[^/]+)$/.exec(source.name ?? '') ?? [];
  const inContext = all.filter((each) => [undefined, contextOf(each.release)].includes(kubeContext));
  const own = name?.replace(/^\//, '');
  const installed = inContext.filter(isInstalled);
  const named = installed.filter((each) => [undefined, each.name, fullName(each)].includes(own));
  const contexts = [...new Set(named.map(({ release }) => contextOf(release)))];
  if (own && contexts.length > 1) {
    const message = `the release ${own} is installed in several contexts: ${listed(contexts)}`;
    const fix = `name one, as in ${contexts[0]}/${named[0]?.namespace ?? ''}/${named[0]?.name}`;
    throw badInput('wrong-source', message, fix, source.file.at);
  }
  const candidates = named.length > 0 ? installed : inContext;
  const choice = { source, all, chosen: chooseRelease(candidates, { ...source, name: own }, 'release') };
  return { ...choice, described: describeRelease(choice, context) };
}

function describeRelease(choice: Choice, context: Context): HelmfileRelease['described'] {
  const { source, chosen } = choice;
  const { name, namespace, release, state, defaults } = chosen;
  const { environment = 'default' } = source;
  const declared = { kind: RELEASE, name, namespace, environment, context: contextOf(release) };
  const files = stateFilesOf(chosen, source, context);
  const skipsSchema = release.skipSchemaValidation ?? defaults.skipSchemaValidation;
  return {
    chart: chartOf(release, choice, context),
    name: name ?? '',
    namespace: namespace ?? undefined,
    declared: files.map((file) => ({ path: physicalPath(file), ...declared })),
    kubeVersion: textAt(release, 'kubeVersion') ?? textAt(state, 'kubeVersion'),
    apiVersions: listAt(release.apiVersions ? release : state, 'apiVersions').map(String),
    flags: [
      ...setFlags(chosen, context),
      ...syncFlags(chosen).flags,
      ...(skipsSchema ? ['--skip-schema-validation'] : []),
    ],
  };
}
