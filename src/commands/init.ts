import { join, resolve } from 'node:path';
import { error, notice, startOf, warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import { badInput, InputError, throwOnErrors } from '../diagnostics/failure.js';
import { listed } from '../diagnostics/format.js';
import { createFile, isTaken } from '../io/new-file.js';
import { physicalPath, showPath } from '../io/paths.js';
import { kindOf, notFound } from '../io/read.js';
import { BUILT_IN_SETS } from '../kube/sets.js';
import type { Toleration } from '../kube/toleration.js';
import { addTo, Repo } from '../repo/repo.js';
import { REASONS, type Reason } from '../repo/scan/candidate.js';
import { readFlags } from '../spec/flags.js';
import { discover } from './init/discover.js';
import { printFirstSpec } from './init/first-spec.js';
import { Selection } from './init/selection.js';
import { DEFAULT_SPEC } from './load-spec.js';

export interface InitOptions {
  /** The folder to scan, which also gets the spec. Default: the current one. */
  dir?: string;
  /** For every component, as `-t` takes them. */
  tolerations?: readonly (string | Toleration)[];
  /** The same, under the name of the flag. */
  toleration?: readonly (string | Toleration)[];
  /** Names of built-in sets, or of those that are lifted from the repo. */
  use?: readonly string[];
  /** Globs on the names and paths of components. Default: all. */
  only?: readonly string[];
  /** Write nothing. The result has the spec's text. */
  stdout?: boolean;
  /** False is the same as `stdout`. */
  write?: boolean;
}

export interface InitComponent {
  name: string;
  /** Its keys, as the spec has them. */
  settings: Record<string, unknown>;
  /** What must be done by hand before its tolerations reach the cluster. */
  step?: string;
}

export interface InitResult {
  /** The spec's path, as messages show it. */
  file: string;
  text: string;
  components: InitComponent[];
  /** Paths are relative to the scanned folder. */
  passedOver: { path: string; reason: Reason }[];
  findings: Diagnostic[];
}

const MOST_PATHS_NAMED = 5;

const specExists = (file: string): Diagnostic =>
  error(
    'spec-exists',
    'there is a spec already, and init never overwrites one',
    'edit it, move it away, or print a new one with --stdout',
    startOf(showPath(file)),
  );

function checkFolder(path: string): void {
  if (kindOf(path) === undefined) throw new InputError(notFound({ path }));
  if (kindOf(path) === 'folder') return;
  throw badInput('not-a-folder', `${showPath(path)} is a file`, 'name the folder to scan');
}

/** One notice for each reason. */
function noticesOf(passedOver: InitResult['passedOver'], folder: string): Diagnostic[] {
  const byReason = new Map<Reason, string[]>();
  for (const { path, reason } of passedOver) addTo(byReason, reason, path);
  return [...byReason].map(([reason, paths]) => {
    const [cause, fix] = REASONS[reason];
    const shown = paths.map((path, index) =>
      index < MOST_PATHS_NAMED ? showPath(join(folder, path)) : path,
    );
    const message = `passed over, as ${cause}: ${listed(shown, MOST_PATHS_NAMED)}`;
    return notice(`passed-over-${reason}`, message, fix);
  });
}

const nothingFound = (folder: string): Diagnostic =>
  error(
    'nothing-found',
    `found nothing in ${showPath(folder)} to make a component of`,
    'name a folder with manifests, kustomizations, charts, HelmReleases, Applications or a helmfile',
  );

const noTolerations = warning(
  'no-tolerations',
  'no -t or --use was given, so the spec adds nothing yet',
  'list your entries under "tolerations"',
);

/** Scans a repo and writes a first spec. It runs no other program. */
export async function init(options: InitOptions = {}): Promise<InitResult> {
  const { dir = '.', use = [], only = [] } = options;
  const write = (options.write ?? true) && !options.stdout;
  const typed = [options.tolerations ?? [], options.toleration ?? []].flat();
  const folder = resolve(dir);
  checkFolder(folder);
  const file = join(folder, DEFAULT_SPEC);
  const repo = new Repo(physicalPath(folder));
  const { candidates, lists, notices } = await discover(repo);

  const findings = write && isTaken(file) ? [specExists(file)] : [];
  const sets = new Map([
    ...BUILT_IN_SETS,
    ...lists.map(({ name, tolerations }) => [name, tolerations] as const),
  ]);
  const flags = readFlags({ tolerations: typed, use }, { sets, pools: new Map() }, findings);
  const tolerations = flags.additions.flatMap((addition) => (addition.origin ? [] : addition.tolerations));
  const selection = new Selection(only, repo.root);
  const chosen = selection.choose(candidates, findings);
  throwOnErrors(findings);

  const selected = new Set(chosen.map(({ candidate }) => candidate));
  const topLayer = {
    ...(use.length > 0 && { use }),
    ...(tolerations.length > 0 && { tolerations: typed }),
  };
  const components = chosen.flatMap(({ candidate, ...choice }) => {
    const description = candidate.describe({ ...choice, selected, topLayer });
    return description ? { name: choice.name, ...description } : [];
  });
  const isRelevant = (path: string): boolean => components.length === 0 || selection.hasPath(path);
  const passedOver = [...repo.passedOver]
    .filter(([path]) => isRelevant(path))
    .map(([path, reason]) => ({ path, reason }))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  findings.push(
    ...noticesOf(passedOver, folder),
    ...[...notices].flatMap(([path, each]) => (isRelevant(path) ? each : [])),
  );
  if (components.length === 0) throw new InputError([...findings, nothingFound(folder)]);
  for (const { name, doubt } of components) {
    if (doubt)
      findings.push({ ...warning('guess', doubt, 'check its "helm" key in the spec'), component: name });
  }
  if (flags.additions.length === 0) findings.push(noTolerations);

  const text = printFirstSpec({ sets: lists, use: [...new Set(use)], tolerations, components });
  if (write && !createFile(file, text)) throw new InputError(specExists(file));
  return { file: showPath(file), text, components, passedOver, findings };
}
