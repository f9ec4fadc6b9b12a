import type { Field } from '../../fields/field.js';
import { without } from '../../fields/multiset.js';
import { formatPath, type Path } from '../../kube/path.js';
import type { Assignment } from '../../kube/values.js';
import type { Slot } from '../../kube/workload.js';
import { planOf } from '../../plan/changes.js';
import type { WorkloadPlan } from '../../plan/model.js';
import type { Layer } from '../../spec/model.js';
import type { ReleaseProbe } from '../probe/probe.js';
import { type Became, type Candidate, nameOf } from '../probe/questions.js';
import { choose, type Demand, type Draft, fedBy } from './choice.js';
import type { ReachFinder } from './finder.js';
import { itemsIn } from './reach.js';

/** The plans for a chart's pods, and what bears on the choice of values for them. */
export interface Task {
  probe: ReleaseProbe;
  plans: readonly WorkloadPlan[];
  /** The component's layers, which apply to lists outside its pods. */
  layers: readonly Layer[];
  /** The spec's `paths`, which are tried first. */
  declared: readonly Candidate[];
  /** Paths to choose before others that reach the same pod. */
  preferred?: readonly Path[];
  /** Whether a path inside a list may be set. */
  mayEnterList(path: Path): boolean;
  /** Whether the list at a path is edited in the user's own file, where their entries must stay as typed. */
  editsList?(path: Path): boolean;
  /** Whether the output of an earlier run sets a path. Values that are right are not traded for fewer. */
  isInUse?(path: Path): Promise<boolean>;
}

/** The work on one field. */
export interface Search extends Task {
  field: Field;
  finder: ReachFinder;
  /** The values of the earlier fields, and the workloads as those render them. */
  base: readonly Assignment[];
  earlier: Became;
}

const MAX_PEELS = 6;

export async function draftFor(
  { probe, finder, field, plans }: Search,
  pool: readonly Candidate[],
  lacking: Slot[] = [],
): Promise<Draft> {
  const reach = await finder.find(pool, lacking);
  const demands = plans.flatMap(({ slots }, index) =>
    slots.map((plan): Demand => {
      const { paths = [], fixed = [] } = reach.slots.get(plan.slot) ?? {};
      const [had, wanted] = [itemsIn(plan.slot, field), field.probing.items(planOf(plan, field).wanted)];
      return {
        paths,
        // A marker does not push out what a value can name, so only the proof shows whether that is fixed.
        fixed: field.probing.isMerged ? without(fixed, without(had, wanted)) : fixed,
        had,
        wanted,
        optional: field.probing.optional?.(planOf(plan, field)) ?? [],
        isSingle: field.probing.isSingle,
        need: planOf(plan, field).changed ? 'change' : 'none',
        plan,
        index,
        template: probe.workloads[index]?.template ?? '',
      };
    }),
  );
  return choose(demands, reach);
}

/** The guesses that could reach these workloads. A template may have no way to render the field. */
export async function guessesFor(
  { probe, field }: Pick<Search, 'probe' | 'field'>,
  candidates: readonly Candidate[],
  workloads: readonly { template: string }[],
): Promise<Candidate[]> {
  const { openTemplates } = await probe.survey(field);
  const open = workloads.filter(({ template }) => openTemplates.includes(template));
  return candidates.filter(({ templates }) =>
    open.some(({ template }) => template === templates || template.startsWith(`${templates}templates/`)),
  );
}

/**
 * The draft that leaves the fewest pods short. It starts with the likeliest paths, and takes more renders only
 * while a pod is short: first with more candidates, then without each path that might hide a better one.
 */
export async function search(
  context: Search,
  candidates: readonly Candidate[],
): Promise<{ best: Draft; drafts: Draft[] }> {
  const drafts: Draft[] = [];
  const withEvidence = (evidence: Candidate['evidence']): Candidate[] =>
    candidates.filter((each) => each.evidence === evidence);
  let pool = withEvidence('declared');
  const consider = async (other: Candidate[], best?: Draft): Promise<Draft> => {
    const lacking = best?.short.map(({ plan }) => plan.slot);
    const draft = await draftFor(context, other, lacking);
    drafts.push(draft);
    return best && best.short.length <= draft.short.length ? best : draft;
  };

  let best = await consider(pool);
  for (const evidence of ['named', 'likely', 'possible'] as const) {
    if (best.short.length === 0) break;
    const found = withEvidence(evidence);
    const more = evidence === 'named' ? found : await guessesFor(context, found, best.short);
    if (more.length === 0) continue;
    pool = [...pool, ...more];
    // The named draft is kept even on a tie: it knows which paths the short pods share.
    best = await consider(pool, evidence === 'named' ? undefined : best);
  }

  const tried = new Set<string>();
  while (tried.size < MAX_PEELS) {
    const { short, demands } = best;
    const shared = short.flatMap(({ paths }) => paths).filter((path) => fedBy(path, demands).length > 1);
    const blocker = shared.map(nameOf).find((path) => !tried.has(path));
    if (blocker === undefined) break;
    tried.add(blocker);
    const peeled = pool.filter(({ path }) => formatPath(path) !== blocker);
    const better = await consider(peeled, best);
    if (better !== best) [best, pool] = [better, peeled];
  }
  return { best, drafts };
}
