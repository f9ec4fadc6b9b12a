import { join } from 'node:path';
import { warning, type Diagnostic } from '../../diagnostics/diagnostic.js';
import { allOrFail } from '../../diagnostics/failure.js';
import { isWithin, physicalPath, posixRelative } from '../../io/paths.js';
import { deployedIn, deploysFrom } from '../../repo/deployed.js';
import type { Job } from '../../repo/job.js';
import { anyMatches, PathGlob, withFolders } from '../../repo/path-globs.js';
import { ancestorsOf, Repository } from '../../repo/repository.js';
import { readSource } from '../../sources/index.js';
import { discover, type Discovery } from '../init/discover.js';
import { asJob } from '../jobs.js';
import type { Run } from '../run.js';
import { coverageOf } from './coverage.js';
import { Inventory } from './inventory.js';
import { chartFolderOf, type Item } from './item.js';

/** Something that is deployed, and that no component covers. */
export interface Gap extends Item {
  /** The component that has it, where its deployer does not take that component's output. */
  unwired?: Job;
}

export interface Gaps {
  gaps: Gap[];
  covered: Item[];
  ignored: Item[];
  discovery: Discovery;
  /** Physical. */
  specFolder: string;
  /** Whether the spec's `ignore` takes in a physical path. */
  isIgnored(path: string): boolean;
  findings: Diagnostic[];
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
export async function findGaps(run: Run): Promise<Gaps> {
  const { folder, targets, ignore = [] } = run.spec;
  run.followsAll = true;
  const repository = new Repository(folder, folder, run);
  const discovery = await discover(await scopeOf(run, repository), run);
  const named = targets.flatMap(({ via }) =>
    via && run.files.kindOf(via.path) === 'folder' ? physicalPath(via.path) : [],
  );
  const items = await new Inventory(discovery, repository, run, await run.deployerReaders()).items(
    named,
    (done, total) => run.advance({ done, total, active: ['building what is deployed'] }),
  );
  const readings = await allOrFail(
    targets.map((target) => asJob(run, target, async (job) => ({ job, yielded: await readSource(job) }))),
  );

  const globs = ignore.map(({ glob }) => new PathGlob(glob));
  const isIgnored = (path: string): boolean =>
    globs.length > 0 && anyMatches(globs, withFolders(posixRelative(repository.start, path)));
  const result: Gaps = {
    gaps: [],
    covered: [],
    ignored: [],
    discovery,
    specFolder: repository.start,
    isIgnored,
    findings: [],
  };
  for (const item of items) {
    const places = [item.path, item.deployer?.path, chartFolderOf(item)];
    if (places.filter((path) => path && isIgnored(path)).length > 0) {
      result.ignored.push(item);
      continue;
    }
    const { isCovered, unwired } = coverageOf(item, readings);
    if (isCovered) result.covered.push(item);
    else result.gaps.push({ ...item, unwired });
  }
  const { repo } = discovery.survey;
  if (globs.some(({ isUsed }) => !isUsed))
    for (const file of [...repo.files, ...repo.programs]) isIgnored(join(repo.root, file));
  for (const [index, { glob, at }] of ignore.entries()) {
    const fix = "correct it, or take it out. Its paths are relative to the spec's folder";
    if (!globs[index]?.isUsed)
      result.findings.push(
        warning('ignore-matches-nothing', `"${glob}" under ignore matches no file`, fix, at),
      );
  }
  return result;
}
