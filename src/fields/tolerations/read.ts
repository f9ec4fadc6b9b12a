import { BUILT_IN_SETS } from '../../kube/sets.js';
import { tolerationFor } from '../../kube/toleration.js';
import type { Cursor } from '../../spec/cursor.js';
import type { Definitions } from '../../spec/definitions.js';
import type { Addition, ListChange } from '../../spec/model.js';
import type { TypedLayer } from '../../spec/typed.js';
import { poolsAt } from '../pools/choice.js';
import { readToleration } from './typed.js';

type TypedFrom = string | { kubespray?: string; variable?: string };

const POOL_KEYS = ['allowOn', 'runOn', 'prefer'] as const;

function readFrom(typed: TypedFrom, item: Cursor): Addition | undefined {
  const unread = { tolerations: [], at: item.at };
  if (typeof typed === 'string') return { origin: `from ${typed}`, from: item.file(typed), ...unread };
  const { kubespray, variable } = typed;
  // The schema check has reported a key that is missing or wrong.
  if (!kubespray || !variable) return undefined;
  return { origin: `${variable} of ${kubespray}`, from: item.file(kubespray), variable, ...unread };
}

export function read(typed: TypedLayer, cursor: Cursor, definitions: Definitions): ListChange {
  const additions: Addition[] = [
    ...cursor.in('use').items(typed.use, (set, item) => {
      const tolerations = item.lookUp('set', definitions.sets, set, definitions.environment);
      // kubeadm's control-plane taints have no value.
      const forKnownTaints = tolerations === BUILT_IN_SETS.get('control-plane');
      return tolerations && { origin: `set ${set}`, tolerations, forKnownTaints, at: item.at };
    }),
    ...cursor.in('from').items(typed.from, readFrom),
    ...POOL_KEYS.flatMap((key) =>
      poolsAt(typed[key], cursor.in(key), definitions).map(([pool, { at }]) => ({
        origin: `pool ${pool.name}`,
        tolerations: pool.taints.map(tolerationFor),
        forKnownTaints: true,
        pool,
        key,
        at,
      })),
    ),
    ...cursor.in('tolerations').items(typed.tolerations, (entry, item) => {
      const toleration = readToleration(entry, item);
      return toleration && { tolerations: [toleration], at: item.at };
    }),
  ];
  return {
    replace: typed.mode === 'replace',
    remove: cursor.in('remove').items(typed.remove, (entry, { at }) => ({ name: entry, at })),
    undoes: (['runOn', 'prefer'] as const).filter((key) => typed[key]?.length === 0),
    additions,
  };
}
