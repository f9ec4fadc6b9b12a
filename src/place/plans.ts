import { type Diagnostic, error, isError, warning } from '../diagnostics/diagnostic.js';
import { allOrFail, throwOnErrors } from '../diagnostics/failure.js';
import { listed } from '../diagnostics/format.js';
import { doubtAbout } from '../fields/field.js';
import { describe, type Workload } from '../kube/workload.js';
import { cautions } from '../plan/cautions.js';
import { matches } from '../plan/match.js';
import type { WorkloadPlan } from '../plan/model.js';
import { planner } from '../plan/plan.js';
import { followed, type Follower } from '../prove/as-deployed.js';
import { buildDeployer, type Deployer, withoutOrphans } from '../repo/deployer.js';
import { deployersOf } from '../repo/deployers.js';
import { bareTreeOf, type Job } from '../repo/job.js';
import type { Layer } from '../spec/model.js';

/** A workload as one deployer builds it. */
interface Copy {
  deployer: Deployer;
  workload: Workload;
}

const doesMoreThanAdd = ({ remove = [], settings = {} }: Layer): boolean =>
  remove.length > 0 || Object.values(settings).some(Boolean);

/** Returns the copies of a workload. Nothing is built for a spec that only adds tolerations, whatever the namespace. */
export async function copiesIn(
  job: Job,
  paths: readonly string[],
  follow: Follower,
): Promise<(workload: Workload) => Copy[]> {
  const {
    run,
    target: { layers, rules },
  } = job;
  const isNeeded =
    [...rules, ...(run.spec.accept ?? [])].some(({ match }) => match?.namespace) ||
    [...layers, ...rules.map(({ layer }) => layer)].some(doesMoreThanAdd);
  const deployers =
    isNeeded && paths.length > 0 ? withoutOrphans((await deployersOf(job, paths)).judged) : [];
  const builds = await allOrFail(
    deployers.map(async (deployer) => {
      const build = await buildDeployer(deployer, bareTreeOf(job));
      return { deployer, ...followed(build, follow, run.kinds) };
    }),
  );
  return (source) =>
    builds.flatMap(({ deployer, became }) => became(source).map((workload) => ({ deployer, workload })));
}

/** One change serves all copies. `problems` gets why it cannot: a rule tells their namespaces apart, or a patch is in the way. */
function planCopies(
  { target }: Job,
  source: Workload,
  copies: readonly Copy[],
  problems: Diagnostic[],
): WorkloadPlan[] {
  const spaces = copies.map(
    ({ deployer, workload }) => workload.namespace ?? deployer.namespace ?? 'default',
  );
  for (const { match, at } of target.rules) {
    const others = spaces.filter((each) => !matches(match, { ...source, landsIn: [each] }));
    if (others.length === 0 || others.length === spaces.length) continue;
    const message = `a rule matches ${describe(source)} by its namespace, and a change to it would also reach ${listed([...new Set(others)])}`;
    problems.push(error('deployers-differ', message, 'match it by its name, or use "select"', at));
  }
  if (spaces.length > 0) source.landsIn = [...new Set(spaces)];
  return copies.map(({ deployer, workload: { slots } }) => {
    const own: Diagnostic[] = [];
    const plan = planner(target, own)({ ...source, slots });
    const placed = (each: Diagnostic): Diagnostic => ({
      ...each,
      message: `in ${deployer.name}, ${each.message}`,
    });
    problems.push(
      ...own
        .filter(({ code }) => code === 'pool-clash')
        .filter(isError)
        .map(placed),
    );
    return plan;
  });
}

/** Nobody has named a selected workload, so one that cannot have what is asked stops no other. */
export function planWorkloads(
  job: Job,
  workloads: readonly Workload[],
  copiesOf: (workload: Workload) => Copy[] = () => [],
): WorkloadPlan[] {
  const { target, findings } = job;
  const problems: Diagnostic[] = [];
  const plan = planner(target, problems);
  const plans = workloads.map((workload): WorkloadPlan => {
    const known = problems.length;
    const ofCopies: Diagnostic[] = [];
    const deployed = planCopies(job, workload, copiesOf(workload), ofCopies);
    const own = plan(workload);
    if (!problems.slice(known).some(isError)) problems.push(...ofCopies);
    if (!target.selected || !problems.slice(known).some(isError)) return { ...own, deployed };
    const errors = problems.splice(known).filter(isError);
    problems.push(...errors.map((each) => doubtAbout(workload, { ...each, severity: 'warning' })));
    return { ...planner({ layers: [], rules: [] }, [])(workload), skipped: true, isRefused: true };
  });
  throwOnErrors(problems);
  findings.push(...problems, ...cautions(plans, target));
  if (workloads.length === 0 && !target.selected) {
    const fix = 'check the source. If it has a custom resource that makes pods, add that to "kinds"';
    findings.push(warning('nothing-selected', 'the source has no workloads', fix, target.at));
  }
  return plans;
}
