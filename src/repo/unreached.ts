import { notice, warning, type Diagnostic, type Position } from '../diagnostics/diagnostic.js';
import { isBuiltInGroup, type KindTable } from '../kube/kinds.js';
import { EVERY, formatPath, isData, type Data, type Pattern } from '../kube/path.js';
import { isTolerationList } from '../kube/toleration.js';
import { describe, identityOf } from '../kube/workload.js';
import { printFlow } from '../yaml/print.js';

function tolerationPaths(value: unknown, path: Pattern): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => tolerationPaths(item, [...path, EVERY]));
  if (!isData(value)) return [];
  return Object.entries(value).flatMap(([key, child]) => {
    if (path.length === 0 && (key === 'status' || key === 'metadata')) return [];
    return key === 'tolerations' && isTolerationList(child)
      ? [formatPath([...path, key])]
      : tolerationPaths(child, [...path, key]);
  });
}

/** Names an object that is not a workload, and yet seems to make pods. */
export function noteUnreached(object: Data, kinds: KindTable, at: Position | undefined): Diagnostic[] {
  const identity = identityOf(object);
  const { group, kind } = identity;
  const row = kinds.get(kind)?.get(group);
  if (row?.source && row.pods.length === 0) {
    const message = `the pods of ${describe(identity)} are in no manifest, so this source does not reach them`;
    return [notice('release-not-read', message, `give it a component with a "${row.source}" source`, at)];
  }
  if (row) {
    const places = row.pods.map((pod) => pod.when ?? pod.tolerations).join(' or ');
    const message = `${describe(identity)} has no ${places}, so any pods that it makes are not reached`;
    const fix = 'add that part to the resource, or place the pods that it refers to';
    return [warning('no-pod-template', message, fix, at)];
  }
  if (kinds.has(kind) && !object.apiVersion) {
    const message = `${describe(identity)} has no apiVersion, so it is left alone`;
    return [warning('no-api-version', message, 'add its apiVersion', at)];
  }
  const paths = isBuiltInGroup(group) ? [] : [...new Set(tolerationPaths(object, []))];
  if (paths.length === 0) return [];
  const message = `${describe(identity)} holds a tolerations list, but its kind is unknown, so it is left alone`;
  const fix = `if it makes pods, add to the spec:\nkinds:\n  - ${printFlow({ group, kind, paths })}`;
  return [warning('unknown-kind', message, fix, at)];
}
