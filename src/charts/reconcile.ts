// One output often serves several deployers, each of which makes another release of it. It must be right for all.

import { isDeepStrictEqual } from 'node:util';
import { type Diagnostic, metIn, warning } from '../diagnostics/diagnostic.js';
import { allOrFail } from '../diagnostics/failure.js';
import { listed } from '../diagnostics/format.js';
import type { Patch } from '../forms/patches.js';
import { addTo } from '../kube/memo.js';
import { escapeRegExp, listAt, mapStrings } from '../kube/path.js';
import { type Assignment, isInList, valuesOf } from '../kube/values.js';
import { identityText } from '../kube/workload.js';
import type { WorkloadPlan } from '../plan/model.js';
import { compareWorkload } from '../prove/compare.js';
import { ownFolderOf } from '../repo/deployers.js';
import { unread } from '../repo/field-table.js';
import { harmsAmong, overrideAdvice } from './check.js';
import type { PlannedView } from './planning.js';
import { postRender } from './post-render.js';
import { nameOf, type RenderedPlan } from './probe/questions.js';
import { undoneBySource } from './resource/home.js';
import { remaindersOf } from './solve/remainder.js';
import { isPatched, type Outcome } from './source.js';
import { placeOfView, type View, writable } from './view.js';

/** What a view would have written, were it alone. */
interface Wish {
  view: PlannedView;
  /** As they are written, placeholders and all. */
  assignments: Assignment[];
  /** Those that a patch of its deployer stands in the way of. */
  overridden: Assignment[];
  short: RenderedPlan[];
}

const isOverridden = ({ description }: View, { path }: Assignment): boolean =>
  description.home.isOverridden?.(path) === true;

async function wishOf(view: PlannedView): Promise<Wish> {
  const { assignments, remainders } = await view.output();
  const allValues = assignments.some(({ path }) => isInList(path)) ? await view.probe.values() : {};
  const written = writable(view, assignments, allValues);
  const overridden = view.deployer ? written.filter((each) => isOverridden(view, each)) : [];
  const arriving = written.filter((each) => !overridden.includes(each));
  return { view, assignments: arriving, overridden, short: remainders.map(({ plan }) => plan) };
}

/** The workloads that some values leave short in a view. Undefined where they harm it. */
async function shortUnder(
  { view, assignments: own, overridden, short }: Wish,
  typed: readonly Assignment[],
): Promise<RenderedPlan[] | undefined> {
  const arriving = typed.filter((each) => !view.deployer || !isOverridden(view, each));
  if (isDeepStrictEqual(valuesOf(arriving), valuesOf(own))) return short;
  const { placeholders, postRenderers } = view.description;
  const { probe, plans } = view;
  const filled = [...arriving, ...overridden].map(({ path, value }) => ({
    path,
    value: mapStrings(value, (text) => placeholders?.fill(text) ?? text),
  }));
  const trial = await probe.attempt(filled, true);
  if (!trial.ok || harmsAmong(trial.sideEffects, view).length > 0) return undefined;
  const texts = postRenderers.length > 0 ? (await probe.renderWith(filled)).texts : [];
  const { became, failure } = await postRender(view, probe, texts);
  const workloads = trial.workloads.map((each) => each && { ...each, slots: (became(each) ?? each).slots });
  const isHarmed = (plan: WorkloadPlan, index: number): boolean =>
    compareWorkload(plan, workloads[index] ?? undefined).differences.some(
      ({ code }) => !['missing', 'not-removed', 'misordered'].includes(code),
    );
  if (failure !== undefined || plans.some(isHarmed)) return undefined;
  return remaindersOf(plans, workloads).map(({ plan }) => plan);
}

const patchesIn = (view: PlannedView, short: readonly RenderedPlan[]): Patch[] =>
  view.description.home.patchesFor(
    short.filter(({ workload }) => workload.name !== null && !workload.unstableName),
    view.probe.workloads,
  );

/** The patches of all views together. Undefined where one view's would hit a workload of another that wants something else. */
function jointPatches(views: readonly PlannedView[], shorts: readonly RenderedPlan[][]): Patch[] | undefined {
  const [first = [], ...others] = views.map((view, index) => patchesIn(view, shorts[index] ?? []));
  if (others.every((each) => isDeepStrictEqual(each, first))) return first;
  const singles = views.map((view, index) =>
    (shorts[index] ?? []).flatMap((plan) => patchesIn(view, [plan])),
  );
  const all = [...new Map(singles.flat().map((patch) => [JSON.stringify(patch), patch])).values()];
  const hits = ({ target }: Patch, { description, probe }: PlannedView): boolean =>
    probe.workloads.some(
      ({ kind, name }) =>
        kind === target.kind &&
        escapeRegExp(name ?? '') === (description.placeholders?.fill(target.name) ?? target.name),
    );
  const isForeign = (patch: Patch, index: number): boolean =>
    !singles[index]?.some((own) => isDeepStrictEqual(own, patch));
  const isClash = (view: PlannedView, index: number): boolean =>
    all.some((patch) => isForeign(patch, index) && hits(patch, view));
  return views.some(isClash) ? undefined : all;
}

