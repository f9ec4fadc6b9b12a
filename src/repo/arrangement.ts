import { asDoubt, type Diagnostic, notice } from '../diagnostics/diagnostic.js';
import { badInput, type InputError } from '../diagnostics/failure.js';
import { physicalPath, showPath, wayFrom } from '../io/paths.js';
import { type Job, sourcePathOf } from './job.js';
import { kustomizationIn } from './kustomization.js';
import { treeOf } from './tree.js';

/** Whether the source's own kustomization lists a Component of ours. */
export const isWiredIntoSource = ({ run, target, folder }: Job): boolean =>
  target.source.paths.some(
    (source) =>
      run.files.kindOf(source.path) === 'folder' &&
      kustomizationIn(source.path, run.files) !== undefined &&
      treeOf(run, 'output').graph(source).components.has(physicalPath(folder)),
  );

export function wiringNotChecked({ folder, target }: Job): Diagnostic {
  const cause = `whether a kustomization lists ${showPath(folder)}`;
  const fix = 'set "via" to the kustomization that is deployed';
  const finding = notice('wiring-not-checked', `not checked: ${cause}`, fix, target.at);
  // Whoever names a form knows that it must be listed.
  return target.routes ? asDoubt(finding, cause) : finding;
}

/** The error for output that cannot hold where it is listed, with the arrangement in which it does. */
export function wrongArrangement(job: Job, cause: string, folder = job.folder): InputError {
  const source = sourcePathOf(job);
  const fix = [
    'use "emit: transformer", which runs after them. Or keep the source free of its own patches, and deploy a kustomization above it. With "emit: component" and "via: deploy":',
    '# deploy/kustomization.yaml',
    `resources: [${wayFrom('deploy', source.path)}]`,
    `components: [${wayFrom('deploy', folder)}]`,
  ].join('\n');
  return badInput('arrangement', cause, fix, source.at ?? job.target.at);
}

export const RUNS_EARLY =
  'a Component runs before the namePrefix, namespace and patches of the kustomization that lists it';
