import type { Operation } from '../../forms/json-patch.js';
import { type Patch, patchesFor, patchFor } from '../../forms/patches.js';
import { toPointer, withAt } from '../../kube/path.js';
import type { ReadSource } from '../../place/delivery.js';
import { objectSource } from '../../place/objects.js';
import { changesOf } from '../../plan/changes.js';
import type { WorkloadPlan } from '../../plan/model.js';
import type { Job } from '../../repo/job.js';
import type { Target } from '../../spec/model.js';
import { printYaml } from '../../yaml/print.js';
import { inventorySource } from './inventory-source.js';
import { ADDONS, VARIABLES } from './variables.js';

/**
 * The manifests may have been rendered with the variable or without it, so the patch sets the whole list. Where
 * the variable only adds, the entries that kubespray ships are tested first: another version's fail the build.
 * The workloads of an add-on all have the same list.
 */
function patchesOf(plans: readonly WorkloadPlan[], { component, layers }: Target): Patch[] {
  const workloads = plans.map(({ workload }) => workload);
  const [first] = plans;
  const [plan] = first?.slots ?? [];
  if (!first || !plan) return [];
  // What no template reads is never in the manifests, so a patch can test that they have no list.
  const unused = VARIABLES.filter((each) => each.unused).map(({ name }) => name);
  if (layers.every(({ name }) => unused.includes(name)))
    return patchesFor(changesOf(plans), { among: workloads });
  const { path, value: shipped } = plan.slot.tolerations;
  const kept = layers.some(({ replace }) => replace) ? [] : (shipped ?? []);
  const patch = patchFor(workloads, [
    ...kept.map((value, index): Operation => ({ op: 'test', path: toPointer([...path, index]), value })),
    { op: 'add', path: toPointer(path), value: plan.fields.tolerations.wanted },
  ]);
  if (!ADDONS.some((addon) => addon.component === component && addon.repeatsKey)) return [patch];
  // A JSON patch refuses an object with a repeated key. A merge patch takes it, and removes the first of the two.
  const { kind, name } = first.workload;
  const removal = withAt({ apiVersion: 'apps/v1', kind, metadata: { name } }, path, null);
  return [{ target: patch.target, patch: printYaml(removal) }, patch];
}

export const read = async (job: Job): Promise<ReadSource> =>
  job.target.source.paths[0]
    ? inventorySource(job)
    : objectSource(job, {
        workloads: job.target.source.workloads ?? [],
        patches: (plans) => patchesOf(plans, job.target),
      });
