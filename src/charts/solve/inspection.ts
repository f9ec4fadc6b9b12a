import { TOLERATIONS } from '../../fields/tolerations/index.js';
import { formatPath } from '../../kube/path.js';
import type { ReleaseProbe } from '../probe/probe.js';
import { nameOf } from '../probe/questions.js';
import { type Broken, ReachFinder } from './finder.js';
import type { Reach } from './reach.js';
import { guessesFor } from './search.js';

interface Inspection {
  /** For each workload of the probe. */
  workloads: { paths: string[]; fallbacks: string[] }[];
  /** Paths that the chart names, and that fail or misplace their value. */
  broken: Broken[];
}

const MAX_FALLBACK_DEPTH = 3;

/** Which values path reaches which pod, and which paths those hide. */
export async function inspectChart(probe: ReleaseProbe): Promise<Inspection> {
  const finder = new ReachFinder(probe, TOLERATIONS, []);
  const pathsOf = (reach: Reach): string[][] =>
    probe.workloads.map(({ slots }) => [
      ...new Set(slots.flatMap((slot) => reach.slots.get(slot)?.paths.map(nameOf) ?? [])),
    ]);
  const { candidates } = await probe.survey(TOLERATIONS);

  let pool = candidates.filter(({ evidence }) => evidence === 'named');
  let paths = pathsOf(await finder.find(pool));
  for (const evidence of ['likely', 'possible'] as const) {
    // A pod that shares its path may have one of its own. Remote guesses are only for pods that have none.
    const isEnough = (path: string): boolean =>
      evidence === 'possible' || paths.filter((own) => own.includes(path)).length === 1;
    const lacking = probe.workloads.filter((_, index) => !paths[index]?.some(isEnough));
    const guesses = candidates.filter((each) => each.evidence === evidence);
    pool = [...pool, ...(await guessesFor({ probe, field: TOLERATIONS }, guesses, lacking))];
    paths = pathsOf(await finder.find(pool));
  }

  const workloads = paths.map((own) => ({ paths: own, fallbacks: [] as string[] }));
  for (let [depth, winners] = [0, paths.flat()]; depth < MAX_FALLBACK_DEPTH && winners.length > 0; depth++) {
    // A shared path stays in while a narrower one is taken out, since it may be what that one hides.
    const width = (path: string): number => winners.filter((each) => each === path).length;
    const narrowest = Math.min(...winners.map(width));
    pool = pool.filter(({ path }) => width(formatPath(path)) !== narrowest);
    const next = pathsOf(await finder.find(pool));
    for (const [index, { paths: own, fallbacks }] of workloads.entries())
      fallbacks.push(
        ...(next[index] ?? []).filter((path) => !own.includes(path) && !fallbacks.includes(path)),
      );
    winners = next.flat();
  }
  return { workloads, broken: finder.faulty };
}
