import { warning, type Diagnostic, type Position } from '../diagnostics/diagnostic.js';
import { patternOf, type KindTable } from '../kube/kinds.js';
import { expand, getAt } from '../kube/path.js';
import type { Toleration } from '../kube/toleration.js';
import { identityOf, objectsIn } from '../kube/workload.js';
import { parseLocated } from '../yaml/located.js';
import { splitStream } from '../yaml/stream.js';
import { Cursor } from './cursor.js';
import { isTypedInSpec } from './spec.js';
import { readToleration } from './tolerations.js';

/** The tolerations of the objects in a `from` file: at their kind's paths, or else at `spec.tolerations`. */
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
    return objectsIn(yaml.value).flatMap(({ object, within }) => {
      const { group, kind } = identityOf(object);
      const pods = kinds.get(kind)?.get(group)?.pods ?? [{ tolerations: 'spec.tolerations' }];
      return pods
        .flatMap((pod) => expand(object, patternOf(pod.tolerations)))
        .flatMap((path) =>
          new Cursor(yaml, diagnostics, '', [...within, ...path]).items(getAt(object, path), readToleration),
        );
    });
  });
  if (tolerations.length === 0 && diagnostics.length === before) {
    const fix =
      'check the file. For a custom resource that keeps them elsewhere than spec.tolerations, add it to "kinds"';
    diagnostics.push(warning('from-empty', 'the objects in this file have no tolerations', fix, at));
  }
  return tolerations;
}
