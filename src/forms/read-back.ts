import { collecting } from '../diagnostics/failure.js';
import { formatPath, isData, type Path } from '../kube/path.js';
import { identityKey } from '../kube/toleration.js';
import { loadStream } from '../yaml/load.js';
import { isToleration } from './values-edits.js';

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
function lostValue(wanted: unknown, found: unknown, path: Path = []): Path | undefined {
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
function lostList(wanted: object, found: Record<string, unknown>): Path | undefined {
  const lost = Object.entries(wanted as Record<string, unknown[]>).find(([key, items]) => {
    const present = Array.isArray(found[key]) ? found[key].map(meaningOf) : [];
    let next = 0;
    return items.some((item) => (next = present.indexOf(meaningOf(item), next) + 1) === 0);
  });
  return lost && [lost[0]];
}

/** Reads a template's result back, as the tool that takes it would. */
export function faultOf(text: string, name: string, context: Record<string, unknown>): string | undefined {
  const isValues = name === 'values.yaml';
  let documents: unknown[];
  try {
    documents = loadStream(text, name, { readAs: isValues ? 'helm' : 'kustomize' });
  } catch (failure) {
    return `its result does not parse: ${(failure as Error).message.split('\n')[0]}`;
  }
  const [found] = documents;
  if (documents.length !== 1 || !isData(found)) return 'its result is not one YAML mapping';
  const lost = isValues
    ? lostValue(context.values, found)
    : ('spec' in context ? lostValue : lostList)(context, found);
  return lost && `its result does not hold the planned ${formatPath(lost)}`;
}
