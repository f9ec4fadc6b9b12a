import { basename } from 'node:path';
import { without } from '../../fields/multiset.js';
import { startsWith } from '../../kube/path.js';
import type { Candidate } from '../probe/questions.js';
import { choose, type Demand, type Draft } from './choice.js';
import { prove, type Proved } from './proof.js';
import { shortSlots } from './remainder.js';
import { draftFor, type Search } from './search.js';

// One value, such as `global.tolerations`, may do the work of many. A pod's own path hides it while that has a marker.

const MOST_LEVELS = 2;

/** The paths, and the entries that they do not hold yet. */
const sizeOf = ({ values }: Draft): number =>
  [...values].reduce((sum, [{ current }, items]) => sum + 1 + without(items, current).length, 0);

/** Whether a path stands above another, as `global.tolerations` and `tolerations` do above `web.tolerations`. */
const isAbove = ({ path }: Candidate, own: Candidate): boolean =>
  path.length < own.path.length + Number(path[0] === 'global') &&
  (path.includes('global') || startsWith(own.path, path.slice(0, -1)));

/** Whether a template is seen to read a candidate, or a helper is, which any template may include. */
export const mayBeReadBy = ({ readBy = [] }: Candidate, template: string): boolean =>
  readBy.some((each) => each === template || basename(each).startsWith('_'));

/** Whether the chart may fall back on a candidate where a pod's own path is empty. */
const mayStandIn = (candidate: Candidate, own: Candidate, template: string): boolean =>
  !candidate.isSwitchedOff &&
  own.path[0] !== 'global' &&
  (isAbove(candidate, own) || candidate.path[0] === 'global' || mayBeReadBy(candidate, template));

/** The draft in which each pod takes what its empty paths hide. Undefined where that could save nothing. */
async function levelAbove(search: Search, { demands, reach, values }: Draft): Promise<Draft | undefined> {
  const hiding = new Set<Candidate>();
  const hidden = new Set<Candidate>();
  for (const { paths, template } of demands) {
    for (const own of paths.filter((each) => values.has(each) && each.current.length === 0)) {
      const above = reach.candidates.filter(
        (each) => !paths.includes(each) && mayStandIn(each, own, template),
      );
      for (const each of above) hidden.add(each);
      if (above.length > 0) hiding.add(own);
    }
  }
  const peeled = [...hiding].filter((own) => ![...hiding].some((other) => isAbove(own, other)));
  const maySave = values.size > 1 || [...hidden].some(({ current }) => current.length > 0);
  if (peeled.length === 0 || !maySave) return undefined;
  const pool = reach.candidates.filter((each) => !peeled.includes(each));
  const next = await draftFor(search, pool);
  const echoes = new Map([...reach.echoes, ...next.reach.echoes]);
  // A pod that falls back on nothing keeps its own path.
  const fed = next.demands.map((each, index) => (each.paths.length > 0 ? each : (demands[index] as Demand)));
  return choose(fed, { ...next.reach, echoes }, true);
}

const echoedIn = ({ values, reach }: Draft): string[] =>
  [...values.keys()].flatMap((path) => reach.echoes.get(path) ?? []).map(({ place }) => place);

/** Proved values that do all that a draft does, with less to write. */
export async function provedShared(search: Search, draft: Draft): Promise<Proved | undefined> {
  const drafts = [choose(draft.demands, draft.reach, true)];
  for (let level = 0; level < MOST_LEVELS; level++) {
    const above = await levelAbove(search, drafts[0] as Draft);
    if (!above || sizeOf(above) >= sizeOf(drafts[0] as Draft)) break;
    drafts.unshift(above);
  }
  const isBetter = (each: Draft): boolean =>
    sizeOf(each) < sizeOf(draft) &&
    each.short.length <= draft.short.length &&
    echoedIn(each).every((place) => echoedIn(draft).includes(place));
  for (const each of drafts.filter(isBetter)) {
    for (const candidate of draft.values.keys())
      if (!each.values.has(candidate) && (await search.isInUse?.(candidate.path))) return undefined;
    const outcome = await prove(search, each);
    if ('reason' in outcome || !isBetter(outcome.draft)) continue;
    if (shortSlots(search, outcome.trial.workloads).length <= draft.short.length) return outcome;
  }
  return undefined;
}
