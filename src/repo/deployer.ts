import { join } from 'node:path';
import type { Code } from '../diagnostics/codes.js';
import { type Diagnostic, metIn, startOf } from '../diagnostics/diagnostic.js';
import { collecting, TolerateError } from '../diagnostics/failure.js';
import { physicalPath, showPath } from '../io/paths.js';
import { remembered } from '../kube/memo.js';
import { type Data, listAt, type Path } from '../kube/path.js';
import type { DeployerKey, Target } from '../spec/model.js';
import { type Build, emptyBuild } from './built.js';
import type { Context } from './context.js';
import { unread } from './field-table.js';
import { isOurFolder } from './generated.js';
import { type Bundle, type Graph, takes } from './graph.js';
import type { Resource } from './objects.js';
import type { Repository } from './repository.js';
import type { Tree } from './tree.js';

/** The value of a variable: empty where it is known to be unset, and undefined where only the cluster can tell. */
export type Variables = (name: string) => string | undefined;

/** What gives a cluster its objects. */
export interface Deployer extends Bundle {
  /** For messages. */
  name: string;
  /**
   * - `named`: a spec names it under `via`.
   * - `unsure`: it may deploy the files of another repository, or other folders than these.
   * - `orphan`: a kustomization that nothing lists and no known deployer takes.
   */
  standing: 'certain' | 'named' | 'unsure' | 'orphan';
  /** The folder of the deployer at the top of its chain. */
  cluster: string;
  /** What that cluster is called. */
  clusterName?: string;
  /** The namespace of the objects that name none. */
  namespace?: string;
  /** Those that it puts on each object, after the build. */
  labels?: Data;
  /** The entry of `deploy` that declares it. */
  entry?: Target;
  parent?: Deployer;
  /** The object that declares it. */
  resource?: Resource;
  /** Where that object names its folder, and lists Components. Absent where a change there would reach other deployers. */
  fields?: { path: Path; components: Path };
  /** What of it, or of those above it, was not read. */
  findings: Diagnostic[];
  /** Another tool than Kustomize makes its objects, so it cannot be built here. */
  isOpaque?: true;
  /** Set where its path is a chart, with the values files of this repository that it adds to the chart's own. */
  chart?: { values: string[] };
  /** The objects of an opaque one, where they can be had and may be deployers. */
  objects?(): Promise<Resource[]>;
  /** Those of them that are deployers, once the walk has been there. */
  made?: Resource[];
  /** Undefined where it replaces no placeholders. */
  variables?(): Promise<Variables | undefined>;
  /** An object with its placeholders replaced. */
  fill?(object: Data): Promise<Data>;
  /** The file that keeps a path from reaching it, if any does. */
  ignoredBy?(path: string): string | undefined;
  /** Why it would not apply a change to one of its objects, if it would not. */
  withholds?(resource: Resource): Diagnostic | undefined;
  /** It replaces an object that cannot take a change. */
  replaces?: boolean;
  /** Whether it would take a new file or folder there for something to deploy. */
  sweeps?(path: string): boolean;
  /** It hands what it sweeps up to Kustomize, which drops an object that is marked as local. */
  dropsLocal?: true;
  /** Whether it has read a block of Terraform's, by its folder, its type and its name. */
  reads?(folder: string, type: string, name: string): boolean;
  /** The names of deployers above it that deploy each other. */
  cycle?: string[];
}

/** Where the walk has found an object. */
export interface Site extends Pick<Deployer, 'cluster' | 'parent'> {
  repository: Repository;
  tree: Tree;
  /** What is deployed along with it. */
  beside: Pick<Build, 'select'>;
  /** The deployers that the walk has found so far. */
  known: readonly Deployer[];
}

/** What a source tells the walk. */
export interface DeployerReader {
  /** The kinds of object that are deployers, by group. */
  kinds?: Record<string, string[]>;
  read?(resource: Resource, site: Site): Deployer[];
  /** Deployers that are no object of the repository. */
  others?(site: Site): Deployer[];
  /** What an entry of `deploy` hands to a cluster. Undefined for the entries of other sources. */
  start?(entry: Target, site: Site): (Pick<Deployer, 'path'> & Partial<Deployer>) | undefined;
}

