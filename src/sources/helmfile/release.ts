import { dirname, resolve } from 'node:path';
import type { ChartReference, Release } from '../../charts/release.js';
import { chooseRelease } from '../../charts/resource/choice.js';
import { setFileFlags } from '../../charts/unread-values.js';
import { kindOf } from '../../io/read.js';
import { dataAt, getAt, listAt, textAt, type Data } from '../../kube/path.js';
import { fullName } from '../../repo/objects.js';
import type { Context } from '../../repo/workspace.js';
import { buildState, type HelmfileKey, type StateRelease } from './state.js';

export interface HelmfileRelease {
  chosen: StateRelease;
  all: StateRelease[];
  /** Without its values files. */
  described: Partial<Release> & { name: string };
}

function isInstalled({ release, state }: StateRelease): boolean {
  const condition = textAt(release, 'condition')?.split('.');
  return release.installed !== false && (!condition || getAt(state.renderedvalues, condition) === true);
}

/** Undefined for one that only helmfile can fetch, such as `git::...`. */
export function chartOf(
  chosen: StateRelease,
  all: StateRelease[],
  { file: { at } }: HelmfileKey,
  user: unknown = chosen.release,
): ChartReference | undefined {
  const name = textAt(user, 'chart') ?? '';
  const version = textAt(user, 'version');
  const path = resolve(dirname(chosen.file), name);
  if (name === '' || name.includes('::')) return undefined;
  if (/^[./]/.test(name) || kindOf(path)) return { path, at };
  const [alias, ...rest] = name.split('/');
  const repository = [chosen, ...all]
    .flatMap(({ state }) => listAt(state, 'repositories'))
    .find((each) => textAt(each, 'name') === alias);
  const url = textAt(repository, 'url');
  if (!url) return { name, version, at };
  const repo = textAt(repository, 'oci') === 'true' ? url.replace(/^(?:oci:\/\/)?/, 'oci://') : url;
  return { name: rest.join('/'), repo, version, at };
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

/** A helmfile, and the files that it is rendered from. */
function stateFilesOf({ file, state }: StateRelease, { environment = 'default' }: HelmfileKey): string[] {
  const named = [
    ...listAt(state, 'bases'),
    ...listAt(state, 'values'),
    ...listAt(state, 'environments', environment, 'values'),
  ];
  const paths = named.flatMap((entry) => (typeof entry === 'string' ? resolve(dirname(file), entry) : []));
  return [file, ...paths.filter((path) => kindOf(path) === 'file')];
}

export async function readHelmfile(source: HelmfileKey, context: Context): Promise<HelmfileRelease> {
  const all = await context.once(['helmfile', source.file.path, source.environment], () => {
    // helmfile reads the values of a release with dependencies, and ours may not be written yet.
    const absent = [...context.outputFolders()]
      .map((folder) => resolve(folder, 'values.yaml'))
      .filter((path) => !kindOf(path));
    return buildState(source, { standIns: new Map(absent.map((path) => [path, '{}\n'])) });
  });
  for (const path of all.flatMap((each) => stateFilesOf(each, source))) context.inputs.add(path);
  // One that is switched off counts only when it is named, and has no twin that is on.
  const installed = all.filter(isInstalled);
  const isNamed = (each: StateRelease): boolean =>
    [undefined, each.name, fullName(each)].includes(source.name);
  const chosen = chooseRelease(installed.some(isNamed) ? installed : all, source, 'release');
  const { release, state } = chosen;
  return {
    chosen,
    all,
    described: {
      chart: chartOf(chosen, all, source),
      name: chosen.name ?? '',
      namespace: chosen.namespace ?? undefined,
      kubeVersion: textAt(release, 'kubeVersion') ?? textAt(state, 'kubeVersion'),
      apiVersions: listAt(release.apiVersions ? release : state, 'apiVersions').map(String),
      flags: [
        ...setFlags(chosen, context),
        ...((release.skipSchemaValidation ?? dataAt(state, 'helmDefaults').skipSchemaValidation)
          ? ['--skip-schema-validation']
          : []),
      ],
    },
  };
}
