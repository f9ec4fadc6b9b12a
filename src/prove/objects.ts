import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { allOrFail } from '../diagnostics/failure.js';
import type { Difference } from '../fields/field.js';
import { workloadsIn } from '../fields/workloads.js';
import { physicalPath } from '../io/paths.js';
import type { KindTable } from '../kube/kinds.js';
import { remembered } from '../kube/memo.js';
import { identityText, type Identity, type Workload } from '../kube/workload.js';
import type { WorkloadPlan } from '../plan/model.js';
import { isListedElsewhere, wiringNotChecked } from '../repo/arrangement.js';
import type { Build } from '../repo/build.js';
import { buildDeployer, takesAny, unreadDeployer, type Deployer } from '../repo/deployer.js';
import { deployersOf, outputPaths } from '../repo/deployers.js';
import { mayMakePods } from '../repo/documents.js';
import type { Job } from '../repo/job.js';
import type { Resource } from '../repo/objects.js';
import { isOurFolder, treeOf } from '../repo/tree.js';
import { wiringInto } from '../repo/wiring-places.js';
import { lineOf } from '../repo/wiring.js';
import { printYaml } from '../yaml/print.js';
import { compareWorkload, type Comparison } from './compare.js';
import { noteFailure, noteUnwired, placeOf, weighed, type Rendering } from './rendering.js';

/** Tells which of a source's objects one of a build once was. */
export type Follower = (resource: Resource) => Identity | undefined;

export const workloadResources = (build: Build, kinds: KindTable): Resource[] =>
  build.select((document) => mayMakePods(document, kinds));

export const workloadsOfResources = (resources: readonly Resource[], kinds: KindTable): Workload[] =>
  resources.flatMap(({ object }) => workloadsIn(object, kinds));

/** Kustomize keys that cannot change where a pod runs. */
const INERT_KEYS =
  /^(?:apiVersion|kind|metadata|resources|bases|namespace|name(?:Pre|Suf)fix|(?:commonL|l)abels|commonAnnotations|images|replicas|\w+Generator|generatorOptions)$/;

/** The source's workloads in a build, by the identity that each had. `strangers` may be the source's too. */
function followed(
  build: Build,
  follow: Follower,
  kinds: KindTable,
): { became: Map<string, Workload[]>; strangers: Resource[] } {
  const became = new Map<string, Workload[]>();
  const strangers: Resource[] = [];
  for (const resource of workloadResources(build, kinds)) {
    const was = follow(resource);
    if (was) remembered(became, identityText(was), () => []).push(...workloadsIn(resource.object, kinds));
    else if (!resource.origin) strangers.push(resource);
  }
  return { became, strangers };
}

async function manifestsOf(build: Build, { fill }: Deployer, follow: Follower): Promise<string> {
  const objects = build
    .select(() => true)
    .filter(follow)
    .map(({ object }) => fill?.(object) ?? object);
  return (await Promise.all(objects)).map((object) => printYaml(object)).join('---\n');
}

async function throughDeployer(
  job: Job,
  deployer: Deployer,
  plans: readonly WorkloadPlan[],
  follow: Follower,
): Promise<Rendering> {
  const { run, target, findings } = job;
  const build = await buildDeployer(deployer, treeOf(run, 'nothing'));
  const without = (): Promise<Build> =>
    buildDeployer(deployer, treeOf(run, target.emit === 'in-place' ? 'edits' : 'output'));
  const unchecked = (unread: Diagnostic[]): Rendering => {
    findings.push(...unread);
    return {
      deployer,
      unread,
      comparisons: plans.map((plan) => ({ plan, rendered: undefined, differences: [] })),
    };
  };
  if (build.failure !== undefined) {
    const worksWithout = deployer.standing === 'certain' && (await without()).failure === undefined;
    const doubts = judgeFailure(job, deployer, build.failure, worksWithout);
    if (doubts) return unchecked(doubts);
  }

  const { became, strangers } = followed(build, follow, run.kinds);
  const compareIn = (found: Map<string, Workload[]>, plan: WorkloadPlan): Comparison[] =>
    (found.get(identityText(plan.workload)) ?? []).map((twin) =>
      compareWorkload(plan, twin, placeOf(deployer)),
    );
  const comparisons: Comparison[] = [];
  let before: Map<string, Workload[]> | undefined;
  for (const plan of plans) {
    const found = compareIn(became, plan);
    if (found.length === 0 && (target.via || build.failure !== undefined))
      comparisons.push(compareWorkload(plan, undefined, placeOf(deployer)));
    else if (
      found.length === 0 &&
      strangers.some(({ kind, name }) => kind === plan.workload.kind && name === plan.workload.name)
    )
      comparisons.push({
        plan,
        rendered: undefined,
        differences: [],
        unread: [`a patch${placeOf(deployer)} replaces the whole object`],
      });
    // What a deployer adds is its own business, and so is what it takes away whether or not our output is there.
    const asksBefore =
      !target.via && found.some(({ differences }) => differences.some(({ code }) => code === 'lost'));
    if (asksBefore) before ??= followed(await without(), follow, run.kinds).became;
    const lostAnyway = compareIn(before ?? new Map(), plan).flatMap(({ differences }) =>
      differences.filter(({ code }) => code === 'lost'),
    );
    const counts = ({ code, text }: Difference): boolean =>
      code !== 'unwanted' && !plan.skipped && !lostAnyway.some((each) => each.text === text);
    comparisons.push(...found.map((each) => ({ ...each, differences: each.differences.filter(counts) })));
  }
  const unread = [...deployer.findings, ...(build.doubts ?? [])];
  if (comparisons.length > 0) findings.push(...unread);
  return {
    deployer,
    comparisons,
    unread,
    manifests: () => manifestsOf(build, deployer, follow),
  };
}

