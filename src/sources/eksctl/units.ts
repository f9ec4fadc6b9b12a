import { toleratesAll } from '../../charts/addons.js';
import { isWithin } from '../../io/paths.js';
import { listAt, textAt } from '../../kube/path.js';
import type { Scope, Unit } from '../../repo/unit.js';

export const CONFIG = 'ClusterConfig';

/** One unit for all add-ons of a cluster, since they are in one document. */
export function gather(units: Unit[], { repository, folder, way }: Scope): Unit[] {
  const own = repository.ofKind(CONFIG, 'eksctl.io').flatMap(({ object, origin, name, at }): Unit[] => {
    const needsNone = listAt(object, 'addons').every((each) => toleratesAll(textAt(each, 'name') ?? ''));
    if (needsNone || !origin || !isWithin(origin.path, folder)) return [];
    const release = { path: origin.path, kind: CONFIG };
    const proposal = { name: name ?? 'addons', home: origin.path, settings: { eksctl: way(origin.path) } };
    return [{ ...release, name, at, release, placed: { namespace: 'kube-system' }, proposal }];
  });
  return [...units, ...own];
}
