import { join } from 'node:path';
import { error } from '../../diagnostics/diagnostic.js';
import { ToolError } from '../../diagnostics/failure.js';
import { showPath } from '../../io/paths.js';
import { kindOf } from '../../io/read.js';
import { describe } from '../../kube/workload.js';
import { counterpart } from './choice.js';
import { listsComponent, loadCatalog, objectsOfBuild, type Catalog, type Found } from '../../repo/objects.js';
import type { Surroundings } from './reading.js';
import type { FileReference } from '../../spec/model.js';
import { printYaml } from '../../yaml/print.js';
import { buildWithComponent, didBuild } from '../../prove/built.js';
import type { Job } from '../../repo/job.js';
import type { Subject } from './subject.js';

/** A release's object at one stage of its way to the cluster. */
export interface State {
  found: Found;
  surroundings: Surroundings;
}

/** What is on disk. A failed build is a finding, since our patches test the base. */
async function catalogOf(job: Job, source: FileReference): Promise<Catalog | undefined> {
  try {
    return await loadCatalog(source, job.run);
  } catch (failure) {
    const [first] = failure instanceof ToolError ? failure.diagnostics : [];
    if (first?.code !== 'kustomize-failed') throw failure;
    const fix = 'if the source has changed, run "tolerate generate"';
    job.findings.push(error('build-failed', first.message, fix, job.target.at));
    return undefined;
  }
}

/** The object as it is written, under our Component even if that is not listed yet. */
export async function writtenState(
  job: Job,
  { dialect, source, surroundings }: Subject,
): Promise<State | undefined> {
  const { emit, helm, via } = job.target;
  const catalog = await catalogOf(job, source);
  if (!catalog) return undefined;
  const state = { found: dialect.choose(catalog), surroundings: { ...surroundings, catalog } };
  const folder = emit === 'component' ? job.folder : join(job.folder, 'post-render');
  const applies = emit === 'component' || (emit === 'values' && (helm.postRender || via) && kindOf(folder));
  if (!applies || listsComponent(catalog, folder)) return state;
  const result = await buildWithComponent(printYaml(state.found.object), { folder });
  const [patched] = didBuild(job, result, folder) ? objectsOfBuild(result.stdout) : [];
  return patched && { ...state, found: { ...state.found, object: patched.object } };
}

export async function deployedState(
  job: Job,
  subject: Subject,
  via: FileReference,
): Promise<State | undefined> {
  const catalog = await catalogOf(job, via);
  const found = catalog && counterpart(subject.found, catalog.objects);
  if (found) return { found, surroundings: { ...subject.surroundings, catalog, isDeployed: true } };
  const message = `${describe(subject.found)} is not in ${showPath(via.path)}`;
  if (catalog)
    job.findings.push(error('not-deployed', message, 'name the kustomization that deploys it', via.at));
  return undefined;
}
