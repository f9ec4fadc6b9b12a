import { InputError } from '../../../diagnostics/failure.js';
import { takesOut } from '../../../fields/tolerations/merge.js';
import { spell, unspell } from '../../../fields/tolerations/spelling.js';
import { formatPath, getAt, startsWith, type Data } from '../../../kube/path.js';
import type { Assignment } from '../../../kube/values.js';
import type { ChartProbe } from '../../probe/questions.js';
import { solve, type Solution, type SolveOptions } from '../solve.js';
import type { Setting } from './find.js';
import { entriesFor, listsOf, shortfallOf } from './lists.js';
import { FAILS_RENDER, objectionsTo, type Objection, type Standard } from './proof.js';

/** What became of a setting that the values for the pods do not serve. */
export interface Verdict {
  setting: Setting;
  isSet: boolean;
  /** Why it cannot be set, reading on from its path. Without one, a render has proved it. */
  refusal?: string;
}

export interface Task extends Standard {
  probe: ChartProbe;
  options: SolveOptions;
  /** The chart's defaults and the user's values. */
  values: Data;
  /** Whether to set a setting that proves sound, or only to name it. */
  isWanted(setting: Setting): boolean;
}

function assignmentsFor(setting: Setting, { values, layers }: Task): Assignment[] {
  const { path, as } = setting;
  const entries = entriesFor(setting, unspell(getAt(values, path), as) ?? [], layers);
  // An empty list would wipe the chart's own, so it is written only where the spec takes entries out.
  return entries.length > 0 || takesOut(layers) ? [{ path, value: spell(entries, as) }] : [];
}

const isAssigned = ({ path }: Setting, { assignments }: Solution): boolean =>
  assignments.some((each) => startsWith(path, each.path));

/** What rules a setting out before any render. */
function obstacleTo(setting: Setting, task: Task): string | undefined {
  const { path, as, behind, isDeclared } = setting;
  if (!unspell(getAt(task.values, path), as)) return 'holds something other than tolerations';
  if (isDeclared) return undefined;
  if (path.some((step) => String(step).startsWith('_'))) return 'is private to the chart';
  if (setting.failsAsList) return FAILS_RENDER;
  if (behind) return `has an effect only with ${formatPath(behind.path)}: ${behind.value}`;
  if (isAssigned(setting, task.plain)) return 'also feeds pods for which the spec asks something else';
  if (listsOf(setting).length === 0) return 'is rendered in a way that tolerate cannot read back';
  try {
    assignmentsFor(setting, task);
    return undefined;
  } catch (failure) {
    if (!(failure instanceof InputError)) throw failure;
    return `takes taints, and ${failure.diagnostics[0]?.message}`;
  }
}

/** One setting for each list that is still short: a declared one, or else the narrowest. */
function needed(settings: readonly Setting[], task: Task): Setting[] {
  const { plain, layers } = task;
  const cost = (setting: Setting): number[] => [
    Number(!setting.isDeclared),
    Number(obstacleTo(setting, task) !== undefined),
    Number(setting.reachesPods),
    listsOf(setting).length,
  ];
  const byCost = (a: Setting, b: Setting): number =>
    cost(a).reduce((order, part, index) => order || part - (cost(b)[index] ?? 0), 0);
  const served = new Set<string>();
  return settings.toSorted(byCost).filter((setting) => {
    const lists = listsOf(setting);
    const isOpen = lists.some(
      (list) => !served.has(list.place) && shortfallOf(list, plain.sideEffects, layers).length > 0,
    );
    for (const { place } of lists) served.add(place);
    if (setting.isDeclared) return true;
    return lists.length > 0 ? isOpen : !isAssigned(setting, plain);
  });
}

/** Renders the values for the pods together with these settings. */
async function tryOut(settings: readonly Setting[], task: Task): Promise<[Solution, Objection[]]> {
  const { probe, plans, options, plain } = task;
  // A pod that a setting reaches is served through it, or it would get our entries twice.
  const preferred = settings
    .filter((each) => each.reachesPods && !isAssigned(each, plain))
    .map(({ path }) => path);
  const base = preferred.length > 0 ? await solve(probe, plans, { ...options, preferred }) : plain;
  const assignments = [
    ...base.assignments,
    ...settings.filter((each) => !isAssigned(each, base)).flatMap((each) => assignmentsFor(each, task)),
  ];
  const trial = await probe.attempt(assignments, true);
  const outcome = trial.ok && { rendered: trial.workloads, sideEffects: trial.sideEffects };
  return [{ ...base, assignments, ...outcome }, objectionsTo(trial, settings, task)];
}

/** Proves each setting that is needed, and adds those that are wanted to the values for the pods. */
export async function settle(
  settings: readonly Setting[],
  task: Task,
): Promise<{ solution: Solution; verdicts: Verdict[] }> {
  const open = needed(settings, task);
  const refusals = new Map(open.map((setting) => [setting, obstacleTo(setting, task)]));
  async function admit(sound: Setting[], offered: readonly Setting[]): Promise<Setting[]> {
    const batch = offered.filter((each) => refusals.get(each) === undefined);
    if (batch.length === 0) return sound;
    const [, objections] = await tryOut([...sound, ...batch], task);
    if (objections.length === 0) return [...sound, ...batch];
    for (const { reason, culprits } of objections.toReversed())
      for (const each of batch) if (batch.length === 1 || culprits.includes(each)) refusals.set(each, reason);
    if (batch.some((each) => refusals.get(each) !== undefined)) return admit(sound, batch);
    const half = batch.length >> 1;
    return admit(await admit(sound, batch.slice(0, half)), batch.slice(half));
  }
  const set = await admit([], open.filter(task.isWanted));
  await admit(
    set,
    open.filter((each) => !task.isWanted(each)),
  );
  const [solution] = set.length > 0 ? await tryOut(set, task) : [task.plain];
  const verdicts = settings
    .filter((setting) => refusals.has(setting))
    .map((setting) => ({ setting, isSet: set.includes(setting), refusal: refusals.get(setting) }));
  return { solution, verdicts };
}
