import { dirname } from 'node:path';
import { asGap, type Diagnostic, warning } from '../../diagnostics/diagnostic.js';
import { physicalPath } from '../../io/paths.js';
import { globMatches } from '../../kube/glob.js';
import { sortedJson } from '../../kube/path.js';
import { identityKey, type Toleration } from '../../kube/toleration.js';
import { asWrittenIn, oneOutput, type Planned, type ReadSource } from '../../place/delivery.js';
import { planWorkloads } from '../../place/plans.js';
import type { WorkloadPlan } from '../../plan/model.js';
import { type Job, sourcePathOf } from '../../repo/job.js';
import { readInventory } from './ansible/inventory.js';
import { VariableEditor } from './editor.js';
import { pathOf, readList } from './lists.js';
import { type Addon, ADDONS, shippedWorkloads, type Variable, WITHOUT_VARIABLE } from './variables.js';

// A spec's tolerations, written into the variables of an inventory.

function gapOf({ target }: Job, name: string, cause: string, fix: string): Diagnostic {
  const finding = warning('unreached', `the add-on ${name} is not reached: ${cause}`, fix, target.at);
  return asGap(finding, { group: '', kind: 'add-on', namespace: null, name });
}

const without = (list: readonly Toleration[], others: readonly Toleration[]): Toleration[] =>
  list.filter((entry) => !others.some((each) => identityKey(each) === identityKey(entry)));

/** Plans the pods of one add-on, and sets the variable that gives them that list. */
function planAddonOf(job: Job, addon: Addon, editor: VariableEditor): WorkloadPlan[] {
  const used = addon.variables.filter((each) => !each.unused);
  const [replacing, adding] = [used.find((each) => !each.adds), used.find((each) => each.adds)];
  const listOf = (variable?: Variable): Toleration[] | undefined =>
    variable && readList(editor.variables, variable)?.tolerations;
  const base = listOf(replacing) ?? replacing?.default ?? addon.workloads[0]?.tolerations ?? [];
  const extra = listOf(adding) ?? [];
  const shipped = shippedWorkloads(addon, editor.text('dns_mode') === 'coredns_dual', [...base, ...extra]);
  // No variable of these sets another field.
  const workloads = shipped.map((each) => ({
    ...each,
    slots: each.slots.map((slot) => ({ ...slot, fields: { tolerations: slot.tolerations } })),
  }));
  const plans = planWorkloads(job, workloads);

  /** Returns why the variable cannot be set, if it cannot. */
  function setVariable(): string | undefined {
    const lists = plans.map(({ slots }) => slots[0]?.fields.tolerations);
    const [{ wanted = [], changed = false } = {}] = lists;
    if (lists.some((each) => sortedJson(each?.wanted) !== sortedJson(wanted)))
      return 'its workloads share one variable, and are to get different lists';
    if (!changed) return undefined;
    const { name, overriddenBy } = (replacing ?? adding) as Variable;
    const own = without(wanted, replacing ? extra : base);
    if (!replacing && own.length + base.length > wanted.length)
      return `${name} can only add to the list that kubespray ships`;
    const winner = overriddenBy && editor.variables.written(pathOf(overriddenBy)) ? overriddenBy : name;
    return editor.set(winner, own, addon.when?.map((each) => each.replace(/=.*/, '')) ?? []);
  }

  const cause = setVariable();
  const fix = 'write the list into the inventory yourself, or give its workloads a rule with "skip: true"';
  if (cause) job.findings.push(gapOf(job, addon.component, cause, fix));
  return plans;
}

async function plan(job: Job): Promise<Planned> {
  const editor = new VariableEditor(job);
  const isMet = (condition: string): boolean => {
    const [name = '', value = 'true'] = condition.split('=');
    return globMatches(value, editor.text(name));
  };
  const enabled = ADDONS.filter(({ when = [] }) => when.every((each) => each.split(' or ').some(isMet)));
  const plans = enabled.flatMap((addon) => planAddonOf(job, addon, editor));
  const others = [
    ...WITHOUT_VARIABLE.filter((name) => isMet(`${name}_enabled`)),
    ...enabled.flatMap(({ unreached = [] }) => unreached),
  ];
  const fix = 'add a component with "pods", which writes an admission policy for its pods';
  for (const name of others)
    job.findings.push(gapOf(job, name, 'kubespray has no variable for its tolerations', fix));
  const edits = editor.edits();
  const standIns = { unchecked: ["kubespray's templates are not rendered"] };
  const delivery = asWrittenIn(job, async () => []);
  return { plans, assumed: true, standIns, ...oneOutput(delivery, () => ({ edits })) };
}

export const INVENTORY = 'inventory';

export const inventorySource = (job: Job): ReadSource => ({
  plan: () => plan(job),
  reach: ({ kind, path }) =>
    kind === INVENTORY &&
    dirname(path) === dirname(physicalPath(readInventory(sourcePathOf(job), job.run.files).home))
      ? 'covered'
      : undefined,
});
