import { dirname, resolve } from 'node:path';
import { type Diagnostic, distinct, error, startOf, warning } from '../diagnostics/diagnostic.js';
import { badInput, InputError, throwOnErrors, ToolError } from '../diagnostics/failure.js';
import { createFile, isTaken } from '../io/new-file.js';
import { isWithin, physicalPath, posixRelative, showPath } from '../io/paths.js';
import { kindOf, notFound } from '../io/read.js';
import { applyChanges } from '../io/writer.js';
import type { Data } from '../kube/path.js';
import { BUILT_IN_SETS } from '../kube/sets.js';
import type { Toleration } from '../kube/toleration.js';
import type { Reason, Unit } from '../repo/unit.js';
import type { World } from '../repo/world.js';
import { readFlags } from '../spec/flags.js';
import { type Component, componentsOf, groupUnits } from './init/components.js';
import { deployKeysOf, type Found, foundAmong, selectOf } from './init/entries.js';
import { printFirstSpec } from './init/first-spec.js';
import { exclusionIn, Selection } from './init/selection.js';
import { environmentsOf, updatedSpec } from './init/update.js';
import { readerOfSpec } from './judge/pushed.js';
import { DEFAULT_SPEC } from './load-spec.js';
import { withRun } from './open.js';
import { refuseUnknown, type Run } from './run.js';
import { findGaps, idleIgnores, isIgnored, passedOverNotices, readWorld } from './world.js';

export interface InitOptions {
  /** The folder to scan, which also gets the spec. Default: the current one. */
  dir?: string;
  /** For every component, as `-t` takes them. */
  toleration?: readonly (string | Toleration)[];
  /** Names of built-in sets, or with `update` of the spec's own. */
  use?: readonly string[];
  /** Write a component for each unit, in place of one that selects. */
  each?: boolean;
  /** Globs on the names and paths of units. Default: all. */
  only?: readonly string[];
  /** Globs on paths to leave out. They are written under `ignore`. */
  exclude?: readonly string[];
  /** Add what is new to the spec that exists. `toleration` and `use` then go to the new components alone. */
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
}

export interface InitResult {
  /** The spec's path, as messages show it. */
  file: string;
  text: string;
  /** With `update`, only the new ones. */
  components: InitComponent[];
  /** What the components take, by cluster and namespace. */
  found: Found[];
  /** Paths are relative to the scanned folder. */
  passedOver: { path: string; reason: Reason }[];
  findings: Diagnostic[];
}

const specExists = (file: string): Diagnostic =>
  error(
    'not-ours',
    'there is a spec already, and init never overwrites one',
    'add what is new with --update, or print a new spec with --stdout',
    startOf(showPath(file)),
  );

function checkFolder(path: string): void {
  if (kindOf(path) === undefined) throw new InputError(notFound({ path }));
  if (kindOf(path) === 'folder') return;
  throw badInput('usage', `${showPath(path)} is a file`, 'name the folder to scan');
}

const nothingFound = (folder: string): Diagnostic =>
  error(
    'wrong-source',
    `found nothing in ${showPath(folder)} to make a component of`,
    'name a folder with manifests, kustomizations, charts, HelmReleases, Applications or a helmfile',
  );

const deployerUnknown = ({ doubt, at }: Diagnostic): Diagnostic =>
  warning(
    'not-checked',
    `init assumes that everything in the folder is deployed, since this was not read: ${doubt}`,
    'fix that error and run init again, or delete the components that are not deployed',
    at,
  );

const idleExclusion = (glob: string): Diagnostic =>
  warning('matches-nothing', `--exclude "${glob}" matches no file`, 'correct it under "ignore" in the spec');

const noTolerations = warning(
  'nothing-selected',
  'no -t or --use was given, so the spec adds nothing yet',
  'list your entries under "tolerations"',
);

/** The paths that get no component, each with the first reason that it has. */
function passedOverIn({ passedOver }: World, open: readonly Unit[]): Map<string, Reason> {
  const reasons = open.flatMap(({ path, kind, doubt, proposal }): [string, Reason][] => {
    const reason = doubt?.reason ?? proposal;
    return typeof reason === 'string' && kind !== 'deployer'
      ? [[kind === 'jsonnet' ? dirname(path) : path, reason]]
      : [];
  });
  return new Map([...passedOver, ...reasons.reverse()]);
}

/** Something that no `select` takes, such as an add-on of an inventory. */
const needsNaming = ({ workload, release, deployer, doubt }: Unit): boolean =>
  !(workload ?? release ?? deployer ?? doubt);

