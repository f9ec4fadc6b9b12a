import { isDeepStrictEqual } from 'node:util';
import { error, metIn } from '../diagnostics/diagnostic.js';
import { listed } from '../diagnostics/format.js';
import { formatPath, getAt, isData } from '../kube/path.js';
import { type Assignment, valuesOf } from '../kube/values.js';
import { identityText, isTestHook } from '../kube/workload.js';
import { planWorkloads } from '../place/plans.js';
import { changesSlot } from '../plan/changes.js';
import { compare, compareWorkload, type Comparison } from '../prove/compare.js';
import { noteFailure, REGENERATE, type Rendering, unreadAmong } from '../prove/rendering.js';
import { linesOf } from '../repo/wiring.js';
import { printFlow } from '../yaml/print.js';
import { asOnDisk, renderOnDisk, writtenOf } from './on-disk.js';
import type { PlannedView } from './planning.js';
import { placesOf, type SideEffect } from './probe/questions.js';
import { diffRenders, readRender, workloadsInRender } from './probe/render.js';
import { valuesStack } from './release.js';
import { loadValues } from './values.js';
import { labelOf, placeOfView, takesOutput, type View, wiringOf } from './view.js';

/** The side effects that our values must not have. Those of a declared setting cannot be told from others. */
export const harmsAmong = (effects: SideEffect[], { blind }: PlannedView): SideEffect[] =>
  effects.filter(({ kind }) => kind === 'broken' || (kind === 'other' && blind.length === 0));

/** Says what to do about pods that generating again will not mend. */
async function withAdvice(view: PlannedView, comparisons: Comparison[]): Promise<Comparison[]> {
  if (comparisons.every(({ differences }) => differences.length === 0)) return comparisons;
  const { job, deployer, isFinal, description } = view;
  const { unreached, assignments } = await view.output();
  const isUnwired = !takesOutput(view) && (deployer ?? (isFinal && job.route.isValuesFile));
  const overridden = assignments.filter(({ path }) => description.home.isOverridden?.(path));
  const ofOverrides = overridden.length > 0 ? overrideAdvice(view, overridden) : undefined;
  const fix = isUnwired ? linesOf(wiringOf(view)) : ofOverrides;
  return comparisons.map((comparison) => {
    const { workload } = comparison.plan;
    const cause = unreached.get(identityText(workload));
    if (!cause) return { ...comparison, fix: fix ?? comparison.fix };
    const unmet = { ...comparison, fix: cause.fix, unreached: cause };
    return isTestHook(workload) ? { ...unmet, excuse: 'unreached test' } : unmet;
  });
}

/** What the renders have shown by which the values were chosen. */
export async function checkAlone(view: PlannedView): Promise<Rendering> {
  const { job, description } = view;
  const { remainders, unreached, sideEffects } = await view.output();
  const settings = await view.checkSettings(sideEffects);
  const comparisons = view.plans.map((plan): Comparison => {
    const left = remainders.find(({ original }) => original === plan)?.plan.workload;
    const isShort = left && unreached.has(identityText(plan.workload)) && !description.neverRuns?.(left);
    return isShort ? compareWorkload(plan, left) : { plan, rendered: undefined, differences: [] };
  });
  return {
    comparisons: await withAdvice(view, [...comparisons, ...settings.comparisons]),
    unread: unreadAmong(job.findings),
  };
}

export const overrideAdvice = (view: View, assignments: readonly Assignment[]): string =>
  `have the patch${placeOfView(view)} set ${printFlow(valuesOf(assignments))}, or use "emit: transformer", which runs after that patch`;

