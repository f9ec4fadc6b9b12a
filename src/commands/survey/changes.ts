import { type Diagnostic, distinct, warning } from '../../diagnostics/diagnostic.js';
import { isToolMissing, type TolerateError } from '../../diagnostics/failure.js';
import { admitted } from '../../kube/admitted.js';
import { effectOf, keyOfPlacement, lostBetween, placementIn, type PodPlacement } from '../../kube/effect.js';
import { isBuiltInGroup } from '../../kube/kinds.js';
import { groupsOf } from '../../kube/memo.js';
import { formatPath, sortedJson } from '../../kube/path.js';
import { identityText, type Slot, type Workload } from '../../kube/workload.js';
import { placementAsItIs } from '../../prove/landing.js';
import { isAnswer } from '../../repo/deployer.js';
import type { ChangedWorkload, DiffReport } from '../../reports/model.js';
import { splitName } from '../../spec/select.js';
import { inTurns, nameOfTarget } from '../jobs.js';
import { fingerprintOf, type Seen } from './survey.js';

// The pods that two surveys place differently.

/** One pod spec in one cluster. */
interface Pod {
  seen: Seen;
  cluster: string | null;
  workload: Workload;
  namespace: string | null;
  path?: string;
  slot: Slot;
  placement: PodPlacement;
}

interface Side {
  pods: Map<string, Pod[]>;
  failures: { seen: Seen; failure: TolerateError }[];
}

async function sideOf(all: Seen[]): Promise<Side> {
  const failures: Side['failures'] = [];
  async function podsOf(seen: Seen): Promise<Pod[]> {
    const workloads = await seen.workloads().catch((failure: unknown) => {
      if (!isAnswer(failure) || isToolMissing(failure)) throw failure;
      failures.push({ seen, failure });
      return [];
    });
    return (seen.clusters.length > 0 ? seen.clusters : [null]).flatMap((cluster) =>
      workloads.flatMap((workload) =>
        workload.slots.map((slot) => ({
          seen,
          cluster,
          workload,
          namespace: workload.namespace ?? seen.namespace ?? null,
          ...(workload.slots.length > 1 && { path: formatPath(slot.tolerations.path.slice(0, -1)) }),
          slot,
          placement: placementIn(slot),
        })),
      ),
    );
  }
  const keyOf = ({ cluster, workload, namespace, path }: Pod): string =>
    JSON.stringify([cluster, identityText({ ...workload, namespace }), path]);
  return { pods: groupsOf(await inTurns(all, podsOf), keyOf), failures };
}

/** Of two lists, the items for which the other has no equal. */
function unmatched<Item>(one: Item[], other: Item[], keyOf: (item: Item) => unknown): [Item[], Item[]] {
  const without = (items: Item[], others: Item[]): Item[] => {
    const left = groupsOf(others, keyOf);
    return items.filter((item) => left.get(keyOf(item))?.pop() === undefined);
  };
  return [without(one, other), without(other, one)];
}

const isRefused = ({ slot, workload, namespace, seen }: Pod): boolean =>
  admitted(placementAsItIs(slot), workload.needs, namespace ?? undefined, seen.facts).refusal !== undefined;

function changeOf(before: Pod | undefined, after: Pod | undefined, [was, is]: [Side, Side]): ChangedWorkload {
  const { cluster, workload, namespace, path, seen } = (after ?? before) as Pod;
  const { group, kind, name } = workload;
  const mayBeUnseen = (after ? was : is).failures.some(
    ({ seen: { clusters } }) => cluster === null || clusters.length === 0 || clusters.includes(cluster),
  );
  const unpaired = mayBeUnseen ? 'not checked' : after ? 'new' : 'gone';
  const isStopped = after && isRefused(after) && !(before && isRefused(before));
  const both = before && after && ([before.placement, after.placement] as const);
  return {
    clusters: cluster === null ? [] : [cluster],
    ...{ group, kind, namespace, name, ...(path && { path }) },
    before: before?.placement ?? null,
    after: after?.placement ?? null,
    effect: isStopped ? 'cannot be applied' : both ? effectOf(workload, ...both, seen.replaces) : unpaired,
    lost: both ? lostBetween(...both) : [],
  };
}

/** A row for a target that could not be read. */
function unreadRow({ seen, failure }: Side['failures'][number]): ChangedWorkload {
  const { object } = failure.diagnostics[0] ?? {};
  const own = splitName(seen.target.component).unit ?? nameOfTarget(seen.target);
  const { group = null, kind = null, namespace = null, name = own } = object ?? {};
  const identity = { group, kind, namespace, name };
  return { clusters: seen.clusters, ...identity, before: null, after: null, effect: 'not checked', lost: [] };
}

const NEED_CARE = ['lost', 'cannot be applied', 'not replaced', 'not checked', 'data'];
const ROUTINE = ['restarts', 'next run', 'new', 'gone'];

/** The lower, the more care it needs. An operator's resource is as often as not a database. */
function rankOf({ lost, effect, kind, group }: ChangedWorkload): number {
  const holdsData = kind === 'StatefulSet' || !isBuiltInGroup(group ?? '');
  const worst = lost.length > 0 ? 'lost' : effect === 'restarts' && holdsData ? 'data' : effect;
  return [...NEED_CARE, ...ROUTINE].indexOf(worst);
}

/** What is made of the same on both sides is not rendered. `asHere` spells the paths of the earlier side. */
export async function changesBetween(
  earlier: Seen[],
  later: Seen[],
  asHere = (text: string): string => text,
): Promise<DiffReport> {
  const keys = new Map([
    ...earlier.map((each) => [each, fingerprintOf([each.clusters, each.inputs], asHere)] as const),
    ...later.map((each) => [each, fingerprintOf([each.clusters, each.inputs])] as const),
  ]);
  const [old, recent] = unmatched(earlier, later, (seen) => keys.get(seen));
  const [was, is] = await Promise.all([sideOf(old), sideOf(recent)]);
  const placed = ({ placement }: Pod): string => keyOfPlacement(placement);
  const changes = [...new Set([...was.pods.keys(), ...is.pods.keys()])].flatMap((key) => {
    const distinctIn = ({ pods }: Side): Pod[] =>
      [...groupsOf(pods.get(key) ?? [], placed).values()].map(([first]) => first as Pod);
    const [before, after] = unmatched(distinctIn(was), distinctIn(is), placed);
    const longer = before.length > after.length ? before : after;
    return longer.map((_, index) => changeOf(before[index], after[index], [was, is]));
  });
  const unread = [...was.failures, ...is.failures].map(unreadRow);
  const alike = groupsOf([...changes, ...unread], (each) => sortedJson({ ...each, clusters: null }));
  const nameOf = ({ namespace, name, kind }: ChangedWorkload): string => [namespace, name, kind].join(' ');
  const workloads = [...alike.values()]
    .map((some) => ({
      ...(some[0] as ChangedWorkload),
      clusters: [...new Set(some.flatMap(({ clusters }) => clusters))].sort(),
    }))
    .sort((a, b) => rankOf(a) - rankOf(b) || nameOf(a).localeCompare(nameOf(b), 'en'));
  const causesIn = ({ failures }: Side, prefix: string): Diagnostic[] =>
    failures
      .flatMap(({ failure }) => failure.diagnostics)
      .map(({ message, fix, at }) =>
        warning('not-checked', prefix + asHere(message), asHere(fix), prefix ? undefined : at),
      );
  return { workloads, findings: distinct([...causesIn(was, 'in the base revision: '), ...causesIn(is, '')]) };
}
