import { error, notice, warning, type Diagnostic } from '../diagnostics/diagnostic.js';
import { ToolError } from '../diagnostics/failure.js';
import { listed } from '../diagnostics/format.js';
import { patchesFor, type Patch } from '../forms/patches.js';
import type { Candidate, RenderedWorkload, SideEffect } from './probe/questions.js';
import { formatPath, getAt, startsWith, type Path } from '../kube/path.js';
import { valuesOf, type Assignment } from '../kube/values.js';
import { describe } from '../kube/workload.js';
import { changesOf } from '../plan/changes.js';
import type { WorkloadPlan } from '../plan/model.js';
import { unspell } from '../plan/spelling.js';
import { remaindersOf, type Remainder } from './solve/remainder.js';
import { solve, type Setting, type Solution } from './solve/solve.js';
import { versionWarnings } from './fetch/chart.js';
import { openProbe, type ReleaseProbe } from './probe/probe.js';
import type { Release } from './release.js';
import type { DeclaredPath } from '../spec/model.js';
import { printFlow } from '../yaml/print.js';
import { planDeclared } from './declared.js';
import { planWorkloads, type BlindPlan, type Job } from '../repo/job.js';

/** What a deploy does after helm has rendered. It differs between helm, Flux and Argo CD. */
export interface PostRendering {
  /** Whether our patch of this workload will be applied. */
  covers(workload: RenderedWorkload): boolean;
  /** How to get the patch applied, or to do without. */
  advice(workload: RenderedWorkload): string;
}

export interface ReleaseOutput {
  /** One inside a list stands alone here: `probe.wholeLists` makes them fit for a values file. */
  assignments: Assignment[];
  /** The workloads that values leave short, and the patches that make up the difference. */
  remainders: Remainder[];
  patches: Patch[];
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

export interface ReleaseOptions {
  postRendering(probe: ReleaseProbe): PostRendering;
  /** Whether the list that a values path lies in is edited where it stands, and so need not be repeated. */
  editsList?(list: Path): boolean;
}

export function settingNotice({ path, as, place }: Setting): Diagnostic {
  const message = `the value ${formatPath(path)} reaches no pod but changes ${place}: pods made from that at run time are in no render, and are not reached`;
  return notice(
    'run-time-setting',
    message,
    `to set it too, add to helm.paths: ${printFlow({ path: formatPath(path), as })}`,
  );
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
  const cause =
    reasons.length > 0
      ? `values cannot give ${describe(workload)} what it wants: ${reasons.join('; ')}`
      : `no value reaches ${describe(workload)}`;
  if (workload.unstableName || workload.name === null) {
    const fix = 'pipe the render through "tolerate inject", or use that as a post-renderer';
    return warning('unreached', `${cause}. Its name is not fixed, so no patch can target it`, fix);
  }
  if (postRendering.covers(workload))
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
    const text = JSON.stringify(valuesOf(await probe.wholeLists(assignments)));
    const { message } = await probe.render({ ours: [{ name: 'the generated values', text }] }, false);
    throw new ToolError(
      error(
        'helm-failed',
        `the chart does not render with helm.paths set:\n${message}`,
        'check each path and its "as" against "tolerate inspect"',
        unseen[0]?.at,
      ),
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

export async function planRelease(
  job: Job,
  release: Release,
  options: ReleaseOptions,
): Promise<PlannedRelease> {
  const { run, target } = job;
  const probe = await openProbe(release, run);
  const placed = (findings: Diagnostic[]): Diagnostic[] =>
    findings.map((finding) => ({ ...finding, at: finding.at ?? target.at }));
  job.findings.push(...placed([...versionWarnings(release.chart), ...probe.findings]));
  const plans = planWorkloads(job, probe.workloads);
  const paths = target.helm.paths ?? [];
  const settings = paths.filter(({ as }) => as);
  const blind = settings.length > 0 ? planDeclared(job, settings, await probe.values()).blind : [];
  const postRendering = options.postRendering(probe);

  async function output(): Promise<ReleaseOutput> {
    const declared = await declaredCandidates(
      probe,
      paths.filter(({ as }) => !as),
    );
    const mayEnterList = (path: Path): boolean =>
      options.editsList?.(
        path.slice(
          0,
          path.findIndex((step) => typeof step === 'number'),
        ),
      ) ?? false;
    const solution = await solve(probe, plans, { declared, mayEnterList, editsList: options.editsList });
    const isDeclared = ({ path }: Setting): boolean =>
      paths.some((each) => formatPath(each.path) === formatPath(path));
    const findings = [
      ...sideEffectFindings(solution.sideEffects),
      ...solution.settings.filter((each) => !isDeclared(each)).map(settingNotice),
    ];
    const { assignments, rendered } = await withSettings(job, probe, solution, findings);
    const remainders = remaindersOf(plans, rendered);
    findings.push(...remainders.map((remainder) => remainderFinding(remainder, solution, postRendering)));
    const targetable = remainders
      .map(({ plan }) => plan)
      .filter(({ workload }) => !workload.unstableName && workload.name !== null);
    const patches = patchesFor(changesOf(targetable), { among: rendered.filter((each) => each !== null) });
    return { assignments, remainders, patches, findings: placed(findings) };
  }
  return { probe, plans, blind, postRendering, output };
}
