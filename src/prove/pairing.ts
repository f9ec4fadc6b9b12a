import { identityText, type Identity } from '../kube/workload.js';

const sameKind = (one: Identity, other: Identity): boolean =>
  one.group === other.group && one.kind === other.kind;

/** From strict to loose: a kustomization above the source may move a workload, and add to its name. */
const LIKENESSES: ((planned: Identity, rendered: Identity) => boolean)[] = [
  (planned, rendered) => planned.name === rendered.name,
  (planned, rendered) => planned.namespace === rendered.namespace && includesName(planned, rendered),
  includesName,
];

function includesName(planned: Identity, rendered: Identity): boolean {
  return planned.name !== null && (rendered.name ?? '').includes(planned.name.replace(/\*$/, ''));
}

/** For each planned workload, the rendered one that it became. */
export function pairUp<T extends Identity>(
  planned: readonly Identity[],
  rendered: readonly T[],
): (T | undefined)[] {
  const byIdentity = new Map<string, T[]>();
  for (const each of rendered)
    byIdentity.set(identityText(each), [...(byIdentity.get(identityText(each)) ?? []), each]);
  const pairs = planned.map((each) => byIdentity.get(identityText(each))?.shift());

  const free = new Set([...byIdentity.values()].flat());
  const nameLength = ({ name }: Identity): number => name?.length ?? 0;
  // The longest name chooses first, so that `web` does not take `x-web-admin` from `web-admin`.
  const lonely = [...planned.entries()]
    .filter(([index]) => !pairs[index])
    .sort(([, a], [, b]) => nameLength(b) - nameLength(a));
  for (const isLike of LIKENESSES) {
    for (const [index, each] of lonely) {
      if (pairs[index]) continue;
      const [best] = [...free]
        .filter((other) => sameKind(each, other) && isLike(each, other))
        .sort((a, b) => nameLength(a) - nameLength(b));
      if (best) free.delete(best);
      pairs[index] = best;
    }
  }
  return pairs;
}
