import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { badInput, collecting, InputError, toolFailure } from '../../diagnostics/failure.js';
import { guarded, REFUSAL } from '../../io/guards.js';
import { offlineFailure } from '../../io/offline.js';
import { physicalPath, showPath } from '../../io/paths.js';
import { findTool, type Finished, missingTool, runProgram } from '../../io/process.js';
import { namesIn, notFound } from '../../io/read.js';
import { withShadow } from '../../io/shadow.js';
import { walk } from '../../io/walk.js';
import { type Data, dataAt, isData, listAt, textAt } from '../../kube/path.js';
import { type Context, newScratch } from '../../repo/context.js';
import type { FileReference } from '../../spec/model.js';
import { loadDocument } from '../../yaml/load.js';
import { splitStream } from '../../yaml/stream.js';
import { disarmed, disarmedAround, restored } from './disarm.js';

/** A helmfile in one environment. */
export type HelmfileKey = { file: FileReference; environment?: string };

/** One release of what `helmfile build` prints: templates, bases and inheritance are resolved. */
export interface StateRelease {
  name: string | null;
  namespace: string | null;
  release: Data;
  state: Data;
  /** Its `helmDefaults`. */
  defaults: Data;
  /** The helmfile that has it, from whose folder its paths start. */
  file: string;
}

interface BuildOptions {
  flags?: string[];
  /** Files to be seen that are not on disk, by physical path. */
  standIns?: ReadonlyMap<string, string>;
  /** Releases whose helmfiles lead to them. */
  through?: StateRelease[];
  /** tolerate is the release's post-renderer, which needs no consent. */
  runsInject?: boolean;
}

const DEFAULT_NAMES = ['helmfile.yaml', 'helmfile.yaml.gotmpl', 'helmfile.d'];
/** helmfile cannot rework a chart that renders nothing, as it does for `forceNamespace`. */
const STUB_CHART = {
  'Chart.yaml': 'apiVersion: v2\nname: stub\nversion: 0.0.0\n',
  'templates/stub.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata: {name: stub}\n',
};
/** These turn off `exec`, and with it `readFile` and remote files; and from 1.7.1 on, hooks. */
const NO_COMMANDS = { HELMFILE_DISABLE_INSECURE_FEATURES: 'true', HELMFILE_DISABLE_HOOKS: 'true' };
const REFUSED = new RegExp(`HELMFILE_DISABLE_|external plugins disabled|${REFUSAL}`);

export const CONSENT =
  'if you trust these files, run tolerate with --allow-exec, or set TOLERATE_ALLOW_EXEC=true';

/** Stand-ins for values files that helmfile would miss. */
export const emptyFiles = (paths: string[]): Map<string, string> =>
  new Map(paths.map((path) => [path, '{}\n']));

/** Whether helmfile has failed for want of a command. */
export const lacksConsent = ({ stderr }: Finished): boolean => REFUSED.test(stderr);

function releasesIn(text: string): StateRelease[] {
  return [...splitStream(text, 'helmfile build')].flatMap((document) => {
    const source = /^# +Source: (.*)/m.exec(document.text)?.[1];
    const state = source && loadDocument(document);
    if (!isData(state)) return [];
    // For a file of helmfile.d, "Source" has the current folder in front of an absolute path.
    const named = textAt(state, 'filepath') ?? '';
    const file = isAbsolute(named) ? named : (source as string);
    return listAt(state, 'releases')
      .filter(isData)
      .map((release) => ({
        name: textAt(release, 'name') ?? null,
        namespace: textAt(state, 'namespace') ?? textAt(release, 'namespace') ?? null,
        // Helmfiles that one lists may each be for a context of their own.
        release: { kubeContext: textAt(state, 'helmDefaults', 'kubeContext'), ...release },
        state,
        defaults: dataAt(state, 'helmDefaults'),
        file,
      }));
  });
}

