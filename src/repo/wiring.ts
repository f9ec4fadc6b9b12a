import { join } from 'node:path';
import { notice, type Diagnostic } from '../diagnostics/diagnostic.js';
import { badInput, type InputError } from '../diagnostics/failure.js';
import { shellLine } from '../diagnostics/format.js';
import { flagWords, type BuildFlags } from '../io/kustomize.js';
import { physicalPath, showPath, wayFrom } from '../io/paths.js';
import { kindOf, STDIN } from '../io/read.js';
import { printFlow } from '../yaml/print.js';
import type { Deployer } from './deployer.js';
import { sourcePathOf, type Job } from './job.js';
import { kustomizationIn } from './kustomization.js';
import { treeOf } from './tree.js';

export function componentWiring({ target: { via }, folder }: Job): string {
  if (!via)
    return `list it in the kustomization above the source: components: ${printFlow([showPath(folder)])}`;
  return `add to ${showPath(join(via.path, 'kustomization.yaml'))}: components: ${printFlow([wayFrom(via.path, folder)])}`;
}

export function overlayWiring({ target: { via }, folder }: Job, flags: BuildFlags = {}): string {
  if (via) {
    const entry = printFlow([wayFrom(via.path, folder)]);
    return `use it in place of the source in ${showPath(join(via.path, 'kustomization.yaml'))}: resources: ${entry}`;
  }
  const words = flagWords(flags);
  if (words.length === 0) return shellLine(['kubectl', 'apply', '-k', showPath(folder)]);
  return `${shellLine(['kustomize', 'build', ...words, showPath(folder)])} | kubectl apply -f -`;
}

/** Whether the source's own kustomization lists a Component of ours. */
export const isWiredIntoSource = ({ run, target, folder }: Job, component = folder): boolean =>
  target.source.paths.some(
    (source) =>
      kindOf(source.path) === 'folder' &&
      kustomizationIn(source.path) !== undefined &&
      treeOf(run, 'output').graph(source).components.has(physicalPath(component)),
  );

export const wiringNotChecked = ({ folder, target }: Job): Diagnostic =>
  notice(
    'wiring-not-checked',
    `not checked: that a kustomization lists ${showPath(folder)}`,
    'name the deployed one under "via"',
    target.at,
  );

/** The error for output that cannot hold where it is listed, with the arrangement in which it does. */
export function wrongArrangement(job: Job, cause: string, folder = job.folder): InputError {
  const source = sourcePathOf(job);
  const fix = [
    'keep the source free of its own patches, and deploy a kustomization above it. With "emit: component" and "via: deploy":',
    '# deploy/kustomization.yaml',
    `resources: [${wayFrom('deploy', source.path)}]`,
    `components: [${wayFrom('deploy', folder)}]`,
  ].join('\n');
  return badInput('arrangement', cause, fix, source.at ?? job.target.at);
}

export const RUNS_EARLY =
  'a Component runs before the namePrefix, namespace and patches of the kustomization that lists it';

/** The arguments with which `tolerate` does to a render what post-render/ does. */
export const injectWords = ({ run: { spec }, target: { component, environment } }: Job): string[] => [
  'inject',
  `--spec=${spec.file === STDIN ? 'SPEC' : showPath(spec.file)}`,
  `--component=${component}`,
  ...(environment === null ? [] : [`--env=${environment}`]),
];

/** The line that has a deployer take the output in a folder. */
export function wiringInto({ target, folder }: Job, { name, path, componentsKey }: Deployer): string {
  const way = printFlow([wayFrom(path, folder)]);
  if (target.emit === 'overlay') return `have ${name} deploy ${showPath(folder)} in place of the source`;
  if (target.emit === 'values')
    return `have ${name} read ${showPath(join(folder, 'values.yaml'))} after its own values`;
  return componentsKey
    ? `add to ${name}: ${componentsKey}: ${way}`
    : `add to ${showPath(kustomizationIn(path) ?? path)}: components: ${way}`;
}
