import { notice, warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import { toolFailure } from '../diagnostics/failure.js';
import { listed } from '../diagnostics/format.js';
import { FIELDS } from '../fields/index.js';
import { TOLERATIONS } from '../fields/tolerations/index.js';
import { unspell } from '../fields/tolerations/spelling.js';
import type { KindTable } from '../kube/kinds.js';
import { formatPath, getAt, listAt, startsWith, textAt, type Path } from '../kube/path.js';
import { listAround, type Assignment } from '../kube/values.js';
import { describe } from '../kube/workload.js';
import { planOf } from '../plan/changes.js';
import type { WorkloadPlan } from '../plan/model.js';
import { planWorkloads, type BlindPlan, type Job } from '../repo/job.js';
import type { DeclaredPath } from '../spec/model.js';
import { printFlow } from '../yaml/print.js';
import { planDeclared } from './declared.js';
import { versionWarnings } from './fetch/chart.js';
import { postRender } from './post-render.js';
import { openProbe, type ReleaseProbe } from './probe/probe.js';
import type { Candidate, RenderedWorkload, SideEffect } from './probe/questions.js';
import type { Release } from './release.js';
import { remaindersOf, type Remainder } from './solve/remainder.js';
import { solve, type Setting, type Solution } from './solve/solve.js';
import { isPatched, type Description, type PostRendering } from './source.js';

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
}

export function settingNotice({ path, as, place }: Setting): Diagnostic {
  const message = `the value ${formatPath(path)} reaches no pod but changes ${place}: pods made from that at run time are in no render, and are not reached`;
  const fix = `to set it too, add to helm.paths: ${printFlow({ path: formatPath(path), as })}`;
  return notice('run-time-setting', message, fix);
}

function sideEffectFindings(effects: readonly SideEffect[]): Diagnostic[] {
  const placesOf = (kind: SideEffect['kind']): string =>
    listed(
      effects.filter((each) => each.kind === kind).map(({ place }) => place),
      5,
    );
  const [echoes, checksums] = [placesOf('echo'), placesOf('checksum')];
  const fix = 'if that is unwanted, give the pods of that value a rule with "skip: true"';
  return [
    ...(echoes
      ? [warning('value-echoed', `the chart also copies these tolerations into ${echoes}`, fix)]
      : []),
    ...(checksums
      ? [
          notice(
            'checksum-changes',
            `a hash of the values changes with them, in ${checksums}`,
            'expect those pods to restart',
          ),
        ]
      : []),
  ];
}

function remainderFinding(
  { original, plan }: Remainder,
  { obstacles }: Solution,
  postRendering: PostRendering,
): Diagnostic {
  const workload = plan.workload as RenderedWorkload;
  const reasons = [...new Set(original.slots.flatMap(({ slot }) => obstacles.get(slot) ?? []))];
  const fieldsWhere = ({ slots }: WorkloadPlan): string[] =>
    FIELDS.filter((field) => slots.some((slot) => planOf(slot, field).changed)).map(({ name }) => name);
  const short = fieldsWhere(plan);
  const given = fieldsWhere(original).filter((name) => !short.includes(name));
  const [who, lacking] = [describe(workload), short.join(' and ')];
  const whole = short.includes(TOLERATIONS.name) && given.length === 0;
  const lead = given.length > 0 ? `${who} gets its ${given.join(' and ')}, but ` : '';
  const cause =
    reasons.length > 0
      ? `${lead}values cannot give ${lead ? 'it' : who} ${whole ? 'what' : `the ${lacking} that`} it wants: ${reasons.join('; ')}`
      : `${lead}no value reaches ${lead ? `its ${lacking}` : whole ? who : `the ${lacking} of ${who}`}`;
  if (workload.unstableName || workload.name === null) {
    const fix = 'pipe the render through "tolerate inject", or use that as a post-renderer';
    return warning('unreached', `${cause}. Its name is not fixed, so no patch can target it`, fix);
  }
  if (isPatched(postRendering, workload))
    return notice('post-rendered', `${cause}. It is patched after rendering`, postRendering.advice(workload));
  return warning('unreached', `${cause}. It needs a patch after rendering`, postRendering.advice(workload));
}

async function declaredCandidates(probe: ReleaseProbe, paths: readonly DeclaredPath[]): Promise<Candidate[]> {
  const values = paths.length > 0 ? await probe.values() : {};
  return paths.map(({ path }) => {
    const present = getAt(values, path);
    const current = unspell(present, 'yaml') ?? [];
    return {
      path,
      evidence: 'declared',
      spelling: typeof present === 'string' ? 'yaml' : 'list',
      stringSpelling: 'yaml',
      current,
    };
  });
}

