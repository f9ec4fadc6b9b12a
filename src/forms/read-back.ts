import { collecting } from '../diagnostics/failure.js';
import { isData, type Path } from '../kube/path.js';
import { identityKey, TOLERATION_FIELDS, type Toleration } from '../kube/toleration.js';
import { loadStream } from '../yaml/load.js';

const isToleration = (value: unknown): value is Toleration =>
  isData(value) && Object.keys(value).every((key) => (TOLERATION_FIELDS as readonly string[]).includes(key));

/** Equal for two items that mean the same. A patch is YAML in a string, which a template may lay out anew. */
function meaningOf(item: unknown): string {
  return JSON.stringify(item, (key, value: unknown) => {
    if (key === 'patch' && typeof value === 'string') return collecting([], () => loadStream(value, key));
    if (isToleration(value)) return identityKey(value);
    return isData(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  });
}

/** The first of our values that a values file lacks or has changed. It may set others beside them. */
export function lostValue(wanted: unknown, found: unknown, path: Path = []): Path | undefined {
  if (!isData(wanted) || !isData(found)) {
    const [one, other] = [wanted, found].map((each) =>
      meaningOf(typeof each === 'string' ? each.trimEnd() : each),
    );
    return one === other ? undefined : path;
  }
  return Object.entries(wanted)
    .map(([key, value]) => lostValue(value, found[key], [...path, key]))
    .find(Boolean);
}

/** The first of our lists that a kustomization does not hold in order. It may list more around our items. */
export function lostList(wanted: object, found: Record<string, unknown>): Path | undefined {
  const lost = Object.entries(wanted as Record<string, unknown[]>).find(([key, items]) => {
    const present = Array.isArray(found[key]) ? found[key].map(meaningOf) : [];
    let next = 0;
    return items.some((item) => (next = present.indexOf(meaningOf(item), next) + 1) === 0);
  });
  return lost && [lost[0]];
}
