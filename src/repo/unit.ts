import { basename, isAbsolute } from 'node:path';
import { type Position, startOf, withoutUserinfo } from '../diagnostics/diagnostic.js';
import { showPath } from '../io/paths.js';
import { groupsOf } from '../kube/memo.js';
import type { Data } from '../kube/path.js';
import type { Build } from './built.js';
import { type Deployer, keyOfDeployer } from './deployer.js';
import { isWrittenByTool } from './generated.js';
import type { Job } from './job.js';
import { type Declaration, declarationOf, type Resource } from './objects.js';
import type { Repository } from './repository.js';

/** Why something has no component, and the way to give it one. */
export const REASONS = {
  unreadable: ['not readable as text', 'if it holds workloads, make it readable, UTF-8 and under 32 MiB'],
  broken: [
    'not valid Kubernetes YAML, or a template',
    'fix it, or pipe what it renders through "tolerate inject"',
  ],
  hidden: ['a hidden folder with pods', 'list it under "deploy" if you deploy it, and else under "ignore"'],
  sops: ['encrypted with SOPS', 'pipe the decrypted objects through "tolerate inject"'],
  program: [
    'the output of jsonnet or a plugin, which tolerate does not run',
    'pipe what it renders through "tolerate inject"',
  ],
  terraform: [
    'a block of Terraform, which is in no plan that the spec names',
    'run "terraform plan -out=plan && terraform show -json plan >plan.json", or the same with tofu, and add to the spec: deploy: [{terraform: plan.json}]',
  ],
  fleet: [
    'a Fleet bundle, which tolerate does not read',
    'give its chart a component with a "helm" source whose "output" is inside the bundle, and add that values.yaml last to helm.valuesFiles. Give plain files a "manifests" source',
  ],
  holder: [
    'a custom resource with other manifests inside it, which its controller applies',
    'write the tolerations into it, or place its pods with a "pods" component',
  ],
  installer: [
    'an object that installs a chart, and whose kind tolerate does not read',
    'give its chart a component with a "helm" source, and put the generated values into the object',
  ],
  'tool-written': [
    'a file that another tool writes, and that no kustomization could patch',
    'list it in a kustomization, or pipe it through "tolerate inject" whenever it is written',
  ],
  undeployed: [
    'not deployed by anything in this repository',
    'none is needed for a test fixture or a dead folder. If something else deploys it, list it under "deploy"',
  ],
  command: [
    'installed by a helm or kubectl command in a script, which "deploy" does not list',
    'list what the command installs under "deploy"',
  ],
  link: ['a symlink that leads out of the folder', 'run "tolerate init" in the folder that it points to'],
  unbuildable: ['a kustomization that cannot be built', 'fix the error that the build reports'],
  'no-pods': [
    'a chart without workloads',
    'if a custom resource there makes pods, add it by hand, with "kinds"',
  ],
  elsewhere: [
    'deployed from a path that is not in this repository',
    'run tolerate in the repository that holds it, or correct the path',
  ],
  templated: ['a release whose name or chart is a template', 'add it by hand, with "helm.chart"'],
  'no-chart': [
    'a release whose chart cannot be found from this repository',
    'add it by hand, with a local copy as "helm.chart"',
  ],
  'no-file': [
    'a release that no file here defines: a chart or a remote base makes it',
    'give its chart a component with a "helm" source, and have the release read the values file that it generates',
  ],
  'many-charts': [
    'an Application with several charts that cannot be told apart',
    'give each source a "helm.releaseName" of its own',
  ],
  bootstrap: [
    'a first install of releases that Flux takes over',
    'none is needed: their HelmReleases are read',
  ],
  environments: [
    'deployed to clusters that match no single environment of the spec',
    'add it by hand, and name its "environments"',
  ],
} as const satisfies Record<string, readonly [cause: string, fix: string]>;

export type Reason = keyof typeof REASONS;

/** What could not be read, and may hold pods. */
export interface Doubt {
  reason: Reason;
  cause: string;
  fix: string;
}

export const doubtOf = (
  reason: Reason,
  cause = `it is ${REASONS[reason][0]}`,
  fix: string = REASONS[reason][1],
): Doubt => ({ reason, cause: withoutUserinfo(cause), fix });

/** The component that would take a unit. Units whose proposals have the same home and settings share one. */
export interface Proposal {
  /** What it calls itself. Others may have the same. */
  name: string;
  /** Where it lives: the source of a name that tells it from its namesakes. */
  home: string;
  /** Its keys, as a spec in the world's folder has them. */
  settings: Data;
  /** The file that the unit adds to `manifests`. */
  file?: string;
  /** What Helm calls the release, where that would otherwise be the name of the component. */
  release?: string;
  /** A guess that the proof rests on. */
  guess?: string;
  /** What the user must do with its values file, which no deployer is known to read. */
  step?(valuesFile: string): string;
}

