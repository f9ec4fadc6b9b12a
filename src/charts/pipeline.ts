import { warning } from '../diagnostics/diagnostic.js';
import { allOrFail } from '../diagnostics/failure.js';
import { writeForm } from '../forms/index.js';
import type { Layout } from '../forms/layout.js';
import { showPath } from '../io/paths.js';
import { isInList } from '../kube/values.js';
import { withDeployers } from '../prove/objects.js';
import { asDeployed } from '../prove/rendering.js';
import { deployersOf, type Deployer } from '../repo/deployers.js';
import { valuesFileOf, type Emitted, type Job, type Planned } from '../repo/job.js';
import { wiringNotChecked } from '../repo/wiring.js';
import { checkRelease, checkUnseen } from './check.js';
import { planUnseen } from './declared.js';
import { planRelease } from './planning.js';
import type { Release } from './release.js';
import type { Description, Outcome, ReleaseSource } from './source.js';
import { loadValues, mergeValues } from './values.js';
import { openView, writable, type View } from './view.js';

function emitted(view: View, outcome: Outcome, layout: Layout): Emitted {
  const { job, source, description, stacked, release } = view;
  const output = writeForm(job.target, description.home.changes(outcome), layout);
  return { ...output, wiring: source.wiring(Boolean(stacked.ours), release) };
}

/** The deployers to check, with a word on output of which nothing shows that it is deployed. */
async function deployersToCheck({ job, source, stacked }: View): Promise<Deployer[]> {
  const deployers = await deployersOf(job);
  const line = deployers.length === 0 && !source.isByHand && source.wiring(Boolean(stacked.ours));
  if (line && job.target.emit === 'values') {
    const message = `not checked: that ${showPath(valuesFileOf(job))} is deployed. The release does not list it`;
    job.findings.push(warning('wiring-not-checked', message, line, job.target.at));
  } else if (line) job.findings.push(wiringNotChecked(job));
  return deployers;
}

/** Sets the declared paths without rendering. */
function unrendered(view: View): Planned {
  const { job, stacked, defaults } = view;
  const values = mergeValues(defaults ?? {}, loadValues(stacked.values));
  const { blind, assignments } = planUnseen(job, values, defaults !== undefined);
  return {
    plans: [],
    blind,
    emit: async (layout) =>
      emitted(view, { assignments: writable(view, assignments, values), patches: [] }, layout),
    async render() {
      for (const deployer of await deployersToCheck(view)) await checkUnseen(view, assignments, deployer);
      return undefined;
    },
  };
}

async function rendered(view: View, release: Release): Promise<Planned> {
  const { job, source, description } = view;
  const planned = await planRelease(job, release, description);
  const { probe, plans, blind } = planned;
  return {
    plans,
    blind,
    async emit(layout) {
      const { assignments, remainders, findings } = await planned.output();
      job.findings.push(...findings);
      const allValues = assignments.some(({ path }) => isInList(path)) ? await probe.values() : {};
      const short = remainders
        .map(({ plan }) => plan)
        .filter(({ workload }) => workload.name !== null && !workload.unstableName);
      const patches = description.home.patchesFor(short, probe.workloads);
      return {
        ...emitted(view, { assignments: writable(view, assignments, allValues), patches }, layout),
        probed: true,
      };
    },
    async render() {
      const { comparisons } = await checkRelease(view, planned);
      if (source.follow) return withDeployers(job, comparisons, source.follow(probe.workloads));
      const sound = new Set(
        comparisons.filter(({ differences }) => differences.length === 0).map(({ plan }) => plan),
      );
      const deployed = await allOrFail(
        (await deployersToCheck(view)).map((deployer) => checkRelease(view, planned, deployer)),
      );
      return [
        { comparisons },
        ...deployed.map((each) => ({
          comparisons: each.comparisons.filter(({ plan }) => sound.has(plan)).map(asDeployed),
        })),
      ];
    },
  };
}

/** The one way from a chart release, whoever describes it, to a plan. */
export async function planReleaseSource(job: Job, source: ReleaseSource): Promise<Planned> {
  const [description] = await source.before();
  const view = await openView(job, source, description as Description);
  return view.release ? rendered(view, view.release) : unrendered(view);
}