/** helmfile downloads these as it reads its file, which is a template and so cannot be parsed here. */
function refuseRemotes(path: string, { at }: FileReference, { files }: Context): void {
  const own = files.kindOf(path) === 'file' ? [path] : namesIn(path).map((name) => join(path, name));
  const text = own
    .map((each) => files.peek(each) ?? '')
    .join('\n')
    .replace(/(?:^|\s)#.*/g, '');
  for (const [section] of text.matchAll(/^(?:bases|helmfiles|environments|values):.*(?:\n(?!\w).*)*/gm)) {
    const remote = /(?:- +|\[ *|path: +)["']?((?:\w+::|https?:\/\/)[^\s"',\]}]+)/.exec(section)?.[1];
    if (remote) throw offlineFailure(remote, 'keep a copy in the repository', at);
  }
}

/** The physical paths of the helmfile that has a release, and of its bases. */
export const withBases = ({ file, state }: StateRelease): string[] =>
  [file, ...listAt(state, 'bases').map((base) => resolve(dirname(file), String(base)))].map(physicalPath);

/**
 * Runs helmfile in a shadow of the repository. It would pull each OCI chart, so it is given one chart for all: a
 * stub, unless `flags` name another.
 */
export function runHelmfile(
  command: string,
  { file, environment = 'default' }: HelmfileKey,
  context: Context,
  { flags = [], standIns = new Map(), through = [], runsInject }: BuildOptions,
): Promise<Finished> {
  const { offline, allowExec } = context;
  const kindOf = (path: string): string | undefined => context.files.kindOf(path);
  if (!kindOf(file.path)) throw new InputError(notFound(file));
  const [helmfile, helm] = [findTool('helmfile'), findTool('helm')];
  if (!helmfile) throw missingTool('helmfile');
  if (!helm) throw missingTool('helm', ': helmfile needs it');
  const named = DEFAULT_NAMES.map((name) => join(file.path, name)).find(kindOf) ?? file.path;
  const path =
    kindOf(named) === 'folder' ? physicalPath(named) : join(physicalPath(dirname(named)), basename(named));

  if (offline) refuseRemotes(path, file, context);
  const folder = dirname(path);
  const chart = join(folder, '.tolerate-chart');
  const files = new Map<string, string | null>(disarmedAround(folder, context));
  for (const [name, text] of [...context.files.changesIn('/'), ...standIns])
    files.set(name, text && disarmed(name, text, context));
  for (const [name, text] of Object.entries(STUB_CHART)) files.set(join(chart, name), text);
  const folders = collecting([], () => walk(folder).folders) ?? [];
  const others = through.map((each) => physicalPath(dirname(each.file)));

  const real = { helm, kustomize: findTool('kustomize') ?? 'kustomize' };
  const programs = allowExec
    ? { ...real, env: {} }
    : context.once(['guards', runsInject], () =>
        guarded(newScratch(context), real, runsInject ? 'tolerate' : ''),
      );
  return withShadow(files, [...folders, ...others], async (shadowOf) => {
    const own = [
      `--file=${shadowOf(path)}`,
      `--environment=${environment}`,
      `--helm-binary=${programs.helm}`,
      `--kustomize-binary=${programs.kustomize}`,
      `--chart=${shadowOf(chart)}`,
      '--no-color',
    ];
    const env = {
      HELMFILE_UPGRADE_NOTICE_DISABLED: 'true',
      ...(!allowExec && NO_COMMANDS),
      ...programs.env,
      // The repositories that it adds go to a list of the shadow's, not the user's.
      HELM_REPOSITORY_CONFIG: shadowOf(`${chart}.yaml`),
      HELM_REPOSITORY_CACHE: shadowOf(`${chart}.cache`),
      // It leaves the charts that it patches, with their rendered Secrets, in the temporary folder.
      TMPDIR: shadowOf('/'),
    };
    const options = { cwd: shadowOf(folder), env, offline };
    const { ok, stdout, stderr } = await runProgram(helmfile, [command, ...own, ...flags], options);
    // What it says may quote a variable that one of these reads.
    for (const name of ok ? [] : disarmedAround(folder, context).keys()) context.files.dependOn(name);
    const asOnDisk = (text: string): string => restored(text.replaceAll(shadowOf('/'), ''));
    return { ok, stdout: asOnDisk(stdout), stderr: asOnDisk(stderr) };
  });
}

/** Runs `helmfile build`, which decrypts no release's secrets. */
export async function buildState(
  source: HelmfileKey,
  context: Context,
  options: BuildOptions = {},
): Promise<StateRelease[]> {
  const { file, environment = 'default' } = source;
  const shown = showPath(file.path);
  const result = await runHelmfile('build', source, context, options);
  if (result.ok) return releasesIn(result.stdout).sort((a, b) => a.file.localeCompare(b.file));
  if (lacksConsent(result)) {
    const need = /error calling (?!tpl|include)(\w+)/.exec(result.stderr)?.[1];
    const message = `helmfile cannot read ${shown} without ${need ? `its function ${need}` : 'a hook, a plugin or a remote file'}, which could run a command`;
    throw badInput('needs-consent', message, CONSENT, file.at);
  }
  if (/no releases found/.test(result.stderr)) {
    const message = `${shown} has no release in the environment "${environment}"`;
    const fix = 'name one of its environments, as in helmfile: {path: ..., environment: prod}';
    throw badInput('wrong-source', message, fix, file.at);
  }
  const fix = `make "helmfile --file ${shown} build" work, with the variables that it needs exported`;
  throw toolFailure('source-failed', `helmfile cannot read ${shown}:\n${result.stderr}`, fix, file.at);
}