/** A file or a kustomization that someone may apply, of whom the repository does not tell. */
export const orphanAt = (path: string, file = path): Deployer => ({
  path,
  at: startOf(showPath(file)),
  name: showPath(path),
  standing: 'orphan',
  cluster: path,
  findings: [],
});

export const isOrphan = (deployer: Deployer | undefined): boolean => deployer?.standing === 'orphan';

export const withoutOrphans = (deployers: Iterable<Deployer>): Deployer[] =>
  [...deployers].filter((each) => !isOrphan(each));

export const graphOf = (deployer: Bundle, tree: Tree): Graph | undefined =>
  collecting([], () => tree.graph(deployer));

export function takesAny(deployer: Bundle, paths: readonly string[], tree: Tree): boolean {
  const graph = graphOf(deployer, tree);
  return graph !== undefined && paths.some((path) => takes(graph, path));
}

/** The file that declares it, or else what it deploys. */
export const homeOf = ({ resource, path }: Deployer): string => resource?.origin?.path ?? path;

export const keyOfDeployer = ({ cluster, path, name, namespace }: Deployer): DeployerKey =>
  JSON.stringify([cluster, path, name, namespace]);

export const isPluginApp = ({ isOpaque, chart, objects }: Deployer): boolean =>
  isOpaque === true && !chart && !objects;

export const lineageOf = (deployer: Deployer | undefined): Deployer[] =>
  deployer ? [deployer, ...lineageOf(deployer.parent)] : [];

const failed = (failure: string): Build => ({ ...emptyBuild(), failure });

const ignoredParts = new WeakMap<Deployer, WeakMap<Graph, string>>();

/** Why some file of a build never reaches the deployer. Empty where all do. */
function ignoredPartOf(deployer: Deployer, graph: Graph): string {
  const known = remembered(ignoredParts, deployer, () => new WeakMap());
  return remembered(known, graph, () => {
    for (const path of [...graph.resources, ...graph.components, ...graph.others]) {
      const rules = deployer.ignoredBy?.(path);
      if (rules) return `${showPath(path)} is left out by ${rules}`;
    }
    return '';
  });
}

/** Builds what a deployer deploys. What a spec names must be buildable; of any other, the failure is in the result. */
export async function buildDeployer(deployer: Deployer, tree: Tree): Promise<Build> {
  if (deployer.isOpaque) return failed('its objects come from Helm or a plugin, and not from Kustomize');
  try {
    const ignored = ignoredPartOf(deployer, tree.graph(deployer));
    return ignored ? failed(ignored) : await tree.build(deployer);
  } catch (failure) {
    if (deployer.standing === 'named' || !isAnswer(failure)) throw failure;
    return failed(failure.diagnostics.map(({ message }) => message).join('\n'));
  }
}

const MACHINE_FAULTS: ReadonlySet<string> = new Set<Code>([
  'tool-failed',
  'tool-timeout',
  'unwritable',
  'too-large',
]);

/** Whether a failure says something of the input, and not of the machine. */
export const isAnswer = (failure: unknown): failure is TolerateError =>
  failure instanceof TolerateError && !failure.diagnostics.some(({ code }) => MACHINE_FAULTS.has(code));

export function unreadDeployer({ name, at }: Deployer, cause: string): Diagnostic {
  const fix = 'fix that build error, or set "via" to the kustomization to check';
  return metIn({ name }, unread(`what ${name} deploys, since it cannot be built here:\n${cause}`, fix, at));
}

/** The Components that a deployer adds to the kustomization in a folder. Ours count as there before they are written. */
export const componentsOf = (settings: Data, folder: string, context: Context): unknown[] =>
  listAt(settings, 'components').filter((entry) => {
    const path = physicalPath(join(folder, String(entry)));
    return (
      settings.ignoreMissingComponents !== true || context.files.kindOf(path) || isOurFolder(path, context)
    );
  });

/** The context of a run that walks the repository. */
export interface Walkable extends Context {
  /** What each source that has deployers tells the walk. */
  deployerReaders(): Promise<DeployerReader[]>;
  /** Those of the spec's `deploy`. */
  entries: readonly Target[];
}

/** For `catch`: a failure that is an answer gives `otherwise`, and any other is thrown on. */
export const answeredWith =
  <T>(otherwise: T) =>
  (failure: unknown): T => {
    if (!isAnswer(failure)) throw failure;
    return otherwise;
  };
