import { error, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { throwOnErrors } from '../../diagnostics/failure.js';
import { formatPosition } from '../../diagnostics/format.js';
import { emitComponent } from '../../forms/component.js';
import { emitOverlayOfCopies, forKustomize } from '../../forms/overlay.js';
import { patchesFor } from '../../forms/patches.js';
import { describe, identityText, type Workload } from '../../kube/workload.js';
import { changesOf } from '../../plan/changes.js';
import { compare } from '../../prove/compare.js';
import type { WorkloadPlan } from '../../plan/model.js';
import { loadManifests, type Manifests, type Revise } from '../../repo/manifests.js';
import type { FileReference } from '../../spec/model.js';
import { planWorkloads, type DocumentEdit, type Job, type Pipeline, type Planned } from '../../repo/job.js';
import { componentWiring, overlayWiring } from '../../repo/wiring.js';

/** Kustomize needs each object to stand alone or in a List, with a name of its own. */
function checkNames(workloads: readonly Workload[]): void {
  const seen = new Map<string, Workload>();
  const problems = workloads.flatMap((workload): Diagnostic[] => {
    const key = identityText({ ...workload, namespace: workload.namespace ?? 'default' });
    const twin = seen.get(key);
    seen.set(key, workload);
    if (typeof workload.within[0] === 'number') {
      const fix = 'make it the "items" of an object with "apiVersion: v1" and "kind: List"';
      return [error('bare-list', 'Kustomize cannot read a bare list of objects', fix, workload.at)];
    }
    if (workload.name === null) {
      const fix = 'give it one, or use "emit: in-place" or "tolerate inject"';
      return [
        error(
          'nameless-workload',
          `this ${workload.kind} has no metadata.name, so no patch can target it`,
          fix,
          workload.at,
        ),
      ];
    }
    if (!twin?.at) return [];
    const message = `${describe(workload)} is also at ${formatPosition(twin.at)}, and Kustomize takes each object once`;
    return [error('duplicate-workload', message, 'remove one, or make a component of each', workload.at)];
  });
  throwOnErrors(problems);
}

function read({ run, findings }: Job, patterns: FileReference[], revise?: Revise): Manifests {
  const manifests = run.once(['manifests', patterns.map(({ path }) => path), Boolean(revise)], () =>
    loadManifests(patterns, run, revise),
  );
  findings.push(...manifests.findings);
  return manifests;
}

function patched(job: Job, patterns: FileReference[]): Planned {
  const { files, workloads } = read(job, patterns);
  checkNames(workloads);
  const plans = planWorkloads(job, workloads);
  const isOverlay = job.target.emit === 'overlay';
  return {
    plans,
    async emit(layout) {
      const patches = patchesFor(changesOf(plans), { among: workloads, isClosed: isOverlay });
      if (!isOverlay) return { files: emitComponent(layout, patches), wiring: componentWiring(job) };
      return { files: emitOverlayOfCopies(layout, files, patches), wiring: overlayWiring(job) };
    },
    async verify() {
      const { buildWithComponent, checkVia, compareBuild } = await import('../../prove/built.js');
      const { build } = await import('../../repo/build.js');
      const objects = files.flatMap(({ documents }) => documents.filter((each) => each.workloads.length > 0));
      const stream = objects.map(({ raw }) => forKustomize(raw.text)).join('\n---\n');
      const result = await (isOverlay
        ? build(job.folder, { flags: {} })
        : buildWithComponent(stream, { folder: job.folder }));
      return checkVia(job, compareBuild(job, plans, result));
    },
  };
}

async function edited(job: Job, patterns: FileReference[]): Promise<Planned> {
  const { withdraw } = await import('../../yaml/edit/index.js');
  const { editInPlace, editsOf } = await import('../../forms/in-place.js');
  const { files, workloads } = read(job, patterns, withdraw);
  const plans = planWorkloads(job, workloads);
  const planOf = new Map(plans.map((plan) => [plan.workload, plan]));
  return {
    plans,
    async emit() {
      const edits = files.flatMap(({ path, documents }) =>
        documents.flatMap(({ raw, workloads: own }, index): DocumentEdit[] => {
          const ownPlans = own.map((workload) => planOf.get(workload) as WorkloadPlan);
          if (ownPlans.length === 0) return [];
          const text = editInPlace(raw, editsOf(changesOf(ownPlans)), job.findings);
          return [{ path, index, text }];
        }),
      );
      return { edits };
    },
    async verify() {
      const comparisons = compare(plans, loadManifests(patterns, job.run).workloads);
      return job.target.via ? (await import('../../prove/built.js')).checkVia(job, comparisons) : comparisons;
    },
  };
}

export const pipeline: Pipeline = async (job) => {
  const { patterns } = job.target.source as { patterns: FileReference[] };
  return job.target.emit === 'in-place' ? edited(job, patterns) : patched(job, patterns);
};
