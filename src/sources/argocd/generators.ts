import { TEMPLATE_ACTION } from '../../charts/placeholders.js';
import { dataAt, isData, listAt, type Data } from '../../kube/path.js';

/** The parameters of one Application of an ApplicationSet, by names such as `values.chart`. */
export type ParameterSet = Map<string, string>;

const flattened = (data: Data, prefix = ''): [string, string][] =>
  Object.entries(data).flatMap(([key, value]): [string, string][] =>
    isData(value) ? flattened(value, `${prefix}${key}.`) : [[prefix + key, String(value ?? '')]],
  );

/** What can be known of a generator without a cluster: the elements of lists, and the `values` of the rest. */
function parametersOf(generator: unknown): ParameterSet[] {
  const elements = listAt(generator, 'list', 'elements').filter(isData);
  if (elements.length > 0) return elements.map((element) => new Map(flattened(element)));
  const factors = listAt(generator, 'matrix', 'generators').map(parametersOf);
  if (factors.length > 0)
    return factors.reduce((all, next) =>
      all.flatMap((one) => next.map((other) => new Map([...other, ...one]))),
    );
  const [base, ...others] = listAt(generator, 'merge', 'generators').map(parametersOf);
  if (base) {
    const keys = listAt(generator, 'merge', 'mergeKeys').map(String);
    const variantsOf = (one: ParameterSet): ParameterSet[] => {
      const matching = others.flat().filter((other) => keys.every((key) => other.get(key) === one.get(key)));
      const isCertain = keys.every((key) => one.has(key));
      if (isCertain) return [new Map([one, ...matching].flatMap((each) => [...each]))];
      return [one, ...matching.map((other) => new Map([...one, ...other]))];
    };
    return base.flatMap(variantsOf);
  }
  const settings = Object.values(isData(generator) ? generator : {});
  return [new Map(settings.flatMap((each) => flattened(dataAt(each, 'values'), 'values.')))];
}

export const parameterSets = (applicationSet: Data): ParameterSet[] =>
  listAt(applicationSet, 'spec', 'generators').flatMap(parametersOf);

/** The parameter that `{{name}}`, `{{ .a.b | quote }}` or `{{ index .a "b" }}` prints, if that is all it does. */
export function parameterIn(
  action: string,
): { name: string; isQuoted: boolean; fallback?: string } | undefined {
  const [first = '', ...filters] = action
    .replace(/^\{\{-?|-?\}\}$/g, '')
    .split('|')
    .map((part) => part.trim());
  const name = first.replace(/^index\s+(\S+)\s+"([^"]*)"$/, '$1.$2').replace(/^\$?\.+/, '');
  if (!/^[\w./[\]-]+$/.test(name) || /^(?:end|else)$/.test(first)) return undefined;
  const fallback = filters.map((filter) => /^default\s+"([^"]*)"$/.exec(filter)?.[1]).find(Boolean);
  if (!filters.every((filter) => /^(?:s?quote|default\s+"[^"]*")$/.test(filter))) return undefined;
  return { name, isQuoted: filters.some((filter) => filter.endsWith('quote')), fallback };
}

/** What an action prints. Undefined where only Argo CD can tell. */
export function evaluate(action: string, parameters: ParameterSet, depth = 0): string | undefined {
  const parameter = parameterIn(action);
  const typed =
    parameter && (parameters.get(parameter.name) || (parameter.fallback ?? parameters.get(parameter.name)));
  if (typed === undefined) return undefined;
  // A generator's values may use its other parameters.
  let isKnown = true;
  const value = typed.replace(TEMPLATE_ACTION, (inner) => {
    const text = depth === 0 ? evaluate(inner, parameters, 1) : undefined;
    isKnown &&= text !== undefined;
    return text ?? '';
  });
  if (!isKnown) return undefined;
  return parameter?.isQuoted ? JSON.stringify(value) : value;
}
