import { type Diagnostic, notice, warning } from '../diagnostics/diagnostic.js';
import { ToolError, toolFailure } from '../diagnostics/failure.js';
import { listed } from '../diagnostics/format.js';
import { FIELDS } from '../fields/index.js';
import { TOLERATIONS } from '../fields/tolerations/index.js';
import { workloadsIn } from '../fields/workloads.js';
import { formatPath, getAt, listAt, type Path, textAt } from '../kube/path.js';
import { type Assignment, listAround } from '../kube/values.js';
import { describe } from '../kube/workload.js';
import { planOf } from '../plan/changes.js';
import type { BlindPlan, SlotPlan, WorkloadPlan } from '../plan/model.js';
import { isSkipped } from '../plan/plan.js';
import type { Context } from '../repo/context.js';
import { type Job, planWorkloads } from '../repo/job.js';
import { planDeclared } from './declared.js';
import { openChart } from './fetch/chart.js';
import { floatingPatchWarnings, versionWarnings } from './fetch/floating.js';
import { postRender } from './post-render.js';
import { openProbe, type ReleaseProbe } from './probe/probe.js';
import type { RenderedWorkload, SideEffect } from './probe/questions.js';
import type { Release } from './release.js';
import { brokenPathNotices, remainderFinding, sideEffectFindings } from './solve/findings.js';
import { type Remainder, remaindersOf } from './solve/remainder.js';
import { withRequired } from './solve/required.js';
import { checkDeclared, declaredCandidates } from './solve/settings/declared.js';
import { settingErrors, settingFindings, unexplained } from './solve/settings/findings.js';
import {
  mayHaveSettings,
  type SettingOptions,
  type Settled,
  solveWithSettings,
} from './solve/settings/index.js';
import { type Description, isPatched, type PostRendering } from './source.js';

export interface ReleaseOutput {
  /** One inside a list stands alone here: `withWholeLists` makes them fit for a values file. */
  assignments: Assignment[];
  /** The workloads that values leave short. */
  remainders: Remainder[];
  /** For `generate` to show. */
  findings: Diagnostic[];
}

/** A Helm release that has been rendered and planned, wherever it was described. */
export interface PlannedRelease {
  probe: ReleaseProbe;
  plans: WorkloadPlan[];
  blind: BlindPlan[];
  postRendering: PostRendering;
  /** Chooses the values, and proves them. */
  output(): Promise<ReleaseOutput>;
  /** For `verify`: the settings that are not set, and what the others lack in a render with these side effects. */
  checkSettings(effects: readonly SideEffect[]): Promise<Diagnostic[]>;
}

