import { TEMPLATE_ACTION } from '../../charts/placeholders.js';
import { evaluateTemplates } from '../../io/go-template.js';
import { lazy } from '../../kube/memo.js';
import { mapStrings, type Path, stringsIn, withAt } from '../../kube/path.js';
import type { Labels } from '../../kube/toleration.js';

/** The parameters of one Application of an ApplicationSet, by names such as `values.chart`. */
export type ParameterSet = ReadonlyMap<string, string>;

/** The key by which a set of parameters stands for any number of Applications, which only the cluster knows. */
export const OPEN = '{open}';
/** Before the path of a parameter in JSON, for its value in JSON. A Go template sees types, and names with dots. */
const TYPED = '{typed}';
/** Before a template, for what it prints. */
const RESULT = '{result}';
/** The same, where that rests on parameters which are only assumed. */
export const ASSUMED = '{assumed}';

/** Whether the shape of a text, and not only a value in it, is up to the template. */
export const CONTROL = /\{\{-?\s*(?:(?:if|else|range|with|end|define|block)\b|\$\w+\s*:?=)|\{\{-|-\}\}/;

/** Some data as parameters, for both of Argo CD's template languages. */
export function parametersIn(data: unknown, path: Path = []): [string, string][] {
  const own: [string, string] = [TYPED + JSON.stringify(path), JSON.stringify(data)];
  if (typeof data !== 'object' || data === null) return [[path.join('.'), String(data ?? '')], own];
  const inner = Object.entries(data).flatMap(([key, value]) => parametersIn(value, [...path, key]));
  return Array.isArray(data) ? [...inner.filter(([key]) => !key.startsWith(TYPED)), own] : inner;
}

/** The parameter that `{{name}}`, `{{ .a.b }}` or `{{ index .a "b" 0 }}` prints, if that is all it does. */
export function parameterIn(action: string): string | undefined {
  const name = action
    .replace(/^\{\{-?|-?\}\}$/g, '')
    .trim()
    .replace(
      /^index\s+(\S+)((?:\s+(?:"[^"]*"|\d+))+)$/,
      (_, head, keys) => head + keys.replace(/\s+"?([^"\s]*)"?/g, '.$1'),
    )
    .replace(/^\$?\.+/, '');
  return /^[\w./[\]-]+$/.test(name) && !/^\{\{-?\s*(?:end|else)\b/.test(action) ? name : undefined;
}

/** What an action prints. Undefined where only Argo CD can tell. */
export function evaluate(action: string, parameters: ParameterSet): string | undefined {
  const value = parameters.get(parameterIn(action) ?? RESULT);
  if (value === undefined)
    return parameters.get(RESULT + action) ?? /^\{\{\s*`([^`]*)`\s*\}\}$/.exec(action)?.[1];
  // A generator's value may still name a parameter that is given later.
  const filled = value.replace(
    TEMPLATE_ACTION,
    (inner) => parameters.get(parameterIn(inner) ?? RESULT) ?? inner,
  );
  return filled.includes('{{') ? undefined : filled;
}

/** What is evaluated in one piece: a text with logic, or else each action of it. */
const piecesOf = (text: string): string[] =>
  CONTROL.test(text) ? [text] : (text.match(TEMPLATE_ACTION) ?? []);

const dataOf = (parameters: Iterable<[string, string]>): unknown =>
  [...parameters].reduce(
    (all: unknown, [key, value]) =>
      key.startsWith(TYPED) ? withAt(all, JSON.parse(key.slice(TYPED.length)), JSON.parse(value)) : all,
    {},
  );

/** Whether a piece reads nothing but these parameters, where others exist that only the cluster knows. */
function readsOnly(piece: string, parameters: ParameterSet): boolean {
  const code = (piece.match(TEMPLATE_ACTION) ?? []).join().replace(/"(?:\\.|[^"])*"|`[^`]*`/g, '');
  return (code.match(/(?<![\w)])(?:\$?\.[\w.]*|\$(?!\w))/g) ?? []).every((name) => {
    const value = parameters.get(name.replace(/^\$?\./, ''));
    return value !== undefined && !value.includes('{{');
  });
}

/** Each set of parameters, with what the Go templates in a value print for it. */
export function withResults(
  sets: readonly ParameterSet[],
  value: unknown,
  vars: Labels = {},
): ParameterSet[] {
  const pieces = [...new Set(stringsIn(value).flatMap(piecesOf))];
  const given = Object.entries(vars).flatMap(([name, text]) => parametersIn(text, name.split('.')));
  const filled = sets.map((set) => new Map(set));
  const asked = filled.flatMap((set) => {
    const all = new Map([...given, ...set]);
    const certain = new Map([...set].filter(([name]) => !set.has(OPEN + name)));
    const data = lazy(() => dataOf(all));
    const prefixOf = (piece: string): string =>
      !set.has(OPEN) || readsOnly(piece, certain) ? RESULT : ASSUMED;
    return pieces
      .filter((piece) => evaluate(piece, set) === undefined && (!set.has(OPEN) || readsOnly(piece, all)))
      .map((piece) => ({ set, piece, data: data(), key: prefixOf(piece) + piece }));
  });
  const results = evaluateTemplates(asked.map(({ piece, data }) => [piece, data]));
  for (const [index, { set, key }] of asked.entries())
    if (results[index] !== undefined) set.set(key, results[index]);
  return filled;
}

/** A value with the templates filled in that a set of parameters has the results of. */
export const filledWith = (value: unknown, set: ParameterSet): unknown =>
  mapStrings(
    value,
    (text) =>
      set.get(RESULT + text) ?? text.replace(TEMPLATE_ACTION, (action) => evaluate(action, set) ?? action),
  );
