import { join } from 'node:path';
import { InputError, isToolMissing } from '../../diagnostics/failure.js';
import { digest } from '../../io/cache.js';
import { Files } from '../../io/files.js';
import { kindOf } from '../../io/read.js';
import type { ClusterFacts } from '../../kube/admitted.js';
import { isData } from '../../kube/path.js';
import type { Snapshot } from '../../place/snapshot.js';
import { factsOfCluster } from '../../repo/cluster-facts.js';
import { isAnswer } from '../../repo/deployer.js';
import { namedPaths } from '../../repo/job.js';
import { readSource } from '../../sources/index.js';
import type { Spec, Target } from '../../spec/model.js';
import { SELECT } from '../../spec/select.js';
import { asJob, inTurns } from '../jobs.js';
import { DEFAULT_SPEC, loadSpec } from '../load-spec.js';
import type { Run, SpecOptions } from '../run.js';

// What a tree of files deploys, whatever a spec asks for.

export const SELECTS_ALL = 'tolerations: []\ncomponents: {all: {select: all}}';

/** A snapshot of a target. One that has failed throws when its workloads are asked for. */
export interface Seen extends Snapshot {
  target: Target;
  clusters: string[];
  facts?: ClusterFacts;
  hasFailed?: true;
}

/** With no spec named and none here, one that says nothing. */
export const orNoSpec = <Options extends SpecOptions>(options: Options): Options =>
  (options.spec ?? options.text) === undefined && !kindOf(DEFAULT_SPEC)
    ? { ...options, text: SELECTS_ALL }
    : options;

/** Has a spec take every unit that none of its components names. */
export async function selectAll(spec: Spec): Promise<void> {
  const { selectors } = await loadSpec(join(spec.folder, DEFAULT_SPEC), SELECTS_ALL, new Files());
  Object.assign(spec, { selectors, isSurvey: true });
}

/** The texts of the files that a target names, or that its units are in. */
export const textsOf = (target: Target, { files }: Run): unknown[] =>
  [...namedPaths(target), ...(target.selected?.files ?? [])].map(
    (path) => files.kindOf(path) === 'file' && files.peek(path),
  );

async function snapshotTarget(run: Run, target: Target): Promise<Seen[]> {
  const { selected, environment, source } = target;
  const known = selected?.clusters ?? [environment ?? source.environment ?? []].flat();
  try {
    const all = await asJob(run, target, async (job) => {
      if (source.type === SELECT) throw new InputError(job.findings);
      const snapshots = (await (await readSource(job)).snapshots?.()) ?? [];
      return Promise.all(
        snapshots.map(async (each) => ({ ...each, facts: await factsOfCluster(job, each.deployer) })),
      );
    });
    const unclaimed = known.filter((name) => all.every(({ deployer }) => deployer?.clusterName !== name));
    const clustersOf = ({ deployer }: Snapshot, index: number): string[] =>
      deployer?.clusterName
        ? [deployer.clusterName, ...(selected && index === 0 ? unclaimed : [])]
        : unclaimed;
    return all.map((each, index) => ({ ...each, target, clusters: clustersOf(each, index) }));
  } catch (failure) {
    if (!isAnswer(failure) || isToolMissing(failure)) throw failure;
    // With `emit: auto`, it may be only the form that does not suit.
    const emit = target.routes?.[target.routes.indexOf(target.emit) + 1];
    if (emit) return snapshotTarget(run, { ...target, emit });
    const inputs = [failure.diagnostics.map(({ code }) => code), textsOf(target, run)];
    return [{ target, clusters: known, hasFailed: true, inputs, workloads: () => Promise.reject(failure) }];
  }
}

export const survey = (run: Run, targets = run.targets): Promise<Seen[]> =>
  inTurns(targets, (target) => snapshotTarget(run, target));

/** Equal for the same data in any copy of the repository. `asHere` spells the paths of a copy as those of the original. */
export function fingerprintOf(data: unknown, asHere = (text: string): string => text): string {
  const withoutPositions = (key: string, value: unknown): unknown =>
    key === 'at' && isData(value) && 'line' in value ? undefined : value;
  return digest([asHere(JSON.stringify(data, withoutPositions))]);
}
