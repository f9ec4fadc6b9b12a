import type { ErrorObject } from 'ajv';
import { chooseFrom } from '../diagnostics/suggest.js';
import { FIELDS } from '../fields/index.js';
import { formatPath, getAt, isData, type Data, type Path } from '../kube/path.js';
import type { Cursor } from './cursor.js';
import { unknownTolerationField } from '../fields/tolerations/typed.js';
import { validateSpec } from './validator.js';

const TYPE_NAMES: Record<string, string> = {
  object: 'a mapping',
  array: 'a list',
  string: 'a string',
  integer: 'a whole number',
  boolean: 'true or false',
};

function pathOf({ instancePath }: ErrorObject, spec: unknown): Path {
  const path: (string | number)[] = [];
  for (const token of instancePath.split('/').slice(1)) {
    const key = token.replaceAll('~1', '/').replaceAll('~0', '~');
    path.push(Array.isArray(getAt(spec, path)) ? Number(key) : key);
  }
  return path;
}

function shown(value: unknown): string {
  if (value === null) return 'empty';
  if (typeof value !== 'object') return JSON.stringify(value);
  return Array.isArray(value) ? 'a list' : 'a mapping';
}

/** Reports one error of Ajv's, and returns the path of what is wrong. */
function report(problem: ErrorObject, cursor: Cursor): Path {
  const { keyword, params, data, parentSchema } = problem;
  const where = cursor.path.length > 0 ? formatPath(cursor.path) : 'the spec';
  const properties: Record<string, { description?: string }> = parentSchema?.properties ?? {};
  if (keyword === 'additionalProperties') {
    const key: string = params.additionalProperty;
    const stray = cursor.in(key);
    // A field such as `affinity` is set through other keys than its own name.
    const through = FIELDS.find(({ name }) => name === key)?.keys.filter((each) => each in properties) ?? [];
    const fix =
      through.length > 0
        ? `describe the nodes under "pools", and name them with ${through.join(' or ')}`
        : chooseFrom(key, Object.keys(properties));
    if ('tolerationSeconds' in properties) unknownTolerationField(key, (data as Data)[key], stray);
    else stray.fail('unknown-key', `unknown key "${key}" in ${where}`, fix, stray.keyAt);
    return stray.path;
  }
  if (keyword === 'propertyNames') {
    const named = cursor.in(params.propertyName);
    const fix = 'use at most 200 letters, digits, ".", "_" and "-", starting with a letter or digit';
    const message = `${JSON.stringify(params.propertyName)} is not a valid name`;
    named.fail('invalid-value', message, fix, named.keyAt);
    return named.path;
  }
  if (keyword === 'required') {
    const key: string = params.missingProperty;
    cursor.fail('missing-key', `${where} has no "${key}"`, `add "${key}". ${properties[key]?.description}`);
  } else if (keyword === 'enum') {
    const message = `${where} cannot be ${shown(data)}`;
    cursor.fail('invalid-value', message, chooseFrom(String(data), params.allowedValues));
  } else if (keyword === 'type') {
    const types: string[] = [params.type].flat();
    const wanted = types
      // Beside a string, a boolean is allowed only because it is read as one.
      .filter((type) => type !== 'boolean' || !types.includes('string'))
      .flatMap((type: string) => TYPE_NAMES[type] ?? [])
      .join(' or ');
    const fix = `write ${wanted}. ${parentSchema?.description ?? ''}`;
    cursor.fail('wrong-type', `${where} must be ${wanted}, but is ${shown(data)}`, fix);
  } else {
    cursor.fail('wrong-type', `${where} is empty`, 'fill it in, or remove it');
  }
  return cursor.path;
}

/**
 * Checks a spec against the JSON Schema and blanks what is wrong, so that the rest can still be read and
 * every error reported at once. Returns the paths that it blanked.
 */
export function checkSchema(spec: Data, cursor: Cursor): Path[] {
  if (validateSpec(spec)) return [];
  const wrong = (validateSpec.errors ?? [])
    // A bad name is reported twice: by the rule that it breaks, and by `propertyNames`.
    .filter(({ keyword }) => keyword !== 'pattern' && keyword !== 'maxLength')
    .map((problem) => report(problem, cursor.in(...pathOf(problem, spec))));
  for (const path of wrong) {
    const parent = getAt(spec, path.slice(0, -1));
    if (isData(parent) || Array.isArray(parent)) Reflect.set(parent, path.at(-1) ?? '', undefined);
  }
  return wrong;
}
