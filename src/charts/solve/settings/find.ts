import { TOLERATIONS } from '../../../fields/tolerations/index.js';
import { formatPath, type Path } from '../../../kube/path.js';
import type { Assignment, Spelling } from '../../../kube/values.js';
import type { ReleaseProbe } from '../../probe/probe.js';
import { type Candidate, isGuess, nameOf } from '../../probe/questions.js';
import { ReachFinder } from '../finder.js';
import type { Echo, Reach } from '../reach.js';
import type { Task } from '../search.js';
import { candidatesFor } from '../solve.js';

/** A value whose tolerations go to something other than a rendered pod: most often, to an operator. */
export interface Setting {
  path: Path;
  as: Spelling;
  /** The fields in which its marker shows. */
  echoes: Echo[];
  reachesPods: boolean;
  /** The spec's `paths` names it. */
  isDeclared?: true;
  /** The values hold a list there, and the chart fails on one. */
  failsAsList?: true;
  /** It counts only with this other value. */
  behind?: Assignment;
}

export interface FoundSettings {
  settings: Setting[];
  /** Values that no template reads, and that show only in a copy of all the values. */
  stored: Setting[];
}

function settingsIn({ candidates, slots, echoes }: Reach): Map<string, Setting> {
  const reaching = new Set([...slots.values()].flatMap(({ paths }) => paths));
  const settings = candidates.map((each) => ({
    path: each.path,
    as: each.spelling,
    echoes: echoes.get(each) ?? [],
    reachesPods: reaching.has(each),
  }));
  return new Map(settings.map((each) => [nameOf(each), each]));
}

/** What each candidate feeds. One that the chart prints as `map[...]` is asked again, as text. */
async function trace(
  probe: ReleaseProbe,
  pool: readonly Candidate[],
  base: readonly Assignment[] = [],
): Promise<Map<string, Setting>> {
  if (pool.length === 0) return new Map();
  const finder = new ReachFinder(probe, TOLERATIONS, base);
  const reach = await finder.find(pool);
  const settings = settingsIn(reach);
  // Where a list fails, text may get through as one long string, which no operator takes for a list.
  for (const { path, spelling, isList } of pool) {
    const setting = settings.get(formatPath(path));
    if (!setting || !isList || setting.as === spelling) continue;
    settings.set(formatPath(path), { ...setting, as: spelling, failsAsList: true });
  }
  const asText = reach.candidates
    .filter(
      (each) => each.evidence !== 'declared' && reach.echoes.get(each)?.some(({ isGarbled }) => isGarbled),
    )
    .filter((each) => !settings.get(nameOf(each))?.reachesPods)
    .map((each) => ({ ...each, spelling: each.isList ? ('taint-list' as const) : each.stringSpelling }));
  return asText.length > 0 ? new Map([...settings, ...settingsIn(await finder.find(asText))]) : settings;
}

/** The settings that the spec names, whatever they turn out to feed. */
export async function declaredSettings(probe: ReleaseProbe, declared: Candidate[]): Promise<Setting[]> {
  const traced = await trace(probe, declared);
  return declared.map((candidate) => ({
    echoes: [],
    reachesPods: false,
    ...traced.get(nameOf(candidate)),
    path: candidate.path,
    as: candidate.spelling,
    isDeclared: true,
  }));
}

const feedsSomething = ({ echoes }: Setting): boolean => echoes.some(({ isDump }) => !isDump);

/** Finds a chart's settings. `failing` are the paths that the search for its pods gave up. */
export async function findSettings(task: Task, failing: readonly string[] = []): Promise<FoundSettings> {
  const { probe } = task;
  const { candidates } = await probe.survey(TOLERATIONS);
  // That search marks these first, so most charts need no render for this.
  const pool = (await candidatesFor(task, TOLERATIONS)).usable.filter((each) => !isGuess(each));
  const traced = await trace(probe, pool);
  const isIdle = (each: Candidate): boolean => {
    const setting = traced.get(nameOf(each));
    return !each.isSwitchedOff && !setting?.reachesPods && !(setting && feedsSomething(setting));
  };
  const tried = new Set([...pool.map(nameOf), ...failing]);
  const others = candidates.filter(
    (each) => !tried.has(nameOf(each)) && (each.evidence === 'named' || each.readBy) && isIdle(each),
  );
  for (const [name, setting] of await trace(probe, others)) traced.set(name, setting);

  const dormant = candidates.filter((each) => each.switch && isIdle(each));
  const switches = dormant.flatMap((each) => each.switch ?? []);
  const woken = await trace(probe, dormant, switches);
  for (const candidate of dormant) {
    const setting = woken.get(nameOf(candidate));
    // A switch that brings a whole object along turns a part on, and that part is off.
    if (setting?.echoes.some(({ kind }) => kind === 'echo') && !setting.reachesPods)
      traced.set(nameOf(candidate), { ...setting, behind: candidate.switch });
  }

  const feeding = [...traced.values()].filter(feedsSomething);
  // Beside a `tolerations` list, a `toleration` is one field of one entry.
  const hasPlural = (setting: Setting): boolean =>
    feeding.some((other) => nameOf(other) === `${nameOf(setting)}s`);
  const unread = candidates.filter((each) => !each.readBy && isIdle(each));
  return {
    settings: feeding
      .filter((each) => !hasPlural(each))
      .map((each) => ({ ...each, echoes: each.echoes.filter(({ isDump }) => !isDump) })),
    stored: unread
      .flatMap((each) => traced.get(nameOf(each)) ?? [])
      .filter(({ echoes }) => echoes.length > 0),
  };
}
