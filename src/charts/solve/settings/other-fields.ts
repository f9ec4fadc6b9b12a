import { warning, type Diagnostic } from '../../../diagnostics/diagnostic.js';
import type { Field } from '../../../fields/field.js';
import { FIELDS } from '../../../fields/index.js';
import { TOLERATIONS } from '../../../fields/tolerations/index.js';
import { workloadsIn } from '../../../fields/workloads.js';
import { formatPath, getAt, type Data, type Path } from '../../../kube/path.js';
import { isInList, valuesOf } from '../../../kube/values.js';
import type { Slot, Workload } from '../../../kube/workload.js';
import { planOf } from '../../../plan/changes.js';
import type { SlotPlan } from '../../../plan/model.js';
import { compareField } from '../../../prove/compare.js';
import { planWorkloads, type Job } from '../../../repo/job.js';
import type { Candidate, ChartProbe } from '../../probe/questions.js';
import { mergeValues } from '../../values.js';
import type { Setting } from './find.js';
import type { Settled } from './index.js';

/** The value that is to a field what `path` is to tolerations, such as `jobNodeSelector` to `jobTolerations`. */
async function valueBeside(probe: ChartProbe, path: Path, field: Field): Promise<Candidate | undefined> {
  const parent = formatPath(path.slice(0, -1));
  const siblings = (await probe.candidates(field)).filter(
    (each) => each.evidence === 'named' && formatPath(each.path.slice(0, -1)) === parent,
  );
  const twin = String(path.at(-1)).replace(TOLERATIONS.probing.names, field.name).toLowerCase();
  return siblings.length === 1
    ? siblings[0]
    : siblings.find((each) => String(each.path.at(-1)).toLowerCase() === twin);
}

/** One setting for each place that gets our tolerations, by itself or from the value of a pod. */
function served({ settings, verdicts }: Settled): Setting[] {
  const placesOf = (some: readonly Setting[]): string[] =>
    some.flatMap(({ echoes }) => echoes.map(({ place }) => place));
  const judged = verdicts.map(({ setting }) => setting);
  const others = settings.filter((each) => !judged.includes(each));
  return [
    ...verdicts.filter(({ isSet }) => isSet).map(({ setting }) => setting),
    ...others.filter((each, index) => {
      const taken = placesOf([...judged, ...others.slice(0, index)]);
      return placesOf([each]).some((place) => !taken.includes(place));
    }),
  ];
}

/** What the values hold beside a setting, with ours where every template that reads the setting reads that too. */
async function heldBeside(
  probe: ChartProbe,
  { solution }: Settled,
  path: Path,
  beside: Candidate,
): Promise<unknown> {
  const own = (await probe.candidates(TOLERATIONS)).find(
    (each) => formatPath(each.path) === formatPath(path),
  );
  const isAlike = own?.readBy?.every((template) => beside.readBy?.includes(template));
  const ours = isAlike ? solution.assignments.filter((each) => !isInList(each.path)) : [];
  return getAt(mergeValues(await probe.values(), valuesOf(ours)), beside.path);
}

/**
 * Names what the spec asks of a setting's pods besides tolerations. That is never set: no render shows whether
 * they are a DaemonSet's, which a selector would take off its nodes.
 */
export async function otherFieldWarnings(
  job: Job,
  probe: ChartProbe,
  settled: Settled,
): Promise<Diagnostic[]> {
  const settings = served(settled);
  if (settings.length === 0) return [];
  const podWith = (spec: Data): Workload[] =>
    workloadsIn({ apiVersion: 'v1', kind: 'Pod', spec }, job.run.kinds);
  const apart = { ...job, target: { ...job.target, rules: [] }, findings: [] };
  const plan = planWorkloads(apart, podWith({}))[0]?.slots[0] as SlotPlan;
  const warnings: Diagnostic[] = [];
  for (const field of FIELDS.filter((each) => each !== TOLERATIONS && planOf(plan, each).changed)) {
    for (const { path } of settings) {
      const beside = await valueBeside(probe, path, field);
      const held = beside && (await heldBeside(probe, settled, path, beside));
      const slot = podWith({ [field.name]: held })[0]?.slots[0] as Slot;
      const lack = compareField(plan, field, slot).find(
        ({ code }) => code === 'missing' || code === 'malformed',
      );
      if (!lack) continue;
      const message = `pods made from the value ${formatPath(path)} get their tolerations, but not the ${field.name} that the spec asks for`;
      const fix = `unless they must run on every node, set ${beside ? formatPath(beside.path) : `their ${field.name}`} in your own values`;
      warnings.push(warning('setting-not-placed', message, fix));
    }
  }
  return warnings;
}