/**
 * A deployer's build has failed. That is an error where the spec names the deployer, or our output is the cause: it
 * `worksWithout` that, or lists it and is never given it. Otherwise this returns why the deployer is not checked.
 */
export function judgeFailure(
  job: Job,
  deployer: Deployer,
  failure: string,
  worksWithout = false,
): Diagnostic[] | undefined {
  const { standing, ignoredBy, isOpaque, findings } = deployer;
  const dropsOutput = job.target.emit !== 'in-place' && ignoredBy?.(physicalPath(job.folder)) !== undefined;
  const isOurs = standing === 'named' || (standing === 'certain' && (worksWithout || dropsOutput));
  if (!isOurs) return isOpaque ? findings : [unreadDeployer(deployer, failure)];
  noteFailure(job, failure, deployer);
  return undefined;
}

/** Adds to the rendering of our output by itself what each deployer of these paths makes of it. */
export async function withDeployers(
  job: Job,
  direct: Rendering,
  paths: readonly string[],
  follow: Follower,
): Promise<Rendering[]> {
  const { run, target, folder, findings } = job;
  const tree = treeOf(run, 'output');
  const { judged, findings: unread } = await deployersOf(job, paths);
  const takesOutput = (deployer: Deployer): boolean =>
    target.emit === 'in-place' || Boolean(target.via) || takesAny(deployer, outputPaths(folder), tree);
  const mayUndo = (deployer: Deployer): boolean =>
    [...tree.graph(deployer).kustomizations.values()].some(
      ({ data, folder: own }) =>
        !isOurFolder(own, run) && Object.keys(data).some((key) => !INERT_KEYS.test(key)),
    );
  const relevant = [...judged].filter(
    (each) => each.standing !== 'orphan' || (takesOutput(each) && mayUndo(each)),
  );
  const through = async (deployers: Deployer[], plans: WorkloadPlan[]): Promise<Rendering[]> =>
    plans.length > 0
      ? allOrFail(deployers.map((deployer) => throughDeployer(job, deployer, plans, follow)))
      : [];
  const isDeployed = ({ deployer, comparisons }: Rendering): boolean =>
    deployer?.standing !== 'orphan' && comparisons.length > 0;

  const plans = direct.comparisons.map(({ plan }) => plan);
  const wired = await through(relevant.filter(takesOutput), plans);
  const reached = new Set(
    wired.filter(isDeployed).flatMap(({ comparisons }) => comparisons.map(({ plan }) => plan)),
  );
  const others = relevant.filter((each) => !takesOutput(each));
  const unwired = await through(
    others,
    plans.filter((plan) => !reached.has(plan)),
  );
  if (unwired.length === 0) noteUnwired(job, others);

  const faulty = new Set(
    direct.comparisons.filter(({ differences }) => differences.length > 0).map(({ plan }) => plan),
  );
  const deployed = [...wired, ...unwired].map((each) => {
    const fix = unwired.includes(each) && each.deployer ? lineOf(wiringInto(job, each.deployer)) : undefined;
    // What is wrong with the output itself is said once.
    return weighed(job, {
      ...each,
      comparisons: each.comparisons.map((one) =>
        faulty.has(one.plan) ? { ...one, differences: [] } : { ...one, fix },
      ),
    });
  });
  if (deployed.some(isDeployed))
    return [{ comparisons: direct.comparisons, unread: direct.unread }, ...deployed];
  findings.push(...unread, ...(isListedElsewhere(job) ? [wiringNotChecked(job)] : []));
  return [{ ...direct, unread: [...(direct.unread ?? []), ...unread] }, ...deployed];
}
