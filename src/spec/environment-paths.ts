import type { Cursor } from './cursor.js';
import type { FileReference, Layer, Target } from './model.js';

const PLACEHOLDER = '{environment}';

export const namesEnvironment = (path: string): boolean => path.includes(PLACEHOLDER);

export const pathIn = (path: string, environment: string | null): string =>
  path.replaceAll(PLACEHOLDER, environment ?? '');

export function inEnvironment(file: FileReference, name: string | null, cursor: Cursor): FileReference {
  if (!namesEnvironment(file.path)) return file;
  if (name !== null) return { ...file, path: pathIn(file.path, name) };
  const message = `${PLACEHOLDER} is used, but the spec has no environments`;
  cursor.fail('invalid-value', message, 'define "environments"', file.at);
  return file;
}

/** A target with the name of its environment in each path that it reads. */
export function withPathsFilled(target: Target, cursor: Cursor): Target {
  const { environment, source, helm, via, layers, rules } = target;
  const file = (each: FileReference): FileReference => inEnvironment(each, environment, cursor);
  const text = (path: string, at = target.at): string => file({ path, at }).path;
  const layer = (each: Layer): Layer => ({
    ...each,
    additions: each.additions.map((addition) =>
      addition.from
        ? { ...addition, from: file(addition.from), origin: pathIn(addition.origin ?? '', environment) }
        : addition,
    ),
  });
  const { chart } = helm;
  return {
    ...target,
    source: {
      ...source,
      paths: source.paths.map(file),
      ...(source.environment && { environment: text(source.environment) }),
    },
    helm: {
      ...helm,
      ...(chart && { chart: { ...chart, name: text(chart.name, chart.at) } }),
      values: helm.values.map(file),
    },
    ...(via && { via: file(via) }),
    layers: layers.map(layer),
    rules: rules.map((rule) => ({ ...rule, layer: layer(rule.layer) })),
  };
}
