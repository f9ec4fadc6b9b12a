import type { Field } from '../../fields/field.js';
import { TOLERATIONS } from '../../fields/tolerations/index.js';
import { formatPath, getAt, isData, type Data, type Path } from '../../kube/path.js';
import { copiedPaths, pathsNear, relativePaths, scopesOf, valuesPaths } from './mentions.js';

/** Keys under which a chart takes a piece of a pod spec whole, so that no template names its fields. */
export const POD_PASSTHROUGH =
  /\.(?:pod|\w*pod_?(?:spec|template|options|config|overrides?|settings)\w*|\w*scheduling|\w*placement|(?:extra|additional)\w*spec|spec)\b/i;

/** A map that has one of these describes a pod. */
const POD_KEY =
  /^(?:image|containers|replicas|replicaCount|resources|nodeSelector|tolerations|affinity|schedule|command|podAnnotations|priorityClassName)$/;

/** Maps that are copied into a manifest as they are, where a stray key would only do harm. */
const OPAQUE_KEY =
  /annotations|labels|resources|env$|env[A-Z]|securityContext|probe|affinity|selector|strategy|image|ports?$|service|ingress|persistence|volume|secret|config(?!\w*pod)|^containers$|tls|rbac|monitor|autoscal|disruption|^pdb$/i;

const MAX_GUESSES = 400;

function childrenOf(value: unknown, path: Path): Path[] {
  const keys = Array.isArray(value) ? [...value.keys()] : Object.keys(isData(value) ? value : {});
  return keys.filter((key) => typeof getAt(value, [key]) === 'object').map((key) => [...path, key]);
}

const isOpaque = (path: Path): boolean =>
  OPAQUE_KEY.test(String(path.at(-1) ?? '')) && !POD_PASSTHROUGH.test(`.${path.at(-1)}`);

function podLikeMaps(values: Data, path: Path, skip: readonly unknown[]): Path[] {
  const value = getAt(values, path);
  const isPodLike = isData(value) && Object.keys(value).some((key) => POD_KEY.test(key));
  const children = childrenOf(value, path).filter((child) => !skip.includes(child[0]));
  // A map's own name proves little: a pod may well be called `configServer`. What it holds is weighed too.
  const open = children.filter(
    (child) => !isOpaque(child) || getAt(values, [...child, 'image']) !== undefined,
  );
  return [...(isPodLike ? [path] : []), ...open.flatMap((child) => podLikeMaps(values, child, skip))];
}

export const uniquePaths = (paths: readonly Path[]): Path[] => [
  ...new Map(paths.map((path) => [formatPath(path), path])).values(),
];

/**
 * Paths that nothing spells out: each place where one chart's values seem to describe a pod, with each way
 * in which its templates reach for the field from a variable. Likeliest first.
 */
export function guessPaths(
  text: string,
  values: Data,
  field: Field,
  isName: (key: unknown) => boolean,
  subcharts: readonly unknown[],
): Record<'likely' | 'possible', Path[]> {
  const relative = relativePaths(text);
  const isHolder = (key: unknown): boolean => POD_PASSTHROUGH.test(`.${key}`);
  const tails = relative
    .filter((chain) => isName(chain.at(-1)))
    .flatMap((chain) => [chain.slice(-1), chain.slice(-2), chain]);
  const holders = relative
    .filter((chain) => isHolder(chain.at(-1)))
    .map((chain) => [...chain.slice(-1), field.name]);
  const suffixes = uniquePaths([[field.name], ...tails, ...holders]);

  const { entered, ranged } = scopesOf(text);
  const collections = new Set(ranged.map(formatPath));
  const items = [
    ...ranged,
    ...entered.filter((path) =>
      childrenOf(getAt(values, path), path).some(
        (child) => getAt(values, [...child, 'enabled']) !== undefined,
      ),
    ),
  ]
    .filter((path) => !/annotations|labels|env$|volume|ports$/i.test(String(path.at(-1))))
    .flatMap((path) => childrenOf(getAt(values, path), path));
  const isOwn = (path: Path): boolean => !subcharts.includes(path[0]) && !collections.has(formatPath(path));
  const below = (scopes: Path[]): Path[] =>
    suffixes.flatMap((suffix) =>
      uniquePaths(scopes)
        .filter(isOwn)
        .map((scope) => [...scope, ...suffix]),
    );
  const likely = [
    ...pathsNear(text, field.name).filter(
      (path) => field !== TOLERATIONS || Array.isArray(getAt(values, path) ?? []),
    ),
    ...valuesPaths(text)
      .filter((path) => isHolder(path.at(-1)))
      .map((path) => [...path, field.name]),
    ...below([...items, ...podLikeMaps(values, [], subcharts), []]),
  ];
  const possible = below(
    entered.filter((path) => !isName(path.at(-1)) && !isOpaque(path) && isData(getAt(values, path) ?? {})),
  );
  return {
    likely: uniquePaths(likely).slice(0, MAX_GUESSES),
    possible: uniquePaths(possible).slice(0, MAX_GUESSES),
  };
}

/**
 * For a field at `spec.affinity.tolerations`, and a template that copies `.Values.db.placement` under
 * `affinity:`, this is `db.placement.tolerations`. A map that is copied elsewhere may be part of a pod spec.
 */
export function pathsThroughCopies(template: string, field: Path): Path[] {
  const copied = copiedPaths(template);
  const keys = new Set(copied.map(formatPath));
  const underParents = field.slice(0, -1).flatMap((key, depth) =>
    pathsNear(template, String(key))
      .filter((path) => keys.has(formatPath(path)) && (!isOpaque(path) || path.at(-1) === key))
      .map((path) => [...path, ...field.slice(depth + 1)]),
  );
  const elsewhere =
    field.length > 0 ? copied.filter((path) => !isOpaque(path) && !POD_KEY.test(String(path.at(-1)))) : [];
  return uniquePaths([...underParents, ...elsewhere.map((path) => [...path, ...field.slice(-1)])]);
}
