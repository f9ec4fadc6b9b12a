import { formatPath, getAt, isData, type Path } from './path.js';
import { identityOf, identityText } from './workload.js';

/** One value of a Secret. */
export interface SecretValue {
  /** The same for one key of one Secret, wherever that stands. */
  id: string;
  path: Path;
  text: string;
}

// `kubectl apply` keeps a copy of the whole object in an annotation.
const LAST_APPLIED = ['metadata', 'annotations', 'kubectl.kubernetes.io/last-applied-configuration'];

/** The values of each Secret in some data, at any depth: in a List, a template, or a chart's extra objects. */
export function secretValuesIn(value: unknown, within: Path = []): SecretValue[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => secretValuesIn(item, [...within, index]));
  if (!isData(value)) return [];
  if (value.kind !== 'Secret')
    return Object.entries(value).flatMap(([key, child]) => secretValuesIn(child, [...within, key]));
  const paths = ['data', 'stringData'].flatMap((field) =>
    isData(value[field]) ? Object.keys(value[field]).map((key) => [field, key]) : [[field]],
  );
  return [...paths, LAST_APPLIED].flatMap((path) => {
    const text = getAt(value, path) ?? undefined;
    const id = identityText(identityOf(value)) + formatPath(path);
    return text === undefined ? [] : { id, path: [...within, ...path], text: String(text) };
  });
}
