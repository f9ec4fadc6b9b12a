import { InputError } from '../../../diagnostics/failure.js';
import type { Item } from '../../../fields/field.js';
import { common, without } from '../../../fields/multiset.js';
import { mergeList, takesOut } from '../../../fields/tolerations/merge.js';
import { spell, unspell } from '../../../fields/tolerations/spelling.js';
import { type Data, formatPath, getAt, startsWith } from '../../../kube/path.js';
import { type Assignment, isInList } from '../../../kube/values.js';
import type { WorkloadPlan } from '../../../plan/model.js';
import type { Layer, RunTimePods } from '../../../spec/model.js';
import type { ReleaseProbe } from '../../probe/probe.js';
import { type Candidate, nameOf } from '../../probe/questions.js';
import { FAILS_RENDER } from '../finder.js';
import type { Task } from '../search.js';
import { type Solution, solve } from '../solve.js';
import { declaredSettings, findSettings, type FoundSettings, type Setting } from './find.js';
import { listsOf, type Objection, objectionsTo, shortfallOf, type Standard } from './proof.js';

/** What became of a setting that the values for the pods do not serve. */
export interface Verdict {
  setting: Setting;
  isSet: boolean;
  /** Why it cannot be set, reading on from its path. Without one, a render has proved it. */
  refusal?: string;
}

export interface SettingOptions extends Omit<Task, 'probe' | 'plans'> {
  /** The spec's `paths` that have an `as`. */
  spelled: readonly Candidate[];
  runTimePods: RunTimePods;
  /** Whether a workload rule leaves it alone. */
  skips(setting: Setting): boolean;
}

/** All settings that were found or declared, and the values that set them too. */
export interface Settled extends FoundSettings {
  solution: Solution;
  skipped: Setting[];
  verdicts: Verdict[];
}

interface Settling extends Standard, SettingOptions {
  /** The chart's defaults and the user's values. */
  values: Data;
}

/** The entries to give a setting: those typed there, or else those that it would hide, and ours. */
function entriesFor(setting: Setting, typed: Item[], layers: readonly Layer[]): Item[] {
  const lists = listsOf(setting);
  const inherited = lists
    .map(({ had, fixed, others }) => without(had, [...fixed, ...others]))
    .reduce((all: Item[], hidden) => [...all, ...without(hidden, all)], []);
  const comesAnyway = (entry: Item): boolean =>
    lists.length > 0 && lists.every(({ fixed, others }) => common([entry], [...fixed, ...others]).length > 0);
  return mergeList(typed.length > 0 ? typed : inherited, layers)
    .entries.filter(({ ours, toleration }) => !ours || !comesAnyway(toleration))
    .map(({ toleration }) => toleration);
}

function assignmentsFor(setting: Setting, { values, layers }: Settling): Assignment[] {
  const { path, as } = setting;
  const entries = entriesFor(setting, unspell(getAt(values, path), as) ?? [], layers);
  // An empty list would wipe the chart's own, so it is written only where the spec takes entries out.
  return entries.length > 0 || takesOut(layers) ? [{ path, value: spell(entries, as) }] : [];
}

const isAssigned = ({ path }: Setting, { assignments }: Solution): boolean =>
  assignments.some((each) => startsWith(path, each.path));

/** What rules a setting out before any render. */
function obstacleTo(setting: Setting, task: Settling): string | undefined {
  const { path, as, behind, isDeclared } = setting;
  if (!unspell(getAt(task.values, path), as)) return 'holds something other than tolerations';
  if (isDeclared) return undefined;
  if (path.some((step) => String(step).startsWith('_')))
    return 'is internal to the chart, since a key on its path starts with "_"';
  if (setting.failsAsList) return FAILS_RENDER;
  if (behind) return `has an effect only with ${formatPath(behind.path)}: ${behind.value}`;
  if (isAssigned(setting, task.plain)) return 'is shared with pods for which the spec asks something else';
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
function needed(settings: readonly Setting[], task: Settling): Setting[] {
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
async function tryOut(settings: readonly Setting[], task: Settling): Promise<[Solution, Objection[]]> {
  const { probe, plain } = task;
  // A pod that a setting reaches is served through it, or it would get our entries twice.
  const preferred = settings
    .filter((each) => each.reachesPods && !isAssigned(each, plain))
    .map(({ path }) => path);
  const base = preferred.length > 0 ? await solve({ ...task, preferred }) : plain;
  const assignments = [
    ...base.assignments,
    ...settings.filter((each) => !isAssigned(each, base)).flatMap((each) => assignmentsFor(each, task)),
  ];
  const trial = await probe.attempt(assignments, true);
  const outcome = trial.ok && { rendered: trial.workloads, sideEffects: trial.sideEffects };
  return [{ ...base, assignments, ...outcome }, objectionsTo(trial, settings, task)];
}

/** Proves each setting that is needed, and adds those that are wanted to the values for the pods. */
async function settle(settings: Setting[], task: Settling): Promise<Pick<Settled, 'solution' | 'verdicts'>> {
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
  // One that is not wanted is still proved, so that it can be named.
  const wanted = open.filter(
    ({ path, isDeclared }) =>
      isDeclared ?? (task.runTimePods === 'set' && (!isInList(path) || task.mayEnterList(path))),
  );
  const others = open.filter((each) => !wanted.includes(each));
  const set = await admit([], wanted);
  await admit(set, others);
  const [solution] = set.length > 0 ? await tryOut(set, task) : [task.plain];
  const verdicts = settings
    .filter((setting) => refusals.has(setting))
    .map((setting) => ({ setting, isSet: set.includes(setting), refusal: refusals.get(setting) }));
  return { solution, verdicts };
}

/** False for most charts, which shows without a search for the values of their pods. */
export async function mayHaveSettings(task: Task & SettingOptions): Promise<boolean> {
  if (task.layers.length === 0) return false;
  if (task.declared.length + task.spelled.length > 0) return true;
  const { settings, stored } = await findSettings(task);
  return settings.length + stored.length > 0;
}

/** Finds the values for a chart's pods, and for the settings from which more pods are made at run time. */
export async function solveWithSettings(
  probe: ReleaseProbe,
  plans: readonly WorkloadPlan[],
  options: SettingOptions,
): Promise<Settled> {
  const task = { ...options, probe, plans };
  const plain = await solve(task);
  if (task.layers.length === 0)
    return { solution: plain, settings: [], skipped: [], verdicts: [], stored: [] };

  const unseen = task.declared.filter((each) => !plain.reaching.includes(nameOf(each)));
  const declared = await declaredSettings(probe, [...task.spelled, ...unseen]);
  const isNew = (setting: Setting): boolean => !declared.some((each) => nameOf(each) === nameOf(setting));
  const found = await findSettings(task, plain.failing);
  const settings = [...declared, ...found.settings.filter(isNew)];
  const values = settings.length > 0 ? await probe.values() : {};
  const skipped = settings.filter(task.skips);
  const open = settings.filter((each) => !skipped.includes(each));
  const { solution, verdicts } = await settle(open, { ...task, plain, values });
  return { solution, verdicts, settings, skipped, stored: found.stored.filter(isNew) };
}