/** One thing that one deployer gives a cluster: a workload, a release, or something that could not be read. */
export interface Unit extends Declaration {
  /** Physical. For an object that is in no file, the path of what makes it. */
  path: string;
  at?: Position;
  deployer?: Deployer;
  /** Default: that of its deployer. */
  cluster?: string;
  /** The namespace that it is installed in, and what the cluster knows it by. */
  placed?: { namespace?: string; name?: string; kind?: string; labels?: Data };
  /** The outermost kustomization through which the deployer takes it. */
  root?: string;
  workload?: Resource;
  release?: Declaration;
  /** The object that describes the release, and what is built along with it. */
  resource?: Resource;
  beside?: Build;
  /** The chart's physical folder, or the name of one from elsewhere, where that tells the unit from others. */
  chart?: string;
  /** The folder of the chart that it installs. */
  installs?: string;
  /** It is installed from here, so the repository tells which charts are deployed, or all that is. */
  tells?: 'charts' | 'all';
  /** Set where its object installs more than this. `allValues` are the files that any of its charts is given. */
  oneOfMany?: { releaseName?: string; allValues: ReadonlySet<string> };
  /** The values files of this repository that the chart is given. */
  values?: string[];
  doubt?: Doubt;
  proposal?: Proposal | Reason;
  /** The component that would take it alone, where no route can tell it from the others of its proposal. */
  apart?: Proposal;
  /** For a chart that a command seems to install: its values file for each cluster. */
  valuesByCluster?: ReadonlyMap<string, string>;
}

export const clusterOf = ({ cluster, deployer }: Unit): string | undefined =>
  cluster ?? deployer?.clusterName;

export const chartFolderOf = ({ chart }: Unit): string | undefined =>
  chart && isAbsolute(chart) ? chart : undefined;

/** A unit for a file or a folder as a whole. */
export const unitAt = (path: string, kind: string, name = basename(path)): Unit => ({
  path,
  kind,
  name,
  at: startOf(showPath(path)),
});

export const unreadFile = (path: string, why: Reason): Unit => ({
  ...unitAt(path, 'file'),
  doubt: doubtOf(why),
});

/** What a source is given to tell its units. */
export interface Scope {
  /** The physical folder that is looked at. */
  folder: string;
  repository: Repository;
  /** Those that are in use. */
  deployers: readonly Deployer[];
  /** A job that asks for nothing, for the readers of releases. */
  job: Job;
  /** A physical path, as the spec spells it. */
  way(path: string): string;
  /** The first reason that is given for a path stands. */
  passOver(path: string, reason: Reason): void;
}

/** The deployers that the walk has read an object as. */
export function deployersFrom(resource: Resource, { deployers, repository }: Scope): Deployer[] {
  const keyOf = (each?: Resource): string => JSON.stringify(each ? declarationOf(each) : null);
  const index = (): Map<string, Deployer[]> => groupsOf(deployers, (each) => keyOf(each.resource));
  return repository.context.once(['read as', repository.root], index).get(keyOf(resource)) ?? [];
}

/** What a source tells the world. */
export interface UnitReader {
  /** Completes the units whose objects are of its kinds, and returns the others as they are. */
  complete?(unit: Unit, scope: Scope): Promise<Unit[]> | Unit[];
  /** Sees all units together, and adds those that are no object. `isDeployed` is false for what no deployer takes. */
  gather?(units: Unit[], scope: Scope, isDeployed: (path: string) => boolean): Promise<Unit[]> | Unit[];
}

/** Whether a values file may be edited in place. */
export function isEditableValues(file: string, repository: Repository): boolean {
  const values = repository.files.has(file) ? repository.mapIn(file) : undefined;
  return values !== undefined && !values.sops && !isWrittenByTool(repository.peek(file));
}

/** Equal for one thing, whichever deployer has it. */
export function subjectOf(unit: Unit): string {
  const { path, kind, namespace, name, environment, context, chart, values, oneOfMany } = unit;
  const variant = oneOfMany && [values, oneOfMany.releaseName];
  return JSON.stringify([path, kind, namespace, name, environment, context, chart, variant]);
}

/** Equal for one unit, in any walk of the repository. */
export function keyOfUnit(unit: Unit): string {
  const { placed, deployer } = unit;
  return JSON.stringify([subjectOf(unit), placed, clusterOf(unit), deployer && keyOfDeployer(deployer)]);
}
