import type { KindRow } from '../kube/kinds.js';
import { EVERY, parsePattern, type Pattern } from '../kube/path.js';
import type { Pool } from '../kube/pool.js';
import { BUILT_IN_SETS } from '../kube/sets.js';
import type { Toleration } from '../kube/toleration.js';
import { labelProblems } from '../kube/validation.js';
import { labelsOf, type Cursor } from './cursor.js';
import type { SourceKind } from './model.js';
import { readTaint, readToleration, reportProblems } from './tolerations.js';
import type { TypedKind, TypedPool, TypedSpec } from './typed.js';

/** What a layer can refer to by name. */
export interface Definitions {
  sets: ReadonlyMap<string, readonly Toleration[]>;
  pools: ReadonlyMap<string, Pool>;
  sources?: readonly SourceKind[];
}

function readPool(name: string, typed: TypedPool, cursor: Cursor): Pool {
  const labels = labelsOf(typed.labels);
  for (const [key, value] of Object.entries(labels)) {
    reportProblems(labelProblems(key, value), { key, value }, cursor.in('labels', key));
  }
  return { name, labels, taints: cursor.in('taints').items(typed.taints, readTaint) };
}

export function readDefinitions({ sets, pools }: TypedSpec, cursor: Cursor): Definitions {
  const ownSets = Object.entries(sets ?? {}).map(
    ([name, list]) => [name, cursor.in('sets', name).items(list, readToleration)] as const,
  );
  const ownPools = Object.entries(pools ?? {}).map(
    ([name, pool]) => [name, readPool(name, pool ?? {}, cursor.in('pools', name))] as const,
  );
  return { sets: new Map([...BUILT_IN_SETS, ...ownSets]), pools: new Map(ownPools) };
}

export const readPattern = (text: string, cursor: Cursor): Pattern | undefined =>
  parsePattern(text) ??
  cursor.fail('invalid-path', `${JSON.stringify(text)} is not a path`, 'write a.b, a[0], a[*] or a["x.y"]');

export function readKind(typed: TypedKind, cursor: Cursor): KindRow {
  const readPath = (text: string, at: Cursor): string | undefined => {
    const pattern = readPattern(text, at);
    if (pattern?.at(-1) !== EVERY) return pattern && text;
    return at.fail('invalid-path', `${JSON.stringify(text)} ends in [*]`, 'end the path at the list itself');
  };
  if (typed.group?.includes('/')) {
    const fix = `write "${typed.group.split('/')[0]}"`;
    cursor.in('group').fail('invalid-group', 'a group has no version', fix);
  }
  const selectors = cursor.in('nodeSelectors').items(typed.nodeSelectors, readPath);
  const defaults = cursor.in('defaults').items(typed.defaults, readToleration);
  const pods = cursor
    .in('paths')
    .items(typed.paths, readPath)
    .map((tolerations, index) => ({
      tolerations,
      ...(selectors[index] && { nodeSelector: selectors[index] }),
      ...(defaults.length > 0 && { defaults }),
    }));
  return { group: typed.group, kind: typed.kind, pods };
}
