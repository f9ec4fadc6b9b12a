import { asDoubt, type Diagnostic } from '../diagnostics/diagnostic.js';
import type { Difference } from '../fields/field.js';
import { physicalPath } from '../io/paths.js';
import { describe, type Workload } from '../kube/workload.js';
import { changesSlot } from '../plan/changes.js';
import type { WorkloadPlan } from '../plan/model.js';
import type { Build } from '../repo/built.js';
import { buildDeployer, type Deployer, unreadDeployer } from '../repo/deployer.js';
import { unread } from '../repo/field-table.js';
import { bareTreeOf, type Job } from '../repo/job.js';
import { treeOf } from '../repo/tree.js';
import { printYaml } from '../yaml/print.js';
import { deployedPlanner, followed, type Follower } from './as-deployed.js';
import { compareWorkload, type Comparison, notCompared } from './compare.js';
import { noteFailure, placeOf, type Rendering } from './rendering.js';

export async function manifestsOf(build: Build, { fill }: Deployer, follow: Follower): Promise<string> {
  const objects = build
    .select(() => true)
    .filter(follow)
    .map(({ object }) => fill?.(object) ?? object);
  return (await Promise.all(objects)).map((object) => printYaml(object)).join('---\n');
}

function replacedIn(deployer: Deployer, workload: Workload): Diagnostic {
  const cause = `${describe(workload)}, which a patch${placeOf(deployer)} replaces as a whole`;
  const finding = unread(
    cause,
    'write the tolerations, and any node selector or affinity, into that patch',
    deployer.at,
  );
  return asDoubt(finding, `a patch${placeOf(deployer)} replaces the whole object`);
}

/** Builds a deployer with and without our output, and compares each of the source's pods with its plan there. */
export async function throughDeployer(
  job: Job,
  deployer: Deployer,
  plans: readonly WorkloadPlan[],
  follow: Follower,
): Promise<Rendering> {
  const { run, target, findings } = job;
  const build = await buildDeployer(deployer, treeOf(run, 'nothing'));
  const without = (): Promise<Build> => buildDeployer(deployer, bareTreeOf(job));
  if (build.failure !== undefined) {
    const worksWithout = deployer.standing === 'certain' && (await without()).failure === undefined;
    const doubts = judgeFailure(job, deployer, build.failure, worksWithout);
    findings.push(...(doubts ?? []));
    if (doubts) return { deployer, unread: doubts, comparisons: plans.map(notCompared) };
  }

  const { became, holders, strangers } = followed(build, follow, run.kinds);
  const before = followed(await without(), follow, run.kinds);
  const replan = deployedPlanner(job);
  const isLoss = ({ code }: Difference): boolean => code === 'lost';
  const comparisons = plans.flatMap((plan): Comparison[] => {
    const { workload, skipped } = plan;
    const twins = became(workload);
    if (twins.length === 0) {
      if (target.via || build.failure !== undefined) return [compareWorkload(plan, undefined)];
      const isReplaced = strangers.some(({ kind, name }) => kind === workload.kind && name === workload.name);
      return isReplaced ? [{ ...notCompared(plan), unread: [replacedIn(deployer, workload)] }] : [];
    }
    return twins.map((rendered, index) => {
      const had = before.became(workload)[index];
      const asDeployed = compareWorkload(had ? replan(workload, had) : plan, rendered).differences;
      // With `via`, what the files have must arrive too. What a deployer adds is its own business.
      const ofSource = target.via ? compareWorkload(plan, rendered).differences.filter(isLoss) : [];
      const all = new Map([...ofSource, ...asDeployed].map((each) => [each.text, each]));
      const differences = skipped ? [] : [...all.values()].filter(({ code }) => code !== 'unwanted');
      const withheld = plan.slots.some(changesSlot)
        ? holders(workload).flatMap((each) => deployer.withholds?.(each) ?? [])
        : [];
      const losesEntry = differences.length > 0 && asDeployed.some(isLoss);
      return { plan, rendered, differences, unread: withheld, losesEntry };
    });
  });
  const doubts = [...deployer.findings, ...(build.doubts ?? [])];
  if (comparisons.length > 0) findings.push(...doubts);
  return { deployer, comparisons, unread: doubts, manifests: () => manifestsOf(build, deployer, follow) };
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
  const dropsOutput = !job.route.editsSource && ignoredBy?.(physicalPath(job.folder)) !== undefined;
  const isOurs = standing === 'named' || (standing === 'certain' && (worksWithout || dropsOutput));
  if (!isOurs) return isOpaque ? findings : [unreadDeployer(deployer, failure)];
  noteFailure(job, failure, deployer);
  return undefined;
}
