import { isDeepStrictEqual } from 'node:util';
import { error, notice } from '../diagnostics/diagnostic.js';
import { listed } from '../diagnostics/format.js';
import { showPath } from '../io/paths.js';
import { formatPath, getAt, isData } from '../kube/path.js';
import type { Assignment } from '../kube/values.js';
import { isTestHook } from '../kube/workload.js';
import { compare, compareWorkload } from '../prove/compare.js';
import { noteFailure, placeOf, REGENERATE, type Rendering } from '../prove/rendering.js';
import type { Deployer } from '../repo/deployers.js';
import { valuesFileOf } from '../repo/job.js';
import { treeOf } from '../repo/tree.js';
import type { PlannedRelease } from './planning.js';
import { postRender } from './post-render.js';
import type { RenderedWorkload } from './probe/questions.js';
import { readValuesFile, releaseOf, type Release } from './release.js';
import { isPatched, type Description } from './source.js';
import { stackAround, type Stacked } from './stacking.js';
import { loadValues } from './values.js';
import type { View } from './view.js';

/** The release of a view as its files stand on disk. Undefined where it is gone, or cannot be built. */
async function asOnDisk(
  view: View,
  deployer: Deployer | undefined,
): Promise<[Description, Stacked] | undefined> {
  const { job, source, release } = view;
  const [description] = await source.after(deployer);
  if (!description) return undefined;
  const stacked = await stackAround(job, source, description, release?.chart);
  if (stacked.ours || job.target.emit !== 'values') return [description, stacked];
  if (deployer) {
    job.findings.push(...description.findings);
    return [description, stacked];
  }
  const file = readValuesFile({ path: valuesFileOf(job) }, treeOf(job.run, 'nothing'));
  return [description, { ...stacked, ours: description.placeholders?.fillValues(file) ?? file }];
}

/** Renders a release afresh from what is on disk, and compares each pod with the plan. */
export async function checkRelease(
  view: View,
  planned: PlannedRelease,
  deployer?: Deployer,
): Promise<Rendering> {
  const { job } = view;
  const { findings, target, run } = job;
  const { probe, plans, blind, postRendering } = planned;
  const [description, stacked] = (await asOnDisk(view, deployer)) ?? [];
  if (!description || !stacked) return { comparisons: compare(plans, []) };

  const { name, namespace, flags } = releaseOf(
    target.helm,
    { ...description, chart: view.release?.chart },
    run.spec.folder,
  ) as Release;
  const ours = stacked.ours ? [stacked.ours] : [];
  const { trial, texts, message } = await probe.render({ name, namespace, flags, ...stacked, ours }, true);
  if (!trial.ok) {
    findings.push(
      error(
        'render-failed',
        `the chart does not render with the written values:\n${message}`,
        REGENERATE,
        target.at,
      ),
    );
    return { comparisons: compare(plans, []) };
  }
  findings.push(...(await planned.checkSettings(trial.sideEffects)));
  const others = trial.sideEffects.filter(
    ({ kind }) => kind === 'broken' || (kind === 'other' && blind.length === 0),
  );
  if (others.length > 0 && deployer) {
    const differs = `not checked: pods that only the release${placeOf(deployer)} has, since it differs from the source`;
    findings.push(
      notice('via-differs', differs, 'to reach them, make that kustomization the source', deployer.at),
    );
  } else if (others.length > 0) {
    const places = listed(
      others.map(({ place }) => place),
      5,
    );
    const message = `the written values change more than placement: ${places}`;
    findings.push(error('other-change', message, REGENERATE, target.at));
  }

  const { became, failure } = await postRender(
    texts,
    description.postRenderers,
    description.postRendering(probe.helm.major),
    run.kinds,
  );
  noteFailure(job, failure, showPath(job.folder));
  // The trial has paired the workloads already, random and hashed names included.
  const comparisons = plans.map((plan, index) => {
    const rendered = trial.workloads[index];
    return compareWorkload(plan, rendered ? became(rendered) : undefined, placeOf(deployer));
  });
  if (comparisons.every(({ differences }) => differences.length === 0)) return { comparisons };
  const unreached = new Set((await planned.output()).remainders.map(({ original }) => original));
  return {
    comparisons: comparisons.map((comparison) => {
      const workload = comparison.plan.workload as RenderedWorkload;
      if (!unreached.has(comparison.plan) || isPatched(postRendering, workload)) return comparison;
      return {
        ...comparison,
        fix: postRendering.advice(workload),
        ...(isTestHook(workload) && { excuse: 'unreached test' }),
      };
    }),
  };
}

/** With no pod to be seen, what can be checked is that a deployer's release has our values. */
export async function checkUnseen(
  view: View,
  assignments: readonly Assignment[],
  deployer: Deployer,
): Promise<void> {
  const [description, stacked] = (await asOnDisk(view, deployer)) ?? [];
  if (!description || !stacked) return;
  const deployed = loadValues([
    ...stacked.values,
    ...(stacked.ours ? [stacked.ours] : []),
    ...stacked.overrides,
  ]);
  for (const { path, value } of assignments) {
    const there = getAt(deployed, path);
    if (isDeepStrictEqual(there, isData(value) && isData(there) ? { ...there, ...value } : value)) continue;
    const message = `the release ${description.name}${placeOf(deployer)} does not have our value of ${formatPath(path)}`;
    const fix = `${REGENERATE}, and check that its output is wired in and nothing overrides it`;
    view.job.findings.push(error('missing', message, fix, deployer.at));
  }
}