/** The values to try, likeliest first, and the paths on which the views disagree. */
function proposals(wishes: readonly Wish[], own?: Wish): { tries: Assignment[][]; disputed: string[] } {
  const byPath = new Map<string, Assignment[]>();
  for (const { assignments } of wishes.toSorted((a, b) => b.assignments.length - a.assignments.length))
    for (const each of assignments) addTo(byPath, nameOf(each), each);
  // A patch that only appends to a list lets the source's own value through.
  const patched = new Set(wishes.flatMap(({ overridden }) => overridden.map(nameOf)));
  for (const each of own?.assignments ?? [])
    if (patched.has(nameOf(each)) && !byPath.has(nameOf(each))) byPath.set(nameOf(each), [each]);
  const all = [...byPath.values()] as [Assignment, ...Assignment[]][];
  const agreed = all.filter(([first, ...rest]) =>
    rest.every(({ value }) => isDeepStrictEqual(value, first.value)),
  );
  const unanimous = agreed.filter((each) => each.length === wishes.length);
  const tries = [all, agreed, unanimous].map((some) => some.map(([first]) => first));
  const disputed = all.filter((each) => !agreed.includes(each)).map(([first]) => nameOf(first));
  return { tries: own ? [own.assignments, ...tries] : tries, disputed };
}

/** Whether the same bytes make an outcome in each view. A Component may meet another object in each. */
function isWrittenAlike(views: readonly PlannedView[], outcome: Outcome): boolean {
  const written = views.map(({ job, description }) => {
    const { patches, postRender } = description.home.changes(outcome);
    return JSON.stringify([job.route.listKey && patches?.().map(({ patch }) => patch), postRender]);
  });
  return new Set(written).size === 1;
}

/** The one outcome that serves all views, or else what they differ in. `own` is the source's, which is tried first. */
export async function reconcile(views: readonly PlannedView[], own?: PlannedView): Promise<Outcome | string> {
  const wishes = await allOrFail(views.map(wishOf));
  const ownWish = own && (await wishOf(own));
  const [lead] = views as [PlannedView];
  const { job } = lead;
  const asWritten = ownWish ?? wishes.find(({ view }) => !view.deployer);
  const undone = asWritten?.assignments.find((each) => isOverridden(own ?? lead, each));
  if (undone) throw undoneBySource(job, `the value ${nameOf(undone)}`);
  const { tries, disputed } = proposals(wishes, ownWish);
  // Where the form is ours to choose, values of their own come before a patch that they could share.
  const maySplit =
    job.target.routes &&
    job.route.listKey &&
    new Set(views.map(({ deployer }) => deployer && ownFolderOf({ ...job, folder: '' }, deployer))).size > 1;
  // First without a patch that any view could do without.
  for (const mayPatch of maySplit ? [false] : [false, true]) {
    for (const assignments of tries) {
      const shorts = await allOrFail(wishes.map((wish) => shortUnder(wish, assignments)));
      const serves = ({ view, short }: Wish, index: number): boolean => {
        const known = new Set(short.map(({ workload }) => identityText(workload)));
        const isServed = ({ workload }: RenderedPlan): boolean =>
          known.has(identityText(workload)) || (mayPatch && isPatched(view.postRendering, workload));
        return shorts[index]?.every(isServed) ?? false;
      };
      const patches = wishes.every(serves) && jointPatches(views, shorts as RenderedPlan[][]);
      if (patches && isWrittenAlike(views, { assignments, patches })) return { assignments, patches };
    }
  }
  return disputed.length > 0 ? `need different values at ${listed(disputed)}` : 'need different changes';
}

/** The values that a deployer's own patch replaces. Where that only appends to a list, ours arrives. */
export async function hiddenIn(view: PlannedView): Promise<Assignment[]> {
  const { overridden } = await wishOf(view);
  if (overridden.length === 0) return [];
  const present = view.description.home.present();
  const values = await view.probe.values();
  const isAppended = ({ path }: Assignment): boolean => {
    const [before, after] = [listAt(present, ...path), listAt(values, ...path)];
    return before.length > 0 && isDeepStrictEqual(before, after.slice(0, before.length));
  };
  return overridden.filter((each) => !isAppended(each));
}

export async function overrideWarnings(view: PlannedView): Promise<Diagnostic[]> {
  const lost = await hiddenIn(view);
  if (lost.length === 0) return [];
  const message = `a patch${placeOfView(view)} sets ${listed(lost.map(nameOf))} after tolerate's output is applied, and would hide the generated value`;
  return [
    metIn(view.deployer, warning('list-hidden', message, overrideAdvice(view, lost), view.deployer?.at)),
  ];
}

/** A warning where an outcome harms a release that may be deployed, though nothing shows that it is. */
export async function harmWarnings(view: PlannedView, { assignments }: Outcome): Promise<Diagnostic[]> {
  if (await shortUnder(await wishOf(view), assignments)) return [];
  const cause = `the edit also changes the release${placeOfView(view)}, which has its own settings. Nothing in this repository is known to deploy that release`;
  const fix = 'if it is deployed, give it a component of its own with "emit: component" and "via"';
  return [unread(cause, fix, view.deployer?.at)];
}

/** Whether a patch on the way sets one of the values that a view needs. */
export const isPatchedOver = async (view: PlannedView): Promise<boolean> =>
  (await wishOf(view)).overridden.length > 0;