/** Compares what the deployer's own tool makes of a release. It may have pods and patches that helm alone does not show. */
async function byOwnTool(view: PlannedView, text: string): Promise<Comparison[]> {
  const { job, release, beyondHelm = [] } = view;
  const { kinds } = job.run;
  const after = readRender(text, kinds);
  const workloads = workloadsInRender(after);
  const same = compare(view.plans, workloads);
  if (same.length === workloads.length && same.every(({ differences }) => differences.length === 0))
    return same;
  const without = await view.template?.(release, false);
  if (typeof without !== 'string') return same;
  const before = readRender(without, kinds);
  const became = diffRenders(before, after).workloads;
  const plans = planWorkloads(job, workloadsInRender(before));
  const fix =
    beyondHelm.length > 0
      ? `if the release's ${listed(beyondHelm)} set this pod's placement after helm, add the entry there`
      : undefined;
  return plans.map((plan, index) => ({
    ...compareWorkload(plan, became[index] ?? undefined, labelOf(view)),
    fix,
  }));
}

/** Renders a release from what is on disk, and compares each pod with the plan. */
export async function checkRelease(view: PlannedView): Promise<Rendering> {
  const { job, deployer, probe, plans } = view;
  const { findings, target } = job;
  const onDisk = await asOnDisk(view);
  if (!onDisk) return { deployer, comparisons: compare(plans, []) };

  const { neverRuns, withholds } = onDisk.description;
  const { name, namespace } = writtenOf(onDisk);
  const { trial, message, became, failure, manifests } = await renderOnDisk(onDisk, probe);
  if (!trial.ok) {
    const cause = `the chart does not render with the written values:\n${message}`;
    findings.push(error('build-failed', cause, REGENERATE, target.at));
    return { deployer, comparisons: compare(plans, []) };
  }
  const settings = await view.checkSettings(trial.sideEffects);
  findings.push(...settings.findings);
  const harms = harmsAmong(trial.sideEffects, view);
  if (harms.length > 0) {
    const cause = `the generated values change more than where pods run${placeOfView(view)}: ${placesOf(harms)}`;
    findings.push(metIn(deployer, error('other-change', cause, REGENERATE, target.at)));
  }

  noteFailure(job, failure, `the postRenderers of the release ${name}`);
  // The trial has paired the workloads already, random and hashed names included.
  const fromHelm = plans.map((plan, index) => {
    const rendered = trial.workloads[index];
    return compareWorkload(plan, rendered ? became(rendered) : undefined, labelOf(view));
  });
  const judged = await view.template?.(view.release, true);
  if (typeof judged === 'object') findings.push(judged);
  const comparisons = typeof judged === 'string' ? await byOwnTool(view, judged) : fromHelm;
  const running = comparisons.filter(
    ({ plan, differences }) => !differences[0] || !neverRuns?.(plan.workload),
  );
  const rows = [...running, ...settings.comparisons].map((each) => {
    const withheld = each.plan.slots.some(changesSlot) && withholds?.(each.plan.workload);
    const losesEntry = each.differences.some(({ code }) => code === 'lost');
    return { ...each, losesEntry, unread: withheld ? [withheld] : [] };
  });
  return {
    deployer,
    comparisons: await withAdvice(view, rows),
    unread: unreadAmong(findings),
    namespace,
    manifests: typeof judged === 'string' ? async () => judged : manifests,
  };
}

/** With no pod to be seen, what can be checked is that a deployer's release has our values. */
export async function checkUnseen(view: View, assignments: readonly Assignment[]): Promise<void> {
  const onDisk = await asOnDisk(view);
  if (!onDisk) return;
  const { job, deployer, description, stacked } = onDisk;
  const deployed = loadValues(valuesStack(stacked));
  for (const { path, value } of assignments) {
    const there = getAt(deployed, path);
    if (isDeepStrictEqual(there, isData(value) && isData(there) ? { ...there, ...value } : value)) continue;
    const message = `the release ${description.name}${placeOfView(view)} does not have the generated value of ${formatPath(path)}`;
    const fix = `${REGENERATE}, and check that a kustomization or release lists its output, and that no later patch or values file overrides it`;
    job.findings.push(metIn(deployer, error('missing', message, fix, deployer?.at ?? description.at)));
  }
}
