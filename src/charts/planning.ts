import { join } from 'node:path';
import { asGap, type Diagnostic, isError } from '../diagnostics/diagnostic.js';
import { InputError, ToolError, toolFailure } from '../diagnostics/failure.js';
import { listed } from '../diagnostics/format.js';
import { doubtAbout } from '../fields/field.js';
import { FIELDS } from '../fields/index.js';
import { unspell } from '../fields/tolerations/spelling.js';
import { lazy } from '../kube/memo.js';
import { getAt, listAt, type Path, textAt } from '../kube/path.js';
import { type Assignment, listAround } from '../kube/values.js';
import { describe, identityText, SETTING, type Workload } from '../kube/workload.js';
import { planWorkloads } from '../place/plans.js';
import { matches } from '../plan/match.js';
import type { BlindPlan, WorkloadPlan } from '../plan/model.js';
import { isSkipped, planner } from '../plan/plan.js';
import type { Comparison } from '../prove/compare.js';
import { repositoryOf } from '../repo/deployers.js';
import { unread } from '../repo/field-table.js';
import type { Job } from '../repo/job.js';
import { walkRepository } from '../repo/walk.js';
import type { DeclaredPath } from '../spec/model.js';
import { planDeclared } from './declared.js';
import { openChart } from './fetch/chart.js';
import { floatingPatchWarnings, versionWarnings } from './fetch/floating.js';
import { pathsInUse } from './on-disk.js';
import { postRender } from './post-render.js';
import { openProbe, type ReleaseProbe } from './probe/probe.js';
import type { Candidate, RenderedWorkload, SideEffect } from './probe/questions.js';
import type { Release } from './release.js';
import { brokenPathNotices, remainderFinding, sideEffectFindings, whyShort } from './solve/findings.js';
import { type Remainder, remaindersOf } from './solve/remainder.js';
import { withRequired } from './solve/required.js';
import {
  checkDeclared,
  compareSettings,
  settingFindings,
  unexplained,
  unplacedSettings,
  workloadOf,
} from './solve/settings/findings.js';
import {
  mayHaveSettings,
  type SettingOptions,
  type Settled,
  solveWithSettings,
} from './solve/settings/index.js';
import { isPatched, type PostRendering } from './source.js';
import { settledDoubts } from './unknowns.js';
import { unvouched, type View } from './view.js';

interface ReleaseOutput {
  /** One inside a list stands alone here: `withWholeLists` makes them fit for a values file. */
  assignments: Assignment[];
  /** The workloads that values leave short. */
  remainders: Remainder[];
  sideEffects: SideEffect[];
  /** Why no form reaches a workload, by its identity. */
  unreached: Map<string, Diagnostic>;
  /** For `generate` to show. */
  findings: Diagnostic[];
}

/** A view whose chart has been rendered and planned. */
export interface PlannedView extends View {
  release: Release;
  probe: ReleaseProbe;
  plans: WorkloadPlan[];
  blind: BlindPlan[];
  postRendering: PostRendering;
  /** Chooses the values, and proves them. */
  output(): Promise<ReleaseOutput>;
  /** Each setting from which pods are made at run time, as if it were a workload. */
  settings(): Promise<Workload[]>;
  /** What the settings that are set lack in a render with these side effects, and why the others are not set. */
  checkSettings(effects: SideEffect[]): Promise<{ comparisons: Comparison[]; findings: Diagnostic[] }>;
}

