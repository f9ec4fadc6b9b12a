import { allOrFail } from '../../diagnostics/failure.js';
import { ancestorsOf, isWithin, physicalPath } from '../../io/paths.js';
import { deployedIn, deploysFrom } from '../../repo/deployed.js';
import type { Job } from '../../repo/job.js';
import { Repository } from '../../repo/repository.js';
import type { Unit } from '../../repo/unit.js';
import type { World } from '../../repo/world.js';
import { readSource } from '../../sources/index.js';
import { asJob } from '../jobs.js';
import type { Run } from '../run.js';
import { isIgnored, readWorld } from '../world.js';
import { coverageOf } from './coverage.js';

export interface Gaps {
  world: World;
  gaps: Unit[];
  covered: Unit[];
  ignored: Unit[];
  /** The component that has a unit. For a gap, it is one whose output the deployer does not take. */
  jobs: Map<Unit, Job>;
}

/** The whole repository where its deployers take what the spec is about, and else the folder that holds all of that. */
async function scopeOf(run: Run, repository: Repository): Promise<string> {
  const sources = run.spec.targets
    .flatMap(({ source }) => source.paths.map(({ path }) => physicalPath(path)))
    .filter((path) => isWithin(path, repository.root));
  const folder =
    ancestorsOf(repository.start).find((each) => sources.every((path) => isWithin(path, each))) ??
    repository.root;
  return deploysFrom(await deployedIn(repository, run), folder) ? repository.root : folder;
}

/** Holds all that the repository deploys against the components of a spec. No chart is needed for that. */
export async function findGaps(run: Run, scope?: string): Promise<Gaps> {
  const { folder, targets } = run.spec;
  run.followsAll = true;
  const world = await readWorld(
    run,
    scope ?? (await scopeOf(run, new Repository(folder, folder, run))),
    true,
    [],
  );
  const readings = await allOrFail(
    targets.map((target) => asJob(run, target, async (job) => ({ job, yielded: await readSource(job) }))),
  );
  const result: Gaps = { world, gaps: [], covered: [], ignored: [], jobs: new Map() };
  for (const unit of world.units.filter(({ workload, release, doubt }) => workload ?? release ?? doubt)) {
    const coverage = isIgnored(unit, run) ? undefined : coverageOf(unit, readings);
    if (coverage?.job) result.jobs.set(unit, coverage.job);
    (coverage ? (coverage.isCovered ? result.covered : result.gaps) : result.ignored).push(unit);
  }
  return result;
}