const MAY_PLACE_PODS = new RegExp(
  [...FIELDS.map(({ name }) => name), /\$patch|\/(?:spec|template)\\?["\s]/.source].join('|'),
);

/** What the user's own post-renderers leave of each pod, with these values set. */
async function afterOwnPatches(
  probe: ReleaseProbe,
  { postRenderers, postRendering, at }: Description,
  assignments: readonly Assignment[],
  context: Context,
): Promise<RenderedWorkload[]> {
  const { trial, texts } = await probe.render({ ours: [await probe.asValues(assignments)] }, false);
  const { became, failure } = await postRender(
    texts,
    postRenderers,
    postRendering(probe.helm.major),
    context,
  );
  if (failure !== undefined)
    throw toolFailure(
      'source-failed',
      `the release's postRenderers fail:\n${failure}`,
      'correct them so that they apply to what the chart renders',
      at,
    );
  return probe.workloads.map((workload, index) => {
    const rendered = (trial.ok && trial.workloads[index]) || workload;
    return { ...workload, slots: (became(rendered) ?? rendered).slots };
  });
}

/** No render shows whether a setting's pods are a DaemonSet's, which a selector would take off its nodes. */
function unplacedSettings(job: Job, { settings }: Settled): Diagnostic[] {
  if (settings.length === 0) return [];
  const pod = workloadsIn({ apiVersion: 'v1', kind: 'Pod', spec: {} }, job.run.kinds);
  const apart = { ...job, target: { ...job.target, rules: [] }, findings: [] };
  const plan = planWorkloads(apart, pod)[0]?.slots[0] as SlotPlan;
  const names = FIELDS.filter((each) => each !== TOLERATIONS && planOf(plan, each).changed).map(
    ({ name }) => name,
  );
  const paths = settings.map(({ path }) => formatPath(path));
  const message = `pods made from ${listed(paths)} get their tolerations, but not the ${listed(names)} that the spec asks for`;
  const fix = 'unless they must run on every node, set that in your own values';
  return names.length > 0 ? [notice('setting-not-placed', message, fix)] : [];
}

export async function planRelease(
  job: Job,
  release: Release,
  description: Description,
): Promise<PlannedRelease> {
  const { run, target } = job;
  const { doubts } = await openChart(release.chart, run, release.values);
  // That the chart is of another version may well be why it does not render.
  const probe = await openProbe(release, run).catch((failure: unknown) => {
    throw failure instanceof ToolError ? new ToolError([...failure.diagnostics, ...doubts]) : failure;
  });
  const placed = (findings: Diagnostic[]): Diagnostic[] =>
    findings.map((finding) => ({ ...finding, at: finding.at ?? target.at }));
  job.findings.push(...placed([...versionWarnings(release.chart), ...doubts, ...probe.findings]));
  const isRepatched = description.postRenderers.some((each) =>
    listAt(each, 'patches').some((patch) => MAY_PLACE_PODS.test(`${textAt(patch, 'patch')}\n`)),
  );
  const patched = (assignments: readonly Assignment[]): Promise<RenderedWorkload[]> =>
    afterOwnPatches(probe, description, assignments, run);
  const fromHelm = planWorkloads(job, probe.workloads);
  const plans = isRepatched ? planWorkloads(job, await patched([])) : fromHelm;
  const paths = target.helm.paths ?? [];
  const settings = paths.filter(({ as }) => as);
  const blind = settings.length > 0 ? planDeclared(job, settings, await probe.values()).blind : [];
  const postRendering = description.postRendering(probe.helm.major);
  const layers = isSkipped(target.layers) ? [] : target.layers;

  async function settingOptions(): Promise<SettingOptions> {
    const declared = await declaredCandidates(
      probe,
      paths.filter(({ as }) => !as),
    );
    const spelled = await declaredCandidates(probe, settings);
    // A list that is edited where it stands need not be repeated.
    const editsList = (path: Path): boolean =>
      job.route.editsSource === true && Array.isArray(getAt(description.home.present(), path));
    const mayEnterList = (path: Path): boolean => editsList(listAround(path) ?? []);
    return { declared, spelled, layers, runTimePods: target.runTimePods, mayEnterList, editsList };
  }

  async function settle(): Promise<Settled & { findings: Diagnostic[] }> {
    const found = await solveWithSettings(probe, fromHelm, await settingOptions());
    job.findings.splice(0, Infinity, ...unexplained(job.findings, found));
    const findings = [
      ...(await checkDeclared(job, probe, found)),
      ...settingFindings(found, release.namespace),
      ...unplacedSettings(job, found),
    ];
    return { ...found, findings };
  }
  let settling: ReturnType<typeof settle> | undefined;
  const settled = (): ReturnType<typeof settle> => (settling ??= settle());

  async function checkSettings(effects: readonly SideEffect[]): Promise<Diagnostic[]> {
    if (!(await mayHaveSettings(probe, await settingOptions()))) return [];
    const found = await settled();
    return placed([...found.findings, ...settingErrors(found, effects, layers)]);
  }

  async function output(): Promise<ReleaseOutput> {
    const { solution, verdicts, findings: ofSettings } = await settled();
    const { sideEffects, broken } = solution;
    const { assignments, rendered } = await withRequired(probe, solution);
    const meant = verdicts.flatMap(({ setting, isSet }) =>
      isSet ? setting.echoes.map(({ place }) => place) : [],
    );
    const findings = [
      ...sideEffectFindings(sideEffects.filter(({ place }) => !meant.includes(place))),
      ...ofSettings,
      ...brokenPathNotices(broken),
    ];
    const short = remaindersOf(fromHelm, rendered);
    findings.push(...short.map((remainder) => remainderFinding(remainder, solution, postRendering)));
    const remainders = isRepatched ? remaindersOf(plans, await patched(assignments)) : short;
    const known = new Set(short.map(({ plan }) => describe(plan.workload)));
    for (const workload of remainders.map(({ plan }) => plan.workload as RenderedWorkload)) {
      const message = `the release's own postRenderers set the placement of ${describe(workload)}, so it needs a patch after them`;
      const make = isPatched(postRendering, workload) ? notice : warning;
      if (!known.has(describe(workload)))
        findings.push(make('post-rendered', message, postRendering.advice(workload), description.at));
    }
    const patchedPods = remainders
      .map(({ plan }) => plan.workload as RenderedWorkload)
      .filter((workload) => isPatched(postRendering, workload));
    if (patchedPods.length > 0)
      findings.push(...floatingPatchWarnings(release.chart, listed(patchedPods.map(describe))));
    return { assignments, remainders, findings: placed(findings) };
  }
  let chosen: Promise<ReleaseOutput> | undefined;
  return { probe, plans, blind, postRendering, checkSettings, output: () => (chosen ??= output()) };
}
