import { notice } from '../diagnostics/diagnostic.js';
import { badInput } from '../diagnostics/failure.js';
import { FIELDS } from '../fields/index.js';
import { mergeList, takesOut, tolerationsOf } from '../fields/tolerations/merge.js';
import { spell, unspell } from '../fields/tolerations/spelling.js';
import { type Data, formatPath, getAt, listAt } from '../kube/path.js';
import type { Assignment } from '../kube/values.js';
import { defaultWarning } from '../plan/cautions.js';
import type { BlindPlan } from '../plan/model.js';
import { isSkipped } from '../plan/plan.js';
import type { Job } from '../repo/job.js';
import type { DeclaredPath } from '../spec/model.js';

export interface Declared {
  blind: BlindPlan[];
  assignments: Assignment[];
}

/** Plans values paths whose pods cannot be seen, starting from the lists that `values` holds there. */
export function planDeclared({ target }: Job, paths: readonly DeclaredPath[], values: Data): Declared {
  const declared: Declared = { blind: [], assignments: [] };
  if (isSkipped(target.layers)) return declared;
  for (const { path, as, at = target.at } of paths) {
    const inList = path.slice(0, path.findLastIndex((step) => typeof step === 'number') + 1);
    const present = getAt(values, path);
    const spelling = as ?? (typeof present === 'string' ? 'yaml' : 'list');
    const had = getAt(values, inList) === undefined ? undefined : unspell(present, spelling);
    if (!had) {
      const message =
        present === undefined
          ? `the values have no ${formatPath(inList)}, and setting part of a list means repeating all of it`
          : `the values hold something other than tolerations at ${formatPath(path)}, which would be lost`;
      const fix = 'check the path and its "as", and list your values files under helm.values';
      throw badInput('invalid-value', message, fix, at);
    }
    const list = mergeList(had, target.layers, 'the values');
    declared.blind.push({ path, list });
    // An empty list would wipe the chart's own, so it is written only where the spec takes entries out.
    if (list.entries.length > 0 || takesOut(target.layers))
      declared.assignments.push({ path, value: spell(tolerationsOf(list), spelling, at) });
  }
  return declared;
}

/** Charts keep the other fields beside their tolerations. */
function fieldsBeside({ target, findings }: Job, paths: readonly DeclaredPath[], values: Data): Assignment[] {
  if (isSkipped(target.layers)) return [];
  const lists = paths.filter(({ path, as }) => as === undefined && path.at(-1) === 'tolerations');
  return FIELDS.flatMap((field) => {
    const beside = lists.map(({ path }) => [...path.slice(0, -1), field.name]);
    const places = beside.map((path) => ({ path, value: getAt(values, path) }));
    return field.planUnseen?.(target.layers, places, findings) ?? [];
  });
}

/** Plans a release of which nothing is known but its `paths` and values. */
export function planUnseen(job: Job, values: Data): Declared {
  const { target, findings } = job;
  const paths = target.helm.paths ?? [];
  const { blind, assignments } = planDeclared(job, paths, values);
  const names = paths.map(({ path }) => formatPath(path)).join(', ');
  if (target.layers.some(({ isDefault }) => isDefault))
    findings.push(defaultWarning(`the pods that use ${names}`, target.at));
  // A list in the user's values has replaced the chart's already, and is kept, so nothing can be lost there.
  if (paths.some(({ path }) => listAt(values, ...path).length === 0)) {
    const message = `not checked: without a chart no pod can be rendered, and ${names} replaces the chart's own list`;
    const fix = 'to keep its defaults and prove the result, name it as helm.chart in a tolerate.yaml';
    findings.push(notice('not-checked', message, fix, target.at));
  }
  return { blind, assignments: [...assignments, ...fieldsBeside(job, paths, values)] };
}
