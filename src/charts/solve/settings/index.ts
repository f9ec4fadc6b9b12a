import { TOLERATIONS } from '../../../fields/tolerations/index.js';
import { formatPath } from '../../../kube/path.js';
import { isInList } from '../../../kube/values.js';
import type { WorkloadPlan } from '../../../plan/model.js';
import type { RunTimePods } from '../../../spec/model.js';
import type { Candidate, ChartProbe } from '../../probe/questions.js';
import { candidatesFor, solve, type Solution, type SolveOptions } from '../solve.js';
import { declaredSettings, findSettings, type FoundSettings, type Setting } from './find.js';
import { settle, type Verdict } from './settle.js';

export interface SettingOptions extends SolveOptions {
  /** The spec's `paths` that have an `as`. */
  spelled: readonly Candidate[];
  runTimePods: RunTimePods;
  /** Whether a workload rule leaves it alone. */
  skips(setting: Setting): boolean;
}

export interface Settled {
  solution: Solution;
  /** All that were found or declared. */
  settings: Setting[];
  skipped: Setting[];
  verdicts: Verdict[];
  /** Values that show only in a copy of all the values. */
  stored: Setting[];
}

async function undeclaredSettings(
  probe: ChartProbe,
  options: SolveOptions,
  failing: ReadonlySet<string>,
): Promise<FoundSettings> {
  const { usable } = await candidatesFor(probe, TOLERATIONS, options);
  const pool = usable.filter(({ evidence }) => evidence === 'declared' || evidence === 'named');
  return findSettings(probe, pool, failing);
}

/** False for most charts, which shows without a search for the values of their pods. */
export async function mayHaveSettings(probe: ChartProbe, options: SettingOptions): Promise<boolean> {
  if (options.layers.length === 0) return false;
  if (options.declared.length + options.spelled.length > 0) return true;
  const { settings, stored } = await undeclaredSettings(probe, options, new Set());
  return settings.length + stored.length > 0;
}

/** Finds the values for a chart's pods, and for the settings from which more pods are made at run time. */
export async function solveWithSettings(
  probe: ChartProbe,
  plans: readonly WorkloadPlan[],
  options: SettingOptions,
): Promise<Settled> {
  const { layers, runTimePods } = options;
  const plain = await solve(probe, plans, options);
  if (layers.length === 0) return { solution: plain, settings: [], skipped: [], verdicts: [], stored: [] };

  const unseen = options.declared.filter(({ path }) => !plain.reaching.has(formatPath(path)));
  const declared = await declaredSettings(probe, [...options.spelled, ...unseen]);
  const isNew = ({ path }: Setting): boolean =>
    !declared.some((each) => formatPath(each.path) === formatPath(path));
  const { settings, stored } = await undeclaredSettings(probe, options, plain.failing);
  const isWanted = ({ path, isDeclared }: Setting): boolean =>
    isDeclared ?? (runTimePods === 'set' && (!isInList(path) || options.mayEnterList(path)));
  const all = [...declared, ...settings.filter(isNew)];
  const values = all.length > 0 ? await probe.values() : {};
  const task = { probe, plans, options, layers, values, plain, isWanted };
  const skipped = all.filter(options.skips);
  const open = all.filter((each) => !skipped.includes(each));
  return { ...(await settle(open, task)), settings: all, skipped, stored: stored.filter(isNew) };
}
