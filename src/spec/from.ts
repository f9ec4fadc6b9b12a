import { type Diagnostic, type Position, warning } from '../diagnostics/diagnostic.js';
import { readToleration } from '../fields/tolerations/typed.js';
import { type KindTable, patternOf } from '../kube/kinds.js';
import { expand, getAt, type Path } from '../kube/path.js';
import { type Toleration, tolerationFor } from '../kube/toleration.js';
import { identityOf, objectsIn } from '../kube/workload.js';
import { parseLocated } from '../yaml/located.js';
import { splitStream } from '../yaml/stream.js';
import { Cursor } from './cursor.js';
import { taintsDescribedIn } from './nodes/nodes.js';
import { isTypedInSpec } from './spec.js';

const isObject = (value: unknown): boolean => getAt(value, ['kind']) !== undefined;

/** Where one document has its lists: it is one, or has one as `tolerations`, or holds objects. */
function listsIn(document: unknown, kinds: KindTable): Path[] {
  if (Array.isArray(document) && !document.some(isObject)) return [[]];
  if (!isObject(document) && getAt(document, ['tolerations']) !== undefined) return [['tolerations']];
  return objectsIn(document).flatMap(({ object, within }) => {
    const { group, kind } = identityOf(object);
    const pods = kinds.get(kind)?.get(group)?.pods ?? [{ tolerations: 'spec.tolerations' }];
    return pods
      .flatMap((pod) => expand(object, patternOf(pod.tolerations)))
      .map((path) => [...within, ...path]);
  });
}

/** The tolerations in a `from` file. */
export function readFromFile(
  text: string,
  { path: file, at }: { path: string; at?: Position },
  kinds: KindTable,
  diagnostics: Diagnostic[],
): Toleration[] {
  const before = diagnostics.length;
  const tolerations = [...splitStream(text, file)].flatMap((document) => {
    const yaml = parseLocated(document.text, file, isTypedInSpec, document.line);
    diagnostics.push(...yaml.duplicates.map(({ diagnostic }) => diagnostic));
    const ofLists = listsIn(yaml.value, kinds).flatMap((path) =>
      new Cursor(yaml, diagnostics, '', path).items(getAt(yaml.value, path), readToleration),
    );
    const taints = isObject(yaml.value) ? taintsDescribedIn(document, diagnostics) : [];
    return [...ofLists, ...taints.map(tolerationFor)];
  });
  if (tolerations.length === 0 && diagnostics.length === before) {
    const fix =
      'write a list, a "tolerations" key or objects that have one. For a custom resource that keeps them elsewhere than spec.tolerations, add it to "kinds"';
    diagnostics.push(warning('wrong-source', 'no tolerations were found in this file', fix, at));
  }
  return tolerations;
}
