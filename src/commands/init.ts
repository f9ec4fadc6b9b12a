import { join, resolve } from 'node:path';
import { error, startOf, warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import { badInput, InputError, throwOnErrors } from '../diagnostics/failure.js';
import { allowsExec } from '../io/guards.js';
import { createFile, isTaken } from '../io/new-file.js';
import { physicalPath, showPath } from '../io/paths.js';
import { kindOf, notFound } from '../io/read.js';
import { applyChanges } from '../io/writer.js';
import { BUILT_IN_SETS } from '../kube/sets.js';
import type { Toleration } from '../kube/toleration.js';
import { repoAt } from '../repo/repo.js';
import type { Reason } from '../repo/scan/candidate.js';
import { Workspace, type Context } from '../repo/workspace.js';
import { deployerReaders, knownKinds } from '../sources/index.js';
import { readFlags } from '../spec/flags.js';
import { componentsOf } from './init/components.js';
import { discover } from './init/discover.js';
import { printFirstSpec } from './init/first-spec.js';
import { passedOverNotices } from './init/passed-over.js';
import { Selection } from './init/selection.js';
import { refuseUnknown } from './known-options.js';
import { DEFAULT_SPEC } from './load-spec.js';
import type { Run } from './run.js';

export interface InitOptions {
  /** The folder to scan, which also gets the spec. Default: the current one. */
  dir?: string;
  /** For every component, as `-t` takes them. */
  toleration?: readonly (string | Toleration)[];
  /** Names of built-in sets, or with `update` of the spec's own. */
  use?: readonly string[];
  /** Globs on the names and paths of components. Default: all. */
  only?: readonly string[];
  /** Globs on paths to leave out. They are written under `ignore`. */
  exclude?: readonly string[];
  /** Add what is new to the spec that exists. `tolerations` and `use` then go to the new components alone. */
  update?: boolean;
  /** With `update`, make no connection to build a remote base. Without it, none is ever made. */
  offline?: boolean;
  /** Let helmfile run the commands that files of the checkout name. Default: whether TOLERATE_ALLOW_EXEC is `true` or `1`. */
  allowExec?: boolean;
  /** Write nothing. The result has the spec's text. */
  stdout?: boolean;
}

export interface InitComponent {
  name: string;
  /** Its keys, as the spec has them. */
  settings: Record<string, unknown>;
  /** What must be done by hand before its tolerations reach the cluster. */
  step?: string;
  /** `generate --wire` takes that step. */
  isWirable?: true;
}

export interface InitResult {
  /** The spec's path, as messages show it. */
  file: string;
  text: string;
  /** With `update`, only the new ones. */
  components: InitComponent[];
  /** Paths are relative to the scanned folder. */
  passedOver: { path: string; reason: Reason }[];
  findings: Diagnostic[];
}

const specExists = (file: string): Diagnostic =>
  error(
    'spec-exists',
    'there is a spec already, and init never overwrites one',
    'add what is new with --update, or print a new spec with --stdout',
    startOf(showPath(file)),
  );

function checkFolder(path: string): void {
  if (kindOf(path) === undefined) throw new InputError(notFound({ path }));
  if (kindOf(path) === 'folder') return;
  throw badInput('not-a-folder', `${showPath(path)} is a file`, 'name the folder to scan');
}

const nothingFound = (folder: string): Diagnostic =>
  error(
    'nothing-found',
    `found nothing in ${showPath(folder)} to make a component of`,
    'name a folder with manifests, kustomizations, charts, HelmReleases, Applications or a helmfile',
  );

const deployerUnknown = ({ message, at }: Diagnostic): Diagnostic =>
  warning(
    'deployers-unknown',
    `init assumes that everything in the folder is deployed, since this was not read: ${message.replace(/^not checked: /, '')}`,
    'fix that error and run init again, or delete the components that are not deployed',
    at,
  );

const idleExclusion = (glob: string): Diagnostic =>
  warning(
    'ignore-matches-nothing',
    `--exclude "${glob}" matches no file`,
    'correct it under "ignore" in the spec',
  );

const noTolerations = warning(
  'no-tolerations',
  'no -t or --use was given, so the spec adds nothing yet',
  'list your entries under "tolerations"',
);

/** The workspace of a scan. It fetches nothing. */
class Scan extends Workspace {
  override offline = true;
  override deployerReaders = deployerReaders;
}

async function propose(
  options: InitOptions,
  folder: string,
  context: Context,
  run?: Run,
): Promise<InitResult> {
  const { use = [], only = [], exclude = [] } = options;
  const [write, typed] = [!options.stdout, options.toleration ?? []];
  const file = join(folder, DEFAULT_SPEC);
  const root = physicalPath(folder);
  const update = run && (await import('./init/update.js'));
  const news = run && (await update?.findNews(run, repoAt(root, run)));
  const { survey, candidates } = await discover(root, context);
  const { repo } = survey;

  const findings = write && !run && isTaken(file) ? [specExists(file)] : [];
  const sets = new Map([...BUILT_IN_SETS, ...(run?.spec.targets[0]?.sets ?? [])]);
  const flags = readFlags({ tolerations: typed, use }, { sets, pools: new Map() }, findings);
  const tolerations = flags.additions.flatMap((addition) => (addition.origin ? [] : addition.tolerations));
  const selection = new Selection(only, exclude, root);
  const chosen = selection.choose(candidates, findings).flatMap((each) => news?.narrow(each) ?? each);
  throwOnErrors(findings);

  const layer = {
    ...(use.length > 0 && { use }),
    ...(tolerations.length > 0 && { tolerations: typed }),
  };
  const components = componentsOf(
    chosen,
    layer,
    run?.spec.targets.map(({ component }) => component),
  );
  const isRelevant = (path: string): boolean =>
    !selection.isExcluded(path) &&
    !news?.isIgnored(path) &&
    (components.length === 0 || selection.hasPath(path));
  const passedOver = [...repo.passedOver]
    .filter(([path, reason]) => isRelevant(path) && !(run && reason === 'generated'))
    .map(([path, reason]) => ({ path, reason }))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  findings.push(
    ...survey.deployed.findings.map(deployerUnknown),
    ...passedOverNotices(passedOver, folder),
    ...[...survey.notices].flatMap(([path, each]) => (isRelevant(path) ? each : [])),
    ...selection.idleExclusions([...repo.files, ...repo.programs]).map(idleExclusion),
  );
  if (components.length === 0 && !run) throw new InputError([...findings, nothingFound(folder)]);
  for (const { name, doubt } of components) {
    if (doubt)
      findings.push({ ...warning('guess', doubt, 'check its "helm" key in the spec'), component: name });
  }
  if (flags.additions.length === 0 && !run) findings.push(noTolerations);

  const ignore = selection.exclusions;
  const before = run?.files.read({ path: file });
  const text =
    update && before !== undefined
      ? update.updatedSpec(before, showPath(file), components, layer, ignore)
      : printFirstSpec({ use: [...new Set(use)], tolerations, ignore, components });
  if (write && before !== undefined) applyChanges([{ file, before, after: text }]);
  else if (write && !createFile(file, text)) throw new InputError(specExists(file));
  return { file: showPath(file), text, components, passedOver, findings };
}

/** Scans a repository and writes a first spec, or adds what is new to the one that exists. It fetches nothing. */
export async function init(options: InitOptions = {}): Promise<InitResult> {
  refuseUnknown(options, 'dir toleration use only exclude update offline allowExec stdout');
  const folder = resolve(options.dir ?? '.');
  checkFolder(folder);
  if (options.update) {
    const { withRun } = await import('./run.js');
    return withRun(
      { spec: join(folder, DEFAULT_SPEC), offline: options.offline, allowExec: options.allowExec },
      (run) => propose(options, folder, run, run),
    );
  }
  const scan = new Scan(knownKinds());
  scan.allowExec = allowsExec(options.allowExec);
  return scan.perform(() => propose(options, folder, scan));
}
