import { error, isError, notice, warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { ToolError } from '../../diagnostics/failure.js';
import { FIELDS } from '../../fields/index.js';
import { patchesFor, type Patch } from '../../forms/patches.js';
import type { Data } from '../../kube/path.js';
import { valuesOf } from '../../kube/values.js';
import { describe } from '../../kube/workload.js';
import { changesOf } from '../../plan/changes.js';
import { planWorkloads, type Job } from '../../repo/job.js';
import { loadStream } from '../../yaml/load.js';
import { printYaml } from '../../yaml/print.js';
import type { Placeholders } from '../placeholders.js';
import type { PlannedRelease, ReleaseOutput } from '../planning.js';
import type { RenderedWorkload } from '../probe/questions.js';
import { checkRelease } from '../release-check.js';
import { remaindersOf, type Remainder } from '../solve/remainder.js';
import type { ValuesLayer } from '../values.js';
import type { Subject } from './subject.js';

const MAY_PLACE_PODS = new RegExp(
  [...FIELDS.map(({ name }) => name), /\$patch|\/(?:spec|template)\\?["\s]/.source].join('|'),
);

export const componentOf = (patches: readonly Data[]): string | undefined =>
  patches.length > 0
    ? printYaml({ apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component', patches })
    : undefined;

/** A release for `checkRelease`, which applies patches only to what is covered. */
export const seenBy = ({ dialect, found }: Subject, release: PlannedRelease): PlannedRelease => ({
  ...release,
  postRendering: { ...release.postRendering, covers: (workload) => dialect.isPostRendered(found, workload) },
});

/** Plans from what the user's own post-renderers leave of each pod, where they may touch its placement. */
export async function afterOwnPatches(
  job: Job,
  subject: Subject,
  release: PlannedRelease,
  patches: readonly Data[],
): Promise<PlannedRelease> {
  if (!patches.some(({ patch }) => MAY_PLACE_PODS.test(`${patch}\n`))) return release;
  const nothing: ReleaseOutput = { assignments: [], remainders: [], patches: [], findings: [] };

  async function patched(ours: ValuesLayer[]): Promise<RenderedWorkload[]> {
    const findings: Diagnostic[] = [];
    const unsolved = { ...seenBy(subject, release), output: async () => nothing };
    const results = await checkRelease({ ...job, findings }, unsolved, {
      ours,
      postRender: componentOf(patches),
    });
    const failure = findings.find((each) => isError(each) && each.code !== 'other-change');
    if (failure) {
      const message = `the postRenderers of ${describe(subject.found)} fail:${failure.message.replace(/^.*/, '')}`;
      throw new ToolError(error('kustomize-failed', message, 'make them fit the chart', subject.found.at));
    }
    return results.map(({ plan, rendered }) => ({
      ...(plan.workload as RenderedWorkload),
      slots: (rendered ?? plan.workload).slots,
    }));
  }

  const plans = planWorkloads(job, await patched([]));
  async function output(): Promise<ReleaseOutput> {
    const solved = await release.output();
    const text = JSON.stringify(valuesOf(await release.probe.wholeLists(solved.assignments)));
    const remainders = remaindersOf(plans, await patched([{ name: 'the generated values', text }]));
    const known = new Set(solved.remainders.map(({ original }) => describe(original.workload)));
    const undone = remainders
      .map(({ plan }) => plan.workload as RenderedWorkload)
      .filter((workload) => !known.has(describe(workload)))
      .map((workload) =>
        (release.postRendering.covers(workload) ? notice : warning)(
          'post-rendered',
          `the release's own postRenderers set the placement of ${describe(workload)}, so it needs a patch after them`,
          release.postRendering.advice(workload),
          subject.found.at,
        ),
      );
    return { ...solved, remainders, findings: [...solved.findings, ...undone] };
  }
  return { ...release, plans, output };
}

/** The patches for what values leave short, as they are written into a release. */
export function postRenderPatches(
  { dialect, found }: Subject,
  { plans }: PlannedRelease,
  remainders: readonly Remainder[],
  placeholders: Placeholders,
): Patch[] {
  const all = plans.map(({ workload }) => workload);
  const short = remainders
    .map(({ plan }) => plan)
    .filter(({ workload }) => workload.name !== null && !workload.unstableName)
    .filter(({ workload }) => dialect.isWorthPatching(found, workload as RenderedWorkload))
    .map((plan) => {
      // The namespace may be set on the way to the cluster, and a target that misses is silent.
      const { kind, name } = plan.workload;
      const isAlone = all.filter((each) => each.kind === kind && each.name === name).length === 1;
      return isAlone ? { ...plan, workload: { ...plan.workload, namespace: null } } : plan;
    });
  const among = all.filter(({ kind, name }) =>
    short.some(
      ({ workload }) => workload.kind === kind && workload.name === name && workload.namespace !== null,
    ),
  );
  return patchesFor(changesOf(short), { among }).map(({ target, patch }) => ({
    target: { ...target, name: placeholders.restoreName(target.name) },
    patch: printYaml(placeholders.restore(loadStream(patch, 'patch')[0])),
  }));
}
