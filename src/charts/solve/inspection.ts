import { TOLERATIONS } from '../../fields/tolerations/index.js';
import { formatPath } from '../../kube/path.js';
import type { ChartProbe } from '../probe/questions.js';
import { ReachFinder, type Broken } from './finder.js';
import type { Reach } from './reach.js';
import { guessesFor } from './search.js';

export interface Inspection {
  /** For each workload of the probe. */
  workloads: { paths: string[]; fallbacks: string[] }[];
  /** Paths that the chart names, and that fail or misplace their value. */
  broken: Broken[];
}

const MAX_FALLBACK_DEPTH = 3;

/** Which values path reaches which pod, and which paths those hide. */
export async function inspectChart(probe: ChartProbe): Promise<Inspection> {
  const finder = new ReachFinder(probe, TOLERATIONS, []);
  const pathsOf = (reach: Reach): string[][] =>
    probe.workloads.map(({ slots }) => [
      ...new Set(
        slots.flatMap((slot) => reach.slots.get(slot)?.paths.map(({ path }) => formatPath(path)) ?? []),
      ),
    ]);
  const candidates = await probe.candidates(TOLERATIONS);
  const named = candidates.filter(({ evidence }) => evidence === 'named');

  let pool = named;
  let paths = pathsOf(await finder.find(named));
  for (const evidence of ['likely', 'possible'] as const) {
    // A pod that shares its path may have one of its own. Remote guesses are only for pods that have none.
    const isEnough = (path: string): boolean =>
      evidence === 'possible' || paths.filter((own) => own.includes(path)).length === 1;
    const lacking = [...paths.keys()].filter((index) => !paths[index]?.some(isEnough));
    pool = [
      ...pool,
      ...(await guessesFor(
        probe,
        TOLERATIONS,
        candidates.filter((each) => each.evidence === evidence),
        lacking,
      )),
    ];
    paths = pathsOf(await finder.find(pool));
  }

  const fallbacks = paths.map((): string[] => []);
  for (let [depth, winners] = [0, paths.flat()]; depth < MAX_FALLBACK_DEPTH && winners.length > 0; depth++) {
    // A shared path stays in while a narrower one is taken out, since it may be what that one hides.
    const width = (path: string): number => winners.filter((each) => each === path).length;
    const narrowest = Math.min(...winners.map(width));
    pool = pool.filter(({ path }) => width(formatPath(path)) !== narrowest);
    const next = pathsOf(await finder.find(pool));
    next.forEach((own, index) =>
      fallbacks[index]?.push(
        ...own.filter((path) => !paths[index]?.includes(path) && !fallbacks[index]?.includes(path)),
      ),
    );
    winners = next.flat();
  }
  return {
    workloads: paths.map((own, index) => ({ paths: own, fallbacks: fallbacks[index] ?? [] })),
    broken: finder.faulty,
  };
}
