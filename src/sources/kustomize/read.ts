import { join, parse } from 'node:path';
import { error, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { InputError } from '../../diagnostics/failure.js';
import { listed } from '../../diagnostics/format.js';
import { emitComponent } from '../../forms/component.js';
import type { Files, Layout } from '../../forms/layout.js';
import { emitOverlay } from '../../forms/overlay.js';
import { patchesFor } from '../../forms/patches.js';
import { isWithin, physicalPath, showPath, wayFrom } from '../../io/paths.js';
import { describe } from '../../kube/workload.js';
import { changesOf } from '../../plan/changes.js';
import { compare } from '../../prove/compare.js';
import type { WorkloadPlan } from '../../plan/model.js';
import { workloadsOfBuild } from '../../repo/documents.js';
import type { Graph } from '../../repo/kustomization.js';
import { build, loadBase, loadGraph, type Base, type Build } from '../../repo/build.js';
import type { FileReference } from '../../spec/model.js';
import { printYaml } from '../../yaml/print.js';
import { checkVia, compareBuild } from '../../prove/built.js';
import { planWorkloads, type Job, type Pipeline } from '../../repo/job.js';
import { componentWiring, overlayWiring } from '../../repo/wiring.js';

function wrongArrangement({ folder, target }: Job, source: FileReference, cause: string): InputError {
  const fix = [
    'keep the source free of its own patches, and deploy a kustomization above it. With "emit: component" and "via: deploy":',
    '# deploy/kustomization.yaml',
    `resources: [${wayFrom('deploy', source.path)}]`,
    `components: [${wayFrom('deploy', folder)}]`,
  ].join('\n');
  return new InputError(error('arrangement', cause, fix, source.at ?? target.at));
}

function checkArrangement(job: Job, source: FileReference, graph: Graph): void {
  const folder = physicalPath(job.folder);
  if (graph.resources.has(folder) || (job.target.emit === 'overlay' && graph.components.has(folder))) {
    throw wrongArrangement(
      job,
      source,
      `${showPath(source.path)} lists ${showPath(folder)}, which is built from it`,
    );
  }
  if (job.target.emit === 'overlay' && [...graph.folders].some((each) => isWithin(folder, each))) {
    const message = `Kustomize refuses an overlay inside its own base, and ${showPath(job.folder)} is inside ${showPath(source.path)}`;
    throw new InputError(
      error(
        'arrangement',
        message,
        'set "output" to a folder outside it, or use "emit: component"',
        source.at,
      ),
    );
  }
}

/**
 * Builds the output where it will be used: with `draft` for its kustomization, or else as it is on disk. The
 * source is built along with it, since only then do its objects still answer to their former names.
 */
function buildOutput(
  { folder, target }: Job,
  source: FileReference,
  base: Base,
  draft?: string,
): Promise<Build> {
  const output = physicalPath(folder);
  const replacing = new Map(base.blanks);
  if (draft === undefined) replacing.delete(join(output, 'kustomization.yaml'));
  else replacing.set(join(output, 'kustomization.yaml'), draft);
  const options = { replacing, through: base.blanks.size > 0 ? base.graph.folders : [], flags: base.flags };
  if (target.emit === 'overlay') return build(folder, options);
  if (base.graph.components.has(output)) return build(source.path, options);

  // It exists only in the shadow, and at the root it lies inside no base.
  const above = join(parse(output).root, '.tolerate-above');
  const listing = { resources: [wayFrom(above, source.path)], components: [wayFrom(above, output)] };
  replacing.set(join(above, 'kustomization.yaml'), printYaml(listing));
  return build(above, options);
}

async function emitProved(
  job: Job,
  source: FileReference,
  base: Base,
  plans: WorkloadPlan[],
  layout: Layout,
): Promise<Files> {
  const changes = changesOf(plans);
  const among = plans.map(({ workload }) => workload);
  let cause = '';
  // Annotations cost patches, so they are used only where plain targets turn out to match too much.
  for (const byAnnotation of [false, true]) {
    const patches = patchesFor(changes, { among, byAnnotation, isClosed: job.target.emit === 'overlay' });
    const files =
      job.target.emit === 'overlay'
        ? emitOverlay(layout, wayFrom(job.folder, source.path), patches)
        : emitComponent(layout, patches);
    const result = await buildOutput(job, source, base, files.get('kustomization.yaml'));
    const wrong = compare(plans, result.ok ? workloadsOfBuild(result.stdout, job.run.kinds) : []).flatMap(
      ({ plan, differences }) => differences.map(({ text }) => `${describe(plan.workload)} ${text}`),
    );
    if (result.ok && wrong.length === 0) return files;
    cause = result.ok ? listed(wrong, 5) : result.stderr;
  }
  if (base.graph.components.has(physicalPath(job.folder))) {
    const why =
      'a Component runs before the namePrefix, namespace and patches of the kustomization that lists it';
    throw wrongArrangement(
      job,
      source,
      `listed inside ${showPath(source.path)}, the patches do not hold, since ${why}:\n${cause}`,
    );
  }
  const fix =
    'check your templates, if you override them. Otherwise give the workloads different names, or use "tolerate inject"';
  throw new InputError(
    error('proof-failed', `the generated patches do not build to the plan:\n${cause}`, fix, job.target.at),
  );
}

export const pipeline: Pipeline = async (job) => {
  const { run, target, folder, findings } = job;
  const { folder: source } = target.source as { folder: FileReference };
  checkArrangement(job, source, loadGraph(source, run));
  const base = await loadBase(source, run);
  const read = run.once(['workloads', source.path], () => {
    const notes: Diagnostic[] = [];
    return { workloads: workloadsOfBuild(base.text, run.kinds, notes), notes };
  });
  findings.push(...read.notes.map((note) => ({ ...note, at: source.at })));
  const plans = planWorkloads(job, read.workloads);
  const isWired = base.graph.components.has(physicalPath(folder));
  return {
    plans,
    async emit(layout) {
      const files = await emitProved(job, source, base, plans, layout);
      if (isWired) return { files };
      return {
        files,
        wiring: target.emit === 'overlay' ? overlayWiring(job, base.flags) : componentWiring(job),
      };
    },
    async verify() {
      const result = await buildOutput(job, source, base);
      const comparisons = compareBuild(job, plans, result, isWired ? source.path : folder);
      return isWired && !target.via ? comparisons : checkVia(job, comparisons);
    },
  };
};
