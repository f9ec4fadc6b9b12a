import { TEMPLATE_ACTION } from '../../charts/placeholders.js';

/** The parameters of one Application of an ApplicationSet, by names such as `values.chart`. */
export type ParameterSet = ReadonlyMap<string, string>;

/** As Argo CD makes a name fit for DNS. */
export const normalized = (name: string): string =>
  name
    .toLowerCase()
    .replace(/[^-a-z0-9.]/g, '-')
    .slice(0, 253)
    .replace(/^[-.]+|[-.]+$/g, '');

const FILTERS: Record<string, (value: string, ...words: string[]) => string> = {
  default: (value, fallback = '') => value || fallback,
  quote: (value) => JSON.stringify(value),
  squote: (value) => `'${value}'`,
  lower: (value) => value.toLowerCase(),
  upper: (value) => value.toUpperCase(),
  normalize: normalized,
  replace: (value, old = '', now = '') => value.replaceAll(old, () => now),
  trimPrefix: (value, prefix = '') => (value.startsWith(prefix) ? value.slice(prefix.length) : value),
  trimSuffix: (value, suffix = '') =>
    suffix && value.endsWith(suffix) ? value.slice(0, -suffix.length) : value,
};

/** The parameter that `{{name}}`, `{{ .a.b | quote }}` or `{{ index .a "b" 0 }}` prints, if that is all it does. */
export function parameterIn(action: string): { name: string; filters: string[][] } | undefined {
  const [first = '', ...rest] = action
    .replace(/^\{\{-?|-?\}\}$/g, '')
    .split('|')
    .map((part) => part.trim());
  const name = first
    .replace(
      /^index\s+(\S+)((?:\s+(?:"[^"]*"|\d+))+)$/,
      (_, head, keys) => head + keys.replace(/\s+"?([^"\s]*)"?/g, '.$1'),
    )
    .replace(/^\$?\.+/, '');
  const filters = rest.map((filter) =>
    [...filter.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word),
  );
  const isPlain =
    rest.every((filter) => /^\w+(?:\s+"[^"]*")*$/.test(filter)) &&
    filters.every(([each = '']) => Object.hasOwn(FILTERS, each));
  return isPlain && /^[\w./[\]-]+$/.test(name) && !/^(?:end|else)$/.test(first)
    ? { name, filters }
    : undefined;
}

/** What an action prints. Undefined where only Argo CD can tell. */
export function evaluate(action: string, parameters: ParameterSet, depth = 0): string | undefined {
  const literal = /^\{\{\s*`([^`]*)`\s*\}\}$/.exec(action)?.[1];
  const { name = '', filters = [] } = parameterIn(action) ?? {};
  const typed = parameters.get(name) ?? (filters[0]?.[0] === 'default' ? '' : undefined);
  if (typed === undefined) return literal;
  // A generator's values may use its other parameters.
  let isKnown = true;
  const value = typed.replace(TEMPLATE_ACTION, (inner) => {
    const text = depth === 0 ? evaluate(inner, parameters, 1) : undefined;
    isKnown &&= text !== undefined;
    return text ?? '';
  });
  return isKnown
    ? filters.reduce((text, [filter = '', ...words]) => FILTERS[filter]?.(text, ...words) ?? text, value)
    : undefined;
}
