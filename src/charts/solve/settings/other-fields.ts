import { warning, type Diagnostic } from '../../../diagnostics/diagnostic.js';
import type { Field } from '../../../fields/field.js';
import { FIELDS } from '../../../fields/index.js';
import { TOLERATIONS } from '../../../fields/tolerations/index.js';
import { workloadsIn } from '../../../fields/workloads.js';
import { formatPath, getAt, type Data, type Path } from '../../../kube/path.js';
import type { Slot, Workload } from '../../../kube/workload.js';
import { planOf } from '../../../plan/changes.js';
import type { SlotPlan } from '../../../plan/model.js';
import { compareField } from '../../../prove/compare.js';
import { planWorkloads, type Job } from '../../../repo/job.js';
import type { ChartProbe } from '../../probe/questions.js';
import type { Setting } from './find.js';

/** The value that is to a field what `path` is to tolerations, such as `jobNodeSelector` to `jobTolerations`. */
async function pathBeside(probe: ChartProbe, path: Path, field: Field): Promise<Path | undefined> {
  const siblings = (await probe.candidates(field))
    .filter(
      (each) =>
        each.evidence === 'named' && formatPath(each.path.slice(0, -1)) === formatPath(path.slice(0, -1)),
    )
    .map((each) => each.path);
  const twin = String(path.at(-1)).replace(TOLERATIONS.probing.names, field.name).toLowerCase();
  return siblings.length === 1
    ? siblings[0]
    : siblings.find((each) => String(each.at(-1)).toLowerCase() === twin);
}

/**
 * Names what the spec asks of a setting's pods besides tolerations. That is never set: no render shows whether
 * they are a DaemonSet's, which a selector would take off its nodes.
 */
export async function otherFieldWarnings(
  job: Job,
  probe: ChartProbe,
  settings: readonly Setting[],
): Promise<Diagnostic[]> {
  if (settings.length === 0) return [];
  const podWith = (spec: Data): Workload[] =>
    workloadsIn({ apiVersion: 'v1', kind: 'Pod', spec }, job.run.kinds);
  const apart = { ...job, target: { ...job.target, rules: [] }, findings: [] };
  const plan = planWorkloads(apart, podWith({}))[0]?.slots[0] as SlotPlan;
  const warnings: Diagnostic[] = [];
  for (const field of FIELDS.filter((each) => each !== TOLERATIONS && planOf(plan, each).changed)) {
    for (const { path } of settings) {
      const beside = await pathBeside(probe, path, field);
      const slot = podWith({ [field.name]: beside && getAt(await probe.values(), beside) })[0]
        ?.slots[0] as Slot;
      const lack = compareField(plan, field, slot).find(
        ({ code }) => code === 'missing' || code === 'malformed',
      );
      if (!lack) continue;
      const message = `pods made from the value ${formatPath(path)} get their tolerations, but not the ${field.name} that the spec asks for`;
      const fix = `unless they must run on every node, set ${beside ? formatPath(beside) : `their ${field.name}`} in your own values`;
      warnings.push(warning('setting-not-placed', message, fix));
    }
  }
  return warnings;
}