const MAY_PLACE_PODS = new RegExp(
  [
    ...FIELDS.map(({ name }) => name),
    /\$patch|\/(?:spec|template|metadata(?:\/name)?)\\?["\s,}]/.source,
  ].join('|'),
);

/** What the user's own post-renderers leave of each pod, with these values set. */
async function afterOwnPatches(
  view: View,
  probe: ReleaseProbe,
  assignments: Assignment[],
): Promise<RenderedWorkload[]> {
  const { trial, texts } = await probe.renderWith(assignments);
  const { became, failure } = await postRender(view, probe, texts);
  if (failure !== undefined) {
    const fix = 'correct them so that they apply to what the chart renders';
    const message = `the release's postRenderers fail:\n${failure}`;
    throw toolFailure('source-failed', message, fix, view.description.at);
  }
  return probe.workloads.map((workload, index) => {
    const rendered = (trial.ok && trial.workloads[index]) || workload;
    const { slots, name } = became(rendered) ?? rendered;
    return { ...workload, slots, ...(name !== rendered.name && { patchedName: name }) };
  });
}

async function optionsOf(view: View, probe: ReleaseProbe): Promise<SettingOptions> {
  const { target, route } = view.job;
  const paths = target.helm.paths ?? [];
  const values = paths.length > 0 ? await probe.values() : {};
  const candidateOf = ({ path, as }: DeclaredPath): Candidate => ({
    path,
    evidence: 'declared',
    spelling: as ?? (typeof getAt(values, path) === 'string' ? 'yaml' : 'list'),
    stringSpelling: 'yaml',
    current: unspell(getAt(values, path), as ?? 'yaml') ?? [],
  });
  // A list that is edited where it stands need not be repeated.
  const editsList = (path: Path): boolean =>
    route.editsSource === true && Array.isArray(getAt(view.description.home.present(), path));
  const layers = isSkipped(target.layers) ? [] : target.layers;
  const rules = target.rules.filter(({ match }) => match.kind === SETTING);
  return {
    declared: paths.filter(({ as }) => !as).map(candidateOf),
    spelled: paths.filter(({ as }) => as).map(candidateOf),
    layers,
    skips: (setting) => planner({ layers, rules }, [])(workloadOf(setting)).skipped,
    runTimePods: target.runTimePods,
    mayEnterList: (path) => editsList(listAround(path) ?? []),
    editsList,
    isInUse: pathsInUse(view),
  };
}

/** A release that a chart makes is no unit unless the walk has rendered that chart too. */
async function doubtUnwalked(job: Job): Promise<void> {
  const { deployers } = await walkRepository(repositoryOf(job), job.run);
  const { selected } = job.target;
  const isWalked = deployers.some(
    ({ objects, path }) => objects && selected?.files.includes(join(path, 'values.yaml')),
  );
  const findings = job.findings.flatMap((finding) => {
    const { code, object } = finding;
    if (code !== 'release-not-read' || !object) return finding;
    const message = `the chart makes ${describe(object)}, whose own pods are not reached`;
    const fix = 'set their placement in the values of this release, or move that object into a file';
    return isWalked ? [] : asGap({ ...finding, message, fix }, object);
  });
  job.findings.splice(0, Infinity, ...findings);
}

export async function planView(view: View): Promise<PlannedView> {
  const { job, release, description } = view;
  if (!release) throw new InputError(description.noChart ?? job.findings);
  const { run, target } = job;
  const { chart, namespace } = release;
  const { doubts, parts } = await openChart(chart, run, release.values);
  // That the chart is of another version may well be why it does not render.
  const probe = await openProbe(release, run).catch((failure: unknown) => {
    throw failure instanceof ToolError ? new ToolError([...failure.diagnostics, ...doubts]) : failure;
  });
  const placed = (findings: Diagnostic[]): Diagnostic[] =>
    findings.map((finding) => ({ ...finding, at: finding.at ?? target.at }));
  job.findings.push(...placed([...versionWarnings(chart), ...doubts, ...probe.findings]));
  const { apis, pods } =
    target.helm.apiVersions || release.apiVersions[0] ? { apis: [], pods: [] } : await probe.gatedPods();
  if (pods.length > 0) {
    const cause = `${listed(pods, 5)}, which the chart makes only where the cluster has ${listed(apis, 5)}`;
    const fix = 'list the APIs that it has under helm.apiVersions, or write "apiVersions: []" if it has none';
    job.findings.push(asGap(unread(cause, fix, target.at)));
  }
  const isRepatched = description.postRenderers.some((each) =>
    listAt(each, 'patches').some((patch) => MAY_PLACE_PODS.test(`${textAt(patch, 'patch')}\n`)),
  );
  const fromHelm = planWorkloads(job, probe.workloads);
  const plans = isRepatched ? planWorkloads(job, await afterOwnPatches(view, probe, [])) : fromHelm;
  const spelled = (target.helm.paths ?? []).filter(({ as }) => as);
  const blind = spelled.length > 0 ? planDeclared(job, spelled, await probe.values()).blind : [];
  const postRendering = description.postRendering(probe.helm.major);
  const options = await optionsOf(view, probe);

  async function settle(): Promise<Settled & { findings: Diagnostic[] }> {
    const found = await solveWithSettings(probe, fromHelm, options);
    job.findings.splice(0, Infinity, ...unexplained(job.findings, found));
    const ofDeclared = await checkDeclared(job, probe, found);
    const findings = [...ofDeclared, ...settingFindings(found, namespace), ...unplacedSettings(job, found)];
    return { ...found, findings };
  }
  let settling: ReturnType<typeof settle> | undefined;
  const settled = (): ReturnType<typeof settle> => (settling ??= settle());
  const settledIfAny = async (): Promise<Awaited<typeof settling>> =>
    settling || (await mayHaveSettings({ ...options, probe, plans: fromHelm })) ? settled() : undefined;

  const output = lazy(async (): Promise<ReleaseOutput> => {
    const { solution, verdicts, findings: ofSettings } = await settled();
    const { sideEffects, broken } = solution;
    const { assignments, rendered } = await withRequired(probe, solution);
    const meant = verdicts.flatMap(({ setting, isSet }) => (isSet ? setting.echoes : []));
    const unmeant = sideEffects.filter(({ place }) => !meant.some((each) => each.place === place));
    const findings = [...sideEffectFindings(unmeant), ...ofSettings, ...brokenPathNotices(broken)];
    const short = remaindersOf(fromHelm, rendered);
    const remainders = isRepatched
      ? remaindersOf(plans, await afterOwnPatches(view, probe, assignments))
      : short;
    const unreached = new Map<string, Diagnostic>();
    for (const remainder of remainders) {
      const { workload } = remainder.original;
      const identity = identityText(workload);
      const ofValues = short.find(({ original }) => identityText(original.workload) === identity);
      const cause = ofValues
        ? whyShort(ofValues, solution)
        : `the release's own postRenderers set the placement of ${describe(workload)}`;
      const finding = remainderFinding(view, remainder.plan, cause, postRendering);
      if (finding.code === 'unreached') unreached.set(identity, finding);
      if (!isError(finding) && !description.takesOnlyPatches) findings.push(finding);
    }
    const patched = remainders
      .map(({ plan }) => plan.workload)
      .filter((each) => isPatched(postRendering, each));
    for (const each of postRendering.isInjected ? patched : []) {
      const asStreamed = { ...each, deployedAs: [] };
      const rule = target.rules.find(({ match }) => matches(match, each) && !matches(match, asStreamed));
      const cause = `${describe(each)} names no namespace, so the post-renderer would not apply a rule that matches one`;
      if (rule) job.findings.push(doubtAbout(each, unread(cause, 'match it by its name', rule.at), cause));
    }
    if (patched.length > 0) findings.push(...floatingPatchWarnings(chart, listed(patched.map(describe))));
    return { assignments, remainders, sideEffects, unreached, findings: placed(findings) };
  });

  if (target.selected) await doubtUnwalked(job);
  const { unknowns = [] } = description;
  const harmless = unknowns[0]
    ? await settledDoubts(probe, await parts(), unknowns, (await output()).assignments)
    : [];
  const open = description.findings.filter((each) => !harmless.includes(each));
  job.findings.push(...unvouched(job, open));
  return {
    ...view,
    release,
    probe,
    plans,
    blind,
    postRendering,
    output,
    settings: async () => (await settledIfAny())?.settings.map(workloadOf) ?? [],
    async checkSettings(effects) {
      const found = await settledIfAny();
      const comparisons = found ? compareSettings(found, effects, options.layers) : [];
      return { comparisons, findings: placed(found?.findings ?? []) };
    },
  };
}
