import type { Diagnostic } from '../diagnostics/diagnostic.js';
import { allOrFail } from '../diagnostics/failure.js';
import type { Difference } from '../fields/field.js';
import { physicalPath } from '../io/paths.js';
import type { WorkloadPlan } from '../plan/model.js';
import { isListedElsewhere, wiringNotChecked } from '../repo/arrangement.js';
import type { Build } from '../repo/build.js';
import { buildDeployer, takesAny, unreadDeployer, type Deployer } from '../repo/deployer.js';
import { deployersOf, outputPaths, ownFolderOf } from '../repo/deployers.js';
import { isOurFolder } from '../repo/generated.js';
import type { Job } from '../repo/job.js';
import { treeOf } from '../repo/tree.js';
import { wiringInto } from '../repo/wiring-places.js';
import { lineOf } from '../repo/wiring.js';
import { printYaml } from '../yaml/print.js';
import { deployedPlanner, followed, type Follower } from './as-deployed.js';
import { compareWorkload, type Comparison } from './compare.js';
import { noteFailure, placeOf, weighed, type Rendering } from './rendering.js';

/** Kustomize keys that cannot change where a pod runs. */
const INERT_KEYS =
  /^(?:apiVersion|kind|metadata|resources|bases|namespace|name(?:Pre|Suf)fix|(?:commonL|l)abels|commonAnnotations|images|replicas|\w+Generator|generatorOptions)$/;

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
  const before = followed(await without(), follow, run.kinds);
  const replan = deployedPlanner(job);
  const place = placeOf(deployer);
  const isLoss = ({ code }: Difference): boolean => code === 'lost';
  const comparisons = plans.flatMap((plan): Comparison[] => {
    const { workload, skipped } = plan;
    const twins = became(workload);
    if (twins.length === 0 && (target.via || build.failure !== undefined))
      return [compareWorkload(plan, undefined)];
    if (
      twins.length === 0 &&
      strangers.some(({ kind, name }) => kind === workload.kind && name === workload.name)
    )
      return [
        { plan, rendered: undefined, differences: [], unread: [`a patch${place} replaces the whole object`] },
      ];
    return twins.map((rendered, index) => {
      const had = before.became(workload)[index];
      const asDeployed = compareWorkload(had ? replan(workload, had) : plan, rendered).differences;
      // With `via`, what the files have must arrive too. What a deployer adds is its own business.
      const ofSource = target.via ? compareWorkload(plan, rendered).differences.filter(isLoss) : [];
      const all = new Map([...ofSource, ...asDeployed].map((each) => [each.text, each]));
      const differences = skipped ? [] : [...all.values()].filter(({ code }) => code !== 'unwanted');
      return { plan, rendered, differences, losesEntry: differences.length > 0 && asDeployed.some(isLoss) };
    });
  });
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
    target.emit === 'in-place' ||
    Boolean(target.via) ||
    takesAny(deployer, [folder, ownFolderOf(job, deployer)].flatMap(outputPaths), tree);
  const mayUndo = (deployer: Deployer): boolean =>
    [...tree.graph(deployer).kustomizations.values()].some(
      ({ data, folder: own }) =>
        !isOurFolder(own, run) && Object.keys(data).some((key) => !INERT_KEYS.test(key)),
    );
  const relevant = [...judged].filter(
    (each) => each.standing !== 'orphan' || (takesOutput(each) && mayUndo(each)),
  );
  const isDeployed = ({ deployer, comparisons }: Rendering): boolean =>
    deployer?.standing !== 'orphan' && comparisons.length > 0;

  const plans = direct.comparisons.map(({ plan }) => plan);
  const built = await allOrFail(
    (plans.length > 0 ? relevant : []).map((deployer) => throughDeployer(job, deployer, plans, follow)),
  );
  const faulty = new Set(
    direct.comparisons.filter(({ differences }) => differences.length > 0).map(({ plan }) => plan),
  );
  const deployed = built.map((each) => {
    const fix =
      each.deployer && !takesOutput(each.deployer) ? lineOf(wiringInto(job, each.deployer)) : undefined;
    // What is wrong with the output itself is said once.
    return weighed(job, {
      ...each,
      comparisons: each.comparisons.map((one) =>
        faulty.has(one.plan) ? { ...one, differences: [] } : { ...one, fix },
      ),
    });
  });
  const isReached = deployed.some(isDeployed);
  findings.push(...unread, ...(!isReached && isListedElsewhere(job) ? [wiringNotChecked(job)] : []));
  const alone = { ...direct, unread: [...(direct.unread ?? []), ...unread] };
  return [isReached ? { ...alone, manifests: undefined } : alone, ...deployed];
}
