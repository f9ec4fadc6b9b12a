import { join } from 'node:path';
import type { Diagnostic } from '../diagnostics/diagnostic.js';
import type { Changes, Output } from '../forms/form.js';
import type { Layout } from '../forms/layout.js';
import type { FormName } from '../forms/name.js';
import type { BuildFlags } from '../io/kustomize.js';
import { physicalPath, showPath, wayFrom } from '../io/paths.js';
import { STDIN } from '../io/read.js';
import type { FileReference, Spec, Target } from '../spec/model.js';
import type { Deployer, Walkable } from './deployer.js';
import { Tree, treeOf } from './tree.js';
import type { Wiring } from './wiring.js';

/** The work on one target. */
export interface Job {
  run: Walkable & {
    spec: Spec;
    output: string;
    folderOf(target: Target): string;
    selects(target: Target): boolean;
  };
  target: Target;
  route: Route;
  /** Its output folder. */
  folder: string;
  findings: Diagnostic[];
}

/** The physical paths of a source's files or folders, and the deployers that are judged for it. */
export interface Takers {
  paths: readonly string[];
  deployers: readonly Deployer[];
  /** What a build of the source needs. */
  flags?: BuildFlags;
  /** The output must be listed above any patch that lies between the source and a deployer. */
  followsPatches?: boolean;
}

/** One way to get a plan deployed: the form in which it is written, and the wiring which that needs. */
export interface Route {
  name: FormName;
  /** The file without which its folder holds no output. */
  mainFile?: string;
  /** Tells its main file from that of the other routes. */
  sign?: RegExp;
  /** The key under which a kustomization lists the output. */
  listKey?: 'components' | 'transformers';
  /** It changes the user's own files, and so reaches every deployer of them. */
  editsSource?: true;
  /** The output is deployed in place of the source. */
  replacesSource?: true;
  /** The output is one more of a release's values files. */
  isValuesFile?: true;
  /** It follows a deployer's own patches, so it is made for what that deployer builds. */
  runsLast?: true;
  /** The namespaces about which the program that runs its policy is never asked, as that is installed. */
  neverSees?: string[];
  write(changes: Changes, layout: Layout): Output;
  /** What is left to do for all of a source's deployers to take the output. */
  wiring(job: Job, takers: Takers): Wiring[];
  /** The wiring by which one deployer, and no other, takes the output. */
  wiringInto(job: Job, deployer: Deployer): Wiring;
}

/** The repository as a job's source is read: without what earlier runs wrote for it. */
export const bareTreeOf = ({ run, route }: Job): Tree => treeOf(run, route.editsSource ? 'edits' : 'output');

/** The file or folder that the source key names. */
export const sourcePathOf = ({ target }: Job): FileReference => target.source.paths[0] as FileReference;

/** The physical path of our values file in an output folder. */
export const valuesFileOf = (folder: string): string => physicalPath(join(folder, 'values.yaml'));

/** The files, folders and globs that a spec gives a target as its source and its values. */
export const namedPaths = ({ source, helm }: Target): string[] =>
  [...source.paths, ...helm.values].map(({ path }) => path);

/** The arguments with which `tolerate`, run in a folder, does to a render what post-render/ does. */
export const injectWords = (
  { run: { spec }, target: { component, environment } }: Job,
  from?: string,
): string[] => [
  'inject',
  `--spec=${spec.file === STDIN ? 'SPEC' : from ? wayFrom(from, spec.file) : showPath(spec.file)}`,
  `--component=${component.split('/')[0]}`,
  ...(environment === null ? [] : [`--env=${environment}`]),
];