/** The result, or else the keys that the spec needs first for the repository to be read. */
async function propose(
  run: Run,
  options: InitOptions,
  exclusions: readonly string[],
  entries?: Data,
): Promise<InitResult | { entries: Data }> {
  const { toleration: typed = [], use = [], only = [], update, stdout, each: namesEach = update } = options;
  const { file, targets } = run.spec;
  const folder = run.home;
  const findings = !stdout && !update && isTaken(file) ? [specExists(file)] : [];
  const sets = new Map([...BUILT_IN_SETS, ...(targets[0]?.sets ?? [])]);
  const flags = readFlags({ tolerations: typed, use }, { sets, pools: new Map() }, findings);
  const tolerations = flags.additions.flatMap((addition) => (addition.origin ? [] : addition.tolerations));

  const gaps = update ? await findGaps(run, folder) : undefined;
  const world = gaps?.world ?? (await readWorld(run, folder, false, findings));
  const open = (gaps?.gaps.filter((unit) => !gaps.jobs.has(unit)) ?? world.units).filter(
    (unit) => !isIgnored(unit, run),
  );
  const wanted = entries || update ? {} : deployKeysOf(open, folder, namesEach || open.some(needsNaming));
  if (Object.keys(wanted).length > 0) return { entries: wanted };
  const isOpen = new Set(open);
  const selection = new Selection(only, folder);
  const groups = groupUnits(world.units, folder).filter(({ home }) => !home.startsWith('../'));
  const chosen = selection.choose(groups, findings);
  throwOnErrors(findings);
  const reasons = passedOverIn(world, open);
  const taken = chosen.flatMap(({ units }) => units).filter((unit) => isOpen.has(unit));
  const selecting: Component[] =
    namesEach || taken.every(needsNaming)
      ? []
      : [{ name: 'workloads', units: [], settings: { select: selectOf(only, groups, folder) } }];
  const isNamed = (unit: Unit): boolean => isOpen.has(unit) && (namesEach || needsNaming(unit));
  const ofNamed = chosen.map((each) => ({ ...each, units: each.units.filter(isNamed) }));
  const components = [...selecting, ...componentsOf(ofNamed, run)].flatMap((each) => {
    const where = gaps ? environmentsOf(each, gaps, run.spec) : {};
    for (const { path } of where ? [] : each.units) reasons.set(path, 'environments');
    return where ? { ...each, settings: { ...each.settings, ...where } } : [];
  });

  const passedOver = [...reasons]
    .filter(([path]) => isWithin(path, folder) && !run.ignores(path))
    .filter(([path]) => components.length === 0 || selection.hasPath(path))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const idle = idleIgnores(run).filter(({ glob }) => exclusions.includes(glob));
  findings.push(
    ...world.findings.map(deployerUnknown),
    ...passedOverNotices(passedOver),
    ...idle.map(({ glob }) => idleExclusion(glob)),
    ...components.flatMap(({ name, guess }) =>
      guess ? { ...warning('guess', guess, 'check its "helm" key in the spec'), component: name } : [],
    ),
  );
  if (components.length === 0 && !update) throw new InputError([...findings, nothingFound(run.spec.folder)]);
  if (flags.additions.length === 0 && !update) findings.push(noTolerations);

  const layer = { ...(use.length > 0 && { use }), ...(tolerations.length > 0 && { tolerations: typed }) };
  const before = update ? run.files.read({ path: file }) : undefined;
  const text =
    before === undefined
      ? printFirstSpec({
          use: [...new Set(use)],
          tolerations,
          ignore: exclusions,
          entries: entries ?? {},
          components,
          isAmongManifests: (await readerOfSpec(run))?.dropsLocal,
        })
      : updatedSpec(before, showPath(file), components, layer, exclusions);
  if (!stdout && before !== undefined) applyChanges([{ file, before, after: text }]);
  else if (!stdout && !createFile(file, text)) throw new InputError(specExists(file));
  return {
    file: showPath(file),
    text,
    components: components.map(({ name, settings, step }) => ({ name, settings, step })),
    found: foundAmong(taken, folder),
    passedOver: passedOver.map(([path, reason]) => ({ path: posixRelative(folder, path), reason })),
    findings: distinct(findings),
  };
}

/** Reads what a repository deploys and writes a first spec, or adds what is new to the one that exists. */
export async function init(options: InitOptions = {}): Promise<InitResult> {
  refuseUnknown(options, 'dir toleration use each only exclude update offline allowExec stdout');
  const { dir = '.', exclude = [], update, offline, allowExec } = options;
  checkFolder(resolve(dir));
  const spec = resolve(dir, DEFAULT_SPEC);
  const exclusions = [...new Set(exclude.map((glob) => exclusionIn(physicalPath(resolve(dir)), glob)))];
  const ignored = exclusions.map((glob) => ({ glob, at: startOf(showPath(spec)) }));
  async function read(entries?: Data): Promise<InitResult> {
    const source = update
      ? { offline }
      : { text: JSON.stringify({ components: {}, ...entries }), offline: true };
    const result = await withRun({ spec, allowExec, ...source }, (run) => {
      run.spec.ignore = [...(run.spec.ignore ?? []), ...ignored];
      return propose(run, options, exclusions, entries);
    });
    if (!('entries' in result)) return result;
    // Entries that do not render here are left to the user, whom the doubts about their files will ask for them.
    return read(result.entries).catch((failure: unknown) =>
      failure instanceof ToolError ? read({}) : Promise.reject(failure),
    );
  }
  return read();
}
