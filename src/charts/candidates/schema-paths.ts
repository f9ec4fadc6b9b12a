import type { Field } from '../../fields/field.js';
import { dataAt, getAt, isData, type Path } from '../../kube/path.js';
import { endsInName } from './mentions.js';

interface SchemaPath {
  path: Path;
  /** The schema takes a string there, and no list. */
  wantsString: boolean;
}

/** How far to follow properties that the values do not have. Schemas that embed a PodSpec are huge. */
const MAX_ABSENT_DEPTH = 3;

/** A schema with its local `$ref`s and its `allOf`, `anyOf` and `oneOf` opened up. */
function alternatives(schema: unknown, root: unknown, seen = new Set<unknown>()): Record<string, unknown>[] {
  if (!isData(schema) || seen.has(schema)) return [];
  seen.add(schema);
  const { $ref } = schema;
  const referred =
    typeof $ref === 'string' && $ref.startsWith('#/') ? getAt(root, $ref.slice(2).split('/')) : undefined;
  const others = [referred, ...['allOf', 'anyOf', 'oneOf'].flatMap((key) => schema[key] ?? [])];
  return [schema, ...others.flatMap((each) => alternatives(each, root, seen))];
}

/** The paths of a values schema that go by a field's name. Maps named by the user follow `values`. */
export function schemaPaths(root: unknown, values: unknown, field: Field): SchemaPath[] {
  function visit(schema: unknown, value: unknown, path: Path, absent: number): SchemaPath[] {
    const options = alternatives(schema, root);
    if (endsInName(path, field)) {
      const types = options.flatMap(({ type }) => type ?? []);
      const wantsString = types.includes('string') && !types.includes('array') && !types.includes('object');
      return [{ path, wantsString }];
    }
    if (absent >= MAX_ABSENT_DEPTH) return [];
    const child = (step: string | number, childSchema: unknown): SchemaPath[] => {
      const childValue = getAt(value, [step]);
      return visit(childSchema, childValue, [...path, step], childValue === undefined ? absent + 1 : 0);
    };
    return options.flatMap(({ properties, additionalProperties, patternProperties, items }) => {
      const named = dataAt(properties);
      const open = [additionalProperties, ...Object.values(dataAt(patternProperties))];
      const ownKeys = Object.keys(dataAt(value)).filter((each) => !Object.hasOwn(named, each));
      return [
        ...Object.entries(named).flatMap(([name, each]) => child(name, each)),
        ...ownKeys.flatMap((name) => open.filter(isData).flatMap((each) => child(name, each))),
        ...(Array.isArray(value) ? value.flatMap((_, index) => child(index, items)) : []),
      ];
    });
  }
  return visit(root, values, [], 0);
}