/** Sets the declared paths that reach no pod, beside the solution's values, and renders the whole. */
async function withSettings(
  job: Job,
  probe: ReleaseProbe,
  solution: Solution,
  findings: Diagnostic[],
): Promise<Pick<Solution, 'assignments' | 'rendered'>> {
  const isChosen = (path: Path): boolean => solution.assignments.some((each) => startsWith(path, each.path));
  const unseen = (job.target.helm.paths ?? []).filter(
    ({ path, as }) => !isChosen(path) && (as || !solution.reaching.has(formatPath(path))),
  );
  if (unseen.length === 0) return solution;
  const settings = planDeclared(job, unseen, await probe.values()).assignments;
  const assignments = [...solution.assignments, ...settings];
  const trial = await probe.attempt(assignments, true);
  if (!trial.ok) {
    const { message } = await probe.render({ ours: [await probe.asValues(assignments)] }, false);
    const fix = 'check each path and its "as" against "tolerate inspect"';
    throw toolFailure(
      'helm-failed',
      `the chart does not render with helm.paths set:\n${message}`,
      fix,
      unseen[0]?.at,
    );
  }
  for (const setting of settings) {
    const alone = await probe.attempt([setting], true);
    const isIdle =
      alone.ok && alone.sideEffects.length === 0 && !solution.reaching.has(formatPath(setting.path));
    const isNew =
      JSON.stringify(getAt(await probe.values(), setting.path) ?? []) !== JSON.stringify(setting.value);
    const message = `the value ${formatPath(setting.path)} changes nothing that this chart renders`;
    if (isIdle && isNew)
      findings.push(
        warning(
          'value-goes-nowhere',
          message,
          'see "tolerate inspect" for the paths that do',
          unseen.find(({ path }) => path === setting.path)?.at,
        ),
      );
  }
  return { assignments, rendered: trial.workloads };
}

const MAY_PLACE_PODS = new RegExp(
  [...FIELDS.map(({ name }) => name), /\$patch|\/(?:spec|template)\\?["\s]/.source].join('|'),
);

/** What the user's own post-renderers leave of each pod, with these values set. */
async function afterOwnPatches(
  probe: ReleaseProbe,
  { postRenderers, postRendering, at }: Description,
  assignments: readonly Assignment[],
  kinds: KindTable,
): Promise<RenderedWorkload[]> {
  const { trial, texts } = await probe.render({ ours: [await probe.asValues(assignments)] }, false);
  const { became, failure } = await postRender(texts, postRenderers, postRendering(probe.helm.major), kinds);
  if (failure !== undefined)
    throw toolFailure(
      'kustomize-failed',
      `the release's postRenderers fail:\n${failure}`,
      'make them fit the chart',
      at,
    );
  return probe.workloads.map((workload, index) => {
    const rendered = (trial.ok && trial.workloads[index]) || workload;
    return { ...workload, slots: (became(rendered) ?? rendered).slots };
  });
}

export async function planRelease(
  job: Job,
  release: Release,
  description: Description,
): Promise<PlannedRelease> {
  const { run, target } = job;
  const probe = await openProbe(release, run);
  const placed = (findings: Diagnostic[]): Diagnostic[] =>
    findings.map((finding) => ({ ...finding, at: finding.at ?? target.at }));
  job.findings.push(...placed([...versionWarnings(release.chart), ...probe.findings]));
  const isRepatched = description.postRenderers.some((each) =>
    listAt(each, 'patches').some((patch) => MAY_PLACE_PODS.test(`${textAt(patch, 'patch')}\n`)),
  );
  const patched = (assignments: readonly Assignment[]): Promise<RenderedWorkload[]> =>
    afterOwnPatches(probe, description, assignments, run.kinds);
  const fromHelm = planWorkloads(job, probe.workloads);
  const plans = isRepatched ? planWorkloads(job, await patched([])) : fromHelm;
  const paths = target.helm.paths ?? [];
  const settings = paths.filter(({ as }) => as);
  const blind = settings.length > 0 ? planDeclared(job, settings, await probe.values()).blind : [];
  const postRendering = description.postRendering(probe.helm.major);

  async function output(): Promise<ReleaseOutput> {
    const declared = await declaredCandidates(
      probe,
      paths.filter(({ as }) => !as),
    );
    // A list that is edited where it stands need not be repeated.
    const editsList = (path: Path): boolean =>
      target.emit === 'in-place' && Array.isArray(getAt(description.home.present(), path));
    const mayEnterList = (path: Path): boolean => editsList(listAround(path) ?? []);
    const solution = await solve(probe, fromHelm, { declared, mayEnterList, editsList });
    const isDeclared = ({ path }: Setting): boolean =>
      paths.some((each) => formatPath(each.path) === formatPath(path));
    const findings = [
      ...sideEffectFindings(solution.sideEffects),
      ...solution.settings.filter((each) => !isDeclared(each)).map(settingNotice),
    ];
    const { assignments, rendered } = await withSettings(job, probe, solution, findings);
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
    return { assignments, remainders, findings: placed(findings) };
  }
  let chosen: Promise<ReleaseOutput> | undefined;
  return { probe, plans, blind, postRendering, output: () => (chosen ??= output()) };
}
