import { type Diagnostic, error, holding, isError, warning } from '../diagnostics/diagnostic.js';
import { allOrFail, throwOnErrors } from '../diagnostics/failure.js';
import { listed } from '../diagnostics/format.js';
import { doubtAbout } from '../fields/field.js';
import { type Labels } from '../kube/toleration.js';
import { describe, type Workload } from '../kube/workload.js';
import { cautions } from '../plan/cautions.js';
import { matches } from '../plan/match.js';
import type { WorkloadPlan } from '../plan/model.js';
import { type Intent, planner } from '../plan/plan.js';
import { followed, type Follower } from '../prove/as-deployed.js';
import { buildDeployer, type Deployer, withoutOrphans } from '../repo/deployer.js';
import { deployersOf } from '../repo/deployers.js';
import { bareTreeOf, type Job } from '../repo/job.js';
import type { Layer, Target } from '../spec/model.js';

/** A workload as one deployer builds it. */
interface Copy {
  deployer: Deployer;
  workload: Workload;
}

const doesMoreThanAdd = ({ remove = [], settings = {} }: Layer): boolean =>
  remove.length > 0 || Object.values(settings).some(Boolean);

/** Returns the copies of a workload. Nothing is built for a spec that only adds the same tolerations to all. */
export async function copiesIn(
  job: Job,
  paths: readonly string[],
  follow: Follower,
): Promise<(workload: Workload) => Copy[]> {
  const {
    run,
    target: { layers, rules, selected },
  } = job;
  const isNeeded =
    [...rules, ...(run.spec.accept ?? [])].some(({ match }) => match?.namespace) ||
    (selected && rules.length > 0) ||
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

/** One change serves all copies. `problems` gets why it cannot: a rule tells them apart, or a patch is in the way. */
function planCopies(
  { target }: Job,
  source: Workload,
  copies: readonly Copy[],
  problems: Diagnostic[],
): WorkloadPlan[] {
  const forms = copies.map(({ deployer, workload: { name, namespace, labels } }) => ({
    namespace: namespace ?? deployer.namespace ?? 'default',
    // A source that the spec names is compared as it renders by itself.
    ...(target.selected && { name, labels: { ...labels, ...(deployer.labels as Labels) } }),
  }));
  for (const { match, at } of target.rules) {
    const others = copies.filter(
      (_, index) => !matches(match, { ...source, deployedAs: forms.slice(index, index + 1) }),
    );
    if (others.length === 0 || others.length === copies.length) continue;
    const places = listed([...new Set(others.map(({ deployer }) => deployer.name))]);
    const message = `a rule matches ${describe(source)} only as some deploy it, and a change to it would also reach ${places}`;
    problems.push(error('deployers-differ', message, 'match it as it is written, or use "select"', at));
  }
  if (forms.length > 0) source.deployedAs = forms;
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

function unpinned(target: Target): Intent {
  const without = (layer: Layer): Layer => ({ ...layer, settings: undefined });
  const rules = target.rules.map((rule) => ({ ...rule, layer: without(rule.layer) }));
  return { ...target, layers: target.layers.map(without), rules };
}

/** A selected workload that cannot run where it is sent holds its target. Once that is accepted, it gets the tolerations alone. */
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
    const errors = problems.slice(known).filter(isError);
    const isClash = errors.length > 0 && errors.every(({ code }) => code === 'pool-clash');
    if (!target.selected || !isClash) return { ...own, deployed };
    const doubts = errors.map((each) => holding(doubtAbout(workload, { ...each, severity: 'warning' })));
    problems.splice(known, Infinity, ...doubts);
    return planner(unpinned(target), problems)(workload);
  });
  throwOnErrors(problems);
  findings.push(...problems, ...cautions(plans, target));
  if (workloads.length === 0 && !target.selected) {
    const fix = 'check the source. If it has a custom resource that makes pods, add that to "kinds"';
    findings.push(warning('nothing-selected', 'the source has no workloads', fix, target.at));
  }
  return plans;
}
